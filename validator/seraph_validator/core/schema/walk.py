"""What a JSON Schema says about one place of a document that may be unfinished."""

import re
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator

import seraph_schema
from seraph_validator.core.diagnostics import Route
from seraph_validator.core.parsing.spot import value_at
from seraph_validator.core.schema.model import Schema

_NOTHING: Schema = {"not": {}}


class _Part(NamedTuple):
    schema: Schema
    is_certain: bool
    """False for one of several alternatives, while nothing in the document has chosen between them."""


class Subschema:
    """All the parts of a schema that apply to one value."""

    def __init__(self, validator: Any, parts: Iterable[tuple[Any, bool]], value: Any) -> None:
        self._validator = validator
        self._value = value
        self._parts = [each for schema, is_certain in parts for each in self._expand(schema, is_certain)]

    def at(self, route: Route) -> "Subschema":
        found = self
        for step in route:
            inner = [(each, part.is_certain) for part in found._parts for each in _children(part.schema, step)]
            found = Subschema(self._validator, inner, value_at(found._value, (step,)))
        return found

    def keyword(self, name: str) -> list[Any]:
        """Its values in the parts that certainly apply, from the outermost part."""
        return [part.schema[name] for part in self._parts if part.is_certain and name in part.schema]

    @property
    def is_forbidden(self) -> bool:
        return {} in self.keyword("not")

    @property
    def descriptions(self) -> list[str]:
        described = [part for part in self._parts if "description" in part.schema and "not" not in part.schema]
        certain = [part for part in described if part.is_certain]
        return list(dict.fromkeys(part.schema["description"] for part in certain or described[:1]))

    @property
    def types(self) -> list[str]:
        named = (part.schema.get("type", ()) for part in self._parts)
        return list(dict.fromkeys(each for name in named for each in ([name] if isinstance(name, str) else name)))

    @property
    def is_list(self) -> bool:
        return ("array" in self.types or bool(self.keyword("items"))) and not self.allows("text")

    @property
    def required(self) -> list[str]:
        return [key for keys in self.keyword("required") for key in keys]

    def allowed_keys(self) -> list[str]:
        """Those that may stand here, the required ones first."""
        declared = [key for part in self._parts for key in part.schema.get("properties", ())]
        named = Subschema(self._validator, [(each, True) for each in self.keyword("propertyNames")], None).values()
        return [key for key in dict.fromkeys([*self.required, *declared, *named]) if not self.at((key,)).is_forbidden]

    def values(self, *, examples: bool = True) -> list[Any]:
        """The scalars that the schema names and allows here."""
        found: list[Any] = []
        for schema, _ in self._parts:
            found += [*schema.get("enum", ()), *([schema["const"]] if "const" in schema else ())]
            found += schema.get("examples", ()) if examples else ()
        found += [True, False] if "boolean" in self.types else []
        scalars = {repr(value): value for value in found if isinstance(value, str | int | float) and value != ""}
        return list(filter(self.allows, scalars.values()))

    def allows(self, value: object) -> bool:
        return all(self._holds(part.schema, value) for part in self._parts if part.is_certain)

    def _holds(self, schema: Any, value: object) -> bool:
        return bool(self._validator.evolve(schema=schema).is_valid(value))

    def _expand(self, schema: Any, is_certain: bool) -> Iterator[_Part]:
        if not isinstance(schema, dict):
            yield from () if schema else [_Part(_NOTHING, is_certain)]
            return
        yield _Part(schema, is_certain)
        inner = [(each, is_certain) for each in schema.get("allOf", ())]
        if "$ref" in schema:
            inner.insert(0, (value_at(self._validator.schema, tuple(schema["$ref"].split("/")[1:])), is_certain))
        if "if" in schema and self._is_undecided(schema["if"]):
            inner += [(schema.get(branch, True), False) for branch in ("then", "else")]
        elif "if" in schema:
            inner.append((schema.get("then" if self._holds(schema["if"], self._value) else "else", True), is_certain))
        for keyword in ("oneOf", "anyOf"):
            possible = [each for each in schema.get(keyword, ()) if not self._is_ruled_out(each)]
            inner += [(each, is_certain and len(possible) == 1) for each in possible]
        for each, is_each_certain in inner:
            yield from self._expand(each, is_each_certain)

    def _is_undecided(self, condition: Schema) -> bool:
        """Whether a condition asks about a value that is not written yet."""
        if not isinstance(self._value, dict):
            return True
        asked = set(condition.get("properties", ())) & set(condition.get("required", ()))
        return any(self._value.get(key) is None for key in asked)

    def _is_ruled_out(self, alternative: Any) -> bool:
        """By the value of a key that tells the alternatives apart."""
        if not isinstance(self._value, dict):
            return False
        return any(
            ("const" in inner or "enum" in inner) and not self._holds(inner, self._value[key])
            for part in self._expand(alternative, True)
            for key, inner in part.schema.get("properties", {}).items()
            if part.is_certain and isinstance(inner, dict) and self._value.get(key)
        )


def schema_of(name: str | None, value: Any) -> Subschema:
    """A published schema, for a document with this value. With no name, one that says nothing."""
    validator = _validator(name)
    return Subschema(validator, [(validator.schema, True)], value)


@cache
def _validator(name: str | None) -> Any:
    return Draft202012Validator(seraph_schema.load(name) if name else {})


def _children(schema: Schema, step: Hashable) -> list[Any]:
    if isinstance(step, int):
        return schema.get("prefixItems", [])[step : step + 1] or [schema.get("items", True)]
    if not isinstance(step, str):
        return []
    found = [each for pattern, each in schema.get("patternProperties", {}).items() if re.search(pattern, step)]
    if step in schema.get("properties", ()):
        found.insert(0, schema["properties"][step])
    return found or [schema.get("additionalProperties", True)]
