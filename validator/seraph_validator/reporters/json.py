"""`--format json`, as the schema `kit/report` describes it."""

import json

from seraph_validator.results import Finding, PackageReport, Report

_FINDING_KEYS = ("rule", "severity", "message", "hint", "file", "line", "column", "end_line", "end_column")
_PACKAGE_KEYS = ("target", "path", "dialect", "id", "version", "name", "manifest", "ok", "suppressed")


def render(report: Report) -> str:
    data = {
        "schema_version": 1,
        "ok": report.ok,
        "packages": [_package(package) for package in report.packages],
        "skipped": [skipped._asdict() for skipped in report.skipped],
    }
    # ASCII with escapes stays valid under any console encoding.
    return json.dumps(data, indent=2) + "\n"


def _package(package: PackageReport) -> dict[str, object]:
    return {key: getattr(package, key) for key in _PACKAGE_KEYS} | {"findings": list(map(_finding, package.findings))}


def _finding(finding: Finding) -> dict[str, object]:
    keys = (*_FINDING_KEYS, "pointer", "upstream_code", "archive")
    return {key: getattr(finding, key) for key in keys} | {"fixable": finding.fix is not None}
