"""Safe fixes, as data. A guess belongs in a hint, never here.

`file` is relative to the package, and `summary` is what `--fix` prints, such as "quoted 1.10".
"""

from __future__ import annotations

from typing import NamedTuple


class Replace(NamedTuple):
    """Put `text` between two offsets into the file's `Text.content`."""

    file: str
    start: int
    end: int
    text: str
    summary: str


class Declare(NamedTuple):
    """Make a YAML file hold a flag, or a list with these names, at `route`. Missing keys are created."""

    file: str
    route: tuple[str, ...]
    value: tuple[str, ...] | bool
    summary: str


class DropByteOrderMark(NamedTuple):
    file: str
    summary: str = "dropped the byte-order mark"


Fix = Replace | Declare | DropByteOrderMark
