"""Loose files, skills and servers as one valid package: fixed where that is safe, less whatever Seraph would refuse."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from seraph_validator.core.diagnostics.rules import LIMIT_EXCEEDED
from seraph_validator.core.wording import quote
from seraph_validator.dialects.migration import Migration, Remark, Source
from seraph_validator.dialects.scaffolding import FixFiles, Identity, NewPackage
from seraph_validator.dialects.seraph.discovery import states_format_2
from seraph_validator.dialects.seraph.migrate.contents import Contents, Item
from seraph_validator.dialects.seraph.migrate.conversion import add_converted
from seraph_validator.dialects.seraph.migrate.workspace import LOOSE_FOLDERS, MCP_SERVERS, WorkspaceReader
from seraph_validator.dialects.seraph.model.permissions import Permissions, derive_needs, least_permissions
from seraph_validator.dialects.seraph.releases import MANIFEST_NAMES, Release
from seraph_validator.dialects.seraph.scaffold import MANIFEST, manifest_fields, manifest_text, require_installable
from seraph_validator.options import UsageError
from seraph_validator.results import Finding


class _Trial(NamedTuple):
    refused: dict[str, str]
    """The first error of each path that has one."""
    fixed: dict[str, Item]
    permissions: Permissions


def migrate(release: Release, source: Source, folder: str, identity: Identity, fix: FixFiles) -> Migration:
    """Raises `UsageError` for an id that Seraph would refuse. The workspace is only read."""
    if source.workspace:
        _require_workspace(source.workspace, folder)
    require_installable(release, identity)
    contents = Contents(release)
    if source.workspace:
        WorkspaceReader(release, source, contents).read()
    add_converted(release, source, contents)
    items, left = contents.items, contents.left
    files: dict[str, bytes] = {}
    # Leaving one out can break another that refers to it, so try again after each refusal.
    while items and not files:
        trial = _try_as_package(release, identity, items, fix)
        left += [(items.pop(path).source, reason) for path, reason in trial.refused.items()]
        if not trial.refused:
            items = trial.fixed
            files = {path: item.content for path, item in items.items()}
            files[MANIFEST] = _manifest(release, identity, items, trial.permissions)
    remarks = [Remark("changed", path, note) for path, item in items.items() for note in item.notes]
    remarks += [remark for item in items.values() for remark in item.remarks]
    remarks += [Remark("left", what, why) for what, why in left]
    return Migration(NewPackage(files, list(_notes(source, {each.source for each in items.values()}))), remarks)


def _require_workspace(workspace: str, folder: str) -> None:
    if any(states_format_2(workspace, name) for name in MANIFEST_NAMES):
        raise UsageError(f"{quote(workspace, 200)} is a format 2 package, not a workspace, and cannot be migrated")
    source, target = (Path(os.path.realpath(path)) for path in (workspace, folder))
    if any(target.is_relative_to(os.path.realpath(source / name)) for name in LOOSE_FOLDERS):
        raise UsageError(f"{quote(folder, 200)} is among the files to be moved: choose another folder for the package")


def _notes(source: Source, moved: set[str]) -> Iterator[str]:
    if any(skill.source in moved for skill in source.skills):
        yield "Seraph puts the whole text of each active skill into every prompt: `seraph-kit inspect` shows the cost."
    if any(server.source in moved and not (server.remote or server).headers for server in source.servers):
        yield "Seraph does no OAuth: a server that had you sign in through a browser needs a token in a header."
    if any(each.startswith(f"{MCP_SERVERS}, ") for each in moved):
        yield f"Before installing, take the moved servers out of {MCP_SERVERS}: Seraph refuses a name that is taken."


def _try_as_package(release: Release, identity: Identity, items: dict[str, Item], fix: FixFiles) -> _Trial:
    files = {path: item.content for path, item in items.items()}
    listed = _listed(items)
    # What every server needs is granted at once, which spares the fixer a round.
    needs = derive_needs(release, release.types["mcp_servers"], {}) if "mcp_servers" in listed else ()
    outcome = fix(files | {MANIFEST: _manifest(release, identity, items, least_permissions(needs))}, None)
    refused: dict[str, str] = {}
    for error in (finding for finding in outcome.findings if finding.severity == "error"):
        if error.rule == LIMIT_EXCEEDED.id and (surplus := _surplus(release, identity, items, error, fix)):
            return _Trial(dict.fromkeys(surplus, f"with it, {error.message}"), {}, Permissions())
        refused.setdefault(_culprit(error, items, listed), error.message)
    if refused:
        return _Trial(refused, {}, Permissions())
    fixed = {path: item._replace(content=outcome.files.read(path)) for path, item in items.items()}
    for path, summary in outcome.fixed:
        if path in fixed:
            fixed[path] = fixed[path]._replace(notes=(*fixed[path].notes, summary))
    return _Trial({}, fixed, least_permissions(outcome.package.needs))


def _surplus(release: Release, identity: Identity, items: dict[str, Item], error: Finding, fix: FixFiles) -> list[str]:
    """The files to give up when together they pass a limit. Giving up one at a time would take quadratic time."""
    paths = list(items)
    if error.file not in items:
        return paths[len(paths) * 3 // 4 :]
    if not paths[1:] or _try_as_package(release, identity, {error.file: items[error.file]}, fix).refused:
        return []
    return paths[paths.index(error.file) :]


def _listed(items: dict[str, Item]) -> dict[str, list[str]]:
    contributes: dict[str, list[str]] = {}
    for path, item in items.items():
        contributes.setdefault(item.type, []).append(path)
    return contributes


def _manifest(release: Release, identity: Identity, items: dict[str, Item], permissions: Permissions) -> bytes:
    return manifest_text(release, manifest_fields(identity, _listed(items), permissions)).encode()


def _culprit(error: Finding, items: dict[str, Item], listed: dict[str, list[str]]) -> str:
    """The file that an error is in, or whose entry in the manifest it is at."""
    if error.file in items:
        return error.file
    if entry := re.fullmatch(r"/contributes/(\w+)/([0-9]+)", error.pointer or ""):
        return listed[entry[1]][int(entry[2])]
    raise UsageError(f"the package would not be valid: {error.message}\n{error.hint}")
