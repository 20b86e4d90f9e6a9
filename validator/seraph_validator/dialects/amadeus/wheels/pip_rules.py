"""What pip does with a wheel: where it puts each member, and what it refuses. Only a `python` runtime meets pip."""

import os
import re
from collections.abc import Iterator
from typing import cast

from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.amadeus.model.installed import SitePackages, Source
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.model.protocol import MANIFEST, TARGET_PYTHON
from seraph_validator.dialects.amadeus.rules import archives as rules
from seraph_validator.dialects.amadeus.wheels import USE_A_BACK_END, Distribution, PlacedText
from seraph_validator.dialects.amadeus.wheels.archive import Archive
from seraph_validator.dialects.amadeus.wheels.metadata import headers, info_folders

_SCHEMES = ("purelib", "platlib", "headers", "scripts", "data")
_LIBRARY = r"^[^/]*\.data/(?:purelib|platlib|data/lib/python)/"
_DATA = r"^[^/]*\.data/data/"
# As lenient as pip 25.0, which the Host runs. `packaging` refuses names that it installs.
_FILE_NAME = r"([^\s-]+)-([^\s-]*)(?:-[0-9][^-]*)?-([^\s-]+-[^\s-]+-[^\s-]+)\.whl"
_PLATFORM = "win_amd64"


def site_sources(archive: Archive) -> dict[str, Source]:
    """What `pip install --target` puts in site-packages."""
    members = {name: Source(name, archive.member(name).kind) for name in archive.names()}
    placed = {name: source for name, source in members.items() if not _is_data(name)}
    placed |= {re.sub(_LIBRARY, "", name): source for name, source in members.items() if re.match(_LIBRARY, name)}
    # The `data` scheme is moved there last, and a top-level name that is taken by then is skipped.
    taken = {name.partition("/")[0] for name in placed}
    for name, source in members.items():
        path = re.sub(_DATA, "", name)
        if path != name and not re.match(_LIBRARY, name) and path.partition("/")[0] not in taken:
            placed[path] = source
    return placed


def _is_data(name: str) -> bool:
    return name.partition("/")[0].endswith(".data")


def check_as_pip(
    manifest: Manifest, distribution: Distribution, *, for_host: bool, for_catalog: bool
) -> Iterator[Diagnostic]:
    """The catalog wants a proper file name whatever the runtime, and has its own rule for tags."""
    context, archive = manifest.context, cast(Archive, manifest.context.files)
    if not distribution.name or not distribution.version:
        return  # the Host's own check has refused it
    yield from _check_file_name(context.root, distribution.name, distribution.version.text, for_catalog=for_catalog)
    if not isinstance(manifest.installed, SitePackages):
        return
    yield from _check_info_folder(context, archive, distribution.name)
    if distribution.version.text == manifest.get("version"):
        yield from _check_version(distribution.version)
    yield from _check_data_folders(archive, manifest.installed)
    if not for_catalog:
        yield from _check_tags(context.root, for_host=for_host)
    if distribution.entry_points and (name := distribution.entry_points.place.file):
        yield from _check_entry_point_lines(context.text(name))


def _check_data_folders(archive: Archive, site: SitePackages) -> Iterator[Diagnostic]:
    for member in archive.members:
        parts = member.path.split("/")
        if member.kind == "file" and _is_data(member.name) and (len(parts) < 3 or parts[1] not in _SCHEMES):
            message = f"pip refuses {quote(member.name)}: a `.data` folder holds only {series(_SCHEMES, 'and')}"
            yield Diagnostic(rules.ARCHIVE_LAYOUT, Place(member.path), message, "move it into the import package")
            break
    # A second manifest is reported with the layout.
    replaced = (name for name in archive.names() if site.source(name) != name and not name.endswith(f"/{MANIFEST}"))
    if name := next(replaced, None):
        message = f"pip installs {quote(site.source(name))} over {quote(name)}, which is the one that a Host checks"
        yield Diagnostic(rules.MEMBER_CLASH, Place(site.source(name)), message, "keep one of them", severity="warning")


def _check_file_name(path: str, written: str, version: str, *, for_catalog: bool) -> Iterator[Diagnostic]:
    from packaging.utils import canonicalize_name
    from packaging.version import Version

    name = canonicalize_name(written)
    usual = f"{name.replace('-', '_')}-{version}-py3-none-any.whl"
    hint = f"keep the name that the build gave it, such as {quote(usual)}"
    match = re.fullmatch(_FILE_NAME, os.path.basename(path))
    if not match or not _is_version(match[2].replace("_", "-")):
        message = "the file's name is not `NAME-VERSION-PYTHON-ABI-PLATFORM.whl`, so pip refuses it"
        yield Diagnostic(rules.WHEEL_FILE_NAME, Place(""), message, hint)
    elif canonicalize_name(match[1]) != name:
        message = f"pip refuses the file's name, which does not match the metadata's {quote(written)}"
        yield Diagnostic(rules.WHEEL_FILE_NAME, Place(""), message, hint)
    elif _is_version(version) and Version(match[2].replace("_", "-")) != Version(version):
        message = f"the version in the file's name does not match the metadata's {quote(version)}"
        yield Diagnostic(rules.WHEEL_FILE_NAME, Place(""), message, hint, severity=None if for_catalog else "warning")


def _check_tags(path: str, *, for_host: bool) -> Iterator[Diagnostic]:
    match = re.fullmatch(_FILE_NAME, os.path.basename(path))
    if not match or match[3] == "py3-none-any":
        return
    from packaging import tags

    major, minor, _ = map(int, TARGET_PYTHON.split("."))
    python = f"cp{major}{minor}"
    supported = {
        *tags.cpython_tags((major, minor), [python], [_PLATFORM]),
        *tags.compatible_tags((major, minor), python, [_PLATFORM]),
    }
    pythons, abis, platforms = (part.lower().split(".") for part in match[3].split("-"))
    if not any(tag.interpreter in pythons and tag.abi in abis and tag.platform in platforms for tag in supported):
        message = f"the tags {quote(match[3])} do not fit the experimental Host: CPython {major}.{minor} on Windows"
        hint = f"build a pure wheel, `py3-none-any`, or one for `{python}-{python}-{_PLATFORM}`"
        yield Diagnostic(rules.WHEEL_TAGS, Place(""), message, hint, severity=None if for_host else "warning")


def _check_info_folder(context: Context, archive: Archive, project: str) -> Iterator[Diagnostic]:
    from packaging.utils import canonicalize_name

    (folder,) = info_folders(archive)
    tops = dict.fromkeys(member.name.partition("/")[0] for member in archive.members)
    others = [name for name in tops if name.endswith(".dist-info") and name != folder]
    if "/" in folder:
        message = f"pip looks for `.dist-info` at the top of a wheel, and this one is {quote(folder)}"
    elif others and not any(f"{other}/entry_points.txt" in archive.names() for other in others):
        message = f"pip refuses a wheel with a second `.dist-info` folder: {quote(others[0])}"
    elif not canonicalize_name(folder).startswith(canonicalize_name(project)):
        message = f"pip refuses {quote(folder)}, which is not named after the distribution {quote(project)}"
    elif absent := [name for name in ("WHEEL", "RECORD") if name not in archive.listing(folder)]:
        message = f"{quote(folder)} has no {series(absent)}, without which pip refuses a wheel"
    else:
        try:
            yield from _check_wheel_version(context.text(f"{folder}/WHEEL"))
            context.text(f"{folder}/RECORD")  # pip reads it as UTF-8, and believes none of its hashes
        except ReadError as error:
            yield error.diagnostic
        return
    yield Diagnostic(rules.WHEEL_METADATA, Place(""), message, USE_A_BACK_END)


def _check_wheel_version(text: Text) -> Iterator[Diagnostic]:
    version = next(iter(headers(text).get("wheel-version", ())), None)
    if version is None:
        message = "`WHEEL` has no `Wheel-Version` that pip can read"
        yield Diagnostic(rules.WHEEL_METADATA, Place(text.name), message, USE_A_BACK_END)
    elif not re.fullmatch(r"0*[01](?:\.[0-9]+)*", version.text.strip()):
        message = f"pip installs wheels of format 1, and `Wheel-Version` is {quote(version.text)}"
        yield Diagnostic(rules.WHEEL_METADATA, version.place, message, USE_A_BACK_END)


def _check_version(version: PlacedText) -> Iterator[Diagnostic]:
    if not _is_version(version.text):
        message = f"pip refuses the version {quote(version.text)}, which is not a Python version (PEP 440)"
        yield Diagnostic(rules.WHEEL_METADATA, version.place, message, "use a plain `X.Y.Z`, here and in the manifest")


def _is_version(text: str) -> bool:
    from packaging.version import Version

    try:
        Version(text)
    except ValueError:
        return False
    return True


def _check_entry_point_lines(text: Text) -> Iterator[Diagnostic]:
    """pip's parser knows less than the Host's: no `name: value`, no `;` comments, no continued lines."""
    first_group = re.search(r"(?m)^[ \t]*\[", text.content)
    without_equals = re.compile(r"(?m)^[ \t]*([^\s#\[=][^=\n]*)$")
    if first_group and (line := without_equals.search(text.content, first_group.start())):
        message = "pip reads only `name = value` in `entry_points.txt`, and fails on this line"
        yield Diagnostic(rules.ENTRY_POINT, text.at(*line.span(1)), message, USE_A_BACK_END)
