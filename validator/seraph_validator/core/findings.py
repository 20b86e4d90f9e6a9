"""Diagnostics to findings: offsets become lines, columns and code frames, and secrets are masked."""

import json
from collections.abc import Iterator

from seraph_validator.core import credentials
from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Diagnostic, Proposal, ReadError, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import join
from seraph_validator.core.parsing.text import Text, decode_for_display
from seraph_validator.core.values import as_mapping, as_text
from seraph_validator.core.wording import printable
from seraph_validator.results import Excerpt, Finding, Guess, Respell

_WHOLE_LINE = 110
_CONTEXT = 40
_IDENTIFYING = 500


def resolve(context: Context, archive: str | None) -> list[Finding]:
    resolver = _Resolver(context, archive)
    return [resolver.finding(diagnostic) for diagnostic in _without_echoes(context.diagnostics)]


def _without_echoes(diagnostics: list[Diagnostic]) -> Iterator[Diagnostic]:
    """Where YAML changed a text and that made the value wrong, one error names the cause."""

    def spot(diagnostic: Diagnostic) -> object:
        return diagnostic.place.file, diagnostic.place.route

    causes = {spot(each): each for each in diagnostics if each.rule is common.MISREAD_TEXT}
    effects = (common.INVALID_VALUE, common.WRONG_TYPE, common.MISSING_FILE)
    explained = {spot(each) for each in diagnostics if each.rule in effects} & causes.keys()
    for each in diagnostics:
        if spot(each) not in explained:
            yield each
        elif each.rule is not common.MISREAD_TEXT:
            yield causes[spot(each)]._replace(severity="error").with_upstream(each.upstream, each.details)


class _Resolver:
    def __init__(self, context: Context, archive: str | None) -> None:
        self._root = context.root
        self._archive = archive
        self._is_tracked_only = context.options.is_tracked is not None
        self._masked: dict[str, str] = {}
        self._sources: dict[str, tuple[Text, str]] = {}
        # A value may stand in its file with escapes.
        declared = {
            form for secret in context.secrets for form in (secret, json.dumps(secret)[1:-1], printable(secret))
        }
        hidden = set(declared)
        names = {each.place.file for each in context.diagnostics if each.place.start is not None}
        texts = {name: text for name in names if (text := context.texts.get(name) or _read_again(context, name))}
        for name, masked, found in credentials.mask_sources({name: texts[name].content for name in texts}, declared):
            self._sources[name] = texts[name], masked
            hidden |= found
        self._masker = credentials.Masker(hidden)

    def finding(self, diagnostic: Diagnostic) -> Finding:
        rule, place, message, hint, fix, severity, upstream, details = diagnostic
        severity = "error" if upstream else severity or rule.severity
        guess = self._without_secret(hint.guess) if isinstance(hint, Proposal) else None
        if self._is_tracked_only and rule is common.MISSING_FILE:
            hint = f"if it is there but untracked, `git add` it; otherwise {hint}"
        line = column = end_line = end_column = excerpt = None
        identity: tuple[str, ...] = (severity,)
        if place.start is not None and place.file in self._sources:
            text, masked = self._sources[place.file]
            start = min(place.start, len(masked.rstrip("\n")) if place.start >= len(masked) else place.start)
            end = max(start, min(place.end or start, len(masked)))
            (line, column), (end_line, end_column) = text.position(start), text.position(end)
            excerpt = _excerpt(text, masked, start, end)
            keys, source = _identity(text, masked, start, end, place.route)
            identity += (self._shown(keys), source)
        return Finding(
            rule=rule.id,
            severity=severity,
            message=self._shown(message),
            hint=self._shown(hint),
            file=join(self._root, place.file) or self._root,
            line=line,
            column=column,
            end_line=end_line,
            end_column=end_column,
            pointer=None if place.route is None else self._shown(_pointer(place.route)),
            upstream_code=upstream,
            archive=self._archive,
            excerpt=excerpt,
            fix=fix and fix._replace(summary=self._shown(fix.summary)),
            upstream_details=tuple((key, self._detail(value)) for key, value in (details or {}).items()),
            identity=identity,
            guess=guess,
        )

    def _without_secret(self, guess: Guess | None) -> Guess | None:
        words = guess if isinstance(guess, Respell) else (guess.summary,) if guess else ()
        return guess if all(self._masker.mask(word) == word for word in words) else None

    def _shown(self, text: str) -> str:
        # Many findings share a hint, and masking is the dearest part of one.
        if text not in self._masked:
            self._masked[text] = printable(self._masker.mask(str(text)))
        return self._masked[text]

    def _detail(self, value: object) -> object:
        if isinstance(value, list | tuple):
            return tuple(map(self._detail, value))
        return self._masker.mask(value) if isinstance(value, str) else value


def _read_again(context: Context, name: str) -> Text | None:
    try:
        return decode_for_display(name, context.files.read(name))
    except ReadError:
        return None


def _pointer(route: Route) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in route)


def _identity(text: Text, masked: str, start: int, end: int, route: Route | None) -> tuple[str, str]:
    """The keys that lead to a place, and its text. An item of a list goes by its id or name, since indexes shift."""
    value, keys = text.value, []
    for step in route or ():
        if isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
            keys.append(as_text(as_mapping(value).get("id") or as_mapping(value).get("name")))
        else:
            value = as_mapping(value).get(step)
            keys.append("" if isinstance(step, int) else str(step))
    line_start, line_end = text.line_around(start)
    if route is None:
        start, end = max(line_start, start - _IDENTIFYING), line_end
    elif isinstance(value, dict | list):
        end = min(end, line_end)
    return _pointer(tuple(keys)), " ".join(masked[start : min(end, start + 2 * _IDENTIFYING)].split())


def _excerpt(text: Text, masked: str, start: int, end: int) -> Excerpt | None:
    line_start, line_end = text.line_around(start)
    end = min(end, line_end)
    if line_end - line_start <= _WHOLE_LINE:
        excerpt = Excerpt(masked[line_start:start], masked[start:end], masked[end:line_end])
    else:
        first, end = max(line_start, start - _CONTEXT), min(end, start + _WHOLE_LINE - _CONTEXT)
        last = min(line_end, max(end, first + _WHOLE_LINE))
        opening, closing = "..." if first > line_start else "", "..." if last < line_end else ""
        excerpt = Excerpt(opening + masked[first:start], masked[start:end], masked[end:last] + closing)
    # NULs mean a binary or UTF-16 file, in which secrets cannot be recognised.
    return excerpt if any(excerpt) and "\0" not in "".join(excerpt) else None
