"""A manifest against its JSON Schema, as the standard reads it and as the reference validator does."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from seraph_validator.core.schema import schema_errors
from seraph_validator.core.schema.model import SchemaError
from seraph_validator.dialects.amadeus.model.protocol import SCHEMAS

if TYPE_CHECKING:
    from seraph_validator.core.parsing.document import Document

_NEWEST = "amadeus/manifest-v1"
_ECMA_SPACE = r"\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"


def as_python_reads(pattern: str) -> str:
    """The reference validator runs its patterns in Python, where `$` and `\\s` mean something else."""
    return pattern.replace(r"$(?!\n)", "$").replace(_ECMA_SPACE, r"\s")


def schema_name(value: object) -> str | None:
    declared = value.get("schema") if isinstance(value, dict) else None
    return SCHEMAS.get(declared) if isinstance(declared, str) else None


def manifest_schema_errors(document: Document, *, reference: bool = False) -> list[SchemaError]:
    """Under `reference`, exactly where the reference validator finds fault."""
    name = schema_name(document.value)
    found = schema_errors(document, name or _NEWEST, translate=as_python_reads if reference else None)
    if name is None and (reference or not is_recognisable(document.value)):
        # A misspelt `schema` is reported as an unknown key.
        return ([error for error in found if error.route in ((), ("schema",))] or found)[:1]
    if name and not reference and re.search(r"\x85|\\u00(?:85|1[c-fC-F])", document.text.content):
        # White space to Python alone, so the Host refuses what the schema allows.
        routes = {error.route for error in found}
        found += [b for b in schema_errors(document, name, translate=as_python_reads) if b.route not in routes]
    return found


def is_recognisable(value: object) -> bool:
    """Whether this is a manifest at all. One whose `schema` alone is wrong is still worth judging."""
    return bool(schema_name(value)) or (isinstance(value, dict) and {"contributes", "engines", "runtime"} <= set(value))


def is_seen_upstream(error: SchemaError) -> bool:
    return error.keyword != "pattern" or not re.search(as_python_reads(error.schema["pattern"]), error.value)
