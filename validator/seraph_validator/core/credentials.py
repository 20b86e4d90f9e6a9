"""Keeping credentials out of everything that is shown. Masks keep the length, so columns stay right."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_PREFIX = 8
_SHORTEST = 4
# Left uncompiled, like the rest: a clean run never needs them.
_ISSUED = (
    r"(?<![\w-])((?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|hf_|npm_|pypi-|AIza|ya29\.|eyJ)[\w.-]{12,}"
    r"|A[KS]IA[0-9A-Z]{16}|[0-9]{8,10}:[\w-]{30,})"
)
_PRIVATE_KEY = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\s|\\n){1,80}([A-Za-z0-9+/][A-Za-z0-9+/=\s\\]{40,})"
_IN_CONTEXT = (
    r"\b(?:Bearer|Basic) +(?=[\w.~+/-]{0,40}[0-9_=-]|[\w.~+/-]{20})([\w.~+/=-]{6,})",
    r"://[^\s/:@\"']{0,200}:([^\s/@\"']{1,400})@",
    r"://([^\s/:@\"']{12,400})@",
    r"(?i)[?&][\w-]{0,30}(?:token|secret|password|key|sig|signature|auth)=([^\s&#\"'`]+)",
)
# `key` and `auth` alone are common words: they count in the name of a header or of an environment variable.
_LABEL = (
    r"(?:token|secret|passw(?:or)?d|passphrase|(?:api|access|secret|private)[_-]?key|authorization|credentials?|cookie"
    r"|\bx(?:-[a-z0-9]{1,20}){0,3}-(?:key|auth)|(?-i:_KEY|_PASS))"
)
_OPTION = rf"(?i)--[a-z-]{{0,20}}{_LABEL}(?:[\"'],\s{{0,80}}[\"']| )([^\s\"'`]{{6,}})"
_ASSIGNED = rf"(?i){_LABEL}=([^\s\"'`]{{6,}})"
_LABELLED = (
    rf"(?i){_LABEL}(?:[\"']\s{{0,80}}:\s{{0,80}}| {{0,8}}[:=] {{0,8}})"
    r"(?:\"([^\"\n]{6,})|'([^'\n]{6,})|((?:(?:Bearer|Basic|Token|Bot|ApiKey) )?[^\s\"',{\[][^\s\"',]{5,}))",
    _OPTION,
)


def tokens(text: str) -> Iterator[str]:
    """What has the form of an issued credential: certain enough to report."""
    for match in re.finditer(_ISSUED, text):
        # A name such as `sk-learn-helpers-2024` is made of words and short numbers.
        if not all(re.fullmatch(r"[a-z]{0,14}|v?[0-9]{1,4}", part) for part in re.split(r"[-_.]", match[1])):
            yield match[1]
    if "PRIVATE KEY-----" in text:
        yield from (body.strip() for body in re.findall(_PRIVATE_KEY, text))


def mask(text: str) -> str:
    """`text` without whatever looks like a credential."""
    labelled = (value for pattern in (_ASSIGNED, _OPTION) for value in re.findall(pattern, text) if "${" not in value)
    return Concealer([*_recognised(text), *labelled]).hide(text)


def mask_source(source: str, known: Iterable[str] = ()) -> tuple[str, set[str]]:
    """A file's text without credentials or values under names such as `password`, and the credentials it held."""
    found = {*known, *_recognised(source)}
    pieces, done = [], 0
    for start, end in sorted(span for pattern in _LABELLED for span in _spans(pattern, source)):
        value = source[start:end]
        if start >= done and "${" not in value:
            pieces += [source[done:start], "*" * len(value)]
            done = end
            if len(value) >= _PREFIX and not value.replace("_", "").isalpha():
                found.add(value)
    return Concealer(found).hide("".join(pieces) + source[done:]), found


class Concealer:
    """Hides given values, also where a message has cut one short. Linear in the text, however many values."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._by_prefix: dict[str, list[str]] = {}
        for secret in secrets:
            if len(secret.strip()) >= _SHORTEST:
                self._by_prefix.setdefault(secret[:_PREFIX], []).append(secret)
        self._widths = sorted({len(prefix) for prefix in self._by_prefix}, reverse=True)
        self._first_letters = "|".join(sorted({re.escape(prefix[0]) for prefix in self._by_prefix}))
        self._whole = {secret for same in self._by_prefix.values() for secret in same}
        self._lengths = sorted({len(secret) for secret in self._whole}, reverse=True)

    def hide(self, text: str) -> str:
        if not self._by_prefix:
            return text
        pieces, done = [], 0
        for match in re.finditer(self._first_letters, text):
            start = match.start()
            if start >= done and (length := self._length_at(text, start)):
                pieces += [text[done:start], re.sub("[^\n]", "*", text[start : start + length])]
                done = start + length
        return "".join(pieces) + text[done:]

    def _length_at(self, text: str, start: int) -> int:
        same = next(filter(None, (self._by_prefix.get(text[start : start + width]) for width in self._widths)), None)
        if same is None:
            return 0
        if whole := next((n for n in self._lengths if text[start : start + n] in self._whole), 0):
            return min(whole, len(text) - start)
        # A shortened quotation ends in three dots, or at the end of the text.
        dots = text.find("...", start, start + self._lengths[0] + 3)
        cut = text[start:dots] if dots > 0 else text[start : start + self._lengths[0]]
        return len(cut) if any(secret.startswith(cut) for secret in same[:64]) else 0


def _recognised(text: str) -> Iterator[str]:
    yield from tokens(text)
    for pattern in _IN_CONTEXT:
        yield from (text[start:end] for start, end in _spans(pattern, text) if "${" not in text[start:end])
    for run in re.findall(r"[A-Za-z0-9]{24,}", text):
        is_digest = len(run) == 64 and not run.strip("0123456789abcdef")
        if not is_digest and len(re.findall(r"[A-Za-z][0-9]", run[:200])) >= 3:
            yield run


def _spans(pattern: str, text: str) -> Iterator[tuple[int, int]]:
    return (match.span(match.lastindex or 0) for match in re.finditer(pattern, text))
