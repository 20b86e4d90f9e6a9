"""Values that remember where they were written."""

import json
from collections.abc import Hashable, Iterator
from typing import Any

from seraph_validator.core.diagnostics import Diagnostic, Place, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.wording import in_quotes, quote
from seraph_validator.results import Replace


class Node:
    """Where one value stands. A mapping has `entries`, a list has `items`, a scalar has neither.

    `style` is `""` for plain and block forms, else the character that opens the value: a quote, `|`, `>`, `[` or `{`.
    """

    __slots__ = ("end", "entries", "items", "start", "style")

    def __init__(self, start: int, end: int, style: str = "") -> None:
        self.start = start
        self.end = end
        self.style = style
        self.entries: dict[Hashable, tuple[Node, Node]] | None = None
        self.items: list[Node] | None = None

    @property
    def is_scalar(self) -> bool:
        return self.entries is None and self.items is None


class Document:
    """A parsed YAML or JSON text. `diagnostics` are mistakes that did not stop the reading, such as repeated keys."""

    def __init__(self, text: Text, syntax: str, value: Any, root: Node, diagnostics: list[Diagnostic]) -> None:
        self.text = text
        self.syntax = syntax
        self.value = text.value = value
        self.root = root
        self.diagnostics = diagnostics
        # What messages call its parts. Whoever knows better words, as for front matter, replaces them.
        self.top_level_name = "the top level"
        self.mapping_name, self.list_name = ("a mapping", "a list") if syntax == "yaml" else ("an object", "an array")

    def node(self, *route: Hashable) -> Node | None:
        _, node, found = self._follow(route)
        return node if found else None

    def at(self, *route: Hashable) -> Place:
        """The value at `route`, or the nearest one that exists. Collections and empty values are shown by their key."""
        key, node, _ = self._follow(route)
        shown = key if key and (node.start == node.end or not (node.is_scalar or node.style)) else node
        return Place(self.text.name, shown.start, shown.end, route)

    def key_at(self, *route: Hashable) -> Place:
        key, node, _ = self._follow(route)
        shown = key or node
        return Place(self.text.name, shown.start, shown.end, route)

    def within(self, route: Route, fragment: str) -> Place:
        """The first `fragment` inside a scalar, or the whole scalar if escapes or folding hide it."""
        _, node, _ = self._follow(route)
        start = self.text.content.find(fragment, node.start, node.end)
        return self.at(*route) if start < 0 else Place(self.text.name, start, start + len(fragment), route)

    def typed(self, *route: Hashable) -> str:
        """The value's source text: `1.10`, where the value is 1.1."""
        node = self.node(*route)
        return self.source(node) if node else ""

    def source(self, node: Node) -> str:
        return self.text.content[node.start : node.end]

    def rewrite(self, route: Route, text: str, summary: str, *, key: bool = False) -> Replace | None:
        """A fix that gives a scalar, or its key, another text. None where an anchor, tag or block makes that unsafe."""
        key_node, value_node, found = self._follow(route)
        node = key_node if key else value_node
        if not found or node is None or not node.is_scalar or self.source(node)[:1] in "&!|>":
            return None
        if self.syntax == "json" or node.style == '"':
            written = json.dumps(text, ensure_ascii=not text.isprintable())
        elif node.style == "'":
            written = "'" + text.replace("'", "''") + "'"
        else:
            written = text if stays_text_unquoted(text) else in_quotes(text)
        return Replace(self.text.name, node.start, node.end, written, summary)

    def scalars(self, *route: Hashable) -> Iterator[tuple[Route, Node, Any]]:
        """Every scalar value at or below `route`, in order. One that aliases repeat is given once."""
        node, value = self.node(*route), self.value
        if node is None:
            return
        for step in route:
            value = value[step] if isinstance(value, dict | list) else None  # type: ignore[call-overload]
        pending, seen = [(route, node, value)], set()
        while pending:
            route, node, value = pending.pop()
            if node in seen:
                continue
            seen.add(node)
            if node.is_scalar:
                yield route, node, value
            elif node.entries and isinstance(value, dict):
                pending += [((*route, k), n, value.get(k)) for k, (_, n) in reversed(node.entries.items())]
            elif node.items and isinstance(value, list):
                pending += [((*route, i), node.items[i], value[i]) for i in reversed(range(len(value)))]

    def _follow(self, route: Route) -> tuple[Node | None, Node, bool]:
        key, node = None, self.root
        for step in route:
            if node.entries is not None and step in node.entries:
                key, node = node.entries[step]
            elif node.items is not None and isinstance(step, int) and 0 <= step < len(node.items):
                key, node = None, node.items[step]
            else:
                return key, node, False
        return key, node, True


def repeated_key(text: Text, route: Route, first: Node, again: Node, *, is_same: bool = False) -> Diagnostic:
    line, column = text.position(first.start)
    name = quote(route[-1] if isinstance(route[-1], str) else text.content[again.start : again.end])
    place = Place(text.name, again.start, again.end, route)
    if is_same:
        message = f"{name} is repeated, with the value that it has at line {line}, column {column}"
        return Diagnostic(common.REPEATED_KEY, place, message, "remove one of the two", severity="warning")
    return Diagnostic(
        common.REPEATED_KEY,
        place,
        f"{name} is repeated, so its first value, at line {line}, column {column}, is silently lost",
        "merge the two into one, or remove one of them",
    )


def stays_text_unquoted(text: str) -> bool:
    words = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
    return text[:1].isalpha() and text.lower() not in words and all(c.isalnum() or c in "_-./" for c in text)
