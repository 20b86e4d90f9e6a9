"""Seraph's package digests, permission fingerprint and signature.

The signature involves no key. It detects accidental change, and proves nothing about who made a package.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

import yaml

from seraph_validator.engine.files import Files, walk
from seraph_validator.engine.limits import MIB
from seraph_validator.seraph.contribution_types import MANIFEST_NAMES
from seraph_validator.seraph.model import SIGNATURE_ALGORITHM, Signature
from seraph_validator.seraph.permissions import Permissions

_LARGEST_FILE = 256 * MIB

Read = Callable[[str], bytes]
SignatureStatus = Literal["unsupported_algorithm", "digest_mismatch", "invalid", "valid"]


def package_digest(root: Path) -> str:
    """The digest of every file under a folder. Seraph sees an update when it changes."""
    return digest_of(_files_under(root), lambda path: (root / path).read_bytes())


def governance_digest(root: Path) -> str:
    """The digest that a signature holds: it ignores the manifest's layout, and the signature itself."""
    return governance_digest_of(_files_under(root), lambda path: (root / path).read_bytes())


def governance_digest_in(files: Files) -> str:
    """The same for files that need not be on disk. Raises a `Fault` if one cannot be read."""
    found = [name for name, kind in walk(files) if kind == "file" or (kind == "link" and _is_file(files, name))]
    return governance_digest_of(found, lambda name: files.read(name, _LARGEST_FILE))


def digest_of(paths: Iterable[str], read: Read) -> str:
    digest = hashlib.sha256()
    for path in sorted(paths, key=lambda path: path.split("/")):
        digest.update(path.encode(errors="surrogateescape") + b"\0")
        digest.update(read(path))
    return digest.hexdigest()


def governance_digest_of(paths: Iterable[str], read: Read) -> str:
    paths = list(paths)
    manifest = next((name for name in MANIFEST_NAMES if name in paths), None)
    return digest_of(paths, lambda path: _canonical_manifest(read(path)) if path == manifest else read(path))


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


def _is_file(files: Files, link: str) -> bool:
    return os.path.isfile(os.path.join(files.root, link))


def _files_under(root: Path) -> list[str]:
    found = (Path(folder, name) for folder, _, names in os.walk(root) for name in names)
    return [file.relative_to(root).as_posix() for file in found if os.path.isfile(file)]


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
