"""Which packages the host holds: bundled ones, those in the workspace, and loose files.

The workspace is read for every session, so an edit on disk shows at once. Only the judging is cached.
"""

from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from seraph_conformance.seraph_host.reference.extension import ExtensionState, HostExtension
from seraph_conformance.seraph_host.reference.files import Files, read_files
from seraph_conformance.seraph_host.reference.judge import HOST_VERSION, judge, read_package
from seraph_conformance.seraph_host.reference.package import SKILL, WORKFLOW, LoadError, Package
from seraph_validator.dialects.seraph.hosting import MANIFEST_NAMES

BUNDLED = Path(__file__).parent / "bundled"
LOOSE_ID = "legacy.loose-files"
LOOSE_TYPES = (SKILL, WORKFLOW)
PRIORITY = ("workspace", "bundled", "legacy")

States = dict[tuple[str, str], ExtensionState]


@dataclass
class Catalog:
    extensions: dict[str, HostExtension] = field(default_factory=dict)
    unloadable: dict[Path, str] = field(default_factory=dict)  # Folders that hold no usable id, and why.

    def in_priority_order(self) -> list[HostExtension]:
        return sorted(self.extensions.values(), key=lambda each: (PRIORITY.index(each.location), each.id))


def load(workspace: Path, installed: Path, states: States) -> Catalog:
    catalog = _load_installed(installed, states)
    for root, package in _bundled():
        state = states.get((package.id, "bundled"), ExtensionState())
        catalog.extensions.setdefault(package.id, HostExtension(package.id, "bundled", root, package, state))
    if loose := _loose_files(workspace):
        state = states.get((LOOSE_ID, "legacy"), ExtensionState())
        catalog.extensions[LOOSE_ID] = HostExtension(LOOSE_ID, "legacy", workspace, loose, state)
    return catalog


def _load_installed(installed: Path, states: States) -> Catalog:
    catalog = Catalog()
    # The database knows whose folder it is, so a package with a ruined manifest can still be inspected and removed.
    for (extension_id, location), state in states.items():
        if location == "workspace":
            package = read_package(installed / state.folder)
            if package.manifest and package.id != extension_id:
                error = LoadError("manifest", f"the manifest's id has changed to '{package.id}'")
                package = replace(package, load_errors=(error, *package.load_errors))
            extension = HostExtension(extension_id, "workspace", installed / state.folder, package, state)
            catalog.extensions[extension_id] = extension
    known = {extension.root for extension in catalog.extensions.values()}
    for root in sorted(path for path in installed.iterdir() if path not in known and path.is_dir()):
        package = read_package(root)  # Put there by hand.
        if not package.manifest:
            catalog.unloadable[root] = package.faults[0]
        elif package.id in catalog.extensions:
            catalog.unloadable[root] = f"another folder already holds '{package.id}'"
        else:
            catalog.extensions[package.id] = HostExtension(
                package.id, "workspace", root, package, ExtensionState(root.name)
            )
    return catalog


@cache
def _bundled() -> list[tuple[Path, Package]]:
    return [(root, read_package(root)) for root in sorted(BUNDLED.iterdir()) if root.is_dir()]


def _loose_files(workspace: Path) -> Package | None:
    """Loose files declare no permissions, so each one that parses is taken as it is."""
    files = {
        f"{kind}/{name}": content
        for kind in LOOSE_TYPES
        for name, content in read_files(workspace / kind)[0].items()
        if "/" not in name and Path(name).suffix == ".md"
    }
    if not files:
        return None
    package = judge(with_manifest(files, LOOSE_ID, "Loose skills and workflows"))
    parts = tuple(replace(part, permitted=True, has_issues=False) for part in package.parts)
    unparsed = {part.reference for part in parts if not part.definition}
    issues = tuple(issue for issue in package.issues if issue.reference in unparsed)
    return replace(package, parts=parts, issues=issues, approval_boundaries=())


def with_manifest(files: Files, extension_id: str, title: str) -> Files:
    """Add or amend the manifest, so that it lists every skill and workflow in `files` and permits what they use."""
    earlier: dict[str, Any] = next((yaml.safe_load(files[name]) for name in MANIFEST_NAMES if name in files), {})
    contents = {name: content for name, content in files.items() if name not in MANIFEST_NAMES}
    listed = {
        kind: sorted(name for name in contents if name.startswith(f"{kind}/") and name.endswith(".md"))
        for kind in (SKILL, WORKFLOW)
    }
    today = date.today()
    manifest: dict[str, Any] = {
        "id": extension_id,
        "version": f"{today.year}.{today.month}.{today.day}",
        "display_name": title,
        "kind": "capability-pack",
        "compatibility": {"seraph": f">={HOST_VERSION}"},
        "publisher": {"name": "This workspace"},
        "trust": "local",
        **earlier,
    }
    manifest["contributes"] = {**manifest.get("contributes", {}), **listed}

    def packaged() -> Files:
        return {**contents, MANIFEST_NAMES[0]: yaml.safe_dump(manifest, sort_keys=False).encode()}

    parts = judge(packaged()).parts
    manifest["permissions"] = {
        "tools": sorted({tool for part in parts for tool in part.tools}),
        "network": any(part.needs_network for part in parts),
    }
    return packaged()
