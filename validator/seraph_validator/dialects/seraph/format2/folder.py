"""The package's folder. Seraph scans all of it, unlisted and hidden files included."""

import os
from collections.abc import Iterator
from contextlib import suppress

from seraph_validator.core.diagnostics import Diagnostic, Place, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Files, Folder, first_non_folder, kind
from seraph_validator.core.limits import MIB
from seraph_validator.core.wording import counted, quote, size
from seraph_validator.dialects.seraph.checks.links import check_irregular_files, once_per_tool_folder
from seraph_validator.dialects.seraph.format2.manifest import PackSource, not_plain
from seraph_validator.dialects.seraph.format2.model import regular_files
from seraph_validator.dialects.seraph.model.package import normalise_path
from seraph_validator.dialects.seraph.releases import FORMAT_2_FOLDERS, MANIFEST_NAMES
from seraph_validator.dialects.seraph.rules import packages as rules

PHASE = "files"
"""Stands for a code: Seraph reports these as sentences."""
_LARGEST_FILE, _LARGEST_PACKAGE, _MOST_FILES = 100 * MIB, 250 * MIB, 10_000


def check_folder(package: PackSource) -> Iterator[Diagnostic]:
    files = package.context.files
    names = regular_files(files)
    found = [*check_irregular_files(files), *_check_files(files, names)]
    for diagnostic in (*once_per_tool_folder(found), *_check_totals(package, names)):
        yield diagnostic.with_upstream(PHASE)


def check_listed_files(package: PackSource) -> Iterator[Diagnostic]:
    for key in FORMAT_2_FOLDERS:
        for route, path in package.names("contributes", key):
            if diagnostic := not_listable(package, route, path):
                yield diagnostic.with_upstream(PHASE)


def not_listable(package: PackSource, route: Route, path: str) -> Diagnostic | None:
    """Why a listed path names no file. A link on the way has a finding of its own."""
    context, document, plain = package.context, package.source.document, normalise_path(path)
    if plain != path:
        return not_plain(document, route, path, plain)
    if is_irregular(context.files, path):
        return None
    if (found := kind(context.files, path)) == "folder":
        message = f"{quote(path)} is a folder, not a file"
        return Diagnostic(common.UNREADABLE_FILE, document.at(*route), message, "list each file by name")
    return None if found else context.path_suggestions.missing(document, route, path)


def is_irregular(files: Files, path: str) -> bool:
    return first_non_folder(files, path) in ("link", "other")


def file_status(files: Files, name: str) -> os.stat_result | None:
    """None for a file that is not on disk."""
    if isinstance(files, Folder):
        with suppress(OSError):
            return os.lstat(files.path(name))
    return None


def executable(files: Files, name: str) -> Diagnostic | None:
    if (status := file_status(files, name)) and status.st_mode & 0o111:
        message = f"{quote(name)} is executable, which Seraph allows no file of a package to be"
        return Diagnostic(rules.FORBIDDEN_FILE, Place(name), message, "clear the bit with `chmod a-x`")
    return None


def _check_files(files: Files, names: list[str]) -> Iterator[Diagnostic]:
    hooks: set[str] = set()
    for name in names:
        parts = name.split("/")
        depth = next((index for index, part in enumerate(parts, 1) if part.lower() in ("hook", "hooks")), None)
        if depth:
            hooks.add("/".join(parts[:depth]))
        elif diagnostic := executable(files, name):
            yield diagnostic
        if files.size(name) > _LARGEST_FILE:
            message = f"{quote(name)} has {files.size(name):,} bytes, and Seraph allows a file {size(_LARGEST_FILE)}"
            yield Diagnostic(rules.FORBIDDEN_FILE, Place(name), message, "move it out of the package")
    for name in sorted(hooks):
        message = f"Seraph takes {quote(name)} for an install hook, by its name alone, and refuses the package"
        yield Diagnostic(rules.FORBIDDEN_FILE, Place(name), message, "rename it, or move it out of the package")


def _check_totals(package: PackSource, names: list[str]) -> Iterator[Diagnostic]:
    files, own = package.context.files, package.source.path
    sizes, hint = [files.size(name) for name in names], "move what Seraph does not need out of the package"
    if sum(each for each in sizes if each <= _LARGEST_FILE) > _LARGEST_PACKAGE:
        message = f"the package has {sum(sizes):,} bytes, and Seraph allows {size(_LARGEST_PACKAGE)}"
        yield Diagnostic(rules.FORBIDDEN_FILE, Place(""), message, hint)
    elif len(names) > _MOST_FILES:
        message = f"the package has {counted(len(names), 'file')}, and Seraph allows {_MOST_FILES:,}"
        yield Diagnostic(rules.FORBIDDEN_FILE, Place(""), message, hint)
    for name in MANIFEST_NAMES:
        if name != own and name in names:
            message = f"{quote(name)} is a second manifest in the package, so Seraph refuses it"
            yield Diagnostic(rules.SEVERAL_MANIFESTS, Place(name), message, "remove one of the two")
