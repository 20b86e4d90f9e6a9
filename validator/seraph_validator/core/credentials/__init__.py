"""Finding credentials, and keeping them out of everything that is shown. Nothing here knows a package format."""

from seraph_validator.core.credentials.detection import (
    Confidence,
    Credential,
    auth_scheme,
    certain_in_text,
    in_address,
    in_header,
    in_named_value,
    in_text,
)
from seraph_validator.core.credentials.masking import Masker, mask, mask_source, mask_sources
from seraph_validator.core.credentials.names import is_secret_name
from seraph_validator.core.credentials.placeholders import is_plain_words

__all__ = [
    "Confidence",
    "Credential",
    "Masker",
    "auth_scheme",
    "certain_in_text",
    "in_address",
    "in_header",
    "in_named_value",
    "in_text",
    "is_plain_words",
    "is_secret_name",
    "mask",
    "mask_source",
    "mask_sources",
]
