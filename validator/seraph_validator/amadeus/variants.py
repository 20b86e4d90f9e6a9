"""A contribution that is sound but for its `role` or `transport`: one mistake, however many fields it puts wrong."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING

from seraph_validator.amadeus.structure import schema_name
from seraph_validator.engine.problems import Problem
from seraph_validator.engine.structure import Breach, breaches
from seraph_validator.rules import common

if TYPE_CHECKING:
    from seraph_validator.engine.document import Document
    from seraph_validator.engine.problems import Route

_OTHER = {
    ("role", "tts"): "asr",
    ("role", "asr"): "tts",
    ("transport", "stdio"): "http",
    ("transport", "http"): "stdio",
}


def blame_variants(document: Document, found: list[Breach]) -> list[Breach]:
    """`found`, with one breach in place of all those of each such contribution."""
    name = schema_name(document.value)
    inside = (breach.route for breach in found if breach.route[:1] == ("contributes",) and breach.route[3:])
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
    for breach in breaches(document, name, swapped) if blamed else ():
        blamed.pop(breach.route[:3], None)
    return [*(breach for breach in found if breach.route[:3] not in blamed), *blamed.values()]


def _wrong_variant(document: Document, route: Route, written: str, meant: str) -> Breach:
    message = f"`{route[-1]}` is `{written}`, but the other fields are those of `{meant}`"
    problem = Problem(common.INVALID_VALUE, document.at(*route), message, f"write `{meant}`, or change the fields")
    return Breach(problem, "const", route, written, {})
