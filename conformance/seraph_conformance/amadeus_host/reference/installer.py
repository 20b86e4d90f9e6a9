"""Checks a package and unpacks it into a new folder. None of the package's code is run."""

import hashlib
import json
import shutil
import tempfile
import uuid
import zipfile
from pathlib import Path

from seraph_conformance.amadeus_host.adapter import Refused
from seraph_conformance.amadeus_host.reference.dependencies import wheels_needed_by
from seraph_conformance.amadeus_host.reference.plan import incompatibility
from seraph_conformance.amadeus_host.reference.record import Install
from seraph_conformance.amadeus_host.reference.workspace import WorkspaceLayout
from seraph_conformance.amadeus_protocol.launch import PrivateEnvironment
from seraph_conformance.amadeus_runner import reference as reference_runner
from seraph_validator import PackageReport
from seraph_validator.dialects.amadeus.hosting import MANIFEST, AmadeusPackage, open_package, unpack, why_not_valid


class Installer:
    def __init__(self, layout: WorkspaceLayout, wheelhouse: Path | None) -> None:
        self._layout = layout
        self._wheelhouse = wheelhouse

    def unpack(self, source: Path, sha256: str | None) -> Install:
        """The caller commits the result to the record, or else sweeps the new folder away."""
        try:
            with tempfile.TemporaryDirectory() as scratch:
                # Work on a private copy, so that what was checked is what gets installed.
                copy = _copy(source, Path(scratch))
                digest = _digest(copy)
                if sha256 is not None and sha256.lower() != digest:
                    raise Refused(f"{source.name} has the SHA-256 {digest}, not {sha256}.")
                with open_package(str(copy)) as (package, report):
                    self._validate(source.name, report)
                    return self._place(package, source=str(source), digest=digest)
        except (OSError, ValueError, zipfile.BadZipFile) as error:
            raise Refused(f"{source.name} cannot be installed: {error}") from error

    def _place(self, package: AmadeusPackage, source: str, digest: str) -> Install:
        if reason := incompatibility(package.manifest):
            raise Refused(reason)
        root = package.directory if package.form == "wheel" else None
        install = Install(folder=uuid.uuid4().hex, root=root, manifest=package.manifest, source=source, digest=digest)
        copy, folder = Path(package.files.root), self._layout.packages / install.folder
        if package.form == "wheel":
            self._install_wheel(copy, install)
        elif package.manifest["runtime"]["kind"] != "none":
            raise Refused("A package with a Python runtime is installed from a wheel. Build one first.")
        elif package.form == "zip":
            unpack(copy, folder, below=package.directory)
        else:
            shutil.copytree(copy, folder, symlinks=True)
        return install

    def _validate(self, name: str, report: PackageReport) -> None:
        if not report.ok:
            raise Refused(why_not_valid(name, report))

    def _install_wheel(self, wheel: Path, install: Install) -> None:
        dependencies = (
            wheels_needed_by(wheel, self._wheelhouse) if "requires_python" in install.manifest["runtime"] else []
        )
        environment = PrivateEnvironment.create(self._layout.environment(install).root)
        site = environment.site_packages
        for each in [*dependencies, wheel]:
            unpack(each, site)
        if "entry" in install.manifest["runtime"] and not environment.has_sdk:
            environment.supply_sdk(Path(reference_runner.__file__).parent)


def _copy(source: Path, scratch: Path) -> Path:
    copy = scratch / source.resolve().name
    if source.is_file() and source.suffix.lower() in (".whl", ".zip"):
        return shutil.copyfile(source, scratch / source.name)
    if (source / MANIFEST).exists():
        return shutil.copytree(source, copy, symlinks=True)
    raise Refused(f"{source} is not a wheel, a ZIP or a folder with {MANIFEST} in it.")


def _digest(package: Path) -> str:
    if package.is_file():
        return hashlib.sha256(package.read_bytes()).hexdigest()
    files = [path for path in package.rglob("*") if path.is_file() and not path.is_symlink()]
    listing = {file.relative_to(package).as_posix(): _digest(file) for file in files}
    return hashlib.sha256(json.dumps(listing, sort_keys=True).encode()).hexdigest()
