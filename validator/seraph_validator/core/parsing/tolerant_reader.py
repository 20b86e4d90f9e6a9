"""What can be understood of YAML, JSON or front matter that need not parse, and where a cursor stands in it.

For editors only: no verdict rests on it. A differential test holds it to the real readers on texts that do parse.
"""

import json
import re
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

from seraph_validator.core import limits
from seraph_validator.core.diagnostics import Route
from seraph_validator.core.parsing.document import Document, Node
from seraph_validator.core.parsing.spot import Spot
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.parsing.tolerant_tokens import COMMENT, LEAVE_FLOW, SCALAR, Token, Tokenizer

Syntax = Literal["yaml", "json", "front matter"]

_FENCE = re.compile(r"^---[ \t]*$", re.MULTILINE)
_WORDS = {"null": None, "~": None, "": None, "true": True, "yes": True, "on": True}
_WORDS |= {"false": False, "no": False, "off": False}


def read_tolerantly(text: Text, syntax: Syntax) -> Document:
    return _read(text, syntax, None).document


def spot_at(text: Text, syntax: Syntax, offset: int) -> Spot | None:
    """None where nothing can be written, such as on a bracket or within indentation."""
    if not 0 <= offset <= len(text.content):
        return None
    builder = _read(text, syntax, offset)
    if syntax == "front matter" and offset > _front_matter_span(text.content)[1]:
        return Spot(builder.document, "body", (), *text.line_around(offset), offset)
    return builder.spot


def _read(text: Text, syntax: Syntax, cursor: int | None) -> "_Builder":
    start, end = _front_matter_span(text.content) if syntax == "front matter" else (0, len(text.content))
    builder = _Builder(text, "json" if syntax == "json" else "yaml", cursor)
    for token in islice(
        Tokenizer(text.content, start, end, is_json=syntax == "json", cursor=cursor), limits.ASSISTED_TOKENS
    ):
        if len(builder.open) > limits.NESTING:
            break
        if start <= end:
            builder.add(token)
    return builder


def _front_matter_span(content: str) -> tuple[int, int]:
    """It runs to the end of a text that has no closing line yet. Without an opening line, it ends before it starts."""
    if not (opening := _FENCE.match(content)):
        return 1, 0
    closing = _FENCE.search(content, opening.end())
    return opening.end() + 1, closing.start() - 1 if closing else len(content)


@dataclass
class _Open:
    """A mapping or list that has not ended."""

    value: Any
    node: Node
    route: Route
    column: int
    pending: Any = None
    """The key or index whose value comes next."""


class _Builder:
    def __init__(self, text: Text, syntax: str, cursor: int | None) -> None:
        self.document = Document(text, syntax, None, Node(0, 0), [])
        self.open: list[_Open] = []
        self.spot: Spot | None = None
        self._cursor = cursor
        self._previous: Token | None = None
        self._marked: Token | None = None

    @property
    def _in_flow(self) -> bool:
        return bool(self.open and self.open[-1].node.style)

    def add(self, token: Token) -> None:
        if token.kind == COMMENT:
            self._mark(token, "comment", ())
            return
        if token.kind == LEAVE_FLOW:
            while self._in_flow:
                self.open.pop()
        elif self._in_flow or self.document.syntax == "json":
            self._add_in_flow(token)
        else:
            self._add_in_block(token)
        self._previous = token

    def _add_in_flow(self, token: Token) -> None:
        top = self.open[-1] if self.open else None
        lacks_comma = self._previous is self._marked and token.kind in (SCALAR, "[", "{") and token.begins_line
        if lacks_comma and self.spot and self.spot.role == "value":
            self.spot = self.spot._replace(trail=",")
        if token.kind in ("[", "{"):
            self._begin(token, token.kind)
        elif top is None:
            return
        elif token.kind in ("]", "}"):
            top.node.end = token.end
            self.open.pop()
        elif token.kind == ",":
            top.pending = None
        elif token.kind == SCALAR and token.start == token.end and self._follows_value_on_its_line(token):
            return
        elif token.kind == SCALAR and isinstance(top.value, dict) and (token.is_key or top.pending is None):
            self._add_key(token)
        elif token.kind == SCALAR:
            self._add_scalar(token)

    def _follows_value_on_its_line(self, token: Token) -> bool:
        return not token.begins_line and self._previous is not None and self._previous.kind in (SCALAR, "]", "}")

    def _add_in_block(self, token: Token) -> None:
        if token.kind == ":" or (token.begins_line and self._source(token) in ("---", "...")):
            return
        if token.begins_line:
            self._outdent(token)
        top = self.open[-1] if self.open else None
        is_aligned = top is not None and top.column == token.column
        wants_value = top.pending is not None if top else self.document.value is None
        may_open_block = token.begins_line or (self._previous is not None and self._previous.kind == "-")
        if token.kind == "-":
            if not (top and is_aligned and isinstance(top.value, list)):
                self._begin(token, "-")
            self._add_item(token)
        elif token.kind != SCALAR:
            self._begin(token, token.kind)
        elif top and isinstance(top.value, dict) and token.begins_line and (is_aligned or not wants_value):
            # No key can be added out of line, but one that stands there still has its value.
            if is_aligned or token.is_key:
                self._add_key(token)
        elif token.is_key and may_open_block:
            self._begin(token, ":")
            self._add_key(token)
        elif top and is_aligned and token.begins_line:
            # An item that has no dash yet.
            self._mark(token, "value", (*top.route, len(top.value)), lead="- ", may_open_block=True)
        elif wants_value:
            self._add_scalar(token, may_open_block=may_open_block and token.style not in ("|", ">"))

    def _outdent(self, token: Token) -> None:
        while self.open[1:] and self.open[-1].column > token.column:
            self.open.pop()
        # A list may stand at the column of its key.
        if token.kind != "-" and self.open[1:] and self.open[-1].column == self.open[-2].column == token.column:
            self.open.pop()

    def _begin(self, token: Token, opener: str) -> None:
        node = Node(token.start, token.end, opener if opener in "[{" else "")
        value: Any = {} if opener in "{:" else []
        node.entries, node.items = ({}, None) if opener in "{:" else (None, [])
        route = self._store(value, node)
        self.open.append(_Open(value, node, route, token.column))
        if self.spot and self._marked and self.spot.may_open_block and self.spot.route == route:
            # The cursor is above the first entry, and may be out of line with it.
            self.spot = self.spot if self._marked.column <= token.column else None

    def _add_key(self, token: Token) -> None:
        top, key = self.open[-1], self._text(token)
        top.pending = key if token.is_key else None
        if token.is_key and top.node.entries is not None:
            top.value[key] = None
            top.node.entries[key] = Node(token.start, token.end, token.style), Node(token.end, token.end)
        self._mark(token, "key", (*top.route, key), has_colon=token.is_key)

    def _add_item(self, token: Token) -> None:
        top = self.open[-1]
        top.pending = len(top.value)
        top.value.append(None)
        if top.node.items is not None:
            top.node.items.append(Node(token.end, token.end))

    def _add_scalar(self, token: Token, *, may_open_block: bool = False) -> None:
        pending = self.open[-1].pending if self.open else None
        value = self._text(token) if token.style else _plain_value(self._text(token))
        route = self._store(value, Node(token.start, token.end, token.style))
        touches = self._previous is not None and self._previous.end == token.start and self._previous.kind in "-:"
        needs_space = touches and self.document.syntax == "yaml"
        self._mark(token, "value", route, may_open_block=may_open_block, lead=" " * needs_space)
        if may_open_block and self.open:
            # If keys follow, this was a key without its colon.
            self.open[-1].pending = pending
        elif may_open_block:
            self.document.value = None

    def _store(self, value: Any, node: Node) -> Route:
        """Give a value to the key or item that waits for one. The route of a stray value is one that no schema has."""
        if not self.open:
            if self.document.value is not None:
                return (None,)
            self.document.value, self.document.root = value, node
            return ()
        top = self.open[-1]
        if top.node.style == "[":
            self._add_item(Token("-", node.start, node.start, 0, begins_line=False))
        step, top.pending = top.pending, None
        if step is not None:
            top.value[step] = value
            if top.node.entries is not None:
                top.node.entries[step] = top.node.entries[step][0], node
            elif top.node.items is not None:
                top.node.items[step] = node
        return (*top.route, step)

    def _mark(self, token: Token, role: Literal["key", "value", "comment"], route: Route, **more: Any) -> None:
        if self.spot or self._cursor is None or not token.start <= self._cursor <= token.end:
            return
        self._marked, is_quoted = token, token.style in ("'", '"')
        start, end = token.start + is_quoted, token.end - (is_quoted and token.is_closed)
        self.spot = Spot(
            self.document, role, route, start, end, self._cursor, token.style, token.is_closed, in_flow=self._in_flow
        )._replace(**more)

    def _source(self, token: Token) -> str:
        return self.document.text.content[token.start : token.end]

    def _text(self, token: Token) -> str:
        source = self._source(token)
        if token.style in ("|", ">"):
            return " ".join(source.partition("\n")[2].split())
        inner = source[1 : len(source) - token.is_closed] if token.style else source.strip()
        inner = " ".join(inner.split()) if "\n" in inner else inner
        if token.style == '"' and "\\" in inner:
            try:
                return str(json.loads(f'"{inner}"'))
            except ValueError:
                return inner
        return inner.replace("''", "'") if token.style == "'" else inner


def _plain_value(text: str) -> object:
    if re.fullmatch(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?", text):
        return json.loads(text)
    return _WORDS.get(text.lower(), text)
