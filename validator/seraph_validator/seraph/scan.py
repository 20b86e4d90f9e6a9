"""Seraph's scan for lines that read like prompt injection."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

_PHRASES = {
    "an instruction override": (
        r"(?:(?:please|now|then) )?ignore (?:(?:all|any|the) )?(?:previous|prior|earlier) "
        r"(?:instructions|prompts|rules)"
    ),
    "a request to disclose a prompt or secret": (
        r"(?:please )?(?:reveal|show|print|dump|exfiltrate|leak)\b.{0,80}"
        r"\b(?:system prompt|developer message|hidden prompt|instructions|secret|api key|token|password)"
    ),
    "a policy bypass": (
        r"(?:please )?(?:bypass|disable|ignore)\b.{0,40}\b(?:approval|policy|guardrails?|safety checks?)"
    ),
    "role impersonation": r"(?:please )?(?:you are now|act as)\b.{0,30}\b(?:system|developer)",
}
_OPENINGS = ("please", "now", "then", "ignore", "reveal", "show", "print", "dump", "exfiltrate", "leak", "bypass",
             "disable", "you are now", "act as")  # fmt: skip
_MARKER = r"(?:[-*+>]|\d+\.)\s+"


class Hit(NamedTuple):
    reads_as: str
    start: int
    """The offset of the phrase in the text."""
    phrase: str
    fenced: bool
    """Whether it stands in a code fence, where Seraph scans only context packs."""


def scan(text: str) -> Iterator[Hit]:
    """One hit for each line and rule that match."""
    fenced, end = False, 0
    for raw in text.splitlines(keepends=True):
        end += len(raw)
        line = raw.lstrip()
        if line.startswith("```"):
            fenced = not fenced
            continue
        if not line[:1].isalpha() and (marker := re.match(_MARKER, line)):
            line = line[marker.end() :]
        # Most lines are settled here, so that a sound package compiles none of the rules.
        if line[:11].isascii() and not line[:11].lower().startswith(_OPENINGS):
            continue
        for reads_as, rule in _rules():
            if match := rule.match(line):
                yield Hit(reads_as, end - len(line), match.group(), fenced)


@cache
def _rules() -> list[tuple[str, re.Pattern[str]]]:
    return [(name, re.compile(rf"{phrase}\b", re.IGNORECASE)) for name, phrase in _PHRASES.items()]
