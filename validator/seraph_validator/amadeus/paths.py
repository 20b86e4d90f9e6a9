"""Following a path that the manifest names. Links are never followed, and letter case always counts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from seraph_validator.engine.files import Kind, join
from seraph_validator.engine.wording import quote
from seraph_validator.rules import amadeus as rules
from seraph_validator.rules import common

if TYPE_CHECKING:
    from seraph_validator.amadeus.manifest import Manifest
    from seraph_validator.engine.problems import Route


def follow(manifest: Manifest, route: Route, path: str, wanted: Kind, code: str | None) -> str | None:
    """The name among the files of a path written at `route`, or None once its fault is reported."""
    name, found = manifest.layout.directory, None
    for part in path.split("/"):
        found, name = manifest.check.files.listing(name).get(part), join(name, part)
        if found == "link":
            report_link(manifest, route, name)
            return None
        if found is None:
            report_missing(manifest, route, path, code)
            return None
    if found != wanted:
        message = f"{quote(path)} is not a {wanted}"
        hint = "name the folder that holds `SKILL.md`, not the file" if wanted == "folder" else "name a regular file"
        manifest.report(common.MISSING_FILE, manifest.at(*route), message, hint, upstream=code)
        return None
    return name


def report_link(manifest: Manifest, route: Route, name: str) -> None:
    if not manifest.layout.is_archive:  # where every link has been reported as a member
        message = f"{quote(name)} is a link, which a Host refuses in a package"
        hint = "put a copy of what it points to in its place"
        manifest.report(rules.LINK_IN_PACKAGE, manifest.at(*route), message, hint, upstream="P2.link_in_package")


def report_missing(manifest: Manifest, route: Route, path: str, code: str | None) -> None:
    """Without a code, the Host does not look for the file, and something may yet create it."""
    problem = manifest.check.lookalikes.missing(manifest.document, route, path, manifest.layout.directory)
    if problem.fix and manifest.get(*route) != path:
        # The path is only a part of the string.
        actual = manifest.check.lookalikes.respelt(manifest.layout.path(path)) or ""
        mended = manifest.get(*route).replace(path, actual.removeprefix(manifest.layout.directory).lstrip("/"))
        problem = problem._replace(
            fix=manifest.document.rewrite(route, mended, problem.fix.summary) if path in manifest.get(*route) else None
        )
    if manifest.layout.form == "manifest" and problem.rule is common.MISSING_FILE:
        message = f"{quote(path)} is not beside the manifest, so it was not checked"
        hint = "to check the whole package, name its folder instead of its manifest"
        manifest.report(rules.NOT_CHECKED, problem.place, message, hint)
    else:
        manifest.check.add(problem._replace(severity=None if code else "warning"), code)
