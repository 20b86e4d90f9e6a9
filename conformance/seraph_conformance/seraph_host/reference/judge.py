"""The bridge to the validator: its `reference` profile, applied to bytes in memory.

On top of that profile the host checks signatures, and derives the boundaries of a manifest that leaves them out.
"""

import os
from collections import defaultdict
from dataclasses import replace
from itertools import islice
from pathlib import Path
from posixpath import basename, dirname

from seraph_conformance.seraph_host.reference.files import MAX_ENTRIES, Files, digest_of, read_files
from seraph_conformance.seraph_host.reference.package import Issue, LoadError, Package, Part
from seraph_validator import Finding
from seraph_validator.engine import files as engine
from seraph_validator.engine import limits
from seraph_validator.engine.check import Check
from seraph_validator.engine.dialect import Candidate, Peer
from seraph_validator.engine.problems import Fault, Place
from seraph_validator.options import NEWEST_SERAPH, Options
from seraph_validator.rules import common, seraph_packages
from seraph_validator.seraph import dialect, digests, model
from seraph_validator.seraph.contribution_types import MANIFEST_NAMES, type_of_folder
from seraph_validator.seraph.loading import read_contributions
from seraph_validator.seraph.manifest import ManifestSource
from seraph_validator.seraph.permissions import Permissions, needed
from seraph_validator.seraph.values import as_mapping

HOST_VERSION = NEWEST_SERAPH
OPTIONS = Options(profile="reference", seraph_version=HOST_VERSION)
# The answer depends on the host's servers and not on the package alone, so `plan` looks for this one.
MISSING_SERVER = "missing_mcp_server_reference"
REMEMBERED = 1_000

_verdicts: dict[str, Package] = {}


def find_package(path: str) -> Path:
    """The folder of the one package at or below `path`. Raises `LookupError`, with a sentence, if there is not one."""
    folder = os.path.dirname(path) or "." if os.path.basename(path) in MANIFEST_NAMES else path
    if not os.path.exists(path) or not os.path.isdir(folder):
        raise LookupError(f"there is no package folder or manifest at {path[:500]!r}")
    try:
        names = [name for name, _ in islice(engine.walk(engine.Folder(folder)), MAX_ENTRIES + 1)]
    except Fault as fault:
        raise LookupError(fault.problem.message) from None
    if len(names) > MAX_ENTRIES:
        raise LookupError(f"{path!r} holds more than {MAX_ENTRIES} entries; name the package's own folder")
    manifests = [name for name in names if basename(name) in MANIFEST_NAMES and not type_of_folder(dirname(name))]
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
    name = next((name for name in MANIFEST_NAMES if name in files), MANIFEST_NAMES[0])
    check, candidate = Check("", OPTIONS), Candidate("", name)
    check.files = _InMemory(files)
    dialect.relate([Peer(candidate, dialect.check(candidate, check), check, installed=False)], OPTIONS)
    findings = [finding for finding in check.findings() if finding.upstream_code != MISSING_SERVER]
    manifest = ManifestSource(check, name)
    if not manifest.loads:
        return Package({}, digest, name, load_errors=tuple(map(_load_error, findings)))

    loaded = model.Package(manifest.model, tuple(each.model for each in read_contributions(check, manifest)))
    granted = manifest.model.permissions
    if "execution_boundaries" not in as_mapping(manifest.fields.get("permissions")):
        granted = granted._replace(execution_boundaries=needed(loaded.needs, "boundary"))
        findings = [finding for finding in findings if finding.rule != seraph_packages.UNDECLARED_BOUNDARY.id]
    issues = tuple(_issue(finding) for finding in findings if _is_issue(finding))
    errors = [_load_error(finding) for finding in findings if not _is_issue(finding)]
    return Package(
        files={},
        digest=digest,
        manifest_name=name,
        manifest=manifest.model,
        parts=tuple(_part(contribution, granted, issues) for contribution in loaded.contributions),
        issues=issues,
        load_errors=(*errors, *_signature_errors(manifest.model, files)),
        approval_boundaries=loaded.lifecycle_boundaries,
        risk=loaded.risk,
    )


def _part(contribution: model.Contribution, granted: Permissions, issues: tuple[Issue, ...]) -> Part:
    return Part(
        type=contribution.type,
        reference=contribution.path,
        definition=as_mapping(contribution.fields) if contribution.loads else {},
        tools=needed(contribution.needs, "tool"),
        needs_network=bool(needed(contribution.needs, "network")),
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


def _signature_errors(manifest: model.Manifest, files: Files) -> list[LoadError]:
    if manifest.trust != "verified" or manifest.signature is None:
        return []
    status = digests.signature_status(manifest.signature, digests.governance_digest_of(files, files.__getitem__))
    return [] if status == "valid" else [LoadError("governance", f"the signature does not hold: {status}")]


class _InMemory:
    """The validator's `Files` interface."""

    root = ""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._listings: dict[str, dict[str, engine.Kind]] = defaultdict(dict)
        for path in files:
            self._listings[dirname(path)][basename(path)] = "file"
            while path := dirname(path):
                self._listings[dirname(path)][basename(path)] = "folder"

    def listing(self, folder: str) -> dict[str, engine.Kind]:
        return self._listings.get(folder, {})

    def size(self, name: str) -> int:
        return len(self._files.get(name, b""))

    def read(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        if name not in self._files:
            rule = common.UNREADABLE_FILE if name in self._listings else common.MISSING_FILE
            raise Fault(rule, Place(name), f"`{name}` is not a file", "put a file there")
        if self.size(name) > limit:
            raise engine.too_large(name, self.size(name), limit)
        return self._files[name]
