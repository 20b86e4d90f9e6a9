"""The JSON report of Seraph's `validate_pack.py`."""

import json
from collections.abc import Mapping
from typing import Any

from seraph_validator.core.credentials import mask
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.dialects.seraph.checks import links
from seraph_validator.results import Finding, PackageReport, Report

_GATES = ("manifest", "compatibility", "layout")
# The order of Seraph's checks within one file. Anything else comes where the fields are checked.
_STAGES = {"suspicious-text": 0, "undeclared-tool": 2, "undeclared-boundary": 3, "undeclared-network": 4}
_FIELDS, _LAST = 1, 5


def render(report: Report) -> str:
    return json.dumps(as_seraph_json(report), indent=2) + "\n"


def as_seraph_json(report: Report) -> dict[str, Any]:
    """A failing finding that Seraph's validator has no code for goes by its rule's id."""
    if fatal := next(filter(_stops_seraph, report.findings), None):
        return {"ok": False, "error": _located(fatal)}
    if len(report.packages) == 1 and (details := report.packages[0].upstream_details):
        return _format_2(report.packages[0], details)
    load_errors, results = [], []
    for package in report.packages:
        failing = _failing(package)
        if gate := next((gate for gate in _GATES if any(f.upstream_code == gate for f in failing)), None):
            load_errors.append(_load_error(package, gate, [f for f in failing if f.upstream_code == gate]))
        elif package.id is None:
            load_errors += [_load_error(package, "manifest", failing)] if failing else []
        else:
            load_errors += [_load_error(package, f.upstream_code or "", [f]) for f in failing if _is_clash(f)]
            results.append((package, _issues([f for f in failing if not _is_clash(f)])))
    results.sort(key=lambda result: ((result[0].name or "").lower(), result[0].id))
    return {
        "ok": report.ok,
        "load_errors": load_errors,
        "results": [{"extension_id": package.id, "ok": not issues, "issues": issues} for package, issues in results],
    }


def _format_2(package: PackageReport, details: Mapping[str, Any]) -> dict[str, Any]:
    """An adapter's failure is a bare code, and any other a sentence."""
    failing = _failing(package)
    if details["manifest"] is None:
        return {"ok": package.ok, "error": _located(failing[0]) if failing else "the manifest has a suppressed error"}
    errors = [code if (code := f.upstream_code or "").startswith("adapter_") else _located(f) for f in failing]
    return {
        "ok": package.ok,
        "path": package.path,
        "manifest": _masked(details["manifest"]),
        "errors": list(dict.fromkeys(errors)),
        "references": _masked(details["references"]),
    }


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(item) for item in value]
    return mask(value) if isinstance(value, str) else value


def _stops_seraph(finding: Finding) -> bool:
    """Whether Seraph gives its short error report, and no findings."""
    is_impossible = finding.rule == common.IMPOSSIBLE_VALUE.id and finding.upstream_code is not None
    return is_impossible or finding.rule == common.NO_PACKAGE.id or finding.upstream_code == links.CODE


def _is_clash(finding: Finding) -> bool:
    return (finding.upstream_code or "").startswith("duplicate-")


def _failing(package: PackageReport) -> list[Finding]:
    errors = [finding for finding in package.findings if finding.severity == "error"]
    return errors if errors or package.ok else [f for f in package.findings if f.severity == "warning"]


def _load_error(package: PackageReport, phase: str, findings: list[Finding]) -> dict[str, Any]:
    details = [dict(findings[0].upstream_details)]
    if phase == "manifest":
        described = ((dict(finding.upstream_details), finding.message) for finding in findings)
        details = [
            {"loc": said["loc"], "message": text, "type": said["type"]} for said, text in described if "loc" in said
        ]
    source = package.manifest or package.path
    return {"source": source, "phase": phase, "message": _located(findings[0]), "details": details}


def _issues(findings: list[Finding]) -> list[dict[str, Any]]:
    """Seraph gives one issue for each file and check, but one for each line that its scan finds."""
    issues: dict[tuple[Any, ...], dict[str, Any]] = {}
    for index, finding in enumerate(findings):
        details, code = dict(finding.upstream_details), finding.upstream_code or finding.rule
        type_key, stage = details.get("contribution_type"), _stage(finding)
        is_separate = code == "suspicious_context_content" or not finding.upstream_code
        issue = {
            "code": code,
            "severity": "error",
            "message": _located(finding),
            "contribution_type": type_key,
            "reference": details.get("reference"),
            "suggested_fix": finding.hint,
        }
        issues.setdefault((type_key or "", details.get("position", 0), stage, code, index * is_separate), issue)
    return [issues[key] for key in sorted(issues)]


def _stage(finding: Finding) -> int:
    if finding.upstream_code == "missing_mcp_server_reference":
        return _LAST
    # For a channel adapter the network check comes before the fields.
    return _LAST if finding.upstream_code == "invalid_channel_adapter" else _STAGES.get(finding.rule, _FIELDS)


def _located(finding: Finding) -> str:
    position = f":{finding.line}:{finding.column}" if finding.line else ""
    return f"{finding.file}{position}: {finding.message}"
