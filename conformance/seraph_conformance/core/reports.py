"""A report as JSON, as Markdown, or as one HTML page that needs nothing else."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterator
from importlib.resources import files

from seraph_conformance.core.failure import transcript
from seraph_conformance.core.results import OUTCOMES, Report, RequirementResult, count
from seraph_validator.reporters.markdown_text import escape, fenced, table


def render(report: Report, suffix: str) -> str:
    return {".json": _as_json, ".md": _as_markdown, ".html": _as_html}[suffix.lower()](report)


def _as_json(report: Report) -> str:
    return report.model_dump_json(indent=2) + "\n"


def _as_markdown(report: Report) -> str:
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


def _as_html(report: Report) -> str:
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
