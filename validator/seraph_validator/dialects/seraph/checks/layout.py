"""The package's folder as a whole. Installing copies all of it, listed or not."""

from __future__ import annotations

import os
import posixpath
from typing import TYPE_CHECKING

from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Folder, walk
from seraph_validator.core.files.discovery import is_tool_folder
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.model.names import file_stem
from seraph_validator.dialects.seraph.reading.contribution import leaves_package
from seraph_validator.dialects.seraph.releases.contribution_types import MANIFEST_NAMES, TYPES, type_of_folder
from seraph_validator.dialects.seraph.rules import packages as rules

if TYPE_CHECKING:
    from seraph_validator.core.context import Context
    from seraph_validator.dialects.seraph.reading.contribution import ContributionSource
    from seraph_validator.dialects.seraph.reading.manifest import ManifestSource

_ROOTS = {kind.root: kind for kind in TYPES.values()}
_NOT_CONTENT = ("readme", "license", "licence", "changelog", "notice", "manifest")


def check_layout(context: Context, manifest: ManifestSource, sources: list[ContributionSource]) -> None:
    listed = {source.path for source in (manifest, *sources)}
    listed |= {context.path_suggestions.nearest(source.path) or "" for source in sources if source.text is None}
    try:
        entries = list(walk(context.files, prune=lambda name: is_tool_folder(posixpath.basename(name))))
    except ReadError as error:
        # A listed file in a folder that cannot be read has been reported already.
        if not any(path.startswith(f"{error.diagnostic.place.file}/") for path in listed):
            context.report(error.diagnostic)
        return
    if isinstance(context.files, Folder):
        listed |= _check_links(context, context.files, [name for name, kind in entries if kind == "link"], listed)
    unlisted: dict[str, list[str]] = {}
    for name, kind in entries:
        folder, base = posixpath.split(name)
        if base in MANIFEST_NAMES and name != manifest.path and not type_of_folder(folder):
            message = f"{quote(name)} is a second manifest in the package, so Seraph refuses to install it"
            hint = "move it out of the package" if folder else "remove one of the two"
            context.report(Diagnostic(rules.SEVERAL_MANIFESTS, Place(name), message, hint))
        elif kind == "other" and name not in listed:
            message = f"{quote(name)} is a pipe, socket or device, which installing cannot copy"
            context.report(Diagnostic(common.UNREADABLE_FILE, Place(name), message, "move it out of the package"))
        elif kind == "file" and name not in listed and (type_key := _looks_like(context, name)):
            unlisted.setdefault(type_key, []).append(name)
    for type_key, names in () if manifest.reported.touches("contributes") else unlisted.items():
        _check_unlisted(
            context, manifest, type_key, names, [source for source in sources if source.kind.key == type_key]
        )


def _check_links(context: Context, files: Folder, links: list[str], listed: set[str]) -> set[str]:
    """Returns the files that listed paths reach through links."""
    if not links:
        return set()
    root, hint = os.path.realpath(files.root), "remove the link, or put a copy of the file in its place"
    on_the_way = {path[:index] for path in listed for index, c in enumerate(f"{path}/") if c == "/"}
    for name in (link for link in links if link not in on_the_way):
        real, here = os.path.realpath(files.path(name)), os.path.join(root, *name.split("/"))
        if not os.path.exists(real) or here.startswith(os.path.join(real, "")):
            message = f"the link {quote(name)} leads nowhere, or round in a circle, so installing the package fails"
            context.report(Diagnostic(rules.ESCAPING_LINK, Place(name), message, hint))
        elif leaves_package(files, name):
            message = f"the link {quote(name)} leaves the package, so installing copies in whatever it points to"
            context.report(Diagnostic(rules.ESCAPING_LINK, Place(name), message, hint, severity="warning"))
    reached = (os.path.realpath(files.path(path)) for path in listed if "\0" not in path)
    return {real.removeprefix(os.path.join(root, "")).replace(os.sep, "/") for real in reached}


def _check_unlisted(
    context: Context, manifest: ManifestSource, type_key: str, names: list[str], sources: list[ContributionSource]
) -> None:
    absent = [source for source in sources if source.text is None and source.diagnostics[0].rule is common.MISSING_FILE]
    if any("*" in source.path for source in absent):
        return
    if len(absent) == len(names) == 1:
        # The file was renamed: that is one mistake, and the missing path is the place to say so.
        missing = absent[0].diagnostics
        missing[0] = missing[0]._replace(hint=f"did you mean {quote(names[0])}?")
        return
    for name in names:
        message = f"{quote(name)} is not listed in the manifest, so Seraph never loads it"
        hint = f"add it to `contributes.{type_key}`, or remove the file"
        context.report(
            Diagnostic(rules.UNLISTED_FILE, manifest.document.key_at("contributes", type_key), message, hint)
        )


def _looks_like(context: Context, name: str) -> str | None:
    """The type of contribution that an unlisted file seems meant to be."""
    parts = name.split("/")
    kind = _ROOTS.get(parts[0]) or _ROOTS.get("/".join(parts[:2]))
    if kind is None or any(part.startswith((".", "_")) for part in parts) or file_stem(name).lower() in _NOT_CONTENT:
        return None
    suffixes = (".md", ".txt") if kind.suffix == ".md" else (".yaml", ".yml", ".json")
    if not name.lower().endswith(suffixes):
        return None
    # A Markdown file without front matter is a note that a skill's author keeps beside it.
    if kind.format == "front matter" and not _opening(context, name).startswith("---"):
        return None
    return kind.key


def _opening(context: Context, name: str) -> str:
    try:
        return context.files.read(name)[:16].decode("utf-8-sig", "replace").lstrip()
    except ReadError:
        return ""
