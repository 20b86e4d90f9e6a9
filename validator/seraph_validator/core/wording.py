"""Small pieces of messages."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from seraph_validator.core.diagnostics import Route

_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
_KINDS = {
    "NoneType": "empty",
    "bool": "a boolean",
    "int": "a number",
    "float": "a number",
    "str": "text",
    "list": "a list",
    "tuple": "a pair",
    "dict": "a mapping",
    "set": "a set",
    "bytes": "binary data",
    "date": "a date",
    "datetime": "a timestamp",
}


def printable(text: str) -> str:
    """One line that cannot move a cursor, reorder text or hide: control and invisible characters become escapes."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else _ESCAPES.get(c) or _escape(c) for c in text)


def printable_lines(text: str) -> str:
    """`printable` for a message of several lines."""
    return "\n".join(map(printable, text.split("\n")))


def escape_ci_commands(text: str) -> str:
    """Output that is safe in a CI log, where a runner obeys `##[` anywhere in a line, and `::NAME` at its start."""
    if "::" in text:
        text = re.sub(r"(?m)^([^\S\n]*:)(?=:[\w-]+(?:::| .*::))", r"\1\\", text)
    return text.replace("##[", "##\\[")


def _escape(character: str) -> str:
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def quote(value: object, longest: int = 80) -> str:
    """A package's text in backticks, shortened."""
    text = str(value)
    if not text.strip(" "):
        return f'`"{text[:longest]}"`'
    return f"`{printable(text if len(text) <= longest else text[:longest] + '...')}`"


def series(values: Iterable[object], last: str = "or", most: int = 12) -> str:
    """Quoted values as prose: `a`, `b` or `c`."""
    items = list(values)
    words = [quote(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most} more")
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def size(byte_count: int) -> str:
    for unit, step in (("MiB", 1024 * 1024), ("KiB", 1024)):
        if byte_count >= step and byte_count % step == 0:
            return f"{byte_count // step:,} {unit}"
    return counted(byte_count, "byte")


def kind_of(value: object) -> str:
    """What a value is, to complete "but it is ..."."""
    return _KINDS.get(type(value).__name__, "something else")


def subject(route: Route) -> str:
    """How a message names the value at `route`: `steps[0].tool`."""
    if not route:
        return "the top level"
    path = "".join(f"[{step}]" if type(step) is int else f".{step}" for step in route)
    return quote(path.removeprefix("."), longest=120)


def in_quotes(text: str) -> str:
    """`text` as a quoted scalar that YAML reads back unchanged."""
    if text.isprintable() and ('"' in text or "\\" in text):
        return "'" + text.replace("'", "''") + "'"
    return printable(json.dumps(text, ensure_ascii=False))
