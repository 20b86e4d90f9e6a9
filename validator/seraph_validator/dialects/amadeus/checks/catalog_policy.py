"""The profile `amadeus-catalog`: what the catalog's policy `curated-v1` asks of a package."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Files, kind
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.checks.code.modules import is_runnable, module_to_run
from seraph_validator.dialects.amadeus.checks.servers import package_file
from seraph_validator.dialects.amadeus.model.installed import SitePackages
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.model.protocol import SDK_NAME
from seraph_validator.dialects.amadeus.model.templates import PACKAGE_PREFIX, PYTHON
from seraph_validator.dialects.amadeus.rules import manifests as rules
from seraph_validator.dialects.amadeus.wheels import Distribution, metadata
from seraph_validator.dialects.amadeus.wheels.archive import Archive

if TYPE_CHECKING:
    from seraph_validator.dialects.amadeus.checks.distribution import Dependency

_policy = partial(Diagnostic, rules.CATALOG_POLICY)
_TAG = "py3-none-any"
_PYTHON_FLAGS = ("-I", "-B", "-s", "-E", "-u")
_NATIVE_SUFFIXES = (".pyd", ".so", ".dll", ".exe", ".dylib", ".com", ".msi", ".wasm")
_MACH_O = (b"\xfe\xed\xfa\xce", b"\xfe\xed\xfa\xcf", b"\xce\xfa\xed\xfe", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_NATIVE_MAGIC = (b"MZ", b"\x7fELF", b"\0asm", b"\xbe\xba\xfe\xca", *_MACH_O)


def check_catalog_policy(
    manifest: Manifest, distribution: Distribution | None, dependencies: list[Dependency]
) -> Iterator[Diagnostic]:
    yield from _check_manifest(manifest)
    yield from _check_dependencies(dependencies)
    yield from _check_native_files(manifest)
    if manifest.layout.form == "wheel" and distribution and distribution.name:
        yield from _check_wheel(manifest)
    if not manifest.layout.is_archive:
        message = "the catalog takes a wheel, whose name, tags and metadata were not checked"
        yield Diagnostic(common.NOT_CHECKED, Place(manifest.layout.manifest), message, "check the built wheel as well")


def _check_manifest(manifest: Manifest) -> Iterator[Diagnostic]:
    if not manifest.get("version", default="0").replace(".", "").isdigit():
        yield _policy(
            manifest.at("version"), "the catalog takes only plain `X.Y.Z` versions", "drop what follows the numbers"
        )
    if manifest.get("schema") == "amadeus.extension/v1":
        message = "the catalog's checker reads only v0 manifests, so packages with an icon have to wait"
        yield _policy(manifest.at("schema"), message, "use `amadeus.extension/v0`, without `icon`")
    for route, server in manifest.contributions("mcp_server"):
        if "command" in server and not manifest.has_reported_error(*route) and not _runs_own_code(manifest, server):
            message = "the catalog takes only stdio servers that run the package's own Python code"
            hint = "use `${python}`, any of `-I -B -s -E -u`, then `${package}/FILE.py` or `-m` and one of its modules"
            yield _policy(manifest.at(*route, "command"), message, hint)


def _runs_own_code(manifest: Manifest, server: dict[str, Any]) -> bool:
    site, layout = manifest.installed, manifest.layout
    if server["command"] != PYTHON:
        return (package_file(server["command"]) or "").endswith(".py")
    first = next((argument for argument in server.get("args", ()) if argument not in _PYTHON_FLAGS), "")
    if first != "-m":
        script = package_file(first) or ""
        is_there = layout.form == "manifest" or kind(site, site.path(first.removeprefix(PACKAGE_PREFIX))) == "file"
        return script.endswith(".py") and is_there
    _, module = module_to_run(server) or (0, "")
    if layout.has_wheel:
        return module.partition(".")[0] == site.directory and (site.is_guess or is_runnable(site, "", module))
    return bool(module)  # a bare folder does not say what its wheel will hold


def _check_dependencies(dependencies: list[Dependency]) -> Iterator[Diagnostic]:
    for dependency in dependencies:
        name = quote(dependency.requirement.name)
        if dependency.requirement.url:
            yield _policy(dependency.place, f"the catalog takes no requirement with a URL, as {name} has", "remove it")
        elif dependency.is_effective and dependency.is_sdk and dependency.requirement.extras:
            yield _policy(dependency.place, "the catalog takes the SDK only without extras", "remove the brackets")
        elif dependency.is_effective and not dependency.is_sdk:
            message = f"the catalog allows no dependency but `{SDK_NAME}`, and {name} is one"
            yield _policy(
                dependency.place, message, "use the standard library, or carry pure Python code inside the package"
            )


def _check_native_files(manifest: Manifest) -> Iterator[Diagnostic]:
    files, site = manifest.context.files, manifest.installed
    if manifest.layout.form == "manifest":
        return
    if isinstance(files, Archive):
        names = files.names()
    elif isinstance(site, SitePackages):
        names = [source.name for source in site.sources.values() if source.kind == "file"]
    else:
        names = [name for name, what in manifest.layout.walk(files) if what == "file"]
    native = [name for name in names if name.lower().endswith(_NATIVE_SUFFIXES) or _is_native(files, name)]
    if native:
        more = f" (and {len(native) - 1:,} more like it)" if native[1:] else ""
        message = f"the catalog takes {quote(native[0])} for native code, by its suffix or its first bytes{more}"
        yield _policy(Place(native[0]), message, "leave it out", severity="warning" if site.is_guess else None)


def _is_native(files: Files, name: str) -> bool:
    try:
        return files.head(name, 4).startswith(_NATIVE_MAGIC)
    except ReadError:
        return False


def _check_wheel(manifest: Manifest) -> Iterator[Diagnostic]:
    context, hint = manifest.context, "build a pure Python wheel, with no build number"
    parts = os.path.basename(context.root)[:-4].split("-")
    if len(parts) in (5, 6) and "-".join(parts[2:]) != _TAG:
        yield _policy(Place(""), f"the catalog takes only wheels named `NAME-VERSION-{_TAG}.whl`", hint)
        return
    (folder,) = metadata.info_folders(cast("Archive", context.files))
    try:
        fields = metadata.headers(context.text(f"{folder}/WHEEL"))
    except ReadError:
        if manifest.runtime("kind") != "python":  # else reported with the rest of what pip needs
            yield _policy(Place(""), f"the catalog needs a `WHEEL` file in {quote(folder)}", hint)
        return
    for key, wanted in (("Tag", [_TAG]), ("Root-Is-Purelib", ["true"]), ("Build", [])):
        values = fields.get(key.lower(), [])
        if [value.text.strip().lower() for value in values] != wanted:
            needs = f"`{key}: {wanted[0]}`, and no other `{key}`" if wanted else f"no `{key}`"
            place = values[-1].place if values else Place(f"{folder}/WHEEL")
            yield _policy(place, f"the catalog needs `WHEEL` to say {needs}", hint)
            return
