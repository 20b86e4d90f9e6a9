"""Puts text from a package or a host into Markdown so that it stays text."""

import re
from collections.abc import Iterable, Sequence

# An underscore inside a word is harmless. The last two alternatives stop a bare address from becoming a link.
_SPECIAL = r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=[wW]{3})\."
_BLOCK_START = re.compile(r"^([0-9]+(?=[.)](?: |$))|(?=[#+=-]))")


def escape(text: str) -> str:
    """Text for one line or one table cell."""
    escaped = re.sub(_SPECIAL, r"\\\g<0>", " ".join(text.split()))
    return _BLOCK_START.sub(r"\1\\", escaped)


def code(text: str) -> str:
    """One line of text as inline code. Not for a table cell, which ends at any `|`."""
    ticks, padding = _ticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def prose(message: str) -> str:
    """A message within a line: what it quotes in backticks becomes code, and the rest is escaped."""
    return re.sub(
        r"(?<!`)(`[^`]+`)(?!`)|" + _SPECIAL, lambda match: match[1] or f"\\{match[0]}", " ".join(message.split())
    )


def fenced(text: str) -> str:
    fence = _ticks(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def _ticks(text: str, least: int) -> str:
    """More backticks than any run of them in the text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table. Every cell is escaped."""
    lines = [table_row(header), "|" + "---|" * len(header), *map(table_row, rows)]
    return "\n".join(lines)


def table_row(cells: Sequence[object]) -> str:
    return "| " + " | ".join(escape(str(cell)) for cell in cells) + " |"
