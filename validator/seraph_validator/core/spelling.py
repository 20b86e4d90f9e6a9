"""Did-you-mean."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

from seraph_validator.core.diagnostics import Proposal
from seraph_validator.core.wording import quote, series
from seraph_validator.results import Respell

_LONGEST_WORD = 200
_FEW_WORDS = 64
_LONGEST_GUESS = 60
_MOST_COMPARED = 4
MOST_LETTERS = 200_000
"""Of words that are indexed by their typing errors. In a larger vocabulary, only case and separators are forgiven."""
_SEPARATORS = str.maketrans("", "", "-_ \u00a0\u200b\ufeff")


def did_you_mean(written: object, meant: str) -> str:
    return proposing(written, meant, f"did you mean {quote(meant)}?")


def proposing(written: object, meant: object, hint: str | None = None) -> str:
    """A hint, by default "write ...", from which an editor can make a quick fix."""
    return Proposal(hint or f"write {quote(meant)}", Respell(str(written), str(meant)))


class Vocabulary:
    """Valid words. Build it once and ask often: a question costs the same however many words there are."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = tuple(dict.fromkeys(words))

    def typo_of(self, word: str) -> str | None:
        """The one word that differs only by case, separators or one letter."""
        found = self._typos(word)
        return found[0] if len(found) == 1 else None

    def nearest(self, word: str) -> str | None:
        """The best guess, if any is close."""
        if found := self._typos(word):
            return found[0]
        if len(word) > _LONGEST_GUESS or len(self.words) > _FEW_WORDS:
            return None
        return _most_alike(word.casefold(), self.words)

    def hint(self, word: str, otherwise: str | None = None) -> str:
        """A did-you-mean, else `otherwise`, else the valid words."""
        if (meant := self.nearest(word)) is not None:
            return did_you_mean(word, meant)
        return otherwise or f"use {series(self.words)}"

    def _typos(self, word: str) -> list[str]:
        if len(word) > _LONGEST_WORD:
            return []
        folded = _fold(word)
        if same := self._by_folded.get(folded):
            return same
        near = {other for variant in _variants(folded) for other in self._by_variant.get(variant, ())}
        # Short words that differ in their first letter are different words: `mode`, `node`.
        return sorted(other for other in near if len(folded) > 5 or _fold(other)[:1] == folded[:1])

    @cached_property
    def _by_folded(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for word in self.words:
            index.setdefault(_fold(word), []).append(word)
        return index

    @cached_property
    def _by_variant(self) -> dict[str, list[str]]:
        return _index_by_variant(self.words) if sum(map(len, self.words)) <= MOST_LETTERS else {}


@lru_cache(maxsize=4)
def _index_by_variant(words: tuple[str, ...]) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for word in words:
        for variant in _variants(_fold(word[:_LONGEST_WORD])):
            index.setdefault(variant, []).append(word)
    return {variant: found[:4] for variant, found in index.items()}


def _fold(word: str) -> str:
    if not word.isascii():
        from unicodedata import normalize

        word = normalize("NFKC", word)
    return word.casefold().translate(_SEPARATORS)


def _variants(word: str) -> set[str]:
    """Two words share a variant when one letter was added, dropped, changed or moved."""
    if len(word) < 4:
        # Too short for that, so only its neighbours may be swapped: `ulr` for `url`.
        return {word, word[:1] + word[:0:-1]}
    return {word, *(word[:index] + word[index + 1 :] for index in range(len(word)))}


@lru_cache(maxsize=1024)
def _pairs(word: str) -> frozenset[str]:
    padded = f" {word[:_LONGEST_WORD]} "
    return frozenset(padded[index : index + 2] for index in range(len(padded) - 1))


@lru_cache(maxsize=1024)
def _most_alike(word: str, words: tuple[str, ...]) -> str | None:
    from difflib import get_close_matches
    from heapq import nlargest

    # `difflib` is slow, so it sees only the words that share most pairs of letters with this one.
    pairs = _pairs(word)
    likely = nlargest(
        _MOST_COMPARED, words, key=lambda other: len(pairs & _pairs(other)) / (len(word) + len(other) + 1)
    )
    if close := get_close_matches(word, likely, n=1, cutoff=0.72):
        return close[0]
    # An abbreviation: `int` for `integer`, `desc` for `description`.
    longer = [other for other in words if len(word) >= 3 and other.startswith(word)]
    return longer[0] if len(longer) == 1 else None
