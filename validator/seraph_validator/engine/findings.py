"""Problems to findings: offsets become lines, columns and code frames, and secrets are masked."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING

from seraph_validator.engine import secrets
from seraph_validator.engine.files import join
from seraph_validator.engine.problems import Fault, Route
from seraph_validator.engine.text import Text, decode_for_display
from seraph_validator.engine.wording import printable
from seraph_validator.results import Excerpt, Finding
from seraph_validator.rules import common

if TYPE_CHECKING:
    from collections.abc import Iterator

    from seraph_validator.engine.check import Check, Entry

_WHOLE_LINE = 110
_CONTEXT = 40


def resolve(check: Check) -> list[Finding]:
    resolver = _Resolver(check)
    return [resolver.finding(entry) for entry in _without_echoes(check.entries)]


def _without_echoes(entries: list[Entry]) -> Iterator[Entry]:
    """Where YAML changed a text and that made the value wrong, one error names the cause."""

    def spot(entry: Entry) -> object:
        return entry.problem.place.file, entry.problem.place.route

    causes = {spot(entry): entry.problem for entry in entries if entry.problem.rule is common.MISREAD_TEXT}
    effects = (common.INVALID_VALUE, common.WRONG_TYPE, common.MISSING_FILE)
    explained = {spot(entry) for entry in entries if entry.problem.rule in effects} & causes.keys() if causes else ()
    for entry in entries:
        if spot(entry) not in explained:
            yield entry
        elif entry.problem.rule is not common.MISREAD_TEXT:
            yield entry._replace(problem=causes[spot(entry)]._replace(severity="error"))


class _Resolver:
    def __init__(self, check: Check) -> None:
        self._root = check.root
        self._archive = check.root if os.path.isfile(check.root) else None
        self._masked: dict[str, str] = {}
        self._sources: dict[str, tuple[Text, str]] = {}
        # A value may stand in its file with escapes.
        declared = {form for secret in check.secrets for form in (secret, json.dumps(secret)[1:-1], printable(secret))}
        hidden = set(declared)
        for name in {entry.problem.place.file for entry in check.entries if entry.problem.place.start is not None}:
            if text := check.texts.get(name) or _read_again(check, name):
                masked, found = secrets.mask_source(text.content, declared)
                self._sources[name] = text, masked
                hidden |= found
        self._concealer = secrets.Concealer(hidden)

    def finding(self, entry: Entry) -> Finding:
        rule, place, message, hint, fix, severity = entry.problem
        line = column = end_line = end_column = excerpt = None
        if place.start is not None and place.file in self._sources:
            text, masked = self._sources[place.file]
            start = min(place.start, len(masked.rstrip("\n")) if place.start >= len(masked) else place.start)
            end = max(start, min(place.end or start, len(masked)))
            (line, column), (end_line, end_column) = text.position(start), text.position(end)
            excerpt = _excerpt(text, masked, start, end)
        details = (entry.details or {}).items()
        return Finding(
            rule=rule.id,
            severity="error" if entry.upstream else severity or rule.severity,
            message=self._shown(message),
            hint=self._shown(hint),
            file=join(self._root, place.file) or self._root,
            line=line,
            column=column,
            end_line=end_line,
            end_column=end_column,
            pointer=None if place.route is None else self._shown(_pointer(place.route)),
            upstream_code=entry.upstream,
            archive=self._archive,
            excerpt=excerpt,
            fix=fix and fix._replace(summary=self._shown(fix.summary)),
            upstream_details=tuple((key, self._detail(value)) for key, value in details),
        )

    def _shown(self, text: str) -> str:
        # Many findings share a hint, and masking is the dearest part of one.
        if text not in self._masked:
            self._masked[text] = printable(secrets.mask(self._concealer.hide(text)))
        return self._masked[text]

    def _detail(self, value: object) -> object:
        if isinstance(value, list | tuple):
            return tuple(map(self._detail, value))
        return secrets.mask(self._concealer.hide(value)) if isinstance(value, str) else value


def _read_again(check: Check, name: str) -> Text | None:
    try:
        return decode_for_display(name, check.files.read(name))
    except Fault:
        return None


def _pointer(route: Route) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in route)


def _excerpt(text: Text, masked: str, start: int, end: int) -> Excerpt | None:
    line_start, line_end = text.line_around(start)
    end = min(end, line_end)
    if line_end - line_start <= _WHOLE_LINE:
        excerpt = Excerpt(masked[line_start:start], masked[start:end], masked[end:line_end])
    else:
        first, end = max(line_start, start - _CONTEXT), min(end, start + _WHOLE_LINE - _CONTEXT)
        last = min(line_end, max(end, first + _WHOLE_LINE))
        before = "..." * (first > line_start) + masked[first:start]
        excerpt = Excerpt(before, masked[start:end], masked[end:last] + "..." * (last < line_end))
    # NULs mean a binary or UTF-16 file, in which secrets cannot be recognised.
    return excerpt if any(excerpt) and "\0" not in "".join(excerpt) else None
