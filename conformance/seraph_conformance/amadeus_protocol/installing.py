"""A private copy of the package under test, and a watch on it. The user's own files are never written to."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from seraph_conformance.amadeus_protocol.launch import PrivateEnvironment
from seraph_conformance.amadeus_protocol.package import TargetPackage
from seraph_validator.dialects.amadeus.hosting import unpack

TOOL_FOLDERS = frozenset({"__pycache__", ".git", ".venv", ".pytest_cache", ".hypothesis", ".mypy_cache", ".ruff_cache"})


def install_package(package: TargetPackage, environment: PrivateEnvironment, workspace: Path) -> Path:
    """Make the package's modules importable in `environment`, and return the folder that holds its manifest."""
    site, folder = environment.site_packages, package.folder
    if folder is None:
        return copy_package(package, site, workspace)
    module = package.manifest.entry.partition(":")[0].partition(".")[0] or folder.name
    if folder.name == module or (folder / "__init__.py").is_file():
        installed = copy_package(package, site / module, workspace)
        # A source folder may hold further top-level modules of the project.
        environment.borrow([folder.parent] if folder.parent.name == "src" or package.has_sdk else [])
    else:
        installed = copy_package(package, workspace / "package", workspace)
        environment.borrow([installed])
    return installed


def copy_package(package: TargetPackage, destination: Path, workspace: Path) -> Path:
    """Copy or unpack the package, and return the folder that holds its manifest."""
    if package.folder is None:
        unpack(package.root, destination)
        return destination / package.directory
    if package.packed is None:
        copy_folder(package.folder, destination, workspace)
    for name, source in (package.packed or {}).items():
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(package.root / source, destination / name)
    return destination


def copy_folder(folder: Path, destination: Path, workspace: Path) -> None:
    """Copy all but the folders of tools, and the `workspace` that the copy may itself lie in."""

    def ignored(parent: str, names: list[str]) -> list[str]:
        return [name for name in names if name in TOOL_FOLDERS or Path(parent, name) == workspace]

    shutil.copytree(folder, destination, symlinks=True, ignore=ignored)
    destination.chmod(0o700)  # the original may be read-only


class FolderWatch:
    """Tells what has changed in a folder since the watch was made. The caches of Python and its tools do not count."""

    def __init__(self, folder: Path, ignored: Path) -> None:
        self.folder = folder
        self._ignored = ignored
        self._before = dict(self._snapshot(folder))

    def changes(self) -> list[Path]:
        now = dict(self._snapshot(self.folder))
        changed = {path for path in now.keys() | self._before.keys() if now.get(path) != self._before.get(path)}
        return sorted(changed - _own_logs()) if changed else []

    def _snapshot(self, folder: Path) -> Iterator[tuple[Path, tuple[int, ...]]]:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                path = Path(entry.path)
                if entry.name in TOOL_FOLDERS or path == self._ignored:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    yield path, ()
                    yield from self._snapshot(path)
                else:
                    status = entry.stat(follow_symlinks=False)
                    yield path, (status.st_size, status.st_mtime_ns, status.st_mode)


def _own_logs() -> set[Path]:
    """The files that this pytest run has open, as in `pytest > log` or `pytest | tee log`."""
    me = psutil.Process()
    parent = me.parent()
    paths: set[Path] = set()
    for process in {me, *([parent, *parent.children()] if parent else [])}:
        with suppress(psutil.Error):
            paths.update(Path(file.path) for file in process.open_files())
    return paths
