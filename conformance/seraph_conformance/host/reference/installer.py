"""Checks a package and unpacks it into a new folder. None of the package's code is run."""

import hashlib
import json
import shutil
import stat
import tempfile
import uuid
import zipfile
from pathlib import Path
from typing import Any

from seraph_conformance.host.reference.dependencies import wheels_needed_by
from seraph_conformance.host.reference.layout import Layout
from seraph_conformance.host.reference.plan import incompatibility
from seraph_conformance.host.reference.record import Install
from seraph_conformance.host.results import Refused
from seraph_conformance.runner.environment import PrivateEnvironment
from seraph_validator import validate
from seraph_validator.amadeus.protocol import MANIFEST


class Installer:
    def __init__(self, layout: Layout, wheelhouse: Path | None) -> None:
        self._layout = layout
        self._wheelhouse = wheelhouse

    def unpack(self, source: Path, sha256: str | None) -> Install:
        """The caller commits the result to the record, or else sweeps the new folder away."""
        try:
            self._layout.packages.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory() as scratch:
                # Work on a private copy, so that what was checked is what gets installed.
                copy = _copy(source, Path(scratch))
                digest = _digest(copy)
                if sha256 is not None and sha256.lower() != digest:
                    raise Refused(f"{source.name} has the SHA-256 {digest}, not {sha256}.")
                self._validate(copy)
                manifest, inside = _read_manifest(copy)
                if reason := incompatibility(manifest):
                    raise Refused(reason)
                root = inside if copy.suffix.lower() == ".whl" else None
                install = Install(
                    folder=uuid.uuid4().hex, root=root, manifest=manifest, source=str(source), digest=digest
                )
                if root is not None:
                    self._install_wheel(copy, install)
                elif manifest["runtime"]["kind"] == "none":
                    shutil.move(_unzipped(copy) / inside, self._layout.folders(install).package)
                else:
                    raise Refused("A package with a Python runtime is installed from a wheel. Build one first.")
                return install
        except (OSError, ValueError, zipfile.BadZipFile) as error:
            raise Refused(f"{source.name} cannot be installed: {error}") from error

    def _validate(self, package: Path) -> None:
        report = validate(package, dialect="amadeus")
        if not report.ok:
            errors = [f"{each.message} ({each.rule})" for each in report.findings if each.severity == "error"]
            raise Refused(f"{package.name} is not valid: {'; '.join(errors)}")

    def _install_wheel(self, wheel: Path, install: Install) -> None:
        dependencies = (
            wheels_needed_by(wheel, self._wheelhouse) if "requires_python" in install.manifest["runtime"] else []
        )
        environment = PrivateEnvironment.create(self._layout.environment(install).root)
        site = environment.site_packages
        for each in [*dependencies, wheel]:
            _extract(each, site)
        for library in [*site.glob("*.data/purelib"), *site.glob("*.data/platlib")]:
            shutil.copytree(library, site, dirs_exist_ok=True)
        if "entry" in install.manifest["runtime"] and not environment.has_sdk:
            environment.supply_sdk()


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


def _read_manifest(package: Path) -> tuple[dict[str, Any], str]:
    """The manifest of a valid package, and the folder that holds it."""
    if package.is_dir():
        return json.loads((package / MANIFEST).read_bytes()), ""
    with zipfile.ZipFile(package) as archive:
        name = min((name for name in archive.namelist() if name.rpartition("/")[2] == MANIFEST), key=len)
        return json.loads(archive.read(name)), name.rpartition("/")[0]


def _unzipped(package: Path) -> Path:
    return package if package.is_dir() else _extract(package, package.with_suffix(".unpacked"))


def _extract(file: Path, folder: Path) -> Path:
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            path = Path(archive.extract(member, folder))
            if member.external_attr >> 16 & stat.S_IXUSR:
                path.chmod(0o755)
    return folder
