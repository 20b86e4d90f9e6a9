"""Checks of a path that the manifest names. Links are never followed, and letter case always counts."""

from collections.abc import Iterator, Mapping

from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Kind, join, kind
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.rules import manifests as rules
from seraph_validator.dialects.amadeus.rules.archives import FILE_NOT_PACKED
from seraph_validator.results import Severity


def exists(manifest: Manifest, path: str, wanted: Kind) -> bool:
    """Whether `check_path` would find nothing wrong."""
    return _follow(manifest, path)[1] == wanted


def check_path(manifest: Manifest, route: Route, path: str, wanted: Kind, code: str) -> Iterator[Diagnostic]:
    name, found = _follow(manifest, path)
    if found == "link":
        yield from check_link(manifest, route, name)
    elif found is None:
        yield from missing_path(manifest, route, path, code)
    elif found != wanted:
        message = f"{quote(path)} is not a {wanted}"
        hint = "name the folder that holds `SKILL.md`, not the file" if wanted == "folder" else "name a regular file"
        yield Diagnostic(common.MISSING_FILE, manifest.at(*route), message, hint, upstream=code)


def _follow(manifest: Manifest, path: str) -> tuple[str, Kind | None]:
    """The name and kind of what is at a path, or of its first part that is a link or is missing."""
    name, found = manifest.installed.directory, None
    for part in path.split("/"):
        found, name = listing(manifest, name).get(part), join(name, part)
        if found in ("link", None):
            break
    return name, found


def listing(manifest: Manifest, folder: str) -> Mapping[str, Kind]:
    """A Host looks for what the manifest names in a wheel as it is unpacked, before pip adds anything from `.data`."""
    return (manifest.context.files if manifest.layout.form == "wheel" else manifest.installed).listing(folder)


def check_link(manifest: Manifest, route: Route, name: str) -> Iterator[Diagnostic]:
    if manifest.installed.is_guess:
        message = f"{quote(manifest.installed.source(name))} is a link, which the build may leave out of the wheel"
        hint = "put a copy of what it points to in its place, or check the built wheel"
        yield Diagnostic(rules.LINK_IN_PACKAGE, manifest.at(*route), message, hint, severity="warning")
    elif not manifest.layout.is_archive:  # where every link has been reported as a member
        message = f"{quote(name)} is a link, which a Host refuses in a package"
        hint = "put a copy of what it points to in its place"
        yield Diagnostic(rules.LINK_IN_PACKAGE, manifest.at(*route), message, hint, upstream="P2.link_in_package")


def missing_path(
    manifest: Manifest, route: Route, path: str, code: str | None, *, is_started: bool = False
) -> Iterator[Diagnostic]:
    """Without a code, the Host does not look for the file, and something may yet create it, unless it `is_started`."""
    suggestions, site, written = manifest.installed.suggestions, manifest.installed, manifest.get(*route)
    diagnostic = suggestions.missing(manifest.document, route, path, site.directory)
    if diagnostic.fix and written != path:
        # The path is only a part of the string.
        actual = (suggestions.respelt(site.path(path)) or "").removeprefix(site.directory).lstrip("/")
        fix = manifest.document.rewrite(route, written.replace(path, actual), diagnostic.fix.summary)
        diagnostic = diagnostic._replace(fix=fix if path in written else None)
    if manifest.layout.form == "manifest" and diagnostic.rule is common.MISSING_FILE:
        message = f"{quote(path)} is not beside the manifest, so it was not checked"
        hint = "to check the whole package, name its folder instead of its manifest"
        yield Diagnostic(common.NOT_CHECKED, diagnostic.place, message, hint)
    else:
        diagnostic = diagnostic._replace(severity=None if code or is_started else "warning").with_upstream(code)
        yield from not_installed(manifest, diagnostic, site.path(path))


def not_installed(manifest: Manifest, diagnostic: Diagnostic, *names: str) -> Iterator[Diagnostic]:
    """Pass on the finding that none of `names` is installed, unless a project has one and its build is at fault."""
    site, layout = manifest.installed, manifest.layout
    if site.build:
        for name in names:
            top, _, inner = name.partition("/")
            source = layout.path(inner) if top == site.directory else join(layout.directory.rpartition("/")[0], name)
            if kind(manifest.context.files, source) and not _is_empty_folder(manifest, source):
                manifest.left_out[source] = manifest.left_out.get(source) or diagnostic.is_error
                return
    yield diagnostic._replace(severity="warning", upstream=None) if site.is_guess else diagnostic


def _is_empty_folder(manifest: Manifest, name: str) -> bool:
    return kind(manifest.context.files, name) == "folder" and not manifest.context.files.listing(name)


def check_left_out(manifest: Manifest) -> Iterator[Diagnostic]:
    """One finding for all that `not_installed` kept back: one setting is the cause."""
    if manifest.left_out and (build := manifest.installed.build):
        message = f"{build.name} will leave {series(manifest.left_out, 'and', most=3)} out of the wheel"
        severity: Severity = "error" if any(manifest.left_out.values()) else "warning"
        is_inside = any(name.startswith(f"{manifest.layout.directory}/") for name in manifest.left_out)
        hint = build.remedy if is_inside else "move it into the import package, or have the build pack it too"
        yield Diagnostic(FILE_NOT_PACKED, build.place, message, hint, severity=severity)
