"""A new Seraph package."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import yaml

from seraph_validator.core.context import Context
from seraph_validator.core.files.memory import MemoryFiles
from seraph_validator.core.parsing import yaml_writer
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.parsing.yaml_reader import read_yaml
from seraph_validator.core.values import slug
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.scaffolding import (
    FIRST_VERSION,
    Addition,
    Identity,
    NewPackage,
    fill_starter,
    require_sound,
)
from seraph_validator.dialects.seraph.checks.trust import check_id
from seraph_validator.dialects.seraph.model.digests import governance_digest, signature_text
from seraph_validator.dialects.seraph.model.package import SeraphPackage
from seraph_validator.dialects.seraph.model.permissions import Permissions, derive_needs, least_permissions
from seraph_validator.dialects.seraph.reading.manifest import read_manifest
from seraph_validator.dialects.seraph.releases import MANIFEST_NAMES, Release
from seraph_validator.dialects.seraph.releases.derived import Need
from seraph_validator.options import Options, UsageError
from seraph_validator.results import Declare

MANIFEST = MANIFEST_NAMES[0]
_OLDEST_SERAPH = ">=2026.4.11"
_KEY_ID = "unreviewed"


def scaffold(
    release: Release, identity: Identity, types: Sequence[str], trust: str = "local", kind: str = "capability-pack"
) -> NewPackage:
    require_installable(release, identity)
    # A case file named like the manifest would be a second one.
    name = next(candidate for candidate in identity.slugs if candidate not in {*_bundled_names(release), "manifest"})
    files, contributes, needs = _starters(release, name, types)
    manifest = manifest_fields(identity, contributes, least_permissions(needs)) | {"trust": trust, "kind": kind}
    notes = []
    if trust == "verified":
        _sign(manifest, files)
        notes.append("The signature matches these files. After an edit, `seraph-kit validate` gives the new digest.")
    return NewPackage(files | {MANIFEST: manifest_text(release, manifest)}, notes)


def addition(package: SeraphPackage, type_key: str, name: str) -> Addition:
    release, row = package.release, package.release.types.get(type_key)
    if row is None:
        raise UsageError(f"this release of Seraph has no {quote(type_key)}")
    if name in _bundled_names(release) or name == "manifest":
        raise UsageError(f"Seraph itself uses the name {quote(name)}: choose another")
    for each in package.contributions:
        if each.type == type_key and slug(each.name.removeprefix("runbook:")) == name:
            raise UsageError(f"{quote(each.path)} is already the {row.label} named {quote(name)}: choose another name")
    files, contributes, needs = _starters(release, name, [type_key])
    path, granted = package.manifest_path, package.manifest.permissions.granted()
    wanted = least_permissions(need for need in needs if need.grant not in granted)
    listed = tuple(contributes[type_key])
    edits = [Declare(path, ("contributes", type_key), listed, f"listed {series(listed)} in `contributes.{type_key}`")]
    for key, value in wanted._asdict().items():
        if value:
            said = "allowed the network" if value is True else f"added {series(value, 'and')} to `permissions.{key}`"
            edits.append(Declare(path, ("permissions", key), value, said))
    return Addition(files, edits)


def _starters(
    release: Release, name: str, types: Sequence[str]
) -> tuple[dict[str, str], dict[str, list[str]], list[Need]]:
    """The files, how a manifest lists them, and what they need."""
    values = _starter_values(name, types)
    files: dict[str, str] = {}
    contributes: dict[str, list[str]] = {}
    needs: list[Need] = []
    for row in (release.types[key] for key in types):
        path, text = f"{row.root}/{name}{row.suffix}", fill_starter(__file__, f"{row.key}{row.suffix}", **values)
        files[path], contributes[row.key] = text, [path]
        if row.format != "text":
            # Front matter is the first document of its file.
            needs += derive_needs(release, row, next(yaml.safe_load_all(text)))
    if "workflows" in types:
        files[f"tests/{name}.yaml"] = fill_starter(__file__, "workflow_cases.yaml", **values)
    return files, contributes, needs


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
        # `--fix` respects a written `network: false`, so the default is left unsaid.
        "permissions": {"tools": [], "execution_boundaries": []} | granted,
    }


def manifest_text(release: Release, fields: dict[str, Any]) -> str:
    """Raises `UsageError` for a manifest that Seraph would refuse."""
    text = yaml_writer.dump(fields)
    require_sound(read_yaml(Text(MANIFEST, text)), release.manifest_schema)
    return text


def require_installable(release: Release, identity: Identity) -> None:
    """Raises `UsageError` for an id that is malformed, or that Seraph cannot make a folder of."""
    fields = manifest_fields(identity, {"skills": ["skills/any.md"]}, Permissions())
    context = Context("", Options(), partial(MemoryFiles, {MANIFEST: manifest_text(release, fields).encode()}))
    for diagnostic in (each for each in check_id(read_manifest(context, MANIFEST, release)) if each.is_error):
        raise UsageError(f"{diagnostic.message}\n{diagnostic.hint}")


def _bundled_names(release: Release) -> set[str]:
    names = (name for package in release.core_packages.values() for names in package.values() for name in names)
    return {name.removeprefix("runbook:") for name in (*names, *release.catalogue_items)}


def _starter_values(name: str, types: Sequence[str]) -> dict[str, str]:
    """Starters refer to each other only where both are there."""
    written = yaml_writer.scalar(name)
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
    unsigned = {**files, MANIFEST: yaml_writer.dump(manifest)}
    digest = governance_digest(MemoryFiles({path: text.encode() for path, text in unsigned.items()}))
    signature = {"key_id": _KEY_ID, "digest": digest, "signature": signature_text(_KEY_ID, digest)}
    manifest["governance"]["signature"] = signature
