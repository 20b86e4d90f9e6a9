"""The bridge to the validator: its `reference` profile, applied to bytes in memory.

On top of that profile the host checks signatures, and derives the boundaries of a manifest that leaves them out.
"""

import os
from dataclasses import replace
from pathlib import Path
from posixpath import dirname

from seraph_conformance.seraph_host.reference.files import MAX_ENTRIES, Files, digest_of, read_files
from seraph_conformance.seraph_host.reference.package import Issue, LoadError, Package, Part
from seraph_validator import Finding
from seraph_validator.core.values import as_mapping
from seraph_validator.dialects.seraph import hosting

HOST_VERSION = hosting.DEFAULT_SERAPH
# The answer depends on the host's servers and not on the package alone, so `plan` looks for this one.
MISSING_SERVER = "missing_mcp_server_reference"
REMEMBERED = 1_000

_verdicts: dict[str, Package] = {}


def find_package(path: str) -> Path:
    """The folder of the one package at or below `path`. Raises `LookupError`, with a sentence, if there is not one."""
    folder = os.path.dirname(path) or "." if os.path.basename(path) in hosting.MANIFEST_NAMES else path
    if not os.path.exists(path) or not os.path.isdir(folder):
        raise LookupError(f"there is no package folder or manifest at {path[:500]!r}")
    manifests = hosting.find_manifests(folder, MAX_ENTRIES)
    if len(manifests) != 1:
        raise LookupError(f"{path!r} must hold exactly one manifest, and holds {len(manifests)}")
    return Path(folder, dirname(manifests[0])).resolve()


def read_package(root: Path) -> Package:
    files, problems = read_files(root)
    package = judge(files)
    if not problems:
        return package
    errors = tuple(LoadError("layout", problem) for problem in problems)
    return replace(package, issues=(), load_errors=errors + package.load_errors)


def judge(files: Files) -> Package:
    digest = digest_of(files)
    if (verdict := _verdicts.get(digest)) is None:
        if len(_verdicts) >= REMEMBERED:
            _verdicts.clear()
        verdict = _verdicts[digest] = _verdict(files, digest)
    return replace(verdict, files=files)


def _verdict(files: Files, digest: str) -> Package:
    report, loaded, *_ = hosting.load_package(files)
    name = str(report.manifest)
    findings = [finding for finding in report.findings if finding.upstream_code != MISSING_SERVER]
    if loaded is None:
        return Package({}, digest, name, load_errors=tuple(map(_load_error, findings)))

    granted = loaded.manifest.permissions
    if "execution_boundaries" not in as_mapping(loaded.fields.get("permissions")):
        granted = granted._replace(execution_boundaries=hosting.needed(loaded.needs, "boundary"))
        findings = [finding for finding in findings if finding.rule != hosting.UNDECLARED_BOUNDARY.id]
    issues = tuple(_issue(finding) for finding in findings if _is_issue(finding))
    errors = [_load_error(finding) for finding in findings if not _is_issue(finding)]
    return Package(
        files={},
        digest=digest,
        manifest_name=name,
        manifest=loaded.manifest,
        parts=tuple(_part(contribution, granted, issues) for contribution in loaded.contributions),
        issues=issues,
        load_errors=(*errors, *_signature_errors(loaded.manifest, files)),
        approval_boundaries=loaded.lifecycle_boundaries,
        risk=loaded.risk,
    )


def _part(contribution: hosting.Contribution, granted: hosting.Permissions, issues: tuple[Issue, ...]) -> Part:
    return Part(
        type=contribution.type,
        reference=contribution.path,
        definition=as_mapping(contribution.fields) if contribution.loads else {},
        tools=hosting.needed(contribution.needs, "tool"),
        needs_network=bool(hosting.needed(contribution.needs, "network")),
        permitted={need.grant for need in contribution.needs} <= granted.granted(),
        has_issues=any(issue.reference == contribution.path for issue in issues),
    )


def _is_issue(finding: Finding) -> bool:
    """Seraph calls a fault in a contribution an issue, and any other a load error."""
    return "reference" in dict(finding.upstream_details)


def _issue(finding: Finding) -> Issue:
    details = {key: str(value) for key, value in finding.upstream_details}
    code = finding.upstream_code or finding.rule
    return Issue(code, finding.message, details["contribution_type"], details["reference"], finding.hint)


def _load_error(finding: Finding) -> LoadError:
    place = f"{finding.file}:{finding.line}" if finding.line else finding.file
    return LoadError(finding.upstream_code or finding.rule, f"{place}: {finding.message}; {finding.hint}")


def _signature_errors(manifest: hosting.Manifest, files: Files) -> list[LoadError]:
    if manifest.trust != "verified" or manifest.signature is None:
        return []
    status = hosting.signature_status(manifest, files)
    return [] if status == "valid" else [LoadError("governance", f"the signature does not hold: {status}")]
