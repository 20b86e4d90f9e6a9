"""A package in memory, written on demand as a folder, a ZIP or a wheel."""

import base64
import hashlib
import json
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from seraph_conformance.amadeus_host.probe.contributions import ProbeContribution
from seraph_validator.dialects.amadeus.hosting import MANIFEST


class ProbePackage:
    """Valid as made. A check edits `manifest`, `files` and the rest to get the package that it needs."""

    def __init__(self, scratch: Path, name: str, version: str, contributions: Sequence[ProbeContribution]) -> None:
        self._scratch = scratch
        self.id = f"seraph-kit.probe-{name}"
        self.version = version
        self.root = f"seraph_probe_{name}"
        self.manifest: dict[str, Any] = {
            "schema": "amadeus.extension/v0",
            "id": self.id,
            "version": version,
            "display_name": "Conformance probe",
            "description": "Shows the conformance suite how a Host treats a package.",
            "author": {"name": "seraph-kit"},
            "engines": {"amadeus_host_api": ">=0.1,<0.2"},
            "runtime": {"kind": "none"},
            "contributes": {},
        }
        self.files: dict[str, bytes] = {}
        """By path below the manifest's folder. An entry named like the manifest replaces it."""
        self.top_level: dict[str, bytes] = {}
        """What a wheel holds beside that folder."""
        self.entry_points = f"[amadeus.extensions]\n{self.id} = {self.root}\n"
        self.requires: list[str] = []
        for contribution in contributions:
            self.manifest["contributes"].setdefault(contribution.kind, []).append(dict(contribution.declared))
            self.files.update(contribution.files)

    def use_python(self, entry: str | None = None) -> None:
        self.manifest["runtime"] = {"kind": "python", "requires_python": ">=3.10"} | ({"entry": entry} if entry else {})
        self.files.setdefault("__init__.py", b"")

    def folder(self) -> Path:
        folder = self._new_path(self.root)
        for name, content in self._contents().items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder

    def zip(self, extra: Iterable[tuple[zipfile.ZipInfo, bytes]] = ()) -> Path:
        return _write_archive(self._new_path(f"{self.root}.zip"), self._contents(), extra)

    def wheel(self, extra: Iterable[tuple[zipfile.ZipInfo, bytes]] = (), manifest_folder: str | None = None) -> Path:
        info = f"{self.root}-{self.version}.dist-info"
        metadata = f"Metadata-Version: 2.1\nName: {self.root}\nVersion: {self.version}\n"
        metadata += "".join(f"Requires-Dist: {requirement}\n" for requirement in self.requires)
        wheel = b"Wheel-Version: 1.0\nGenerator: seraph-kit\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        members = {f"{self.root}/{name}": content for name, content in self._contents().items()} | self.top_level
        if manifest_folder is not None:
            members[f"{manifest_folder}{MANIFEST}"] = members.pop(f"{self.root}/{MANIFEST}")
        members[f"{info}/METADATA"] = metadata.encode()
        members[f"{info}/WHEEL"] = wheel
        members[f"{info}/entry_points.txt"] = self.entry_points.encode()
        members[f"{info}/RECORD"] = "".join([*map(_record_row, members.items()), f"{info}/RECORD,,\n"]).encode()
        return _write_archive(self._new_path(f"{self.root}-{self.version}-py3-none-any.whl"), members, extra)

    def _contents(self) -> dict[str, bytes]:
        return {MANIFEST: json.dumps(self.manifest, indent=2).encode(), **self.files}

    def _new_path(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch)) / name


def _record_row(member: tuple[str, bytes]) -> str:
    name, content = member
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def _write_archive(path: Path, members: Mapping[str, bytes], extra: Iterable[tuple[zipfile.ZipInfo, bytes]]) -> Path:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
        for member, content in extra:
            archive.writestr(member, content)
    return path


def grey_png(width: int, height: int) -> bytes:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    pixels = zlib.compress((b"\0" + b"\xf0" * width) * height)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
