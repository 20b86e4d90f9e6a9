"""JSON with positions. It accepts what Python's `json` accepts, and notes what other parsers would not."""

import json
import math
import re
from typing import Any

from seraph_validator.core import limits
from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.parsing.document import Document, Node, repeated_key
from seraph_validator.core.parsing.paste_errors import damage
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.wording import quote, subject

_SPACE = re.compile(r"[ \t\n]*")
_LITERAL = re.compile(r"true|false|null|NaN|-?Infinity|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_BARE_TEXT = re.compile(r"[\w.+-]+")
_WORDS = {"true": True, "false": False, "null": None}
_WRONG_COMMAS = (";", "\uff0c", "\u3001")
_DECODER = json.JSONDecoder()


def read_json(text: Text) -> Document:
    """Raises a `ReadError` for a text that is not JSON. A byte-order mark is the caller's to judge."""
    text.meter.add(limits.PARSED_TEXT, len(text.content), text.name)
    reader = _Reader(text)
    if not reader.peek():
        raise ReadError(common.JSON_SYNTAX, text.at(0, 0), "the file is empty", "write a JSON object: `{...}`")
    try:
        value, root = reader.value(())
    finally:
        text.meter.add(limits.PARSED_VALUES, reader.values, text.name)
    if reader.peek():
        raise reader.unexpected("the end of the file", "remove what follows the first JSON value")
    return Document(text, "json", value, root, reader.diagnostics)


class _Reader:
    def __init__(self, text: Text) -> None:
        self.diagnostics: list[Diagnostic] = []
        self._text = text
        self._content = text.content
        self._offset = 0
        self.values = 0

    def peek(self) -> str:
        """The next character that is not white space, or `""` at the end."""
        space = _SPACE.match(self._content, self._offset)
        self._offset = space.end() if space else self._offset
        return self._content[self._offset : self._offset + 1]

    def value(self, route: Route) -> tuple[Any, Node]:
        opening = self.peek()
        self.values += 1
        if self.values > limits.VALUES:
            self._text.meter.add(limits.PARSED_VALUES, self.values, self._text.name)
        if opening == '"':
            return self._string(route)
        if opening not in ("{", "["):
            return self._literal(route)
        if len(route) >= limits.NESTING:
            message = f"values are nested deeper than the limit of {limits.NESTING} levels"
            raise self._limit(message, "flatten the structure")
        node = Node(self._offset, self._offset, opening)
        self._offset += 1
        value = self._object(node, route) if opening == "{" else self._array(node, route)
        node.end = self._offset
        return value, node

    def unexpected(self, expected: str, hint: str) -> ReadError:
        self._text.require_narrow()
        if error := damage(common.JSON_SYNTAX, self._text, self._offset):
            return error
        found = self._content[self._offset : self._offset + 2]
        if found in ("//", "/*") or found[:1] == "#":
            message, hint = "JSON has no comments", "remove the comment"
        elif found and found[0] in "'\u2018\u2019\u201c\u201d":
            message, hint = f"JSON text needs straight double quotes, not {quote(found[0])}", 'use `"`'
        else:
            message = f"expected {expected}, but found {quote(found[0]) if found else 'the end of the file'}"
        offset = self._offset if found else len(self._content.rstrip())
        return ReadError(common.JSON_SYNTAX, self._text.at(offset), message, hint)

    def _object(self, node: Node, route: Route) -> dict[str, Any]:
        result: dict[str, Any] = {}
        node.entries = {}
        while self._has_more("}", first=not result):
            if self.peek() != '"':
                raise self.unexpected("a key", "put each key in double quotes")
            key, key_node = self.value(route)
            if self.peek() != ":":
                raise self.unexpected("`:`", "put a colon after the key")
            self._offset += 1
            value, value_node = self.value((*route, key))
            if key in result:
                first, is_same = node.entries[key][0], repr(result[key]) == repr(value)
                self.diagnostics.append(repeated_key(self._text, (*route, key), first, key_node, is_same=is_same))
            result[key] = value
            node.entries[key] = (key_node, value_node)
        return result

    def _array(self, node: Node, route: Route) -> list[Any]:
        result: list[Any] = []
        node.items = []
        while self._has_more("]", first=not result):
            item, item_node = self.value((*route, len(result)))
            result.append(item)
            node.items.append(item_node)
        return result

    def _has_more(self, closing: str, *, first: bool) -> bool:
        found = self.peek()
        if found == closing:
            self._offset += 1
            return False
        if first:
            return True
        if found != ",":
            raise self.unexpected(f"`,` or `{closing}`", self._separator_hint(found, closing))
        comma = self._text.at(self._offset)
        self._offset += 1
        if self.peek() == closing:
            raise ReadError(common.JSON_SYNTAX, comma, f"JSON allows no trailing comma before `{closing}`", "remove it")
        return True

    def _separator_hint(self, found: str, closing: str) -> str:
        if found in _WRONG_COMMAS:
            return "write a plain `,`"
        if found.isalnum() and self._content.endswith('"', 0, self._offset):
            return 'write a quote inside text as `\\"`'
        return f"add the missing `,` or `{closing}` before this"

    def _string(self, route: Route) -> tuple[str, Node]:
        start = self._offset
        try:
            value, self._offset = _DECODER.raw_decode(self._content, start)
        except json.JSONDecodeError as error:
            raise self._bad_string(start, error) from None
        if not value.isascii() and re.search("[\ud800-\udfff]", value):
            message = "this text holds an unpaired surrogate escape, which cannot be stored as UTF-8"
            place = Place(self._text.name, start, self._offset, route)
            self.diagnostics.append(
                Diagnostic(common.LONE_SURROGATE, place, message, "write the whole character instead")
            )
        return value, Node(start, self._offset, '"')

    def _bad_string(self, start: int, error: json.JSONDecodeError) -> ReadError:
        self._text.require_narrow()
        offset, found = error.pos, self._content[error.pos : error.pos + 1]
        if "escape" in error.msg:
            message, hint = "this backslash starts no JSON escape", "write a backslash as `\\\\`, and paths with `/`"
        elif "Unterminated" in error.msg or found == "\n":
            offset, message, hint = start, "this quote is not closed on its line", "close it; write a new line as `\\n`"
        else:
            what = "a tab" if found == "\t" else "a control character"
            message, hint = f"JSON text cannot hold {what}", f"write it as {quote(json.dumps(found)[1:-1])}"
        return ReadError(common.JSON_SYNTAX, self._text.at(offset), message, hint)

    def _literal(self, route: Route) -> tuple[Any, Node]:
        match = _LITERAL.match(self._content, self._offset)
        if not match:
            raise self.unexpected("a value", "put text in double quotes; `true`, `false` and `null` are lower case")
        if (bare := _BARE_TEXT.match(self._content, self._offset)) and bare.end() > match.end():
            message, hint = f"{quote(bare[0])} is not a JSON number or word", "if it is text, put it in double quotes"
            raise ReadError(common.JSON_SYNTAX, self._text.at(*bare.span()), message, hint)
        typed, digits = match.group(), match.group().lstrip("-")
        if digits.isdigit() and len(digits) > limits.NUMBER_DIGITS:
            raise self._limit(f"the number has more than the limit of {limits.NUMBER_DIGITS:,} digits", "shorten it")
        self._offset = match.end()
        value = _WORDS[typed] if typed in _WORDS else int(typed) if digits.isdigit() else float(typed)
        if isinstance(value, float) and not math.isfinite(value):
            place = Place(self._text.name, match.start(), match.end(), route)
            message = f"{subject(route)} is {quote(typed)}, which is not a finite number"
            self.diagnostics.append(Diagnostic(common.NON_FINITE_NUMBER, place, message, "write an ordinary number"))
        return value, Node(match.start(), match.end())

    def _limit(self, message: str, hint: str) -> ReadError:
        return ReadError(common.LIMIT_EXCEEDED, self._text.at(self._offset), message, hint)
