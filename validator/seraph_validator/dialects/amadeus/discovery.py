"""Which of the files found are packages, and which are content or build output of another."""

import os
from collections import Counter
from collections.abc import Mapping

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import is_file, join
from seraph_validator.core.files.discovery import PYPROJECT, FoundFile, FoundFiles
from seraph_validator.core.files.git import Git
from seraph_validator.dialects import manifest_names
from seraph_validator.dialects.amadeus.model.package import Layout, archive_form
from seraph_validator.dialects.amadeus.model.protocol import MANIFEST
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.options import Options
from seraph_validator.results import Skipped

Parts = tuple[str, ...]

_BUILD_FOLDERS = ("build", "dist", "_build")
_SNIFFED_BYTES = 256 * 1024 * 1024


def find(found_files: FoundFiles, options: Options) -> list[PackageLocation]:
    if found_files.is_file:
        (file,) = found_files.files
        return [_archive(file) if archive_form(file.name) else _package(file.folder, Layout("manifest", file.name))]
    manifests = {file.parts: file for file in found_files.files if file.name == MANIFEST}
    if options.reference:
        if () in manifests:
            return [_folder(manifests[()])]
        why = "the Amadeus reference validator looks only in the folder that it is given"
        found_files.skipped.extend(Skipped(file.path, why) for file in manifests.values())
        return []
    projects = _projects(manifests, options.unsaved)
    found, git = [], Git()
    for file in found_files.files:
        if file.name != MANIFEST and not _holds_manifest(file.path):
            continue
        if reason := _reason_to_skip(file, manifests, git):
            found_files.skipped.append(Skipped(file.path, reason))
        elif file.name != MANIFEST:
            found.append(_archive(file))
        else:
            found.append(projects.get(file.parts) or _folder(file))
    return found


def _package(root: str, layout: Layout) -> PackageLocation:
    return PackageLocation("amadeus", root, layout.manifest, layout)


def _archive(file: FoundFile) -> PackageLocation:
    return PackageLocation("amadeus", file.path, "", Layout(archive_form(file.name) or "zip", ""))


def _folder(file: FoundFile) -> PackageLocation:
    return _package(file.folder, Layout("folder", MANIFEST, os.path.islink(file.folder)))


def _above(file: FoundFile, levels: int) -> str:
    folder = file.folder
    for _ in range(levels):
        folder = os.path.dirname(folder)
    return folder or "."


def _projects(manifests: dict[Parts, FoundFile], unsaved: Mapping[str, bytes]) -> dict[Parts, PackageLocation]:
    """The manifests at `src/NAME` or `NAME` of a Python project that packs them into its wheel."""
    neighbours = Counter(parts[:-1] for parts in manifests if parts)
    has_pyproject: dict[str, bool] = {}
    projects = {}
    for parts, file in manifests.items():
        inner = parts[-2:] if parts[-2:-1] == ("src",) else parts[-1:]
        root = _above(file, len(inner))
        if root not in has_pyproject:
            has_pyproject[root] = is_file(join(root, PYPROJECT), unsaved)
        if inner and has_pyproject[root]:
            from seraph_validator.dialects.amadeus.wheels.projects import builds_package

            if builds_package(root, "/".join(inner), unsaved, is_alone=neighbours[parts[:-1]] == 1):
                projects[parts] = _package(root, Layout("project", "/".join((*inner, MANIFEST))))
    return projects


def _reason_to_skip(file: FoundFile, manifests: dict[Parts, FoundFile], git: Git) -> str | None:
    parts, is_archive = file.parts, file.name != MANIFEST
    for depth in range(len(parts) + is_archive):
        if parts[:depth] in manifests or (is_archive and _is_package(_above(file, len(parts) - depth))):
            return "it is content of another package"
        if not is_archive and parts[depth] in _BUILD_FOLDERS:
            beside = _above(file, len(parts) - depth)
            is_project = any(os.path.isfile(join(beside, name)) for name in (PYPROJECT, "setup.py"))
            if depth + 1 < len(parts) and is_project and not git.tracks(file.path):
                return "it is a copy that a build left behind"
    return None


def _is_package(folder: str) -> bool:
    return any(os.path.isfile(join(folder, name)) for name in manifest_names())


def _holds_manifest(path: str) -> bool:
    """Other people's wheels, and ZIPs of whole repositories, are not packages."""
    from seraph_validator.dialects.amadeus.wheels.archive import Archive

    try:
        with Archive(path) as archive:
            found = archive.manifests()
    except ReadError:
        return _mentions_manifest(path)
    return bool(found) and (archive_form(path) == "wheel" or found[0].count("/") <= 1)


def _mentions_manifest(path: str) -> bool:
    """Names are stored uncompressed, so even a broken archive shows whether it was meant as a package."""
    import mmap

    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return content.find(MANIFEST.encode(), 0, _SNIFFED_BYTES) >= 0
    except (OSError, ValueError):
        return False
