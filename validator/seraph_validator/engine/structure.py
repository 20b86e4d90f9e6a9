"""Checking a document against one of the published schemas."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from seraph_validator.engine.problems import Problem, Route
from seraph_validator.engine.schemas import Schema, Translate, prepared
from seraph_validator.engine.screen import Test, screen_for

if TYPE_CHECKING:
    from seraph_validator.engine.document import Document

_PARSED = object()


class Breach(NamedTuple):
    """A worded problem, with what a dialect needs to reword it or to choose its upstream code."""

    problem: Problem
    keyword: str
    """The schema keyword that failed, or `stray` for a misspelt key that an open object merely ignores."""
    route: Route
    """Where the value is. For `required` it ends in the missing key, also when that key was only misspelt."""
    value: Any
    schema: Schema


class Stray(NamedTuple):
    """A key that an open object does not declare."""

    route: Route
    owner: dict[Any, Any]
    schema: Schema


def breaches(document: Document, schema: str, value: Any = _PARSED, translate: Translate | None = None) -> list[Breach]:
    """Every way in which a document breaks the named schema, one for each mistake.

    `value` stands in for the parsed value, where a host converts some forms before it looks.
    """
    value = document.value if value is _PARSED else value
    errors = []
    if not _screen(schema, translate)(value):
        from seraph_validator.engine.schema_errors import validator_for

        errors = list(validator_for(schema, translate).iter_errors(value))
    strays: list[Stray] = []
    _find_strays(value, prepared(schema, translate), (), strays)
    if not errors and not strays:
        return []
    from seraph_validator.engine.breaches import explain

    return explain(document, prepared(schema, translate), errors, strays)


@cache
def _screen(schema: str, translate: Translate | None) -> Test:
    return screen_for(prepared(schema, translate))


def _find_strays(value: Any, schema: Any, route: Route, strays: list[Stray]) -> None:
    if not isinstance(schema, dict):
        return
    if isinstance(value, list) and "items" in schema:
        for index, item in enumerate(value):
            if type(item) in (dict, list):
                _find_strays(item, schema["items"], (*route, index), strays)
    elif isinstance(value, dict):
        declared, others = schema.get("properties", {}), schema.get("additionalProperties", True)
        for key, item in value.items():
            if declared and others is True and key not in declared:
                strays.append(Stray((*route, key), value, schema))
            elif type(item) in (dict, list):
                _find_strays(item, declared.get(key, others), (*route, key), strays)
    if "properties" not in schema:
        for part in schema.get("allOf", ()):
            _find_strays(value, part, route, strays)
