"""The published schemas, made ready for `jsonschema`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators

import seraph_schema

Schema = dict[str, Any]
Translate = Callable[[str], str]

_ONE_SCHEMA = ("additionalProperties", "contains", "else", "if", "items", "not", "propertyNames", "then")
_MANY_SCHEMAS = ("allOf", "anyOf", "oneOf", "prefixItems")
_NAMED_SCHEMAS = ("dependentSchemas", "patternProperties", "properties")
_ANNOTATIONS = frozenset({"$comment", "$defs", "$id", "$schema", "default", "description", "examples", "title"})


class Prepared(dict[str, Any]):
    """A subschema with only the keywords that judge. Its prose is kept aside, so that evaluation skips it."""

    __slots__ = ("description", "purpose", "title")

    title: str | None
    description: str | None
    purpose: str | None
    """The description beside a `$ref`: what this key is for, where `description` is about the shared form."""


@cache
def validator_for(name: str, translate: Translate | None = None) -> Any:
    """Built once for each schema in use. `translate` rewrites each pattern."""
    schema = seraph_schema.load(name)
    return _Validator(_prepare(schema, schema.get("$defs", {}), translate))


def _prepare(schema: Any, definitions: Schema, translate: Translate | None) -> Any:
    """Inline references: resolving them anew for every value is most of what `jsonschema` would spend."""
    if not isinstance(schema, dict):
        return schema
    prepared = Prepared((key, value) for key, value in schema.items() if key not in _ANNOTATIONS)
    prepared.title, prepared.description = schema.get("title"), schema.get("description")
    prepared.purpose = prepared.description
    for key, value in prepared.items():
        if key in _ONE_SCHEMA:
            prepared[key] = _prepare(value, definitions, translate)
        elif key in _MANY_SCHEMAS:
            prepared[key] = [_prepare(item, definitions, translate) for item in value]
        elif key in _NAMED_SCHEMAS:
            prepared[key] = {name: _prepare(item, definitions, translate) for name, item in value.items()}
        elif key == "pattern" and translate:
            prepared[key] = translate(value)
    if "$ref" in prepared:
        referred = _prepare(definitions[prepared.pop("$ref").removeprefix("#/$defs/")], definitions, translate)
        if not prepared:
            referred.purpose = prepared.purpose or referred.purpose
            return referred
        prepared["allOf"] = [referred, *prepared.get("allOf", ())]
    return prepared


def _additional_properties(validator: Any, allowed: Any, instance: Any, schema: Schema) -> Iterator[ValidationError]:
    """As the standard keyword, but with one error for each key, and safe for YAML's keys that are not text."""
    if not isinstance(instance, dict):
        return
    declared = schema.get("properties", ())
    for key in instance:
        if key in declared or any(_matches(pattern, key) for pattern in schema.get("patternProperties", ())):
            continue
        if allowed is False:
            yield ValidationError("unknown key", path=[key])
        else:
            yield from _at(key, validator.descend(instance[key], allowed))


def _property_names(validator: Any, names: Any, instance: Any, schema: Schema) -> Iterator[ValidationError]:
    """As the standard keyword, but each error leads to its key."""
    if isinstance(instance, dict):
        for key in instance:
            for error in _at(key, validator.descend(key, names)):
                error.is_about_key = True  # type: ignore[attr-defined]
                yield error


def _at(key: Any, errors: Iterator[ValidationError]) -> Iterator[ValidationError]:
    # `descend(path=...)` would drop YAML's null key.
    for error in errors:
        error.path.appendleft(key)
        yield error


def _matches(pattern: str, key: object) -> bool:
    import re

    return isinstance(key, str) and re.search(pattern, key) is not None


_Validator = validators.extend(  # type: ignore[no-untyped-call]
    Draft202012Validator, {"additionalProperties": _additional_properties, "propertyNames": _property_names}
)
