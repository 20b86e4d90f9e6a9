"""The profile `amadeus-catalog`: what the catalog's policy `curated-v1` asks of a package."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, Any

from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.files import Files, join, kind, walk
from seraph_validator.core.files.discovery import is_tool_folder
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.checks.modules import is_runnable, module_to_run
from seraph_validator.dialects.amadeus.checks.servers import package_command
from seraph_validator.dialects.amadeus.model.protocol import SDK_NAME
from seraph_validator.dialects.amadeus.model.templates import PACKAGE_PREFIX, PYTHON
from seraph_validator.dialects.amadeus.rules import manifests as rules
from seraph_validator.dialects.amadeus.wheels import metadata
from seraph_validator.dialects.amadeus.wheels.archive import Archive

if TYPE_CHECKING:
    from collections.abc import Iterator

    from seraph_validator.dialects.amadeus.model.manifest import Manifest
    from seraph_validator.dialects.amadeus.wheels.distribution import Dependency, Distribution

Objection = tuple[Place, str, str]
"""A place, a message and a hint."""

_TAG = "py3-none-any"
_PYTHON_FLAGS = ("-I", "-B", "-s", "-E", "-u")
_NATIVE_SUFFIX = r"(?i)\.(?:exe|dll|pyd|so(?:\.[0-9]+)*|dylib|node|wasm|msi|sys|lib|a|o)$"
_MACH_O = (b"\xfe\xed\xfa\xce", b"\xfe\xed\xfa\xcf", b"\xce\xfa\xed\xfe", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_NATIVE_MAGIC = (b"\x7fELF", b"\0asm", b"\xbe\xba\xfe\xca", *_MACH_O)


def check_catalog_policy(manifest: Manifest, distribution: Distribution, dependencies: list[Dependency]) -> None:
    for place, message, hint in (
        *_manifest_faults(manifest),
        *_dependency_faults(dependencies),
        *_native_files(manifest),
        *_wheel_faults(manifest, distribution),
    ):
        manifest.report(Diagnostic(rules.CATALOG_POLICY, place, message, hint))
    if manifest.layout.form in ("manifest", "folder", "project"):
        message = "the catalog takes a wheel, whose name, tags and metadata were not checked"
        manifest.report(
            Diagnostic(rules.NOT_CHECKED, Place(manifest.layout.manifest), message, "check the built wheel as well")
        )


def _manifest_faults(manifest: Manifest) -> Iterator[Objection]:
    if not manifest.get("version", default="0").replace(".", "").isdigit():
        yield manifest.at("version"), "the catalog takes only plain `X.Y.Z` versions", "drop what follows the numbers"
    if manifest.get("schema") == "amadeus.extension/v1":
        message = "the catalog's checker reads only v0 manifests, so packages with an icon have to wait"
        yield manifest.at("schema"), message, "use `amadeus.extension/v0`, without `icon`"
    for route, server in manifest.contributions("mcp_server"):
        if "command" in server and not manifest.has_reported_error(*route) and not _runs_own_code(manifest, server):
            message = "the catalog takes only stdio servers that run the package's own Python code"
            hint = "use `${python}`, any of `-I -B -s -E -u`, then `${package}/FILE.py` or `-m` and one of its modules"
            yield manifest.at(*route, "command"), message, hint


def _runs_own_code(manifest: Manifest, server: dict[str, Any]) -> bool:
    files, layout = manifest.context.files, manifest.layout
    if server["command"] != PYTHON:
        return (package_command(server) or "").endswith(".py")
    first = next((argument for argument in server.get("args", ()) if argument not in _PYTHON_FLAGS), "")
    if first != "-m":
        script = package_command({"command": first}) or ""
        is_there = layout.form == "manifest" or kind(files, layout.path(first.removeprefix(PACKAGE_PREFIX))) == "file"
        return script.endswith(".py") and is_there
    _, module = module_to_run(server) or (0, "")
    if layout.form in ("wheel", "project"):
        site, _, name = layout.directory.rpartition("/")
        return module.partition(".")[0] == name and is_runnable(files, site, module)
    return bool(module)  # a bare folder does not say what its wheel will hold


def _dependency_faults(dependencies: list[Dependency]) -> Iterator[Objection]:
    for dependency in dependencies:
        name = quote(dependency.requirement.name)
        if dependency.requirement.url:
            yield dependency.place, f"the catalog takes no requirement with a URL, as {name} has", "remove it"
        elif dependency.is_effective and not dependency.is_sdk:
            message = f"the catalog allows no dependency but `{SDK_NAME}`, and {name} is one"
            yield dependency.place, message, "use the standard library, or carry pure Python code inside the package"


def _native_files(manifest: Manifest) -> Iterator[Objection]:
    files, layout = manifest.context.files, manifest.layout
    if layout.form == "manifest":
        return
    if isinstance(files, Archive):
        names = files.names()
    else:
        found = walk(files, layout.directory, lambda folder: is_tool_folder(folder.rpartition("/")[2]))
        names = [name for name, what in found if what == "file"]
    native = [name for name in names if re.search(_NATIVE_SUFFIX, name) or _is_native(_opening(files, name))]
    if native:
        more = f" (and {len(native) - 1:,} more like it)" if native[1:] else ""
        yield Place(native[0]), f"the catalog takes no native code, and {quote(native[0])} is{more}", "leave it out"


def _opening(files: Files, name: str) -> bytes:
    try:
        if isinstance(files, Archive):
            return next(files.chunks(files.member(name)), b"")[:64]
        with open(join(files.root, name), "rb") as stream:
            return stream.read(64)
    except (ReadError, OSError):
        return b""


def _is_native(opening: bytes) -> bool:
    """Text may begin with `MZ` too, but holds no NUL."""
    return opening.startswith(_NATIVE_MAGIC) or (opening.startswith(b"MZ") and b"\0" in opening)


def _wheel_faults(manifest: Manifest, distribution: Distribution) -> Iterator[Objection]:
    archive = manifest.context.files
    if manifest.layout.form != "wheel" or not isinstance(archive, Archive) or not distribution.name:
        return
    pure = "build a pure Python wheel, with no build number"
    parts = os.path.basename(archive.root)[:-4].split("-")
    is_misnamed = len(parts) in (5, 6) and "-".join(parts[2:]) != _TAG
    if is_misnamed:
        yield Place(""), f"the catalog takes only wheels named `NAME-VERSION-{_TAG}.whl`", pure
    (folder,) = metadata.info_folders(archive)
    try:
        fields = metadata.headers(manifest.context.text(f"{folder}/WHEEL"))
    except ReadError:
        return  # reported with the wheel's other members
    for key, wanted in (("Tag", [_TAG]), ("Root-Is-Purelib", ["true"]), ("Build", [])):
        stated = fields.get(key.lower(), [])
        if [value.text.strip().lower() for value in stated] != wanted and not is_misnamed:
            needs = f"`{key}: {wanted[0]}`, and no other `{key}`" if wanted else f"no `{key}`"
            yield (
                stated[-1].place if stated else Place(f"{folder}/WHEEL"),
                f"the catalog needs `WHEEL` to say {needs}",
                pure,
            )
            return
