"""Which of the manifests below a target are packages."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Folder
from seraph_validator.core.files.discovery import FoundFile, FoundFiles
from seraph_validator.core.limits import MANIFEST_BYTES
from seraph_validator.core.parsing.text import decode
from seraph_validator.core.parsing.yaml_reader import read_yaml
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.dialects.seraph.reading.manifest import is_format_2
from seraph_validator.dialects.seraph.releases import FORMAT_2_FOLDERS, MANIFEST_NAMES, Release
from seraph_validator.dialects.seraph.releases.history import release_for
from seraph_validator.options import Options
from seraph_validator.results import Skipped

_ByFolder = dict[tuple[str, ...], FoundFile]


class Position(NamedTuple):
    """A location's `detail`: where the package lies in its target."""

    hidden_by: str | None = None
    """The contribution root, if any, that hides it from Seraph's own search."""
    is_target: bool = True
    """Whether this is the target's own manifest, which alone Seraph's script tests for format 2."""


def find(found_files: FoundFiles, options: Options) -> list[PackageLocation]:
    release = release_for(options.seraph_version)
    files = [file for file in found_files.files if file.name in MANIFEST_NAMES or not options.reference]
    own = _own_manifest(files)
    if options.reference and files[1:] and own and states_format_2(own.folder, own.name, options.unsaved):
        reason = "it is an ordinary file of the format 2 package that is the target"
        found_files.skipped.extend(Skipped(file.path, reason) for file in files if file.parts)
        files = [own]
    folders = {file.parts: file for file in reversed(files)}
    found: dict[object, PackageLocation] = {}
    has_format_2 = cache(lambda owner: states_format_2(owner.folder, owner.name, options.unsaved))
    for file in files:
        hidden_by = release.type_of_folder("/".join(file.parts))
        if hidden_by and (options.reference or _is_content(release, file, folders)):
            found_files.skipped.append(Skipped(file.path, f"Seraph looks for no package below `{hidden_by.root}/`"))
        elif not options.reference and _is_format_2_content(file, folders, has_format_2):
            found_files.skipped.append(Skipped(file.path, "it is an ordinary file of a format 2 package"))
        else:
            # Seraph takes two manifests in one folder as two packages; to an author they are one mistake.
            identity = os.path.realpath(file.path) if options.reference else file.parts
            position = Position(hidden_by.root if hidden_by else None, file is own)
            found.setdefault(identity, PackageLocation("seraph", file.folder, file.name, position))
    return list(found.values())


def _own_manifest(files: list[FoundFile]) -> FoundFile | None:
    return next((file for file in files if not file.parts), None)


def states_format_2(folder: str, manifest: str, unsaved: Mapping[str, bytes] | None = None) -> bool:
    try:
        return is_format_2(read_yaml(decode(manifest, Folder(folder, unsaved).read(manifest, MANIFEST_BYTES))).value)
    except ReadError:
        return False


def _is_format_2_content(file: FoundFile, packages: _ByFolder, has_format_2: Callable[[FoundFile], bool]) -> bool:
    """Elsewhere below such a package, a manifest is taken for a package of its own, so that none goes unchecked."""
    for length, folder in enumerate(file.parts):
        owner = packages.get(file.parts[:length])
        if owner and folder in FORMAT_2_FOLDERS and has_format_2(owner):
            return True
    return False


def _is_content(release: Release, file: FoundFile, packages: _ByFolder) -> bool:
    """Whether a manifest lies below a contribution root inside another package."""
    above = (length for length in range(len(file.parts)) if file.parts[:length] in packages)
    return any(release.type_of_folder("/".join(file.parts[length:])) for length in above)
