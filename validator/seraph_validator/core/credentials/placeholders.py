"""Telling a credential from what stands in for one: references, placeholders, sequences and ordinary words."""

import re
from functools import lru_cache

from seraph_validator.core.randomness import has_example_marker, in_sequences

REFERENCE = r"\$\{[^${}]+\}"

_FILLERS = (
    "a access actual admin an api app auth bar bearer change client code cookie credential credentials enter false foo "
    "goes here id is jwt key live long me my name new none not null oauth optional pass passphrase passwd password "
    "paste personal private put pwd random real refresh required secret secure session set sk some str string super "
    "tbd the this to todo token true user username value"
)
_FILLER_WORDS = frozenset(_FILLERS.split())
_LONGEST_WORD = 19


def is_reference(value: str) -> bool:
    """Whether a program or a reader is to put something in its place, as with `${vault:key}` and `<token>`."""
    return value.startswith(("<", "{")) or "${" in value or "{{" in value


@lru_cache(maxsize=64)
def is_placeholder(value: str) -> bool:
    """Whether a value only shows what a credential is like: `your-api-key`, `API_KEY`, `abc123`, `ghp_12...`."""
    value = value[:400]
    if is_reference(value) or has_example_marker(value) or "..." in value or "…" in value or "***" in value:
        return True
    if re.fullmatch(r"\$[A-Za-z_]+|\$?[A-Z]+(?:_[A-Z0-9]+)+|\$\(.*|%\w+%|\[.*\]", value):
        return True
    filler = in_sequences(value, 1)
    for word in re.finditer("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", value):
        if word[0].lower() in _FILLER_WORDS:
            filler.update(range(*word.span()))
    return len(filler) >= 0.6 * sum(map(str.isalnum, value))


def is_plain_words(text: str) -> bool:
    """Whether a text is made of words, as `docs.example.com` and `NOTES_DIR` are."""
    words = re.split("[_./:-]", text)
    return all(len(word) <= _LONGEST_WORD and re.fullmatch("[A-Z]+|[A-Z]?[a-z]*|v[0-9]", word) for word in words)
