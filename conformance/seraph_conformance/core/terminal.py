"""The summary at the end of a run."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence

import pytest

from seraph_conformance.core.results import OUTCOMES, Report, RequirementResult, count
from seraph_conformance.core.tally import NOT_RUN

_COLOURS = {"passed": "green", "failed": "red", "error": "red", "known-failure": "yellow"}
_MOST_IDS = 8


def summarise(terminal: pytest.TerminalReporter, report: Report, files: Sequence[str]) -> None:
    terminal.section("conformance")
    for suite in report.suites:
        groups = report.groups(suite)
        terminal.line(f"{suite.title}: {suite.target}", bold=True)
        _matrix(terminal, {name: members for name, members in groups.items() if any(each.checks for each in members)})
        _exceptions(terminal, [each for members in groups.values() for each in members])
        terminal.line("")
    for line in (*files, *report.notes):
        terminal.line(line)
    for line in report.problems:
        terminal.line(line, red=True)
    terminal.line(f"{report.verdict}.", bold=True, red=not report.ok, green=report.ok and report.conformant)


def _matrix(terminal: pytest.TerminalReporter, groups: Mapping[str, Sequence[RequirementResult]]) -> None:
    if not groups:
        return
    width = max(map(len, groups))
    terminal.line(f"  {'':{width}}  " + "  ".join(OUTCOMES))
    for name, members in groups.items():
        terminal.write(f"  {name:{width}}")
        for outcome, number in count(members).items():
            colour = {_COLOURS[outcome]: True} if number and outcome in _COLOURS else {}
            terminal.write(f"  {number or '.':>{len(outcome)}}", **colour)
        terminal.line("")


def _exceptions(terminal: pytest.TerminalReporter, requirements: Sequence[RequirementResult]) -> None:
    """Whatever did not pass, with its reason. Skips that share a reason share a line."""
    skipped: dict[str, list[str]] = {}
    for each in requirements:
        if each.outcome == "skipped" and each.reason != NOT_RUN:
            skipped.setdefault(each.reason, []).append(each.id)
        elif each.outcome in ("failed", "known-failure", "error"):
            terminal.write(f"  {each.outcome} {each.id} ({each.level})", **{_COLOURS[each.outcome]: True})
            terminal.line(f": {textwrap.shorten(each.reason, 200)}")
    for reason, ids in skipped.items():
        terminal.line(f"  skipped {', '.join(ids) if len(ids) <= _MOST_IDS else f'{len(ids)} requirements'}: {reason}")
