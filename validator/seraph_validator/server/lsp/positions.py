"""Between the protocol's positions and offsets into `Text.content`.

pygls has its own, but it ends lines wherever `str.splitlines` does. The protocol knows only LF, CRLF and CR.
"""

import re

from lsprotocol import types

from seraph_validator.core.parsing.text import Text

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LINE_END = re.compile(r"\r\n?|\n")


class Positions:
    """Counts columns in the units that client and server agreed on."""

    def __init__(self, encoding: str = "utf-16") -> None:
        self._codec, self._unit = _CODECS[encoding]

    def position(self, text: Text, offset: int) -> types.Position:
        offset = min(offset, len(text.content))
        line, column = text.position(offset)
        before = _mark(text, line) + text.content[offset - column + 1 : offset]
        return types.Position(line - 1, len(before.encode(self._codec, "surrogatepass")) // self._unit)

    def range(self, text: Text, start: int, end: int) -> types.Range:
        return types.Range(self.position(text, start), self.position(text, end))

    def offset(self, text: Text, position: types.Position) -> int:
        """A position beyond the end of its line, or of the text, means that end."""
        line = position.line + 1
        if line > text.position(len(text.content))[0]:
            return len(text.content)
        (start, end), mark = text.line_span(line), _mark(text, line)
        return start + max(0, self._characters(mark + text.content[start:end], position.character) - len(mark))

    def apply(self, source: str, change: types.TextDocumentContentChangeEvent) -> str:
        """`source` is the editor's own text, with its line ends."""
        if not isinstance(change, types.TextDocumentContentChangePartial):
            return change.text
        start, end = sorted(self._index(source, each) for each in (change.range.start, change.range.end))
        return source[:start] + change.text + source[end:]

    def _index(self, source: str, position: types.Position) -> int:
        start, end = 0, len(source)
        lines_left = position.line
        for line_end in _LINE_END.finditer(source):
            if not lines_left:
                end = line_end.start()
                break
            start, lines_left = line_end.end(), lines_left - 1
        return end if lines_left else start + self._characters(source[start:end], position.character)

    def _characters(self, line: str, units: int) -> int:
        """How many whole characters the first `units` of a line hold."""
        if line.isascii():
            return min(units, len(line))
        room = units * self._unit
        for count, character in enumerate(line):
            room -= len(character.encode(self._codec, "surrogatepass"))
            if room < 0:
                return count
        return len(line)


def line_end_of(source: str) -> str:
    return found[0] if (found := _LINE_END.search(source)) else "\n"


def _mark(text: Text, line: int) -> str:
    """A byte-order mark that the editor sent is a character to it."""
    return "\ufeff" if line == 1 and text.has_byte_order_mark else ""
