"""Manifests that the host writes itself, for drafts and for loose files."""

from datetime import date
from typing import Any

import yaml

from seraph_conformance.seraph_host.reference.files import Files
from seraph_conformance.seraph_host.reference.judge import HOST_VERSION, judge
from seraph_conformance.seraph_host.reference.package import SKILL, WORKFLOW
from seraph_validator.dialects.seraph.hosting import MANIFEST_NAMES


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
