"""A report as JSON, as Markdown, as one HTML page that needs nothing else, or as the terminal's summary."""

import base64
import hashlib
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files

import pytest

from seraph_conformance.core.failure import transcript
from seraph_conformance.core.results import NOT_RUN, OUTCOMES, ConformanceReport, RequirementResult, count
from seraph_validator.reporters.markdown_text import escape, fenced, table

_COLOURS = {"passed": "green", "failed": "red", "error": "red", "known-failure": "yellow"}
_MOST_IDS = 8


def render(report: ConformanceReport, suffix: str) -> str:
    return {".json": _as_json, ".md": _as_markdown, ".html": _as_html}[suffix.lower()](report)


def _as_json(report: ConformanceReport) -> str:
    return report.model_dump_json(indent=2) + "\n"


def _as_markdown(report: ConformanceReport) -> str:
    blocks = ["# Conformance report", f"**{report.verdict}.**", *map(escape, (*report.problems, *report.notes))]
    for suite in report.suites:
        groups = report.groups(suite)
        blocks += [f"## {escape(suite.title)}", f"Target: {escape(suite.target)}"]
        blocks.append(table(["Group", *OUTCOMES], ([name, *count(each).values()] for name, each in groups.items())))
        for name, requirements in groups.items():
            rows = ([each.id, each.level, each.outcome, each.text, each.reason] for each in requirements)
            blocks += [f"### {escape(name)}", table(["Id", "Level", "Outcome", "Requirement", "Reason"], rows)]
            blocks += [block for requirement in requirements for block in _failures(requirement)]
    strictness = ", strict" if report.strict else ""
    blocks.append(f"seraph-kit {report.kit_version}, {report.started}, {report.seconds:.1f} s{strictness}.")
    return "\n\n".join(blocks) + "\n"


def _failures(requirement: RequirementResult) -> Iterator[str]:
    for check in requirement.checks:
        if check.detail:
            yield f"#### {requirement.id}: {requirement.outcome}"
            yield f"{escape(requirement.text)} Basis: {escape(requirement.basis)}"
            yield fenced("\n\n".join(filter(None, (check.node_id, check.detail, transcript(check.exchanges)))))


def _as_html(report: ConformanceReport) -> str:
    import jinja2

    def asset(name: str) -> str:
        return (files("seraph_conformance.core") / "templates" / name).read_text(encoding="utf-8")

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    script = asset("report.js")
    return environment.from_string(asset("report.html")).render(
        report=report,
        style=asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def print_summary(terminal: pytest.TerminalReporter, report: ConformanceReport, files: Sequence[str]) -> None:
    terminal.section("conformance")
    for suite in report.suites:
        groups = report.groups(suite)
        terminal.line(f"{suite.title}: {suite.target}", bold=True)
        _print_matrix(
            terminal, {name: members for name, members in groups.items() if any(each.checks for each in members)}
        )
        _print_reasons(terminal, [each for members in groups.values() for each in members])
        terminal.line("")
    for line in (*files, *report.notes):
        terminal.line(line)
    for line in report.problems:
        terminal.line(line, red=True)
    terminal.line(f"{report.verdict}.", bold=True, red=not report.ok, green=report.ok and report.conformant)


def _print_matrix(terminal: pytest.TerminalReporter, groups: Mapping[str, Sequence[RequirementResult]]) -> None:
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


def _print_reasons(terminal: pytest.TerminalReporter, requirements: Sequence[RequirementResult]) -> None:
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
