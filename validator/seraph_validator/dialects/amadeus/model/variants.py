"""A contribution that is sound but for its `role` or `transport`: one mistake, however many fields it puts wrong."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING

from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.schema import schema_errors
from seraph_validator.core.schema.model import SchemaError
from seraph_validator.dialects.amadeus.model.structure import schema_name

if TYPE_CHECKING:
    from seraph_validator.core.diagnostics import Route
    from seraph_validator.core.parsing.document import Document

_OTHER = {
    ("role", "tts"): "asr",
    ("role", "asr"): "tts",
    ("transport", "stdio"): "http",
    ("transport", "http"): "stdio",
}


def blame_variants(document: Document, found: list[SchemaError]) -> list[SchemaError]:
    """`found`, with one breach in place of all those of each such contribution."""
    name = schema_name(document.value)
    inside = (error.route for error in found if error.route[:1] == ("contributes",) and error.route[3:])
    owners = dict.fromkeys(route[:3] for route in inside)
    if not name or not owners:
        return found
    swapped, blamed = copy.deepcopy(document.value), {}
    for owner in owners:
        fields = swapped["contributes"][owner[1]][owner[2]]
        for (key, written), meant in _OTHER.items():
            if fields.get(key) == written:
                fields[key], blamed[owner] = meant, _wrong_variant(document, (*owner, key), written, meant)
                break
    for error in schema_errors(document, name, swapped) if blamed else ():
        blamed.pop(error.route[:3], None)
    return [*(error for error in found if error.route[:3] not in blamed), *blamed.values()]


def _wrong_variant(document: Document, route: Route, written: str, meant: str) -> SchemaError:
    message = f"`{route[-1]}` is `{written}`, but the other fields are those of `{meant}`"
    diagnostic = Diagnostic(
        common.INVALID_VALUE, document.at(*route), message, f"write `{meant}`, or change the fields"
    )
    return SchemaError(diagnostic, "const", route, written, {})
