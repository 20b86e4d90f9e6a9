"""`--format amadeus`: the lines of the Amadeus reference validator, for scripts that read them."""

from collections import Counter

from seraph_validator.core.wording import escape_ci_commands, printable
from seraph_validator.results import Finding, PackageReport, Report


def render(report: Report) -> str:
    packages_in = Counter(package.target for package in report.packages)
    lines = []
    for package in report.packages:
        # That tool takes one package for each path, and names it as it was typed.
        name = package.target if packages_in[package.target] == 1 else package.path
        lines.append(f"{printable(name)}: {'ok' if package.ok else 'invalid'}")
        lines += [
            f"  {_code(finding)} {_pointer(finding, package)}: {_message(finding, package)}"
            for finding in _failures(package)
        ]
    return escape_ci_commands("".join(f"{line}\n" for line in lines))


def _failures(package: PackageReport) -> list[Finding]:
    """The format has no warnings, so they appear only where they fail a strict run."""
    errors = [finding for finding in package.findings if finding.severity == "error"]
    failures = errors or [finding for finding in package.findings if finding.severity == "warning" and not package.ok]
    of_schema = [finding for finding in failures if finding.upstream_code == "schema"]
    others = [finding for finding in failures if finding.upstream_code != "schema"]
    return sorted(of_schema, key=lambda finding: _pointer(finding, package)) + others


def _code(finding: Finding) -> str:
    return finding.upstream_code or ("P1.missing_manifest" if finding.rule == "no-package" else finding.rule)


def _pointer(finding: Finding, package: PackageReport) -> str:
    """Into the manifest, unescaped, with `/` for the root."""
    route = dict(finding.upstream_details).get("route")
    if isinstance(route, tuple):
        return printable("/" + "/".join(map(str, route)))
    pointer = finding.pointer if finding.file == package.manifest else None
    return (pointer or "/").replace("~1", "/").replace("~0", "~")


def _message(finding: Finding, package: PackageReport) -> str:
    if finding.file in (package.manifest, package.path):
        return finding.message
    return printable(finding.file) + (f":{finding.line}" if finding.line else "") + f": {finding.message}"
