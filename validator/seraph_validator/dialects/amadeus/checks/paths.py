"""Following a path that the manifest names. Links are never followed, and letter case always counts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Kind, join
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.rules import manifests as rules

if TYPE_CHECKING:
    from seraph_validator.core.diagnostics import Route
    from seraph_validator.dialects.amadeus.model.manifest import Manifest


def follow(manifest: Manifest, route: Route, path: str, wanted: Kind, code: str | None) -> str | None:
    """The name among the files of a path written at `route`, or None once its fault is reported."""
    name, found = manifest.layout.directory, None
    for part in path.split("/"):
        found, name = manifest.context.files.listing(name).get(part), join(name, part)
        if found == "link":
            report_link(manifest, route, name)
            return None
        if found is None:
            report_missing(manifest, route, path, code)
            return None
    if found != wanted:
        message = f"{quote(path)} is not a {wanted}"
        hint = "name the folder that holds `SKILL.md`, not the file" if wanted == "folder" else "name a regular file"
        manifest.report(Diagnostic(common.MISSING_FILE, manifest.at(*route), message, hint, upstream=code))
        return None
    return name


def report_link(manifest: Manifest, route: Route, name: str) -> None:
    if not manifest.layout.is_archive:  # where every link has been reported as a member
        message = f"{quote(name)} is a link, which a Host refuses in a package"
        hint = "put a copy of what it points to in its place"
        manifest.report(
            Diagnostic(rules.LINK_IN_PACKAGE, manifest.at(*route), message, hint, upstream="P2.link_in_package")
        )


def report_missing(manifest: Manifest, route: Route, path: str, code: str | None) -> None:
    """Without a code, the Host does not look for the file, and something may yet create it."""
    diagnostic = manifest.context.path_suggestions.missing(manifest.document, route, path, manifest.layout.directory)
    if diagnostic.fix and manifest.get(*route) != path:
        # The path is only a part of the string.
        actual = manifest.context.path_suggestions.respelt(manifest.layout.path(path)) or ""
        mended = manifest.get(*route).replace(path, actual.removeprefix(manifest.layout.directory).lstrip("/"))
        diagnostic = diagnostic._replace(
            fix=manifest.document.rewrite(route, mended, diagnostic.fix.summary)
            if path in manifest.get(*route)
            else None
        )
    if manifest.layout.form == "manifest" and diagnostic.rule is common.MISSING_FILE:
        message = f"{quote(path)} is not beside the manifest, so it was not checked"
        hint = "to check the whole package, name its folder instead of its manifest"
        manifest.report(Diagnostic(rules.NOT_CHECKED, diagnostic.place, message, hint))
    else:
        manifest.context.report(diagnostic._replace(severity=None if code else "warning").with_upstream(code))
