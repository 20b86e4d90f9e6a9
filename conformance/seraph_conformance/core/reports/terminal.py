"""The summary at the end of pytest's output."""

import textwrap
from collections.abc import Mapping, Sequence

import pytest

from seraph_conformance.core.results import OUTCOMES, ConformanceReport, RequirementResult, count, group_verdict
from seraph_conformance.core.selection import slug

_COLOURS = {
    "passed": "green",
    "conformant": "green",
    "failed": "red",
    "error": "red",
    "not-conformant": "red",
    "known-failure": "yellow",
    "should-failed": "yellow",
    "incomplete": "yellow",
}
_MOST_IDS = 8


def print_summary(terminal: pytest.TerminalReporter, report: ConformanceReport, files: Sequence[str]) -> None:
    terminal.section("conformance")
    terminal.line(f"{report.headline}.", bold=True, red=not report.ok)
    for suite in report.suites:
        groups = report.by_group(suite)
        terminal.line(f"{suite.title}: {suite.target}", bold=True)
        ran = {name: members for name, members in groups.items() if any(each.checks for each in members)}
        _print_matrix(terminal, ran, report.strict)
        if unclaimed := [slug(name) for name, members in groups.items() if not members[0].claimed]:
            terminal.line(f"  not claimed: {', '.join(unclaimed)}")
        _print_reasons(terminal, [each for members in groups.values() for each in members])
        terminal.line("")
    for line in (*files, *report.notes):
        terminal.line(line)
    for line in report.problems:
        terminal.line(line, red=True)
    terminal.line(f"{report.completeness}.", yellow=not report.complete)
    terminal.line(f"{report.verdict}.", bold=True, red=not report.ok, green=report.is_full_pass)


def _colour(word: str) -> dict[str, bool]:
    return {_COLOURS[word]: True} if word in _COLOURS else {}


def _print_matrix(
    terminal: pytest.TerminalReporter, groups: Mapping[str, Sequence[RequirementResult]], strict: bool
) -> None:
    if not groups:
        return
    width = max(map(len, groups))
    terminal.line(f"  {'':{width}}  " + "  ".join((*OUTCOMES, "verdict")))
    for name, members in groups.items():
        terminal.write(f"  {slug(name):{width}}")
        for outcome, number in count(members).items():
            terminal.write(f"  {number or '.':>{len(outcome)}}", **(_colour(outcome) if number else {}))
        verdict = group_verdict(members, strict)
        terminal.write(f"  {verdict.replace('-', ' ')}", **_colour(verdict))
        terminal.line("")


def _print_reasons(terminal: pytest.TerminalReporter, requirements: Sequence[RequirementResult]) -> None:
    """Whatever did not pass, with its reason, and the MUSTs first. Skips that share a reason share a line."""
    skipped: dict[str, list[str]] = {}
    for each in sorted(requirements, key=lambda each: each.level):
        if each.outcome == "skipped" and each.checks:
            skipped.setdefault(each.reason, []).append(each.id)
        elif each.outcome in ("failed", "known-failure", "error"):
            is_advice = each.level == "SHOULD" and each.outcome == "failed"
            colour = {"yellow": True} if is_advice else _colour(each.outcome)
            terminal.write(f"  {each.outcome} {each.id} ({each.level})", bold=each.level == "MUST", **colour)
            terminal.line(f": {textwrap.shorten(each.reason, 200)}")
    for reason, ids in skipped.items():
        terminal.line(f"  skipped {', '.join(ids) if len(ids) <= _MOST_IDS else f'{len(ids)} requirements'}: {reason}")
