"""The JSON Schemas that tools declare: whether one is sound, and whether a value fits it. No `$ref` is fetched."""

import re
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft7Validator, Draft202012Validator
from jsonschema.exceptions import ValidationError, best_match
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with


class CannotCompare(Exception):
    """The schema is not sound, or asks for something that Python cannot check."""


def schema_error(schema: Any) -> str | None:
    """What is wrong with a tool's `inputSchema` or `outputSchema`, as words that complete "The schema ..."."""
    if not isinstance(schema, dict):
        return "is missing, or is not an object"
    if schema.get("type") != "object":
        return 'lacks `"type": "object"`'
    try:
        dialect = _dialect(schema)
        if error := _first_error(dialect(dialect.META_SCHEMA), schema):
            return f"is not a JSON Schema: {error}"
        resource = specification_with(dialect.META_SCHEMA["$schema"]).create_resource(schema)
        return next(_dead_references(resource, Registry().resolver_with_root(resource)), None)
    except RecursionError:
        return "is nested too deeply to be read"


def misfit(schema: Any, value: Any) -> str | None:
    """Why the value does not fit. Raises `CannotCompare`."""
    if error := schema_error(schema):
        raise CannotCompare(f"the schema {error}")
    try:
        return _first_error(_dialect(schema)(schema, registry=Registry()), value)
    except (Unresolvable, re.error, RecursionError) as error:
        raise CannotCompare(f"the schema cannot be applied here ({type(error).__name__})") from None


def _dialect(schema: dict[str, Any]) -> Any:
    """MCP's default is 2020-12. Its earlier revisions named none, and their servers write draft 7."""
    if isinstance(schema.get("$schema"), str):
        return validator_for(schema, default=Draft202012Validator)
    sound = (each for each in (Draft202012Validator, Draft7Validator) if each(each.META_SCHEMA).is_valid(schema))
    return next(sound, Draft202012Validator)


def _first_error(validator: Validator, value: Any) -> str | None:
    error: ValidationError | None = best_match(validator.iter_errors(value))
    return None if error is None else f"{error.message} (at {error.json_path})"


def _dead_references(resource: Resource[Any], resolver: Any) -> Iterator[str]:
    reference = resource.contents.get("$ref") if isinstance(resource.contents, dict) else None
    if isinstance(reference, str) and reference.startswith("#"):
        try:
            resolver.lookup(reference)
        except (Unresolvable, TypeError, ValueError):
            yield f"refers to {reference!r}, which it does not have"
    for part in resource.subresources():
        if isinstance(part.contents, dict):
            yield from _dead_references(part, resolver.in_subresource(part))
