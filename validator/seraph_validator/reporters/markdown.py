"""`--format markdown`: for a job summary or a pull-request comment."""

from seraph_validator.core.wording import printable
from seraph_validator.reporters.markdown_text import code, escape, prose, table
from seraph_validator.reporters.text import location, summary
from seraph_validator.results import Finding, PackageReport, Report


def render(report: Report) -> str:
    return f"{headline(report)}\n\n{details(report)}\n"


def headline(report: Report) -> str:
    return f"## seraph-kit: validation {'passed' if report.ok else 'failed'}\n\n{summary(report)}"


def details(report: Report) -> str:
    """Failures come first, so that they survive when the text is cut to a limit."""
    packages = sorted(report.packages, key=lambda package: package.ok)
    blocks = []
    for package in packages:
        if package.findings:
            blocks.append(f"### {_verdict(package).capitalize()}: {escape(printable(package.path))}")
            blocks.append("\n".join(map(_finding, package.findings)))
    if rows := [_row(package) for package in packages if package.dialect]:
        blocks += ["### Packages", table(["Path", "Id", "Version", "Format", "Result"], rows)]
    if report.skipped:
        blocks.append("### Not searched")
        blocks.append("\n".join(f"- {code(printable(path))}: {escape(reason)}" for path, reason in report.skipped))
    return "\n\n".join(blocks)


def _verdict(package: PackageReport) -> str:
    return "passed" if package.ok else "failed"


def _row(package: PackageReport) -> list[str]:
    labels = [printable((label or "")[:80]) for label in (package.id, package.version)]
    return [printable(package.path), *labels, package.dialect or "", _verdict(package)]


def _finding(finding: Finding) -> str:
    where = f"**{finding.severity}** {code(finding.rule)} at {code(location(finding))}"
    return f"- {where}: {prose(finding.message)}\n  - help: {prose(finding.hint)}"
