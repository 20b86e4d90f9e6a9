"""Checks of a path that the manifest names. Links are never followed, and letter case always counts."""

from collections.abc import Iterator

from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Kind, join
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.rules import manifests as rules


def exists(manifest: Manifest, path: str, wanted: Kind) -> bool:
    """Whether `check_path` would find nothing wrong."""
    return _follow(manifest, path)[1] == wanted


def check_path(manifest: Manifest, route: Route, path: str, wanted: Kind, code: str) -> Iterator[Diagnostic]:
    name, found = _follow(manifest, path)
    if found == "link":
        yield from check_link(manifest, route, name)
    elif found is None:
        yield missing_path(manifest, route, path, code)
    elif found != wanted:
        message = f"{quote(path)} is not a {wanted}"
        hint = "name the folder that holds `SKILL.md`, not the file" if wanted == "folder" else "name a regular file"
        yield Diagnostic(common.MISSING_FILE, manifest.at(*route), message, hint, upstream=code)


def _follow(manifest: Manifest, path: str) -> tuple[str, Kind | None]:
    """The name and kind of what is at a path, or of its first part that is a link or is missing."""
    name, found = manifest.layout.directory, None
    for part in path.split("/"):
        found, name = manifest.context.files.listing(name).get(part), join(name, part)
        if found in ("link", None):
            break
    return name, found


def check_link(manifest: Manifest, route: Route, name: str) -> Iterator[Diagnostic]:
    if not manifest.layout.is_archive:  # where every link has been reported as a member
        message = f"{quote(name)} is a link, which a Host refuses in a package"
        hint = "put a copy of what it points to in its place"
        yield Diagnostic(rules.LINK_IN_PACKAGE, manifest.at(*route), message, hint, upstream="P2.link_in_package")


def missing_path(manifest: Manifest, route: Route, path: str, code: str | None) -> Diagnostic:
    """Without a code, the Host does not look for the file, and something may yet create it."""
    suggestions, layout, written = manifest.context.path_suggestions, manifest.layout, manifest.get(*route)
    diagnostic = suggestions.missing(manifest.document, route, path, layout.directory)
    if diagnostic.fix and written != path:
        # The path is only a part of the string.
        actual = (suggestions.respelt(layout.path(path)) or "").removeprefix(layout.directory).lstrip("/")
        fix = manifest.document.rewrite(route, written.replace(path, actual), diagnostic.fix.summary)
        diagnostic = diagnostic._replace(fix=fix if path in written else None)
    if layout.form == "manifest" and diagnostic.rule is common.MISSING_FILE:
        message = f"{quote(path)} is not beside the manifest, so it was not checked"
        hint = "to check the whole package, name its folder instead of its manifest"
        return Diagnostic(rules.NOT_CHECKED, diagnostic.place, message, hint)
    return diagnostic._replace(severity=None if code else "warning").with_upstream(code)
