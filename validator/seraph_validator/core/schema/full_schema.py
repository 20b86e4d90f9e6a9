"""Evaluating a schema with `jsonschema`, for the errors."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators

from seraph_validator.core.schema.model import Schema, Translate, prepared


@cache
def validator_for(name: str, translate: Translate | None = None) -> Any:
    return _Validator(prepared(name, translate))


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
    return isinstance(key, str) and re.search(pattern, key) is not None


_Validator = validators.extend(  # type: ignore[no-untyped-call]
    Draft202012Validator, {"additionalProperties": _additional_properties, "propertyNames": _property_names}
)
