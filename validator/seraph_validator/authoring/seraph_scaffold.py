"""A new Seraph package."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import yaml

from seraph_validator.authoring import yaml_writing
from seraph_validator.authoring.starter import FIRST_VERSION, Identity, require_sound, starter
from seraph_validator.engine.check import Check
from seraph_validator.engine.text import Text
from seraph_validator.engine.yaml_reader import read_yaml
from seraph_validator.options import Options, UsageError
from seraph_validator.seraph import bundled
from seraph_validator.seraph.checks.trust import check_trust
from seraph_validator.seraph.contribution_types import MANIFEST_NAMES, TYPES
from seraph_validator.seraph.digests import governance_digest_of, signature_text
from seraph_validator.seraph.manifest import ManifestSource
from seraph_validator.seraph.names import slug
from seraph_validator.seraph.permissions import Need, Permissions, derive_needs, least_permissions

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

MANIFEST = MANIFEST_NAMES[0]
_OLDEST_SERAPH = ">=2026.4.11"
_KEY_ID = "unreviewed"


def seraph_files(identity: Identity, types: Sequence[str], trust: str, kind: str) -> dict[str, str]:
    require_installable(identity)
    name = next(candidate for candidate in identity.slugs if candidate not in _bundled_names())
    values = _starter_values(name, types)
    files: dict[str, str] = {}
    contributes: dict[str, list[str]] = {}
    needs: list[Need] = []
    for row in (TYPES[key] for key in types):
        path, text = f"{row.root}/{name}{row.suffix}", starter(f"seraph/{row.key}{row.suffix}", **values)
        files[path], contributes[row.key] = text, [path]
        if row.format != "text":
            # Front matter is the first document of its file.
            needs += derive_needs(row.key, next(yaml.safe_load_all(text)))
    manifest = manifest_fields(identity, contributes, least_permissions(needs)) | {"trust": trust, "kind": kind}
    if trust == "verified":
        _sign(manifest, files)
    return files | {MANIFEST: manifest_text(manifest)}


def manifest_fields(
    identity: Identity, contributes: Mapping[str, Sequence[str]], permissions: Permissions
) -> dict[str, Any]:
    granted = {key: value for key, value in permissions._asdict().items() if value}
    return {
        "id": identity.id,
        "version": FIRST_VERSION,
        "display_name": identity.name,
        "kind": "capability-pack",
        "compatibility": {"seraph": _OLDEST_SERAPH},
        "publisher": {"name": identity.publisher},
        "trust": "local",
        "contributes": dict(contributes),
        "permissions": {"tools": [], "execution_boundaries": [], "network": False} | granted,
    }


def manifest_text(fields: dict[str, Any]) -> str:
    """Raises `UsageError` for a manifest that Seraph would refuse."""
    text = yaml_writing.dump(fields)
    require_sound(read_yaml(Text(MANIFEST, text)), "seraph/manifest")
    return text


def require_installable(identity: Identity) -> None:
    """Raises `UsageError` for an id that is malformed, or that Seraph cannot make a folder of."""
    check = Check("", Options())
    fields = manifest_fields(identity, {"skills": ["skills/any.md"]}, Permissions())
    check.texts[MANIFEST] = Text(MANIFEST, manifest_text(fields))
    check_trust(check, ManifestSource(check, MANIFEST), [])
    for problem in (entry.problem for entry in check.entries if entry.problem.rule.severity == "error"):
        raise UsageError(f"{problem.message}\n{problem.hint}")


def _bundled_names() -> set[str]:
    names = (name for package in bundled.CORE_PACKAGES.values() for names in package.values() for name in names)
    return {name.removeprefix("runbook:") for name in (*names, *bundled.CATALOGUE_ITEMS)}


def _starter_values(name: str, types: Sequence[str]) -> dict[str, str]:
    """Starters refer to each other only where both are there."""
    written = yaml_writing.scalar(name)
    targets = [f"{key.removesuffix('s')}: {written}" for key in ("workflows", "starter_packs") if key in types]
    return {
        "slug": name,
        "name": written,
        "vault_key": f"{slug(name, '_')}_key",
        "runbook_target": [*targets, "command: Help me to plan my day."][0],
        **{key: json.dumps([name] if key in types else []) for key in ("skills", "workflows")},
    }


def _sign(manifest: dict[str, Any], files: Mapping[str, str]) -> None:
    """`verified` is invalid without a signature, so give it the one that matches these files."""
    manifest["governance"] = {"provenance": {"source": "local"}}
    unsigned = {**files, MANIFEST: yaml_writing.dump(manifest)}
    digest = governance_digest_of(unsigned, lambda path: unsigned[path].encode())
    signature = {"key_id": _KEY_ID, "digest": digest, "signature": signature_text(_KEY_ID, digest)}
    manifest["governance"]["signature"] = signature
