"""A workspace's loose files as one valid package: mended where that is safe, less whatever Seraph would refuse."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from seraph_validator.authoring.drafts import DraftFolder
from seraph_validator.authoring.legacy import Item, Workspace
from seraph_validator.authoring.mending import mend
from seraph_validator.authoring.seraph_scaffold import MANIFEST, manifest_fields, manifest_text, require_installable
from seraph_validator.engine.dialect import Candidate
from seraph_validator.engine.files import join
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


def migrate(workspace: str, identity: Identity) -> Migration:
    """Raises `UsageError` for an id that Seraph would refuse. The workspace is only read."""
    require_installable(identity)
    source = Workspace(workspace)
    items, left = source.items, source.left
    files: dict[str, bytes] = {}
    # Leaving one out can break another that refers to it.
    while items and not files:
        items, refused, files = _attempt(identity, items)
        left += refused
    hide = Concealer(source.secrets).hide
    changes = [(mask(hide(path)), mask(hide(note))) for path, item in items.items() for note in item.notes]
    return Migration(files, list(items.values()), changes, [(mask(hide(what)), mask(hide(why))) for what, why in left])


def _attempt(
    identity: Identity, items: dict[str, Item]
) -> tuple[dict[str, Item], list[tuple[str, str]], dict[str, bytes]]:
    """The items that pass, the reasons against the others and, if there are none, the package."""
    contributes: dict[str, list[str]] = {}
    for path, item in items.items():
        contributes.setdefault(item.type, []).append(path)
    with tempfile.TemporaryDirectory(prefix="seraph-kit-") as scratch:
        root = Path(scratch).as_posix()
        for path, item in items.items():
            Path(root, path).parent.mkdir(exist_ok=True)
            Path(root, path).write_bytes(item.content)
        Path(root, MANIFEST).write_bytes(_manifest(identity, contributes, Permissions()))
        mended = mend(Located("seraph", Candidate(root, MANIFEST)), Options(), {})
        refused: dict[str, str] = {}
        for error in (finding for finding in mended.findings if finding.severity == "error"):
            refused.setdefault(_culprit(error, root, contributes), error.message.replace(f"{root}/", ""))
        if refused:
            passing = {path: item for path, item in items.items() if path not in refused}
            return passing, [(items[path].source, reason) for path, reason in refused.items()], {}
        folder = DraftFolder(root, mended.drafts)
        files = {path: folder.read(path) for path in items}
        files[MANIFEST] = _manifest(identity, contributes, least_permissions(load_package(folder).needs))
    notes = {path: [text for file, text in mended.fixed if file == join(root, path)] for path in items}
    return {path: item._replace(notes=(*item.notes, *notes[path])) for path, item in items.items()}, [], files


def _manifest(identity: Identity, contributes: dict[str, list[str]], permissions: Permissions) -> bytes:
    return manifest_text(manifest_fields(identity, contributes, permissions)).encode()


def _culprit(error: Finding, root: str, contributes: dict[str, list[str]]) -> str:
    """The file that an error is in, or whose entry in the manifest it is at."""
    path = error.file.removeprefix(f"{root}/")
    if any(path in paths for paths in contributes.values()):
        return path
    if entry := re.fullmatch(r"/contributes/(\w+)/([0-9]+)", error.pointer or ""):
        return contributes[entry[1]][int(entry[2])]
    raise UsageError(f"the package would not be valid: {error.message}\n{error.hint}")
