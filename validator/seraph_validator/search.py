"""From a target to the packages to check, and to what is wrong with the target itself."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from seraph_validator import dialects
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Folder, join
from seraph_validator.core.files.discovery import FoundFile, FoundFiles, find_files
from seraph_validator.core.files.paths import parents, shown_path
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.options import Options
from seraph_validator.results import Finding, Skipped


class SearchResult(NamedTuple):
    target: str
    packages: list[PackageLocation]
    errors: list[Finding]
    """Each stands for a package that could not be reached, or for the lack of any."""
    skipped: list[Skipped]


def search(target: str, options: Options) -> SearchResult:
    wanted = {name: markers for name, markers in dialects.DIALECTS.items() if options.dialect in (None, name)}
    names = [name for markers in wanted.values() for name in markers.manifests]
    suffixes = tuple(suffix for markers in wanted.values() for suffix in markers.archive_suffixes)
    found = find_files(target, frozenset(names), suffixes, options)
    named = found.files if found.is_file and not options.reference else []
    if named and _may_be_something_else(named[0], names, suffixes) and (error := _to_migrate(target, options)):
        return SearchResult(target, [], [error], found.skipped)
    packages: list[PackageLocation] = []
    for name, markers in wanted.items():
        if found.is_file and options.dialect:
            files = found.files
        else:
            files = [seen for seen in found.files if markers.claims(seen.name, named=found.is_file)]
        if files:
            packages += dialects.load(name).find(found._replace(files=files), options)
    errors = [] if options.reference else list(_unreachable(found, {package.root for package in packages}))
    if not packages and not errors:
        code = wanted[options.dialect].no_package_code if options.dialect else None
        to_migrate = os.path.isdir(target) and _to_migrate(target, options, code)
        errors.append(to_migrate or _no_package(found, names, code))
    return SearchResult(target, packages, errors, found.skipped)


def _unreachable(found: FoundFiles, roots: set[str]) -> Iterator[Finding]:
    def is_content(path: str) -> bool:
        return not roots.isdisjoint(parents(path))

    for file, meant in found.misnamed:
        if not is_content(file.path):
            message = f"{quote(file.name)} is not found as a manifest: the name must be exactly {quote(meant)}"
            hint = f"rename it to {quote(join(file.folder, meant), 200)}"
            yield Finding(common.PATH_CASE.id, "error", message, hint, file.path)
    for folder in found.unreadable:
        if not is_content(folder):
            message = "this folder cannot be read, so any package in it goes unchecked"
            hint = "give read permission to the user who runs this, or exclude the folder in the settings"
            yield Finding(common.UNREADABLE_FILE.id, "error", message, hint, folder)


def _may_be_something_else(file: FoundFile, names: list[str], suffixes: tuple[str, ...]) -> bool:
    """A named file may be taken for a manifest whatever it is called, which would give an mcp.json many errors."""
    if file.name in names or file.name.lower().endswith(suffixes):
        return False
    with suppress(ReadError):
        return not re.search(rb'(?m)(?:^|")(?:contributes|schema)"? *:', Folder(file.folder).read(file.name))
    return False


def _to_migrate(target: str, options: Options, code: str | None = None) -> Finding | None:
    """For what another assistant uses. The skills of a package look the same, and are not meant."""
    from seraph_validator.core.other_assistants import describe_contents, migrate_command

    path, is_folder = shown_path(target), os.path.isdir(target)
    may_be_skill = is_folder or path.lower().endswith(".md")
    if may_be_skill and _package_above(join(path, "any"), dialects.manifest_names()):
        return None
    if not (what := describe_contents(target)):
        return None
    message = f"this folder holds no package, but it has {what}" if is_folder else f"this file is {what}, not a package"
    hint = f"to make one, run {quote(migrate_command(path, options.dialect), 400)}"
    return Finding(common.NO_PACKAGE.id, "error", message, hint, path, upstream_code=code)


def _package_above(file: str, names: list[str]) -> str | None:
    return next((each for each in parents(file) if any(os.path.isfile(join(each, name)) for name in names)), None)


def _no_package(found: FoundFiles, names: list[str], code: str | None) -> Finding:
    hint = f"name a folder that holds {series(names)}, or a folder above it"
    if found.is_file:
        message = "this file is not a package, nor the manifest of one"
        if owner := _package_above(found.target, names):
            hint = f"a file is checked with its package: name {quote(owner, 200)}"
    elif os.path.isdir(found.target):
        message = "no package was found in this folder"
    else:
        message, hint = "no package was found: this path does not exist", "check its spelling, and the current folder"
    path = shown_path(found.target)
    return Finding(common.NO_PACKAGE.id, "error", message, hint, path, upstream_code=code)
