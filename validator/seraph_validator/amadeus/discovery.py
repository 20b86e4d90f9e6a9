"""Which sighted files are packages, and which are content or build output of another."""

from __future__ import annotations

import os
from collections import Counter
from typing import TYPE_CHECKING

from seraph_validator.amadeus.layout import Layout, archive_form, manifests_in
from seraph_validator.amadeus.protocol import MANIFEST, PYPROJECT
from seraph_validator.dialects import DIALECTS
from seraph_validator.engine.dialect import Candidate
from seraph_validator.engine.files import join
from seraph_validator.engine.problems import Fault
from seraph_validator.results import Skipped

if TYPE_CHECKING:
    from seraph_validator.engine.discovery import Sighting, Survey
    from seraph_validator.options import Options

Parts = tuple[str, ...]

_BUILD_FOLDERS = ("build", "dist", "_build")
_SNIFFED_BYTES = 256 * 1024 * 1024


def find(survey: Survey, options: Options) -> list[Candidate]:
    if survey.is_file:
        (sighting,) = survey.sightings
        return [
            _archive(sighting)
            if archive_form(sighting.name)
            else _package(sighting.folder, Layout("manifest", sighting.name))
        ]
    manifests = {sighting.parts: sighting for sighting in survey.sightings if sighting.name == MANIFEST}
    if options.reference:
        return _at_root(survey, manifests)
    projects = _projects(manifests)
    found = []
    for sighting in survey.sightings:
        if sighting.name != MANIFEST and not _holds_manifest(sighting.path):
            continue
        if reason := _reason_to_skip(sighting, manifests):
            survey.skipped.append(Skipped(sighting.path, reason))
        elif sighting.name != MANIFEST:
            found.append(_archive(sighting))
        else:
            found.append(projects.get(sighting.parts) or _package(sighting.folder, Layout("folder", MANIFEST)))
    return found


def _package(root: str, layout: Layout) -> Candidate:
    return Candidate(root, layout.manifest, layout)


def _archive(sighting: Sighting) -> Candidate:
    return Candidate(sighting.path, "", Layout(archive_form(sighting.name) or "zip", ""))


def _at_root(survey: Survey, manifests: dict[Parts, Sighting]) -> list[Candidate]:
    if () in manifests:
        return [_package(manifests[()].folder, Layout("folder", MANIFEST))]
    reason = "the Amadeus reference validator looks only in the folder that it is given"
    survey.skipped.extend(Skipped(sighting.path, reason) for sighting in manifests.values())
    return []


def _above(sighting: Sighting, levels: int) -> str:
    folder = sighting.folder
    for _ in range(levels):
        folder = os.path.dirname(folder)
    return folder or "."


def _projects(manifests: dict[Parts, Sighting]) -> dict[Parts, Candidate]:
    """The manifests at `src/NAME` or `NAME` of a Python project that packs them into its wheel."""
    neighbours = Counter(parts[:-1] for parts in manifests if parts)
    has_pyproject: dict[str, bool] = {}
    projects = {}
    for parts, sighting in manifests.items():
        inner = parts[-2:] if parts[-2:-1] == ("src",) else parts[-1:]
        root = _above(sighting, len(inner))
        if root not in has_pyproject:
            has_pyproject[root] = os.path.isfile(join(root, PYPROJECT))
        if inner and has_pyproject[root]:
            from seraph_validator.amadeus.projects import packs

            if packs(root, "/".join(inner), is_alone=neighbours[parts[:-1]] == 1):
                projects[parts] = _package(root, Layout("project", "/".join((*inner, MANIFEST))))
    return projects


def _reason_to_skip(sighting: Sighting, manifests: dict[Parts, Sighting]) -> str | None:
    parts, is_archive = sighting.parts, sighting.name != MANIFEST
    for depth in range(len(parts) + is_archive):
        if parts[:depth] in manifests or (is_archive and _is_package(_above(sighting, len(parts) - depth))):
            return "it is content of another package"
        if not is_archive and parts[depth] in _BUILD_FOLDERS:
            beside = _above(sighting, len(parts) - depth)
            if depth + 1 < len(parts) and any(os.path.isfile(join(beside, name)) for name in (PYPROJECT, "setup.py")):
                return "it is a copy that a build left behind"
    return None


def _is_package(folder: str) -> bool:
    return any(os.path.isfile(join(folder, name)) for markers in DIALECTS.values() for name in markers.manifests)


def _holds_manifest(path: str) -> bool:
    """Other people's wheels, and ZIPs of whole repositories, are not packages."""
    from seraph_validator.engine.archive import Archive

    try:
        archive = Archive(path)
    except Fault:
        return _mentions_manifest(path)
    found = manifests_in(archive)
    archive.close()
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
