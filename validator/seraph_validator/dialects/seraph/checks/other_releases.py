"""A package's range is a promise: every release inside it must take the package."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.diagnostics.rules import NOT_CHECKED
from seraph_validator.core.files.discovery import is_tool_folder
from seraph_validator.dialects.base import TreePackage
from seraph_validator.dialects.seraph.checks.facts import TreeDiagnostics
from seraph_validator.dialects.seraph.model.versions import in_range, narrowed
from seraph_validator.dialects.seraph.reading.source import PackageSource
from seraph_validator.dialects.seraph.releases import Release
from seraph_validator.dialects.seraph.releases.history import RELEASES, is_known, release_for
from seraph_validator.dialects.seraph.releases.signatures import Tool
from seraph_validator.dialects.seraph.rules import packages as rules

Judge = Callable[[Release], Iterable[Diagnostic]]
"""Gives what is wrong with the package under the rules of a release."""


def check_range(package: PackageSource, own: Sequence[Diagnostic], judge: Judge) -> Iterator[Diagnostic]:
    """One warning for each thing that the chosen release takes, and another release inside the range refuses."""
    written, known = package.manifest.model.compatibility, {(each.rule.id, each.place) for each in own}
    # A link that leaves the package has its warning already.
    known |= {(rules.FORBIDDEN_FILE.id, each.place) for each in own if each.rule is rules.ESCAPING_LINK}
    causes: dict[tuple[str, Place], tuple[str, Diagnostic]] = {}
    refusing, has_room = [], package.context.meter.share * len(RELEASES) <= 1
    for index, other in enumerate(RELEASES):
        if other is package.release or not other.has_packages:
            continue
        version = next((each for each in other.versions if in_range(each, written)), None)
        if version and _may_differ(package, other):
            if not has_room:
                message = f"the package is too large to be checked for Seraph {version} too, which its range allows"
                place = package.manifest.document.at("compatibility", "seraph")
                yield Diagnostic(NOT_CHECKED, place, message, f"check it with `--seraph-version {version}`")
                return
            found = [each for each in judge(other) if _is_refusal(each) and (each.rule.id, each.place) not in known]
            if found:
                refusing.append(index)
            for each in found:
                causes.setdefault((each.rule.id, each.place), (version, each))
    if not causes:
        return
    true_range = _true_range(written, package.release, refusing)
    for version, cause in causes.values():
        message = f"the range allows Seraph {version}, and there {cause.message}"
        hint = f'write `"{true_range}"` for `compatibility.seraph`; or, to suit that release too: {cause.hint}'
        yield Diagnostic(rules.RANGE_TOO_WIDE, cause.place, message, hint)


def check_version_is_known(packages: Sequence[TreePackage], version: str | None) -> TreeDiagnostics:
    """One note for the whole target."""
    first = next((each for each in packages if not each.installed and not each.summary.is_foreign), None)
    if first and version and not is_known(version):
        used = release_for(version).versions[-1]
        message = f"seraph-kit does not know Seraph {version}, and used the rules and tools of {used}"
        hint = "a newer seraph-kit may know it; version ranges were still tested against the version that you named"
        yield first, Diagnostic(rules.UNKNOWN_RELEASE, Place(first.location.manifest), message, hint)


def _is_refusal(diagnostic: Diagnostic) -> bool:
    """What requires a tool that a release lacks is never offered there. A `.venv` or the like is not shipped."""
    if diagnostic.rule is rules.FORBIDDEN_FILE and _is_tool_folder(diagnostic.place.file):
        return False
    return diagnostic.is_error or diagnostic.rule is rules.UNKNOWN_TOOL


def _true_range(written: str, own: Release, refusing: list[int]) -> str:
    position = next(index for index, each in enumerate(RELEASES) if each is own)
    oldest = max((index + 1 for index in refusing if index < position), default=None)
    beyond = min((index for index in refusing if index > position), default=None)
    lowest, limit = (None if index is None else RELEASES[index].versions[0] for index in (oldest, beyond))
    return narrowed(written, lowest, limit)


def _may_differ(package: PackageSource, other: Release) -> bool:
    """Whether the package touches anything in which two releases differ. Few do, and only those are judged again."""
    own, document = package.release, package.manifest.document
    if any(document.node(*route) for route in other.lacks_manifest_keys):
        return True
    if package.manifest.model.trust == "verified" and other.has_governance != own.has_governance:
        return True
    if other.checks_empty_boundaries and not own.checks_empty_boundaries:
        return True
    for source in package.contributions:
        row, fields = source.type, source.fields
        if row != other.types[row.key] or (row.is_server and other.refuses_local_servers != own.refuses_local_servers):
            return True
        if any(
            _signature(own.tool(name)) != _signature(other.tool(name))
            for _, name in (*row.tools_used(fields), *row.tools_required(fields))
        ):
            return True
    return other.refuses_links and not own.refuses_links and _has_link(package)


def _signature(tool: Tool) -> tuple[object, ...]:
    return tool.boundaries, *(tool.parameters or ())


def _is_tool_folder(path: str) -> bool:
    return is_tool_folder(posixpath.basename(path))


def _has_link(package: PackageSource) -> bool:
    entries, _ = package.context.entries
    return any(kind == "link" and not _is_tool_folder(name) for name, kind in entries.items())
