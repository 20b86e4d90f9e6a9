"""A workspace's loose files as one valid package: fixed where that is safe, less whatever Seraph would refuse."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.scaffolding import FixFiles, Identity, Migration, NewPackage
from seraph_validator.dialects.seraph.discovery import states_format_2
from seraph_validator.dialects.seraph.migrate.workspace import (
    LOOSE_FOLDERS,
    MCP_SERVERS,
    STARTER_PACKS,
    Item,
    Workspace,
)
from seraph_validator.dialects.seraph.model.permissions import Permissions, least_permissions
from seraph_validator.dialects.seraph.releases import MANIFEST_NAMES, Release
from seraph_validator.dialects.seraph.scaffold import MANIFEST, manifest_fields, manifest_text, require_installable
from seraph_validator.options import UsageError
from seraph_validator.results import Finding


class _Trial(NamedTuple):
    refused: dict[str, str]
    """The first error of each path that has one."""
    fixed: dict[str, Item]
    permissions: Permissions


def migrate(release: Release, workspace: str, folder: str, identity: Identity, fix: FixFiles) -> Migration:
    """Raises `UsageError` for an id that Seraph would refuse. The workspace is only read."""
    _require_apart(workspace, folder)
    if any(states_format_2(workspace, name) for name in MANIFEST_NAMES):
        raise UsageError(f"{quote(workspace, 200)} is a format 2 package, not a workspace, and cannot be migrated")
    require_installable(release, identity)
    source = Workspace(release, workspace)
    items, left = source.items, source.left
    files: dict[str, bytes] = {}
    # Leaving one out can break another that refers to it, so try again after each refusal.
    while items and not files:
        trial = _try_as_package(release, identity, items, fix)
        left += [(items.pop(path).source, reason) for path, reason in trial.refused.items()]
        if not trial.refused:
            items = trial.fixed
            files = {path: item.content for path, item in items.items()}
            files[MANIFEST] = _manifest(release, identity, items, trial.permissions)
    mask = source.masker.mask
    changes = [(mask(path), mask(note)) for path, item in items.items() for note in item.notes]
    package = NewPackage(files, list(_notes(workspace, items, is_any_left=bool(left))))
    return Migration(package, changes, [(mask(what), mask(why)) for what, why in left])


def _require_apart(workspace: str, folder: str) -> None:
    if not os.path.isdir(workspace):
        raise UsageError(f"the workspace {quote(workspace, 200)} is not a folder")
    source, target = (Path(os.path.realpath(path)) for path in (workspace, folder))
    if target == source or any(target.is_relative_to(os.path.realpath(source / name)) for name in LOOSE_FOLDERS):
        raise UsageError(f"{quote(folder, 200)} is among the files to be moved: choose another folder for the package")


def _notes(workspace: str, items: dict[str, Item], *, is_any_left: bool) -> Iterator[str]:
    if not items and not is_any_left:
        places = series([*(f"{name}/" for name in LOOSE_FOLDERS), STARTER_PACKS, MCP_SERVERS])
        yield f"Nothing to move: {quote(workspace, 200)} has no loose files in {places}."
    if any(item.type == "mcp_servers" for item in items.values()):
        yield f"Before installing, take the moved servers out of {MCP_SERVERS}: Seraph refuses a name that is taken."


def _try_as_package(release: Release, identity: Identity, items: dict[str, Item], fix: FixFiles) -> _Trial:
    files = {path: item.content for path, item in items.items()}
    outcome = fix(files | {MANIFEST: _manifest(release, identity, items, Permissions())})
    refused: dict[str, str] = {}
    for error in (finding for finding in outcome.findings if finding.severity == "error"):
        refused.setdefault(_culprit(error, items), error.message)
    if refused:
        return _Trial(refused, {}, Permissions())
    fixed = {path: item._replace(content=outcome.files.read(path)) for path, item in items.items()}
    for path, summary in outcome.fixed:
        if path in fixed:
            fixed[path] = fixed[path]._replace(notes=(*fixed[path].notes, summary))
    return _Trial({}, fixed, least_permissions(outcome.package.needs))


def _manifest(release: Release, identity: Identity, items: dict[str, Item], permissions: Permissions) -> bytes:
    contributes: dict[str, list[str]] = {}
    for path, item in items.items():
        contributes.setdefault(item.type, []).append(path)
    return manifest_text(release, manifest_fields(identity, contributes, permissions)).encode()


def _culprit(error: Finding, items: dict[str, Item]) -> str:
    """The file that an error is in, or whose entry in the manifest it is at."""
    if error.file in items:
        return error.file
    if entry := re.fullmatch(r"/contributes/(\w+)/([0-9]+)", error.pointer or ""):
        return [path for path, item in items.items() if item.type == entry[1]][int(entry[2])]
    raise UsageError(f"the package would not be valid: {error.message}\n{error.hint}")
