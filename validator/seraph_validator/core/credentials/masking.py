"""Replacing credentials with asterisks. Masks keep the length and the line ends, so positions stay right."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping

from seraph_validator.core.credentials.detection import MOST_SPANS, Confidence, in_text
from seraph_validator.core.credentials.placeholders import is_placeholder

_SHORTEST = 4
_SHORTEST_WORD = 6
_SHORTEST_CUT = 8
_PIECE = 32
_FEW_COMPARISONS = 5000
_FEW_SPANS = 30
_SHARED_SPANS = 100_000


def mask(text: str) -> str:
    """A message or a name without whatever looks like a credential."""
    return _starred(text, [(found.start, found.end) for found in in_text(text, is_source=False)])


def mask_source(source: str, known: Iterable[str] = (), most: int = MOST_SPANS) -> tuple[str, set[str]]:
    """A file's text without credentials or values under names such as `password`, and the credentials it held."""
    found = list(in_text(source, most=most))
    secrets = {*known, *(each.value for each in found if each.confidence >= Confidence.LIKELY)}
    # A text that is masked whole needs no search for its secrets' repeats.
    repeats = () if source in secrets else Masker(secrets).spans(source)
    masked = _starred(source, [*((each.start, each.end) for each in found), *repeats])
    # A password that is a word is masked only under its name, but no message may quote it.
    words = {each.value for each in found if len(each.value) >= _SHORTEST_WORD} - secrets
    return masked, secrets | {word for word in words if not is_placeholder(word)}


def mask_sources(sources: Mapping[str, str], known: Collection[str]) -> Iterator[tuple[str, str, set[str]]]:
    """`mask_source` for each named text. They share one bound on the work, by their lengths."""
    total = sum(map(len, sources.values())) + 1
    for name, source in sources.items():
        most = min(_FEW_SPANS + _SHARED_SPANS * len(source) // total, MOST_SPANS)
        yield name, *mask_source(source, known, most)


class Masker:
    """Masks given values, also where a message has cut one short. Linear in the text, whatever the values."""

    def __init__(self, secrets: Iterable[str]) -> None:
        # Overlapping pieces bound the work at each place of a text, however long a secret is.
        self._pieces = {
            secret[start : start + _PIECE]
            for secret in secrets
            if len(secret.strip()) >= _SHORTEST
            for start in (*range(0, len(secret) - _PIECE, _PIECE - _SHORTEST_CUT), max(len(secret) - _PIECE, 0))
        }
        self._sorted = sorted(self._pieces)
        self._lengths: dict[str, dict[int, None]] = {}
        """Longest first, by the pieces' first characters."""
        for piece in sorted(self._pieces, key=len, reverse=True):
            self._lengths.setdefault(piece[:_SHORTEST], {})[len(piece)] = None

    def mask(self, text: str) -> str:
        """`text` without these values, and without whatever else looks like a credential."""
        return mask(_starred(text, self.spans(text)))

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        if not self._pieces:
            return
        comparisons_left = _FEW_COMPARISONS + len(text) // 8
        for start in range(len(text)):
            if text[start : start + _SHORTEST] not in self._lengths:
                continue
            if (comparisons_left := comparisons_left - 1) < 0:
                # In no text that a person wrote do so many places start like a secret. Masking the rest is quicker.
                yield start, len(text)
                return
            if length := self._matching_length(text[start : start + _PIECE + len("...")]):
                yield start, start + length

    def _matching_length(self, window: str) -> int:
        # A shortened quotation ends in three dots, or at the end of the text.
        cut = window.partition("...")[0]
        if _SHORTEST_CUT <= len(cut) < _PIECE:
            index = bisect_left(self._sorted, cut)
            if index < len(self._sorted) and self._sorted[index].startswith(cut) and "..." not in self._sorted[index]:
                return len(cut)
        for length in self._lengths[window[:_SHORTEST]]:
            if window[:length] in self._pieces:
                return min(length, len(window))
        return 0


def _starred(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            stars = re.sub("[^\r\n]+", lambda line: "*" * len(line[0]), text[max(start, done) : end])
            pieces += [text[done:start], stars]
            done = end
    return "".join(pieces) + text[done:]
