"""A quick first look at a value: is it certainly valid?

Importing `jsonschema` is most of a one-package run, and evaluating with it a third of a large one. Most files are
valid, so the same schemas are first turned into plain functions. They only ever say "valid": every refusal, and every
keyword or value that they are unsure of, goes to `jsonschema`. A differential test holds the two together.
"""

import re
from collections.abc import Callable, Collection
from typing import Any

Test = Callable[[Any], bool]

_CLASSES = {
    "array": (list,),
    "boolean": (bool,),
    "integer": (int,),
    "null": (type(None),),
    "number": (int, float),
    "object": (dict,),
    "string": (str,),
}
_WIDE_ESCAPE = re.compile(r"\\(u(?!00)[0-9A-Fa-f]{4})|\\.")


class _UnsureError(Exception):
    """Raised rather than returned, since `not` and `if` would turn a False into a verdict."""


def fast_schema_test(schema: Any) -> Test:
    """For a schema whose references are inlined."""
    test = _compile(schema)

    def is_certainly_valid(value: Any) -> bool:
        try:
            return test(value)
        except _UnsureError:
            return False

    return is_certainly_valid


def _compile(schema: Any) -> Test:
    if isinstance(schema, bool):
        return lambda value: schema
    keywords = (keyword for keyword in schema if keyword not in ("then", "else"))
    return _all_of([_KEYWORDS.get(keyword, _unknown)(schema[keyword], schema) for keyword in keywords])


def _all_of(tests: list[Test]) -> Test:
    def passes_all(value: Any) -> bool:
        for test in tests:  # noqa: SIM110 (a generator would double the time)
            if not test(value):
                return False
        return True

    return tests[0] if len(tests) == 1 else passes_all


def _unsure(value: Any) -> bool:
    raise _UnsureError


def _unknown(argument: Any, schema: Any) -> Test:
    return _unsure


def _type(names: str | list[str], schema: Any) -> Test:
    names = [names] if isinstance(names, str) else names
    classes = frozenset(kind for name in names for kind in _CLASSES[name])
    if "integer" in names:
        return lambda value: type(value) in classes or (type(value) is float and value.is_integer())
    return lambda value: type(value) in classes


def _enum(choices: list[Any], schema: Any) -> Test:
    words = frozenset(choice for choice in choices if isinstance(choice, str))
    others = [choice for choice in choices if not isinstance(choice, str)]

    def equals(value: Any, choice: Any) -> bool:
        # Python has True == 1, also inside a collection, and JSON does not.
        if isinstance(choice, dict | list) and (choice or type(value) in (tuple, bytes)):
            raise _UnsureError
        return bool(value == choice) and isinstance(value, bool) == isinstance(choice, bool)

    return lambda value: value in words if type(value) is str else any(equals(value, choice) for choice in others)


def _pattern(pattern: str, schema: Any) -> Test:
    # A class with wide characters is slow to compile, and to ASCII text any other non-ASCII character is as good.
    for_ascii = re.compile(_WIDE_ESCAPE.sub(lambda escape: "\xff" if escape[1] else escape[0], pattern))

    def test(value: Any) -> bool:
        return type(value) is not str or bool((for_ascii if value.isascii() else re.compile(pattern)).search(value))

    return test


def _properties(schemas: dict[str, Any], schema: Any) -> Test:
    # Compiled on first use: a manifest has few of the keys that its schema knows.
    tests: dict[str, Test] = {}

    def test(value: Any) -> bool:
        if type(value) is not dict:
            return True
        for key in value:
            if key in schemas:
                if key not in tests:
                    tests[key] = _compile(schemas[key])
                if not tests[key](value[key]):
                    return False
        return True

    return test


def _additional_properties(allowed: Any, schema: Any) -> Test:
    declared, test = frozenset(schema.get("properties", ())), _compile(allowed)
    if "patternProperties" in schema:
        return _unsure
    return lambda value: type(value) is not dict or all(test(value[key]) for key in value.keys() - declared)


def _required(keys: list[str], schema: Any) -> Test:
    required = frozenset(keys)
    return lambda value: type(value) is not dict or value.keys() >= required


def _each(kind: type[Collection[Any]]) -> Callable[[Any, Any], Test]:
    """`items` of a list, or `propertyNames` of a mapping."""

    def keyword(member: Any, schema: Any) -> Test:
        test = _unsure if "prefixItems" in schema else _compile(member)
        return lambda value: type(value) is not kind or all(map(test, value))

    return keyword


def _unique_items(wanted: bool, schema: Any) -> Test:
    def test(value: Any) -> bool:
        if type(value) is not list or not wanted:
            return True
        return len(set(value)) == len(value) if all(type(item) is str for item in value) else _unsure(value)

    return test


def _if(condition: Any, schema: Any) -> Test:
    holds, then, otherwise = _compile(condition), _compile(schema.get("then", True)), _compile(schema.get("else", True))
    return lambda value: then(value) if holds(value) else otherwise(value)


def _not(refused: Any, schema: Any) -> Test:
    test = _compile(refused)
    return lambda value: not test(value)


def _any_of(schemas: list[Any], schema: Any) -> Test:
    tests = list(map(_compile, schemas))
    return lambda value: any(test(value) for test in tests)


def _one_of(schemas: list[Any], schema: Any) -> Test:
    tests = list(map(_compile, schemas))
    return lambda value: sum(test(value) for test in tests) == 1


def _at_least(kind: type[Collection[Any]]) -> Callable[[Any, Any], Test]:
    return lambda limit, schema: lambda value: type(value) is not kind or len(value) >= limit


def _at_most(kind: type[Collection[Any]]) -> Callable[[Any, Any], Test]:
    return lambda limit, schema: lambda value: type(value) is not kind or len(value) <= limit


_KEYWORDS: dict[str, Callable[[Any, Any], Test]] = {
    "additionalProperties": _additional_properties,
    "allOf": lambda schemas, schema: _all_of(list(map(_compile, schemas))),
    "anyOf": _any_of,
    "const": lambda choice, schema: _enum([choice], schema),
    "enum": _enum,
    "if": _if,
    "items": _each(list),
    "maximum": lambda limit, schema: lambda value: type(value) not in (int, float) or not value > limit,
    "maxItems": _at_most(list),
    "maxLength": _at_most(str),
    "maxProperties": _at_most(dict),
    "minimum": lambda limit, schema: lambda value: type(value) not in (int, float) or not value < limit,
    "minItems": _at_least(list),
    "minLength": _at_least(str),
    "minProperties": _at_least(dict),
    "not": _not,
    "oneOf": _one_of,
    "pattern": _pattern,
    "properties": _properties,
    "propertyNames": _each(dict),
    "required": _required,
    "type": _type,
    "uniqueItems": _unique_items,
}
