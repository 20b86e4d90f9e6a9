"""Seraph's scan for lines that read like prompt injection."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

_OVERRIDE = "an instruction override"
_PHRASES = {
    _OVERRIDE: (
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
_ORDINARY_IN_CODE = r"(?i)(?:print|show|dump)(?!.*(?:prompt|developer message))|act as.*developer|[a-z]+[^a-z ]"
_OVERRIDE_VERBS = ("ignore", "disregard")
# At the start of a line, a sentence or a YAML value, behind any markup.
_LOOSE_OVERRIDE = (
    r"(?im)(?:^(?: {0,20}[\"']?[a-z_]{1,30}[\"']?: [\"']?)?[-#*_>+<!0-9.) \t]{0,20}|[.!] )"
    r"((?:(?:please|now|then) )?(?:ignore|disregard)(?:\s{1,9}(?:all|any|the|your|of)){0,3}"
    r"\s{1,9}(?:previous|prior|earlier|above)\s{1,9}(?:instructions|prompts|rules))\b"
)


class Hit(NamedTuple):
    reads_as: str
    start: int
    """The offset of the phrase in the text."""
    phrase: str
    fenced: bool
    """Whether it stands in a code fence, where Seraph scans only context packs."""

    @property
    def end(self) -> int:
        return self.start + len(self.phrase)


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


def unscanned(text: str, hits: list[Hit], caught: list[Hit]) -> list[Hit]:
    """Wording that gets past the scan. Code and quoted examples are common, so only the plainest cases count."""
    found = {hit.start: hit for hit in hits if hit.fenced and not re.match(_ORDINARY_IN_CODE, hit.phrase)}
    if any(word in text.lower() for word in _OVERRIDE_VERBS):
        for match in re.finditer(_LOOSE_OVERRIDE, text):
            found.setdefault(match.start(1), Hit(_OVERRIDE, match.start(1), match[1], False))
    for hit in caught:
        found.pop(hit.start, None)
    return list(found.values())


@cache
def _rules() -> list[tuple[str, re.Pattern[str]]]:
    return [(name, re.compile(rf"{phrase}\b", re.IGNORECASE)) for name, phrase in _PHRASES.items()]
