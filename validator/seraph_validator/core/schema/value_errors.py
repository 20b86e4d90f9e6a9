"""What is wrong with one value, in the author's words. No pattern or schema-library text gets through."""

import json
import re
from typing import Any

from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.yaml_surprises import retyped
from seraph_validator.core.spelling import Vocabulary, proposing
from seraph_validator.core.wording import counted, kind_of, quote, series, subject

_SCALARS = {
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "empty",
    "number": "a number",
    "string": "text",
}
_BOUNDS = {"minimum": "at least", "maximum": "at most", "exclusiveMinimum": "above", "exclusiveMaximum": "below"}
_SIZES = {"Length": ("character", None), "Items": ("item", None), "Properties": ("entry", "entries")}


def word_value_error(document: Document, route: Route, error: Any, *, is_key: bool) -> Diagnostic:
    value = _Value(document, route, error, is_key)
    keyword = error.validator or ""
    if keyword == "type":
        return value.wrong_type()
    if keyword in ("enum", "const"):
        return value.not_a_choice(error.validator_value if keyword == "enum" else [error.validator_value])
    if keyword in _BOUNDS:
        bound = f"{_BOUNDS[keyword]} {error.validator_value:,}"
        return value.invalid(f"must be {bound}, but it is {value.shown}", f"use a number that is {bound}")
    if keyword[:3] in ("min", "max") and keyword[3:] in _SIZES:
        return value.wrong_size(keyword[:3] == "max", *_SIZES[keyword[3:]])
    if keyword == "uniqueItems":
        return value.repeated_item()
    return value.misses_description()


def schema_hint(schema: Any, prose: str = "description") -> str | None:
    """A subschema's description, as the end of a hint."""
    text: str | None = getattr(schema, prose, None)
    if not text:
        return None
    first = text.split()[0].rstrip(",:")
    is_plain_word = first[1:] == first[1:].lower() and first.removesuffix("'s") not in ("Seraph", "Amadeus", "Python")
    return (text[0].lower() + text[1:] if is_plain_word else text).removesuffix(".")


class _Value:
    def __init__(self, document: Document, route: Route, error: Any, is_key: bool) -> None:
        self._document = document
        self._route = route
        self._error = error
        self._is_key = is_key
        self._value = error.instance
        self._place = document.key_at(*route) if is_key else document.at(*route)
        owner = route[:-1] if is_key else route
        name = subject(owner) if owner else document.top_level_name
        self._subject = f"a key of {name}" if is_key else name

    @property
    def shown(self) -> str:
        if isinstance(self._value, str):
            return quote(self._value)
        if self._value is None:
            return "`null`" if self._document.syntax == "json" else "empty"
        if isinstance(self._value, dict | list):
            return self._type_name("object" if isinstance(self._value, dict) else "array")
        if isinstance(self._value, set | tuple | bytes):
            return kind_of(self._value)
        return quote(self._document.text.content[self._place.start : self._place.end])

    def invalid(self, predicate: str, hint: str) -> Diagnostic:
        return Diagnostic(common.INVALID_VALUE, self._place, f"{self._subject} {predicate}", hint)

    def wrong_type(self) -> Diagnostic:
        allowed = self._error.validator_value
        allowed = [allowed] if isinstance(allowed, str) else [name for name in allowed if name != "null"] or ["null"]
        if "string" in allowed and (diagnostic := self._retyped()):
            return diagnostic
        expected = " or ".join(map(self._type_name, allowed))
        found = f"the text {self.shown}" if isinstance(self._value, str) else self.shown
        message = f"{self._subject} must be {expected}, but it is {found}"
        if not self._route and isinstance(self._value, str):
            message = f"{self._subject} must be {expected}, but it is plain text"
        elif not self._document.text.content.strip():
            message = f"the file must hold {expected}, but it is empty"
        return Diagnostic(common.WRONG_TYPE, self._place, message, self._type_hint(allowed, expected))

    def not_a_choice(self, choices: list[Any]) -> Diagnostic:
        words = [choice for choice in choices if isinstance(choice, str) and choice.strip()]
        shown = words or [json.dumps(choice) for choice in choices]
        hint = f"use {series(shown, most=30)}"
        if isinstance(self._value, str) and words:
            hint = Vocabulary(words).hint(self._value, hint)
        if isinstance(self._value, str) and not words and self._value in shown:
            message = f"must be {series(shown)}, but it is the text {self.shown}"
            return self.invalid(message, f"write {self.shown}, without quotes")
        if len(shown) == 1:
            hint = proposing(self._value, words[0]) if words else f"write {quote(shown[0])}"
            return self.invalid(f"must be {quote(shown[0])}, but it is {self.shown}", hint)
        return self.invalid(f"cannot be {self.shown}", hint)

    def wrong_size(self, is_over: bool, noun: str, plural: str | None) -> Diagnostic:
        length, limit = len(self._value), self._error.validator_value
        has = f"has {counted(length, noun, plural)}"
        if is_over:
            hint = f"remove at least {counted(length - limit, noun, plural)}"
            return self.invalid(f"{has}, and the limit is {limit}", hint)
        if length == 0:
            return self.invalid("must not be empty", f"give it at least {counted(limit, noun, plural)}")
        return self.invalid(f"{has}, and needs at least {limit}", f"add {counted(limit - length, noun, plural)}")

    def repeated_item(self) -> Diagnostic:
        first: dict[str, int] = {}
        index = next((i for i, item in enumerate(self._value) if first.setdefault(repr(item), i) != i), None)
        if index is None:
            return self.invalid("lists an item twice", "remove the repeat")
        item = self._value[index]
        diagnostic = self.invalid(
            f"lists {quote(item) if isinstance(item, str) else 'an item'} twice", "remove this one"
        )
        return diagnostic._replace(place=self._document.at(*self._route, index))

    def misses_description(self) -> Diagnostic:
        """For `pattern`, `not` and the like, which only the schema's own prose can put into words."""
        title, hint = getattr(self._error.schema, "title", None), schema_hint(self._error.schema)
        if self._error.validator is None:
            return self.invalid("is not allowed here", "remove it")
        wants_text = any(e.validator == "type" and "string" in e.validator_value for e in self._error.context or ())
        if wants_text and (diagnostic := self._retyped()):
            return diagnostic
        if self._error.validator == "pattern" and (cause := self._white_space_error()):
            return self.invalid(cause, "remove it" if self._value.strip() else hint or "give it a value")
        if not title:
            return self.invalid(f"cannot be {self.shown}", hint or "see `seraph-kit schema` for what is allowed")
        found = "" if isinstance(self._value, dict | list) else f", but it is {self.shown}"
        demand = f"{self._subject} must be" if self._route else "the file must describe"
        return Diagnostic(common.INVALID_VALUE, self._place, f"{demand} {title}{found}", hint or f"make it {title}")

    def _white_space_error(self) -> str | None:
        trimmed = self._value.strip()
        if not trimmed:
            return "must not be blank"
        if trimmed == self._value or not re.search(self._error.validator_value, trimmed):
            return None
        what = "ends in a newline" if self._value.endswith("\n") else "has white space around it"
        return f"{what}: {self.shown}"

    def _retyped(self) -> Diagnostic | None:
        return retyped(self._document, self._route, self._value, key=self._is_key)

    def _type_hint(self, allowed: list[str], expected: str) -> str:
        value, is_yaml = self._value, self._document.syntax == "yaml"
        if not self._route:
            required = self._error.schema.get("required")
            return f"write {expected} with the keys {series(required, 'and')}" if required else f"write {expected}"
        if value is None:
            return f"give it {expected}; an optional key can be removed instead"
        if isinstance(value, str):
            return self._hint_for_text(value, allowed, expected)
        if "string" in allowed and is_yaml and isinstance(value, dict | list):
            return "if it is text, put it in quotes: without them `: `, `[` and `{` build collections"
        if "string" in allowed and not isinstance(value, dict | list):
            return "put it in double quotes"
        if "array" in allowed and is_yaml and isinstance(value, dict):
            return "start each item with `- `"
        if "object" in allowed and is_yaml and isinstance(value, list):
            return f"write `key: value` lines, without `- `{self._keys_here()}"
        return f"write {expected}"

    def _hint_for_text(self, text: str, allowed: list[str], expected: str) -> str:
        if "boolean" in allowed:
            return "write `true` or `false`, without quotes"
        if "array" in allowed and text.startswith(tuple("-\u2013\u2014\u2022")) and self._document.syntax == "yaml":
            return "start each item with a plain hyphen and a space: `- `"
        if "array" in allowed:
            items = [item.strip() for item in text.split(",")]
            return f"write it as a list: {quote(json.dumps(items, ensure_ascii=False), 200)}"
        if "object" in allowed:
            is_unspaced = self._document.syntax == "yaml" and re.match(r"[\w-]+:[^ /]", text)
            return "put a space after the colon" if is_unspaced else f"write {expected}{self._keys_here()}"
        return f"write {expected}, without quotes"

    def _keys_here(self) -> str:
        keys = self._error.schema.get("properties")
        return f"; the keys here are {series(keys, 'and')}" if keys else ""

    def _type_name(self, name: str) -> str:
        return {"object": self._document.mapping_name, "array": self._document.list_name, **_SCALARS}[name]
