"""A report as JSON, as Markdown, or as one HTML page that needs nothing else."""

import base64
import hashlib
import json
from collections.abc import Iterator, Sequence
from importlib.resources import files

from seraph_conformance.core.failure import transcript
from seraph_conformance.core.results import OUTCOMES, ConformanceReport, RequirementResult, count, group_verdict
from seraph_validator.reporters.markdown_text import escape, fenced, table

_FIRST_KEYS = ("schema_version", "failures", "verdict", "complete", "gaps")


def as_json(report: ConformanceReport) -> str:
    data = report.model_dump(mode="json")
    return json.dumps({key: data[key] for key in _FIRST_KEYS} | data, indent=2, ensure_ascii=False) + "\n"


def as_markdown(report: ConformanceReport) -> str:
    blocks = ["# Conformance report", f"**{report.headline}.** {report.verdict}.", f"{report.completeness}."]
    blocks += map(escape, (*report.problems, *report.notes))
    for level in ("MUST", "SHOULD"):
        if unmet := [each for each in report.unmet if each.level == level]:
            blocks += [f"## Failed {level}s", _requirements_table(unmet)]
    for suite in report.suites:
        groups = report.by_group(suite)
        blocks += [f"## {escape(suite.title)}", f"Target: {escape(suite.target)}"]
        rows = (
            [name, group_verdict(members, report.strict).replace("-", " "), *count(members).values()]
            for name, members in groups.items()
        )
        blocks.append(table(["Group", "Verdict", *OUTCOMES], rows))
        for name, requirements in groups.items():
            if requirements[0].claimed:
                blocks += [f"### {escape(name)}", _requirements_table(requirements)]
                blocks += [block for requirement in requirements for block in _failures(requirement)]
    strictness = ", strict" if report.strict else ""
    blocks.append(f"seraph-kit {report.kit_version}, {report.started}, {report.seconds:.1f} s{strictness}.")
    return "\n\n".join(blocks) + "\n"


def _requirements_table(requirements: Sequence[RequirementResult]) -> str:
    rows = ([each.id, each.level, each.outcome, each.text, each.reason] for each in requirements)
    return table(["Id", "Level", "Outcome", "Requirement", "Reason"], rows)


def _failures(requirement: RequirementResult) -> Iterator[str]:
    for check in requirement.checks:
        if check.detail:
            yield f"#### {requirement.id} ({requirement.level}): {requirement.outcome}"
            yield f"{escape(requirement.text)} Basis: {escape(requirement.basis)}"
            yield fenced("\n\n".join(filter(None, (check.node_id, check.detail, transcript(check.exchanges)))))


def as_html(report: ConformanceReport) -> str:
    script = _asset("report.js")
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return from_template(
        "report.html", report=report, group_verdict=group_verdict, script=script, script_hash=script_hash
    )


def from_template(name: str, **values: object) -> str:
    """Fill a file of `templates/`. Every value is escaped."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(name).render(values)


def _asset(name: str) -> str:
    return (files("seraph_conformance.core") / "templates" / name).read_text(encoding="utf-8")
