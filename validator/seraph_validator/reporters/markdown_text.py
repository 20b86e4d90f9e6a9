"""Puts text from a package or a host into Markdown so that it stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

# An underscore inside a word is harmless. The last two alternatives stop a bare address from becoming a link.
_SPECIAL = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
_BLOCK_START = re.compile(r"^([0-9]+(?=[.)])|(?=[#+=-]))")


def escape(text: str) -> str:
    """Text for one line or one table cell."""
    escaped = _SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))
    return _BLOCK_START.sub(r"\1\\", escaped)


def fenced(text: str) -> str:
    """A code block whose fence is longer than any run of backticks inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table. Every cell is escaped."""
    lines = [table_row(header), "|" + "---|" * len(header), *map(table_row, rows)]
    return "\n".join(lines)


def table_row(cells: Sequence[object]) -> str:
    return "| " + " | ".join(escape(str(cell)) for cell in cells) + " |"
