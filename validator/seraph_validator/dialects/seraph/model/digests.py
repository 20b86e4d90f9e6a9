"""Seraph's package digests, permission fingerprint and signature.

The signature involves no key. It detects accidental change, and proves nothing about who made a package.
"""

from __future__ import annotations

import hashlib
import os
from typing import Literal

import yaml

from seraph_validator.core.files import Files, walk
from seraph_validator.dialects.description import digest_of
from seraph_validator.dialects.seraph.model.package import SIGNATURE_ALGORITHM, Signature
from seraph_validator.dialects.seraph.model.permissions import Permissions
from seraph_validator.dialects.seraph.releases.contribution_types import MANIFEST_NAMES

SignatureStatus = Literal["unsupported_algorithm", "digest_mismatch", "invalid", "valid"]


def package_digest(files: Files) -> str:
    """The digest of every file. Seraph sees an update when it changes. Raises a `ReadError` if one cannot be read."""
    return digest_of(files, _digested_files(files))


def governance_digest(files: Files) -> str:
    """The digest that a signature holds: it ignores the manifest's layout, and the signature itself."""
    paths = _digested_files(files)
    if manifest := next((name for name in MANIFEST_NAMES if name in paths), None):
        return digest_of(files, paths, instead={manifest: _canonical_manifest(files.read(manifest))})
    return digest_of(files, paths)


def permission_fingerprint(permissions: Permissions) -> str:
    fields = {key: list(value) if isinstance(value, tuple) else value for key, value in permissions._asdict().items()}
    return hashlib.sha256(yaml.safe_dump(fields).encode()).hexdigest()


def signature_text(key_id: str, digest: str) -> str:
    return f"{SIGNATURE_ALGORITHM}:{key_id}:{digest}"


def signature_status(signature: Signature, actual: str) -> SignatureStatus:
    """Judge a manifest's signature against the package's actual governance digest."""
    if signature.algorithm != SIGNATURE_ALGORITHM:
        return "unsupported_algorithm"
    if signature.digest != actual:
        return "digest_mismatch"
    return "valid" if signature.signature == signature_text(signature.key_id, actual) else "invalid"


def _digested_files(files: Files) -> list[str]:
    found = walk(files)
    return [
        name for name, kind in found if kind == "file" or (kind == "link" and os.path.isfile(files.real_path(name)))
    ]


def _canonical_manifest(raw: bytes) -> bytes:
    try:
        manifest = yaml.safe_load(raw.decode())
    except (yaml.YAMLError, ValueError):
        return raw
    if not isinstance(manifest, dict):
        return raw
    if isinstance(governance := manifest.get("governance"), dict):
        manifest["governance"] = {key: value for key, value in governance.items() if key != "signature"}
    return yaml.safe_dump(manifest).encode()
