"""The package's folder as a whole. Installing copies all of it, listed or not."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress

from seraph_validator.core.diagnostics import Diagnostic, Place, Proposal, ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Files, Kind, walk
from seraph_validator.core.files.discovery import is_tool_folder
from seraph_validator.core.files.paths import parents
from seraph_validator.core.spelling import did_you_mean
from seraph_validator.core.wording import quote
from seraph_validator.dialects.base import TreePackage
from seraph_validator.dialects.seraph.checks.content import NOT_CONTENT
from seraph_validator.dialects.seraph.checks.facts import TreeDiagnostics
from seraph_validator.dialects.seraph.reading.contribution import leaves_package
from seraph_validator.dialects.seraph.reading.source import PackageSource
from seraph_validator.dialects.seraph.releases import MANIFEST_NAMES
from seraph_validator.dialects.seraph.releases.derived import file_stem
from seraph_validator.dialects.seraph.rules import packages as rules
from seraph_validator.results import Declare


def check_layout(package: PackageSource) -> Iterator[Diagnostic]:
    context, release, manifest, sources = package
    files = context.files
    listed = {source.path for source in (manifest, *sources)}
    listed |= {context.path_suggestions.nearest(source.path) or "" for source in sources if source.text is None}
    entries, error = context.entries
    if error:
        # A listed file in a folder that cannot be read has been reported already.
        is_reported = any(path.startswith(f"{error.diagnostic.place.file}/") for path in listed)
        if error.diagnostic.rule is common.LIMIT_EXCEEDED or not is_reported:
            yield error.diagnostic
        return
    if links := [name for name, kind in entries.items() if kind == "link"]:
        if not release.refuses_links:
            yield from _check_links(files, links, listed)
        root = os.path.join(files.real_path(""), "")
        listed |= {files.real_path(path).removeprefix(root).replace(os.sep, "/") for path in listed if "\0" not in path}
    unlisted: dict[str, list[str]] = {}
    for name, kind in (*entries.items(), *_in_tool_folders(files, entries)):
        folder, _, base = name.rpartition("/")
        if base in MANIFEST_NAMES and name != manifest.path and not release.type_of_folder(folder):
            message = f"{quote(name)} is a second manifest in the package, so Seraph refuses to install it"
            hint = "move it out of the package" if folder else "remove one of the two"
            yield Diagnostic(rules.SEVERAL_MANIFESTS, Place(name), message, hint)
        elif kind == "other" and name not in listed and not release.refuses_links:
            message = f"{quote(name)} is a pipe, socket or device, which installing cannot copy"
            yield Diagnostic(common.UNREADABLE_FILE, Place(name), message, "move it out of the package")
        elif kind == "file" and name not in listed and (type_key := _looks_like(package, name)):
            unlisted.setdefault(type_key, []).append(name)
    if not manifest.reported.touches("contributes"):
        for type_key, names in unlisted.items():
            yield from _check_unlisted(package, type_key, names)


def _in_tool_folders(files: Files, entries: dict[str, Kind]) -> Iterator[tuple[str, Kind]]:
    """Manifests among installed tools, where Seraph searches too. Nothing else there is the author's."""
    for folder, kind in entries.items():
        if kind == "folder" and is_tool_folder(base := posixpath.basename(folder)) and base != ".git":
            with suppress(ReadError):
                yield from (each for each in walk(files, folder) if posixpath.basename(each[0]) in MANIFEST_NAMES)


def check_location(manifest: str, hidden_by: str | None) -> Iterator[Diagnostic]:
    if hidden_by:
        message = f"Seraph does not find this package when it searches from above `{hidden_by}/`"
        hint = "validate and install it by its own path, or rename that folder"
        yield Diagnostic(rules.HIDDEN_PACKAGE, Place(manifest), message, hint)


def check_foreign_manifests(packages: Sequence[TreePackage]) -> TreeDiagnostics:
    """Beside real packages, another program's manifest is only in the way. With none, the run has checked nothing."""
    roots = {package.location.root for package in packages if not package.installed and not package.summary.is_foreign}
    message = "this is not a Seraph manifest: it has no `contributes`, `compatibility`, `display_name` or `trust`"
    hint = "if it belongs to another program, exclude it in the settings; `seraph-kit new` starts a real one"
    for package in (package for package in packages if package.summary.is_foreign and not package.installed):
        # Inside a package it is already reported, as that package's second manifest.
        if roots.isdisjoint(parents(package.location.root)):
            diagnostic = Diagnostic(rules.FOREIGN_MANIFEST, Place(package.location.manifest, 0, 0), message, hint)
            yield package, diagnostic.with_upstream(None if package.has_real_neighbour else "manifest")


def _check_links(files: Files, links: list[str], listed: set[str]) -> Iterator[Diagnostic]:
    root, hint = files.real_path(""), "remove the link, or put a copy of the file in its place"
    on_the_way = {path[:index] for path in listed for index, c in enumerate(f"{path}/") if c == "/"}
    for name in (link for link in links if link not in on_the_way):
        real, here = files.real_path(name), os.path.join(root, *name.split("/"))
        if not os.path.exists(real) or here.startswith(os.path.join(real, "")):
            message = f"the link {quote(name)} leads nowhere, or round in a circle, so installing the package fails"
            yield Diagnostic(rules.ESCAPING_LINK, Place(name), message, hint)
        elif leaves_package(files, name):
            message = f"the link {quote(name)} leaves the package, so installing copies in whatever it points to"
            yield Diagnostic(rules.ESCAPING_LINK, Place(name), message, hint, severity="warning")


def _check_unlisted(package: PackageSource, type_key: str, names: list[str]) -> Iterator[Diagnostic]:
    sources = (source for source in package.contributions if source.type.key == type_key)
    absent = [source for source in sources if source.text is None and source.diagnostics[0].rule is common.MISSING_FILE]
    if any("*" in source.path for source in absent):
        return
    if len(absent) == len(names) == 1:
        # The file was renamed: that is one mistake, and the missing path is the place to say so.
        missing = absent[0].diagnostics
        missing[0] = missing[0]._replace(hint=did_you_mean(absent[0].path, names[0]))
        return
    from seraph_validator.dialects.seraph.checks.unlisted import doubts_about

    renamed = dict.fromkeys(names, "it may be a missing file under another name")
    doubts, route = renamed if absent else doubts_about(package, type_key, names), ("contributes", type_key)
    for name in names:
        message = f"{quote(name)} is not listed in the manifest, so Seraph never loads it"
        listing = Declare(
            package.manifest.path, route, (name,), f"listed {quote(name)} in the manifest", adds_files=True
        )
        why = f"; `--fix` leaves that to you, since {doubts[name]}" if name in doubts else ""
        hint = Proposal(f"add it to `contributes.{type_key}`, or remove the file{why}", listing)
        place = package.manifest.document.key_at(*route)
        yield Diagnostic(rules.UNLISTED_FILE, place, message, hint, None if name in doubts else listing)


def _looks_like(package: PackageSource, name: str) -> str | None:
    """The type of contribution that an unlisted file seems meant to be."""
    row = next((row for row in package.release.types.values() if name.startswith(f"{row.root}/")), None)
    is_hidden = any(part.startswith((".", "_")) for part in name.split("/"))
    if row is None or is_hidden or file_stem(name).lower() in NOT_CONTENT:
        return None
    if not row.fits(name):
        return None
    # A Markdown file without front matter is a note that a skill's author keeps beside it.
    if row.format == "front matter" and not _opening(package.context.files, name).startswith("---"):
        return None
    return row.key


def _opening(files: Files, name: str) -> str:
    try:
        return files.head(name, 16).decode("utf-8-sig", "replace").lstrip()
    except ReadError:
        return ""
