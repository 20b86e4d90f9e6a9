"""Applying fixes to one file's bytes. What a fix does not name stays byte for byte, and the result is read back."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from seraph_validator.commands.fix.yaml_edits import Edit, lacking, ways_to_declare
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.json_reader import read_json
from seraph_validator.core.parsing.text import Text, decode
from seraph_validator.core.parsing.yaml_reader import read_yaml
from seraph_validator.results import Declare, DropByteOrderMark, Fix, Replace

_LINE_END = re.compile(r"\r\n?|\n")


class UnsafeEdit(Exception):
    """The edit would do more than its fix says."""


def apply(data: bytes, fixes: Sequence[Fix]) -> tuple[bytes, list[Fix]]:
    """The edited file, and the fixes that changed it."""
    made: list[Fix] = []
    if replacements := [fix for fix in fixes if isinstance(fix, Replace)]:
        data = replace(data, replacements)
        made += replacements
    by_route: dict[tuple[str, ...], list[Declare]] = {}
    for fix in fixes:
        if isinstance(fix, Declare):
            by_route.setdefault(fix.route, []).append(fix)
        elif isinstance(fix, DropByteOrderMark) and data.startswith(codecs.BOM_UTF8):
            data = data.removeprefix(codecs.BOM_UTF8)
            made.append(fix)
    for group in by_route.values():
        # Each declaration reads the file twice, so those for one list are made together.
        items = tuple(item for fix in group if isinstance(fix.value, tuple) for item in fix.value)
        before, data = data, declare(data, group[0]._replace(value=items) if items else group[0])
        if data != before:
            made += _adding_something(group)
    return data, made


def _adding_something(group: list[Declare]) -> Iterator[Declare]:
    """Two files may need the same permission, and it is added once."""
    seen: set[str] = set()
    for fix in group:
        items = set(map(repr, fix.value if isinstance(fix.value, tuple) and fix.value else [fix.value]))
        if not items <= seen:
            yield fix
        seen |= items


def splice(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Apply edits whose offsets count in `Text.content`. New lines end as the line that they are put on does."""
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    raw = data[len(mark) :].decode()
    pairs = [match.start() - index for index, match in enumerate(re.finditer("\r\n", raw))]
    last_ending = ["\n", *_LINE_END.findall(raw)][-1]
    pieces, done = [], 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        start, end = (offset + bisect_left(pairs, offset) for offset in (edit.start, edit.end))
        if start < done:
            raise UnsafeEdit
        ending = _LINE_END.search(raw, end) if "\n" in edit.text else None
        pieces += [raw[done:start], edit.text.replace("\n", ending[0] if ending else last_ending)]
        done = end
    return mark + "".join([*pieces, raw[done:]]).encode()


def replace(data: bytes, fixes: Sequence[Replace]) -> bytes:
    """Each fix may change one key or one scalar. Where aliases repeat a place, it comes once for each."""
    edited = splice(data, {Edit(fix.start, fix.end, fix.text) for fix in fixes})
    # A file that cannot be read has no values to keep.
    if before := read_values(data):
        after = read_values(edited)
        if after is None or differences(before.value, after.value) > len(fixes):
            raise UnsafeEdit
    return edited


def declare(data: bytes, fix: Declare) -> bytes:
    """Raises `UnsafeEdit` if no way to write it leaves the rest as it is."""
    document = read_values(data)
    if document is None:
        raise UnsafeEdit
    wanted = _declared(document.value, fix.route, fix.value)
    if not differences(document.value, wanted):
        return data
    for edits in ways_to_declare(document, fix.route, fix.value):
        edited = splice(data, edits)
        after = read_values(edited)
        if after and not differences(wanted, after.value) and len(after.diagnostics) <= len(document.diagnostics):
            return edited
    raise UnsafeEdit


def read_values(data: bytes) -> Document | None:
    """The values of a JSON file, a YAML file or a Markdown file's front matter."""
    with suppress(ReadError):
        text = decode("", data)
        with suppress(ReadError):
            return read_json(text)
        return read_yaml(text, *yaml_span(text))
    return None


def yaml_span(text: Text) -> tuple[int, int]:
    """The front matter, if there is any, or else the whole text."""
    closing = text.content.find("\n---") if text.content.startswith("---") else -1
    return (len("---"), closing + 1) if closing > 0 else (0, len(text.content))


def _declared(current: Any, route: Sequence[str], value: Any) -> Any:
    """What the file must hold afterwards."""
    if route and isinstance(current, dict | None):
        fields = current or {}
        return fields | {route[0]: _declared(fields.get(route[0]), route[1:], value)}
    if not route and not isinstance(value, tuple):
        return value
    if not route and isinstance(current, list | None):
        return [*(current or ()), *lacking(current or (), value)]
    raise UnsafeEdit


def differences(old: Any, new: Any) -> float:
    """How many scalars were changed or keys renamed; infinite for any other change."""
    if not (isinstance(old, dict | list) or isinstance(new, dict | list)):
        # By their text, since 1 equals True and NaN equals nothing.
        return old != new if isinstance(old, set) else repr(old) != repr(new)
    if type(old) is not type(new) or len(old) != len(new):
        return float("inf")
    if isinstance(old, list):
        return sum(map(differences, old, new))
    gone, come = [key for key in old if key not in new], [key for key in new if key not in old]
    renamed = dict(zip(gone, come, strict=True))
    return len(renamed) + sum(differences(value, new[renamed.get(key, key)]) for key, value in old.items())
