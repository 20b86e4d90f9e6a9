"""The published schemas, made ready for evaluation, and what an evaluation gives."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import seraph_schema
from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.spelling import Vocabulary

Schema = dict[str, Any]
Translate = Callable[[str], str]

_ONE_SCHEMA = ("additionalProperties", "contains", "else", "if", "items", "not", "propertyNames", "then")
_MANY_SCHEMAS = ("allOf", "anyOf", "oneOf", "prefixItems")
_NAMED_SCHEMAS = ("dependentSchemas", "patternProperties", "properties")
_PROSE = ("$comment", "description", "errorMessage", "patternErrorMessage", "title")
_ANNOTATIONS = frozenset({"$defs", "$id", "$schema", "default", "examples", *_PROSE})


class Prepared(dict[str, Any]):
    """A subschema with only the keywords that judge. Its prose is kept aside, so that evaluation skips it."""

    __slots__ = ("description", "purpose", "title")

    title: str | None
    description: str | None
    purpose: str | None
    """The description beside a `$ref`: what this key is for, where `description` is about the shared form."""


@cache
def prepared(name: str, translate: Translate | None = None) -> Any:
    """Loaded once for each schema in use. `translate` rewrites each pattern."""
    schema = seraph_schema.load(name)
    return _prepare(schema, schema.get("$defs", {}), translate)


def _prepare(schema: Any, definitions: Schema, translate: Translate | None) -> Any:
    """Inline references: resolving them anew for every value is most of what `jsonschema` would spend."""
    if not isinstance(schema, dict):
        return schema
    result = Prepared((key, value) for key, value in schema.items() if key not in _ANNOTATIONS)
    result.title, result.description = schema.get("title"), schema.get("description")
    result.purpose = result.description
    for key, value in result.items():
        if key in _ONE_SCHEMA:
            result[key] = _prepare(value, definitions, translate)
        elif key in _MANY_SCHEMAS:
            result[key] = [_prepare(item, definitions, translate) for item in value]
        elif key in _NAMED_SCHEMAS:
            result[key] = {name: _prepare(item, definitions, translate) for name, item in value.items()}
        elif key == "pattern" and translate:
            result[key] = translate(value)
    if "$ref" in result:
        referred = _prepare(definitions[result.pop("$ref").removeprefix("#/$defs/")], definitions, translate)
        if not result:
            referred.purpose = result.purpose or referred.purpose
            return referred
        result["allOf"] = [referred, *result.get("allOf", ())]
    return result


class SchemaError(NamedTuple):
    """A diagnostic, with what a dialect needs to reword it or to choose its upstream code."""

    diagnostic: Diagnostic
    keyword: str
    """The schema keyword that failed, or `ignoredKey` for a misspelt key that an open object merely ignores."""
    route: Route
    """Where the value is. For `required` it ends in the missing key, also when that key was only misspelt."""
    value: Any
    schema: Schema

    @property
    def meant_key(self) -> str | None:
        """The key that an unknown one resembles, or is the end of: `boundaries` for `execution_boundaries`."""
        key, known = str(self.route[-1]), Vocabulary(self.schema.get("properties", ()))
        return known.nearest(key) or next((word for word in known.words if word.endswith(f"_{key}")), None)


class UndeclaredKey(NamedTuple):
    """A key that an open object does not declare."""

    route: Route
    owner: dict[Any, Any]
    schema: Schema
