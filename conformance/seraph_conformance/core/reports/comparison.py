"""Several runs side by side: one row for each requirement, sorted by what became of it in the last run."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from seraph_conformance.core.reports.documents import from_template
from seraph_conformance.core.results import CHECKED, UNMET, ConformanceReport, RequirementResult
from seraph_validator.core.wording import counted, escape_ci_commands, printable
from seraph_validator.reporters.markdown_text import escape, table


class Change(Enum):
    """In the order of showing."""

    REGRESSED = "Regressed"
    NEWLY_FAILING = "Newly failing"
    UNCHECKED = "No longer checked"
    FIXED = "Fixed"
    STILL_FAILING = "Still failing"
    OTHER = "Otherwise changed"
    UNCHANGED = "Unchanged"


_WORSE = (Change.REGRESSED, Change.NEWLY_FAILING, Change.UNCHECKED)


@dataclass(frozen=True)
class Run:
    name: str
    report: ConformanceReport

    @property
    def targets(self) -> str:
        return printable("; ".join(f"{suite.title}: {suite.target}" for suite in self.report.suites))


@dataclass(frozen=True)
class Row:
    id: str
    level: str
    text: str
    reason: str
    """From the last run."""
    cells: Sequence[str]

    @classmethod
    def of(cls, results: Sequence[RequirementResult | None]) -> "Row":
        newest = [result for result in results if result][-1]
        reason = results[-1].reason if results[-1] else ""
        cells = [_cell(result) for result in results]
        return cls(printable(newest.id), newest.level, printable(newest.text), printable(reason), cells)

    @property
    def change(self) -> Change:
        *earlier, last = self.cells
        failed_before = any(cell in UNMET for cell in earlier)
        if last in UNMET:
            if "passed" in earlier:
                return Change.REGRESSED
            return Change.STILL_FAILING if failed_before else Change.NEWLY_FAILING
        if last == "passed" and failed_before:
            return Change.FIXED
        if last != "passed" and any(cell in CHECKED for cell in earlier):
            return Change.UNCHECKED
        return Change.UNCHANGED if set(earlier) == {last} else Change.OTHER


def _cell(result: RequirementResult | None) -> str:
    if result is None:
        return "absent"
    return result.outcome if result.claimed else "not claimed"


class Comparison:
    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs
        by_id = [{each.id: each for each in run.report.requirements} for run in runs]
        ids = dict.fromkeys(id for results in reversed(by_id) for id in results)
        rows = sorted((Row.of([results.get(id) for results in by_id]) for id in ids), key=lambda row: row.level)
        self.rows = {change: [row for row in rows if row.change is change] for change in Change}

    @property
    def is_worse(self) -> bool:
        return any(self.rows[change] for change in _WORSE)

    @property
    def headline(self) -> str:
        others = [change for change in Change if change not in (Change.REGRESSED, Change.UNCHANGED)]
        parts = [f"{len(self.rows[change])} {change.value.lower()}" for change in others if self.rows[change]]
        return ", ".join([counted(len(self.rows[Change.REGRESSED]), "regression"), *parts])


def render(comparison: Comparison, format: str, *, everything: bool) -> str:
    sections = {change.value: rows for change, rows in comparison.rows.items() if rows}
    footnote = ""
    if not everything and (hidden := sections.pop(Change.UNCHANGED.value, None)):
        footnote = f"Not shown: {counted(len(hidden), 'unchanged requirement')}. --all lists them."
    if format == "html":
        return from_template("comparison.html", comparison=comparison, sections=sections, footnote=footnote)
    blocks = (_markdown_blocks if format == "markdown" else _text_blocks)(comparison, sections)
    return escape_ci_commands("\n\n".join(filter(None, [*blocks, footnote]))) + "\n"


def _run_titles(comparison: Comparison) -> list[str]:
    return [f"Run {number}" for number in range(1, len(comparison.runs) + 1)]


def _markdown_blocks(comparison: Comparison, sections: dict[str, list[Row]]) -> list[str]:
    titles = _run_titles(comparison)
    runs = (
        [title, run.name, run.targets, run.report.headline, run.report.verdict]
        for title, run in zip(titles, comparison.runs, strict=True)
    )
    blocks = ["# Conformance runs compared", f"**{comparison.headline}.**"]
    blocks.append(table(["", "Report", "Target", "Failures", "Verdict"], runs))
    for title, rows in sections.items():
        cells = ([row.id, row.level, *row.cells, row.text, row.reason] for row in rows)
        blocks += [f"## {escape(title)}", table(["Id", "Level", *titles, "Requirement", "Reason"], cells)]
    return blocks


def _text_blocks(comparison: Comparison, sections: dict[str, list[Row]]) -> list[str]:
    titles = _run_titles(comparison)
    runs = [
        f"{title}: {run.name} ({run.targets})\n  {run.report.headline}. {run.report.verdict}."
        for title, run in zip(titles, comparison.runs, strict=True)
    ]
    blocks = [f"{comparison.headline}.", "\n".join(runs)]
    shown = [row for rows in sections.values() for row in rows]
    first_width = max([0, *map(len, sections), *(len(_row_title(row)) for row in shown)])
    width = max(len(cell) for cells in (titles, *(row.cells for row in shown)) for cell in cells)

    def line(first: str, cells: Sequence[str], last: str = "") -> str:
        return "  ".join([first.ljust(first_width), *(cell.ljust(width) for cell in cells), last]).rstrip()

    for title, rows in sections.items():
        lines = [line(_row_title(row), row.cells, textwrap.shorten(row.reason or row.text, 100)) for row in rows]
        blocks.append("\n".join([line(title, titles), *lines]))
    return blocks


def _row_title(row: Row) -> str:
    """The level goes first, so that no line starts with text from a report."""
    return f"  {row.level:6} {row.id}"
