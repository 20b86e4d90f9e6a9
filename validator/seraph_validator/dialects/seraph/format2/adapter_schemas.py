"""An adapter's input and output schemas: a closed subset of JSON Schema, in which lengths are UTF-8 bytes."""

import json
from collections.abc import Iterator
from typing import Any

from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.values import Fields, as_mapping
from seraph_validator.core.wording import counted, kind_of, quote, series, subject
from seraph_validator.dialects.seraph.rules import format2 as rules

_CLASSES: dict[str, Any] = {
    "object": dict,
    "array": list,
    "string": str,
    "integer": int,
    "boolean": bool,
    "null": type(None),
}
_BOUNDS = {
    "array": ("minItems", "maxItems", 0, 4096),
    "string": ("minLength", "maxLength", 0, 65536),
    "integer": ("minimum", "maximum", -(2**63), 2**63 - 1),
}
_OTHER_KEYWORDS = {
    "object": ("properties", "required", "additionalProperties"),
    "array": ("items",),
    "string": ("enum",),
}
_LARGEST, _MOST_NODES, _DEEPEST, _MOST_NAMES, _LONGEST_NAME = 8192, 128, 8, 32, 128
_Misfit = tuple[Route, str, str]
"""Where it is, the end of Seraph's code, and what is wrong."""


def compact(schema: object) -> bytes:
    """The form of a schema that is measured and hashed."""
    return json.dumps(schema, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def check_schema(document: Document, key: str) -> Iterator[Diagnostic]:
    """In the order of Seraph's checks."""
    checker, schema = _SchemaChecker(document), document.value[key]
    if (length := len(compact(schema))) > _LARGEST:
        message = f"has {length:,} bytes without its spaces, and the limit is {_LARGEST:,}"
        yield checker.error((key,), "size_limit", message, "shorten it")
    yield from checker.check(schema, (key,), 0)


def check_value(document: Document, route: Route, value: Any, schema: Fields) -> Iterator[Diagnostic]:
    """How a value at `route` misses a sound schema."""
    hint = "correct the value, or the schema in the descriptor"
    for place, code, message in _misfits(route, value, schema):
        diagnostic = Diagnostic(rules.ADAPTER_VALUE, document.at(*place), f"{subject(place)} {message}", hint)
        yield diagnostic.with_upstream(f"adapter_value_{code}")


def _misfits(route: Route, value: Any, schema: Fields) -> Iterator[_Misfit]:
    name = schema["type"]
    has_its_type = type(value) is _CLASSES[name]
    if not has_its_type:
        yield route, "type_mismatch", f"is {kind_of(value)}, and its schema has the type `{name}`"
    elif "const" in schema and value != schema["const"]:
        yield route, "const_mismatch", "is not the `const` of its schema"
    elif name == "object":
        if absent := [key for key in schema["required"] if key not in value]:
            yield route, "object_keys_invalid", f"lacks {series(absent, 'and')}, which its schema requires"
        if unknown := [key for key in value if key not in schema["properties"]]:
            yield route, "object_keys_invalid", f"has {series(unknown, 'and')}, which its schema does not"
        for key, item in value.items():
            if key in schema["properties"]:
                yield from _misfits((*route, key), item, schema["properties"][key])
    elif name in _BOUNDS:
        yield from _misfits_of_bounded(route, value, schema)


def _misfits_of_bounded(route: Route, value: Any, schema: Fields) -> Iterator[_Misfit]:
    name = schema["type"]
    low, high = (schema[key] for key in _BOUNDS[name][:2])
    amount = value if name == "integer" else len(value.encode() if name == "string" else value)
    if not low <= amount <= high:
        has = f"is {amount}" if name == "integer" else f"has {counted(amount, 'item' if name == 'array' else 'byte')}"
        yield route, f"{name}_limit", f"{has}, and its schema allows {low} to {high}"
    elif name == "string" and "enum" in schema and value not in schema["enum"]:
        yield route, "string_limit", f"is not {series(schema['enum'])}"
    if name == "array":
        for index, item in enumerate(value):
            yield from _misfits((*route, index), item, schema["items"])


class _SchemaChecker:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._nodes = 0

    def error(self, route: Route, code: str, message: str, hint: str) -> Diagnostic:
        diagnostic = Diagnostic(rules.ADAPTER_SCHEMA, self._document.at(*route), f"{subject(route)} {message}", hint)
        return diagnostic.with_upstream(f"adapter_schema_{code}")

    def check(self, node: Any, route: Route, depth: int) -> Iterator[Diagnostic]:
        self._nodes += 1
        if self._nodes == _MOST_NODES + 1 or depth > _DEEPEST:
            limit = f"{_DEEPEST} levels" if depth > _DEEPEST else f"{_MOST_NODES} nodes"
            yield self.error(route, "structure_limit", f"is beyond a schema's {limit}", "simplify the schema")
        elif not isinstance(node, dict):
            yield self.error(route, "structure_limit", "must be a schema", 'write an object with a `"type"`')
        elif not isinstance(name := node.get("type"), str) or name not in _CLASSES:
            hint = f"write {series(_CLASSES)}; there are no fractions, and no lists of types"
            yield self.error((*route, "type"), "type_unsupported", "must be one of an adapter's six types", hint)
        else:
            found = list(self._check_own_rules(name, node, route, depth))
            yield from found
            known = ("type", "const", *_BOUNDS.get(name, ())[:2], *_OTHER_KEYWORDS.get(name, ()))
            for key in (key for key in node if key not in known):
                hint = f"remove it, even if it only explains: a node of the type `{name}` has {series(known, 'and')}"
                diagnostic = self.error((*route, key), "unknown_keyword", "is not a keyword that adapters have", hint)
                yield diagnostic._replace(place=self._document.key_at(*route, key))
            if "const" in node and not found:
                yield from check_value(self._document, (*route, "const"), node["const"], node)

    def _check_own_rules(self, name: str, node: Fields, route: Route, depth: int) -> Iterator[Diagnostic]:
        if name == "object":
            yield from self._check_object(node, route)
            for key, child in as_mapping(node.get("properties")).items():
                if not 1 <= len(key.encode()) <= _LONGEST_NAME:
                    message = f"must have a name of 1 to {_LONGEST_NAME} bytes"
                    yield self.error((*route, "properties", key), "closed_object_required", message, "rename it")
                yield from self.check(child, (*route, "properties", key), depth + 1)
        elif name in _BOUNDS:
            low, high, least, most = _BOUNDS[name]
            if not (type(node.get(low)) is type(node.get(high)) is int and least <= node[low] <= node[high] <= most):
                code = "integer_bounds_required" if name == "integer" else "finite_bounds_required"
                hint = f"write integers from {least} to {most}, with `{low}` not above `{high}`"
                yield self.error(route, code, f"needs both `{low}` and `{high}`, within Seraph's limits", hint)
            elif name == "string" and "enum" in node and not _is_enum(node["enum"], node[low], node[high]):
                message = f"must list 1 to {_MOST_NAMES} different texts, each within the node's lengths"
                yield self.error((*route, "enum"), "enum_invalid", message, "count the lengths in UTF-8 bytes")
            if name == "array":
                yield from self.check(node.get("items"), (*route, "items"), depth + 1)

    def _check_object(self, node: Fields, route: Route) -> Iterator[Diagnostic]:
        properties, required, code = node.get("properties"), node.get("required"), "closed_object_required"
        if not isinstance(properties, dict) or len(properties) > _MOST_NAMES:
            message = f"must be an object with at most {_MOST_NAMES} entries"
            yield self.error((*route, "properties"), code, message, "give each key of the value a schema there")
        if not _is_distinct_texts(required):
            yield self.error((*route, "required"), code, "must be a list of different names", "write `[]` for none")
        elif isinstance(properties, dict) and (absent := [key for key in node["required"] if key not in properties]):
            message = f"names {quote(absent[0])}, which is not among the `properties`"
            yield self.error((*route, "required"), code, message, "remove the name, or give it a schema")
        if node.get("additionalProperties") is not False:
            hint = 'write `"additionalProperties": false`'
            yield self.error((*route, "additionalProperties"), code, "must be false in every object", hint)


def _is_distinct_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value) and len(set(value)) == len(value)


def _is_enum(value: Any, shortest: int, longest: int) -> bool:
    if not _is_distinct_texts(value) or not 1 <= len(value) <= _MOST_NAMES:
        return False
    return all(shortest <= len(each.encode()) <= longest for each in value)
