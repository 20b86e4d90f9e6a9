"""Seraph's package digests, permission fingerprint and signature.

The signature involves no key. It detects accidental change, and proves nothing about who made a package.
"""

import hashlib
import os
import re
from typing import Literal

import yaml

from seraph_validator.core import limits
from seraph_validator.core.files import Files, walk
from seraph_validator.dialects.description import digest_of, digests_of
from seraph_validator.dialects.seraph.model.package import SIGNATURE_ALGORITHM, SeraphPackage, Signature
from seraph_validator.dialects.seraph.model.permissions import Permissions
from seraph_validator.dialects.seraph.releases import MANIFEST_NAMES

SignatureStatus = Literal["unsupported_algorithm", "digest_mismatch", "invalid", "valid"]


def package_digest(files: Files) -> str:
    """The digest of every file. Seraph sees an update when it changes. Raises a `ReadError` if one cannot be read."""
    return digest_of(files, digested_files(files))


def governance_digest(files: Files, package: SeraphPackage | None = None, line_ending: bytes = b"") -> str:
    """The digest that a signature holds: it ignores the manifest's layout, and the signature itself.

    The manifest of a `package` that is already loaded is not parsed again. With a `line_ending`, it is the digest
    that the package would have if its text files had those.
    """
    paths = digested_files(files)
    return digest_of(files, paths, instead=_as_signed(files, paths, package, line_ending))


def package_and_governance_digests(files: Files, paths: list[str], package: SeraphPackage) -> list[str]:
    """Both, from one reading of the `digested_files`."""
    return digests_of(files, paths, "", [{}, _as_signed(files, paths, package, b"")])


def _as_signed(files: Files, paths: list[str], package: SeraphPackage | None, line_ending: bytes) -> dict[str, bytes]:
    """The files that a signature covers in another form than they have."""
    name = next((name for name in MANIFEST_NAMES if name in paths), "")
    manifest = package.fields if package and package.manifest_path == name else name and _parsed(files.read(name))
    if not isinstance(manifest, dict):
        return {}
    if isinstance(governance := manifest.get("governance"), dict):
        manifest = manifest | {"governance": {key: value for key, value in governance.items() if key != "signature"}}
    converted = _with_line_ending(files, paths, line_ending) if line_ending else {}
    return converted | {name: yaml.safe_dump(manifest).encode()}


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


def digested_files(files: Files) -> list[str]:
    found = walk(files)
    return [
        name for name, kind in found if kind == "file" or (kind == "link" and os.path.isfile(files.real_path(name)))
    ]


def _with_line_ending(files: Files, paths: list[str], ending: bytes) -> dict[str, bytes]:
    """Git takes a file without NUL for text."""
    contents = {path: files.read(path) for path in paths if files.size(path) <= limits.MIB}
    return {path: re.sub(b"\r?\n", ending, data) for path, data in contents.items() if b"\0" not in data}


def _parsed(raw: bytes) -> object:
    try:
        return yaml.safe_load(raw.decode())
    except (yaml.YAMLError, ValueError):
        return None
