"""What the gate prints, for `seraph-kit diff --base` and for the Action."""

import json as json_library
from collections.abc import Iterator
from typing import NamedTuple

from seraph_validator.commands import formatting
from seraph_validator.commands.diff import reports as diff_reports
from seraph_validator.commands.gate import GateResult
from seraph_validator.commands.gate.package_changes import UNREADABLE, PackageChange
from seraph_validator.commands.test import CaseReport
from seraph_validator.core.wording import counted, printable, quote
from seraph_validator.reporters import json as json_reporter
from seraph_validator.reporters import markdown as markdown_reporter
from seraph_validator.reporters import text as text_reporter
from seraph_validator.reporters.markdown_text import code, escape, prose
from seraph_validator.results import Report, Skipped


class Escalation(NamedTuple):
    """What a reviewer must accept, at the file that brings it."""

    file: str
    message: str


def escalations(result: GateResult) -> Iterator[Escalation]:
    if loosening := [change for change in result.settings if change.loosens]:
        lines = ["this change loosens the settings:", *(change.text for change in loosening)]
        yield Escalation(loosening[0].file, "\n".join(lines))
    yield from (Escalation(path, reason) for path, reason in result.unjudged)
    for package in result.packages:
        if package.escalations:
            lines = ["this package asks for more than it did at the base:", *package.escalations]
            yield Escalation(package.name, "\n".join(lines))


def validation_text(report: Report, cases: CaseReport, *, colour: bool = False) -> str:
    findings = text_reporter.render(report, colour=colour).rstrip()
    return f"{findings}\n\n{cases.text().rstrip()}" if cases.results else findings


def validation_markdown(report: Report, cases: CaseReport, failure: str | None = None) -> tuple[str, str]:
    """The heading with the counts, and the details. `failure` is what fails a run whose packages are valid."""
    heading, failure = markdown_reporter.headline(report), "a workflow case fails" if cases.failed else failure
    if report.ok and failure:
        heading = f"## seraph-kit: failed, {failure}\n\n{text_reporter.summary(report)}"
    details = markdown_reporter.details(report)
    return heading, f"{cases.markdown()}\n{details}" if cases.results else details


def text(result: GateResult, *, colour: bool = False) -> str:
    blocks = [validation_text(result.report, result.cases, colour=colour), _headline(result)]
    blocks += ["\n  ".join([heading, *lines]) for heading, lines in _sections(result).items() if lines]
    blocks += [_package_text(package) for package in result.packages]
    return "\n\n".join([*blocks, _verdict(result)]) + "\n"


def markdown(result: GateResult) -> str:
    """The changes come before the findings, which may be many, so that a summary that is cut still shows them."""
    heading, details = validation_markdown(
        result.report, result.cases, None if result.ok else "the change needs a review"
    )
    blocks = [heading, f"{prose(_headline(result))} **{prose(_verdict(result))}**"]
    for title, lines in _sections(result).items():
        if lines:
            blocks += [f"### {title}", "\n".join(f"- {prose(line)}" for line in lines)]
    blocks += map(_package_markdown, result.packages)
    return "\n\n".join([*blocks, details]) + "\n"


def json(result: GateResult) -> str:
    fields = {
        "ok": result.ok,
        "enforced": result.enforced,
        "base": {"ref": result.base.label, "commit": result.base.tip, "compared_with": result.base.fork},
        "escalations": result.escalations,
        "packages": [
            {
                "path": package.name,
                "moved_from": package.origin,
                "escalations": list(package.escalations),
                "change": package.change and diff_reports.fields(package.change),
            }
            for package in result.packages
        ],
        "settings": [{"file": file, "message": said, "loosens": loosens} for file, said, loosens in result.settings],
        "unjudged": [each._asdict() for each in result.unjudged],
        "not_compared": [each._asdict() for each in result.not_compared],
        "failed_cases": [{"file": each.file, "name": each.name, "reason": each.reason} for each in result.cases.failed],
        "validation": json_library.loads(json_reporter.render(result.report)),
    }
    return formatting.as_json(fields)


def _headline(result: GateResult) -> str:
    asking = sum(bool(package.escalations) for package in result.packages)
    changed = counted(len(result.packages), "package")
    return f"Since {quote(result.base.label)}: {changed} changed, {asking:,} asking for more."


def _verdict(result: GateResult) -> str:
    found = counted(result.escalations, "escalation")
    if result.enforced and result.escalations:
        return f"The gate fails: a maintainer must accept {found}."
    if not result.report.ok:
        return "The gate fails: validation did not pass."
    if result.cases.failed:
        return "The gate fails: a saved workflow case did not pass."
    return (
        f"The gate passes with {found}, which this run does not fail on." if result.escalations else "The gate passes."
    )


def _sections(result: GateResult) -> dict[str, list[str]]:
    unused = " (the base's settings governed this run)" if result.enforced else ""
    return {
        f"Settings that let more through{unused}": [each.text for each in result.settings if each.loosens],
        "Other changes to the settings": [each.text for each in result.settings if not each.loosens],
        "Not judged": list(map(_skipped, result.unjudged)),
        "Not compared": list(map(_skipped, result.not_compared)),
    }


def _skipped(skipped: Skipped) -> str:
    return f"{quote(skipped.path, 200)}: {skipped.reason}."


def _package_text(package: PackageChange) -> str:
    place = printable(package.name) + (f", compared with {printable(package.origin)}" if package.origin else "")
    if package.change is None:
        return "\n".join([place, *(package.escalations or [UNREADABLE])])
    return f"{place}\n{diff_reports.text(package.change).rstrip()}"


def _package_markdown(package: PackageChange) -> str:
    if package.change is None:
        return f"### {escape(printable(package.name))}\n\n{prose(' '.join(package.escalations) or UNREADABLE)}"
    origin = f", compared with {code(printable(package.origin))}" if package.origin else ""
    return f"{diff_reports.markdown(package.change).rstrip()}\n\nAt {code(printable(package.name))}{origin}."
