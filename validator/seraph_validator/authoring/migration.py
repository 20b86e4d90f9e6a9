"""A workspace's loose files as one valid package: mended where that is safe, less whatever Seraph would refuse."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from seraph_validator.authoring.creating import create_package
from seraph_validator.authoring.drafts import DraftFolder
from seraph_validator.authoring.legacy import Item, Workspace
from seraph_validator.authoring.mending import mend
from seraph_validator.authoring.seraph_scaffold import MANIFEST, manifest_fields, manifest_text, require_installable
from seraph_validator.engine.dialect import Candidate
from seraph_validator.engine.secrets import Concealer, mask
from seraph_validator.options import Options, UsageError
from seraph_validator.search import Located
from seraph_validator.seraph.loading import load_package
from seraph_validator.seraph.permissions import Permissions, least_permissions

if TYPE_CHECKING:
    from seraph_validator.authoring.starter import Identity
    from seraph_validator.results import Finding


class Migration(NamedTuple):
    files: dict[str, bytes]
    """The package, its manifest last; empty when nothing can be moved."""
    moved: list[Item]
    changes: list[tuple[str, str]]
    """How a copy differs from its source."""
    left: list[tuple[str, str]]
    """What is not moved, and why."""


class _Trial(NamedTuple):
    refused: dict[str, str]
    """The first error of each path that has one."""
    mended: dict[str, Item]
    permissions: Permissions


def migrate(workspace: str, identity: Identity) -> Migration:
    """Raises `UsageError` for an id that Seraph would refuse. The workspace is only read."""
    require_installable(identity)
    source = Workspace(workspace)
    items, left = source.items, source.left
    files: dict[str, bytes] = {}
    # Leaving one out can break another that refers to it, so try again after each refusal.
    while items and not files:
        trial = _try_as_package(identity, items)
        left += [(items.pop(path).source, reason) for path, reason in trial.refused.items()]
        if not trial.refused:
            items = trial.mended
            files = {path: item.content for path, item in items.items()}
            files[MANIFEST] = _manifest(identity, items, trial.permissions)
    hide = Concealer(source.secrets).hide
    changes = [(mask(hide(path)), mask(hide(note))) for path, item in items.items() for note in item.notes]
    return Migration(files, list(items.values()), changes, [(mask(hide(what)), mask(hide(why))) for what, why in left])


def _try_as_package(identity: Identity, items: dict[str, Item]) -> _Trial:
    with tempfile.TemporaryDirectory(prefix="seraph-kit-") as scratch:
        root = Path(scratch).as_posix()
        files = {path: item.content for path, item in items.items()}
        create_package(root, files | {MANIFEST: _manifest(identity, items, Permissions())})
        outcome = mend(Located("seraph", Candidate(root, MANIFEST)), Options(), {})
        refused: dict[str, str] = {}
        for error in (finding for finding in outcome.findings if finding.severity == "error"):
            refused.setdefault(_culprit(error, root, items), error.message.replace(f"{root}/", ""))
        if refused:
            return _Trial(refused, {}, Permissions())
        folder = DraftFolder(root, outcome.drafts)
        mended = {path: item._replace(content=folder.read(path)) for path, item in items.items()}
        for file, summary in outcome.fixed:
            if (path := file.removeprefix(f"{root}/")) in mended:
                mended[path] = mended[path]._replace(notes=(*mended[path].notes, summary))
        return _Trial({}, mended, least_permissions(load_package(folder).needs))


def _manifest(identity: Identity, items: dict[str, Item], permissions: Permissions) -> bytes:
    contributes: dict[str, list[str]] = {}
    for path, item in items.items():
        contributes.setdefault(item.type, []).append(path)
    return manifest_text(manifest_fields(identity, contributes, permissions)).encode()


def _culprit(error: Finding, root: str, items: dict[str, Item]) -> str:
    """The file that an error is in, or whose entry in the manifest it is at."""
    path = error.file.removeprefix(f"{root}/")
    if path in items:
        return path
    if entry := re.fullmatch(r"/contributes/(\w+)/([0-9]+)", error.pointer or ""):
        return [path for path, item in items.items() if item.type == entry[1]][int(entry[2])]
    raise UsageError(f"the package would not be valid: {error.message}\n{error.hint}")
