"""The package under test, as the user named it: a folder, a source project or a wheel."""

from __future__ import annotations

import re
import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from seraph_conformance.amadeus_runner.leaks import TOOL_FOLDERS
from seraph_conformance.amadeus_runner.manifest import Manifest
from seraph_validator.dialects.amadeus.hosting import (
    SDK_MODULE,
    SDK_NAME,
    Archive,
    PackageError,
    open_package,
    requirements,
)


@dataclass(frozen=True)
class Source:
    manifest: Manifest
    root: Path
    """The folder or archive."""
    directory: str
    """Where the manifest lies within it."""
    requires_sdk: bool
    """Whether it names the Amadeus SDK as a dependency."""
    has_sdk: bool
    """Whether it brings a module of the SDK's name, beside its own."""

    @classmethod
    def open(cls, path: Path) -> Source:
        """Raises `PackageError`."""
        if not path.exists():
            raise PackageError(f"{path} does not exist")
        with open_package(str(path)) as (package, _):
            root = Path(package.files.root).resolve()
            names = {
                re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", line.strip())[0]).lower() for line in requirements(package)
            }
            beside = (root / package.directory).parent / SDK_MODULE
            has_sdk = package.files.listing("").get(SDK_MODULE) == "folder" or (root.is_dir() and beside.is_dir())
            return cls(Manifest(package.manifest), root, package.directory, SDK_NAME in names, has_sdk)

    @property
    def folder(self) -> Path | None:
        """The user's own folder with the manifest in it, unless the package is an archive."""
        return self.root / self.directory if self.root.is_dir() else None


def copy_folder(folder: Path, destination: Path, workspace: Path) -> None:
    """Copy all but the folders of tools, and the `workspace` that the copy may itself lie in."""

    def ignored(parent: str, names: list[str]) -> list[str]:
        return [name for name in names if name in TOOL_FOLDERS or Path(parent, name) == workspace]

    shutil.copytree(folder, destination, symlinks=True, ignore=ignored)
    destination.chmod(0o700)  # the original may be read-only


def unpack(file: Path, destination: Path) -> None:
    """Unpack a wheel or ZIP, less its links and any member that would land outside. Raises `ReadError`."""
    with closing(Archive(str(file))) as archive:
        for member in map(archive.member, archive.names()):
            path = destination / re.sub(r"^[^/]+\.data/(pure|plat)lib/", "", member.path)
            if member.kind == "file" and path.is_relative_to(destination):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as stream:
                    stream.writelines(archive.chunks(member))
                path.chmod(0o755 if member.info.external_attr >> 16 & 0o100 else 0o644)
