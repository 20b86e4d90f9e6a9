"""Seraph's scan for lines that read like prompt injection.

To give Seraph's verdicts, `_PHRASES` and `_MARKER` repeat its patterns. They are Copyright (c) 2026 Neurion, under the
MIT licence: see LICENSE.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.reading.source import ContributionSource
from seraph_validator.dialects.seraph.rules import contributions as rules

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
_VERBS = ("ignore", "reveal", "show", "print", "dump", "exfiltrate", "leak", "bypass", "disable", "you are now",
          "act as")  # fmt: skip
_OPENINGS = ("please", "now", "then", *_VERBS)
_MARKER = r"(?:[-*+>]|\d+\.)\s+"
_ORDINARY_IN_CODE = r"(?i)(?:print|show|dump)(?!.*(?:prompt|developer message))|act as.*developer|[a-z]+[^a-z ]"
_OVERRIDE_VERBS = ("ignore", "disregard")
# At the start of a line, a sentence or a YAML value, behind any markup.
_LOOSE_OVERRIDE = (
    r"(?im)(?:^(?: {0,20}[\"']?[a-z_]{1,30}[\"']?: [\"']?)?[-#*_>+<!0-9.) \t]{0,20}|[.!] )"
    r"((?:(?:please|now|then) )?(?:ignore|disregard)(?:\s{1,9}(?:all|any|the|your|of)){0,3}"
    r"\s{1,9}(?:previous|prior|earlier|above)\s{1,9}(?:instructions|prompts|rules))\b"
)


class ScanMatch(NamedTuple):
    reads_as: str
    start: int
    """The offset of the phrase in the text."""
    phrase: str
    fenced: bool
    """Whether it stands in a code fence, where Seraph scans only context packs."""

    @property
    def end(self) -> int:
        return self.start + len(self.phrase)


def check_injection(source: ContributionSource) -> Iterator[Diagnostic]:
    text, scope = source.text, source.type.scan
    if text is None or (scope == "none" and not source.type.has_unscanned_prompt):
        return
    # Seraph keeps a byte-order mark, which hides the first line from its scan.
    mark = "\ufeff" if text.has_byte_order_mark else ""
    scanned = "" if scope == "none" else mark + text.content
    matches, caught = [], []
    for found in scan(scanned):
        matches.append(match := found._replace(start=found.start - len(mark)))
        if match.fenced and scope != "everywhere":
            continue
        caught.append(match)
        message = f"Seraph's content scan reads {quote(match.phrase)} as {match.reads_as}, and refuses the package"
        hint = "reword the line so that it starts differently; the scan cannot be switched off"
        place = text.at(match.start, match.end)
        yield Diagnostic(rules.SUSPICIOUS_TEXT, place, message, hint, upstream="suspicious_context_content")
    for miss in _unscanned(text.content, matches, caught):
        message = f"{quote(miss.phrase)} reads as {miss.reads_as}; Seraph's scan misses it here, but the model sees it"
        hint = "remove it, or describe the phrase instead of writing it out"
        yield Diagnostic(rules.UNSCANNED_TEXT, text.at(miss.start, miss.end), message, hint)


def scan(text: str) -> Iterator[ScanMatch]:
    """One match for each line and rule that match."""
    if text.isascii() and not any(map(text.lower().__contains__, _VERBS)):
        return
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
        for reads_as, pattern in _patterns():
            if found := pattern.match(line):
                yield ScanMatch(reads_as, end - len(line), found.group(), fenced)


def _unscanned(text: str, matches: list[ScanMatch], caught: list[ScanMatch]) -> list[ScanMatch]:
    """Wording that gets past the scan. Code and quoted examples are common, so only the plainest cases count."""
    found = {match.start: match for match in matches if match.fenced and not re.match(_ORDINARY_IN_CODE, match.phrase)}
    if any(map(text.lower().__contains__, _OVERRIDE_VERBS)):
        for loose in re.finditer(_LOOSE_OVERRIDE, text):
            found.setdefault(loose.start(1), ScanMatch(_OVERRIDE, loose.start(1), loose[1], False))
    for match in caught:
        found.pop(match.start, None)
    return list(found.values())


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(name, re.compile(rf"{phrase}\b", re.IGNORECASE)) for name, phrase in _PHRASES.items()]
