"""Where and how to add a value or items to a YAML or JSON text, in the style that the text already has."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from seraph_validator.core.parsing.document import Document, Node
from seraph_validator.core.parsing.yaml_writer import scalar


class Edit(NamedTuple):
    """Put `text` between two offsets into `Text.content`."""

    start: int
    end: int
    text: str


def ways_to_declare(document: Document, route: Sequence[str], value: Any) -> Iterator[list[Edit]]:
    """Candidate edits, the most natural first. Anchors and block text can spoil any of them, so read each back."""
    writer = Writer(document)
    key, node, current = None, document.root, document.value
    depth, in_flow = 0, False
    while depth < len(route) and node.entries and route[depth] in node.entries:
        in_flow = bool(node.style)
        (key, node), current = node.entries[route[depth]], current[route[depth]]
        depth += 1
    missing: Any = lacking((), value) if isinstance(value, tuple) else value
    for step in reversed(route[depth:]):
        missing = {step: missing}
    if node.entries is not None and isinstance(missing, dict):
        yield from writer.add_entries(node, missing)
    elif node.items is not None and isinstance(missing, list):
        yield writer.add_items(node, lacking(current, missing))
    elif key is not None:
        yield writer.set_scalar(key, node, missing, in_flow=in_flow)


def lacking(current: Iterable[Any], wanted: Iterable[Any]) -> list[Any]:
    """The items that a list does not have yet, each once. They go by their text, since a mapping has no hash."""
    present = set(map(repr, current))
    return [item for text, item in {repr(item): item for item in wanted}.items() if text not in present]


class Writer:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._content = document.text.content
        self._step = 2
        self._list_indent: int | None = None
        """How far a block list's hyphens stand in from its key; None to write lists in brackets."""
        self._learn_style(document.root)

    def add_entries(self, mapping: Node, entries: dict[str, Any]) -> Iterator[list[Edit]]:
        pairs = list((mapping.entries or {}).values())
        if mapping.style:
            last = (pairs[-1][0].start, pairs[-1][1].end) if pairs else None
            indent = self._own_indent(mapping, last)
            written = [f"{self._flow(key)}: {self._spread(value, indent)}" for key, value in entries.items()]
            yield self._extend_flow(mapping, last, written)
            return
        # A mapping that holds only an empty merge has no entry.
        last_key = pairs[-1][0].start if pairs else mapping.start
        column = self._column(last_key)
        lines = self._block(entries, column)
        yield [_insert(self._block_end(last_key, column), lines)]
        yield [_insert(last_key - column, lines[1:] + "\n")]

    def add_items(self, sequence: Node, names: list[Any]) -> list[Edit]:
        last = sequence.items[-1] if sequence.items else None
        written = [self._flow(name, last.style if last else "") for name in names]
        if sequence.style or last is None:
            span = (last.start, last.end) if last else None
            if self._document.syntax == "json":
                written = [self._spread(name, self._own_indent(sequence, span)) for name in names]
            return self._extend_flow(sequence, span, written)
        hyphen = re.compile(r"^ *- +", re.MULTILINE).search(self._content, self._line(sequence.start)[0])
        opening = hyphen[0] if hyphen else "- "
        end = self._block_end(hyphen.start() if hyphen else last.start, opening.index("-"), items=True)
        return [_insert(end, "".join(f"\n{opening}{item}" for item in written))]

    def set_scalar(self, key: Node, node: Node, value: Any, *, in_flow: bool) -> list[Edit]:
        """For a value that is empty, or a scalar."""
        head, _, lines = self._block_value(value, self._column(key.start)).partition("\n")
        if in_flow or not lines:
            text = self._flow(value) if in_flow else head.lstrip()
            return [Edit(node.start, node.end, f" {text}" if node.start == node.end else text)]
        # A comment on the key's line stays there.
        start = len(self._content[: node.start].rstrip(" "))
        return [Edit(start, node.end, ""), _insert(self._line(node.end)[1], f"\n{lines}")]

    def _extend_flow(self, collection: Node, last: tuple[int, int] | None, written: list[str]) -> list[Edit]:
        if last is None:
            return [_insert(self._content.index(collection.style, collection.start) + 1, ", ".join(written))]
        indent, end = self._own_indent(collection, last), last[1]
        line_end = self._line(end)[1]
        if indent is None:
            return [_insert(end, "".join(f", {item}" for item in written))]
        # One to a line. A comment stays with its item, and a trailing comma stays trailing.
        lines = ",".join(f"\n{indent}{item}" for item in written)
        if self._content[end:line_end].lstrip().startswith(","):
            return [_insert(line_end, f"{lines},")]
        return [_insert(end, ","), _insert(line_end, lines)]

    def _own_indent(self, collection: Node, last: tuple[int, int] | None) -> str | None:
        """The indentation of a bracketed collection's last member, if that has its lines to itself."""
        if last is None:
            return None
        indent = self._content[self._line(last[0])[0] : last[0]]
        return None if indent.strip() or collection.end <= self._line(last[1])[1] else indent

    def _spread(self, value: Any, indent: str | None) -> str:
        """JSON goes over several lines where its neighbours do."""
        if indent is None or self._document.syntax != "json":
            return self._flow(value)
        step = re.search(r"\n([ \t]+)", self._content)
        return json.dumps(value, indent=step[1] if step else "").replace("\n", f"\n{indent}")

    def _flow(self, value: Any, quotes: str = "") -> str:
        if self._document.syntax == "json" or isinstance(value, bool):
            return json.dumps(value)
        if isinstance(value, dict):
            return "{" + ", ".join(f"{scalar(key)}: {self._flow(inner)}" for key, inner in value.items()) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(self._flow, value)) + "]"
        plain = scalar(value)
        return f"{quotes}{plain}{quotes}" if quotes in ("'", '"') and plain == value else plain

    def _block(self, entries: dict[str, Any], indent: int) -> str:
        """Lines, each with a line end before it."""
        lines = (f"\n{' ' * indent}{scalar(key)}:{self._block_value(value, indent)}" for key, value in entries.items())
        return "".join(lines)

    def _block_value(self, value: Any, indent: int) -> str:
        if isinstance(value, dict):
            return self._block(value, indent + self._step)
        if value and isinstance(value, list) and self._list_indent is not None:
            return "".join(f"\n{' ' * (indent + self._list_indent)}- {self._flow(item)}" for item in value)
        return f" {self._flow(value)}"

    def _block_end(self, offset: int, indent: int, *, items: bool = False) -> int:
        """The end of the last line that belongs to the block around `offset`. Comments after it belong to the next."""
        end = position = self._line(offset)[1]
        for line in self._content[end + 1 :].split("\n"):
            position += len(line) + 1
            text = line.lstrip(" ")
            depth = len(line) - len(text)
            if not text or (text.startswith("#") and depth <= indent):
                continue
            if depth < indent or line.rstrip() == "..." or (items and depth == indent and not text.startswith("-")):
                break
            end = position
        return end

    def _learn_style(self, mapping: Node) -> None:
        """The last example wins, since additions go at the end."""
        for key, node in (mapping.entries or {}).values():
            inset = max(0, self._column(node.start) - self._column(key.start))
            is_below = self._line(node.start)[0] > key.start
            if node.items:
                self._list_indent = inset if is_below and not node.style else None
            elif node.entries and is_below and not node.style:
                self._step = inset or self._step
                self._learn_style(node)

    def _line(self, offset: int) -> tuple[int, int]:
        return self._document.text.line_around(offset)

    def _column(self, offset: int) -> int:
        return offset - self._line(offset)[0]


def _insert(offset: int, text: str) -> Edit:
    return Edit(offset, offset, text)
