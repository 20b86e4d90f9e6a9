"""Telling a credential from what stands in for one: references, placeholders and ordinary words."""

import re

REFERENCE = r"\$\{[^${}]+\}"
_LONGEST_WORD = 19


def is_placeholder(value: str) -> bool:
    """Whether a value only shows where a credential goes, as `${vault:key}` and `<token>` do."""
    return value.startswith(("$", "<", "{")) or any(mark in value for mark in ("${", "{{", "}}"))


def is_plain_words(text: str) -> bool:
    """Whether a text is made of words, as `docs.example.com` and `NOTES_DIR` are."""
    words = re.split("[_./:-]", text)
    return all(len(word) <= _LONGEST_WORD and re.fullmatch("[A-Z]+|[A-Z]?[a-z]*|v[0-9]", word) for word in words)
