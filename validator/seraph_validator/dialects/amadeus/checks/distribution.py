"""What a wheel's metadata must say. A source project is held to the same, for the wheel that it would build."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.spelling import proposing
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.model import ranges
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.model.protocol import (
    ENTRY_POINT_GROUP,
    SDK_NAME,
    SDK_VERSION,
    TARGET_PLATFORM,
    TARGET_PYTHON,
)
from seraph_validator.dialects.amadeus.rules import archives as rules
from seraph_validator.dialects.amadeus.wheels import Distribution, EntryPoints, PlacedText

if TYPE_CHECKING:
    from packaging.requirements import Requirement

_TARGET = {
    "implementation_name": "cpython",
    "implementation_version": TARGET_PYTHON,
    "os_name": "nt",
    "platform_machine": "AMD64",
    "platform_python_implementation": "CPython",
    "platform_release": "11",
    "platform_system": "Windows",
    "platform_version": "10.0.26100",
    "python_full_version": TARGET_PYTHON,
    "python_version": TARGET_PYTHON.rpartition(".")[0],
    "sys_platform": TARGET_PLATFORM,
    "extra": "",
}
_MOST_REQUIREMENTS = 2000


class Dependency(NamedTuple):
    requirement: Requirement
    place: Place
    is_effective: bool
    """Whether it is installed on the target, without extras."""

    @property
    def is_sdk(self) -> bool:
        from packaging.utils import canonicalize_name

        return canonicalize_name(self.requirement.name) == SDK_NAME


def check_distribution(
    manifest: Manifest, distribution: Distribution, *, for_host: bool, for_catalog: bool
) -> Iterator[Diagnostic]:
    has_python = manifest.runtime("kind") == "python"
    if distribution.entry_points:
        yield from _check_entry_points(manifest, distribution.entry_points)
    if distribution.version:
        yield from _check_version(manifest, distribution.version)
    # The catalog reads it too, but the Host leaves it to pip.
    if distribution.requires_python and (has_python or for_catalog):
        yield from _check_python(manifest, distribution.requires_python, for_host=for_host)
    if has_python:
        yield from _check_scripts(distribution.scripts)


def _check_scripts(scripts: tuple[PlacedText, ...]) -> Iterator[Diagnostic]:
    for script in scripts:
        if not re.match(r"\w+(?:\.\w+)*:\w+(?:\.\w+)*(?![\w.:])", script.text):
            message = f"pip refuses a script that names no function, as {quote(script.text)} does"
            yield Diagnostic(rules.ENTRY_POINT, script.place, message, "write it as `module:function`")


def _check_entry_points(manifest: Manifest, group: EntryPoints) -> Iterator[Diagnostic]:
    identifier, root = manifest.get("id"), manifest.import_name
    if not identifier or not manifest.layout.directory or not root.isidentifier():
        return
    hint = f'write only `"{identifier}" = "{root}"`, under `[project.entry-points."{ENTRY_POINT_GROUP}"]`'
    if len(group.entries) != 1:
        place = group.entries[1][0].place if group.entries else group.place
        count = len(group.entries) or "none"
        message = f"a Host needs one entry point in the group `{ENTRY_POINT_GROUP}`, and there are {count}"
        if group.is_split:
            message = "without quotes TOML splits this name at its dots, so the project has no entry point"
        yield Diagnostic(rules.ENTRY_POINT, place, message, hint)
        return
    name, value = group.entries[0]
    if name.text != identifier:
        message = f"the entry point is named {quote(name.text)}, but must have the package's id, {quote(identifier)}"
        yield Diagnostic(rules.ENTRY_POINT, name.place, message, hint)
    if value.text != root:
        message = (
            f"the entry point is {quote(value.text)}, but must be {quote(root)}, the package that holds the manifest"
        )
        if ":" in value.text:
            message += ", with no `:attribute`"
        yield Diagnostic(rules.ENTRY_POINT, value.place, message, hint)


def _check_version(manifest: Manifest, built: PlacedText) -> Iterator[Diagnostic]:
    declared = manifest.get("version")
    if declared and built.text != declared:
        has = "has" if manifest.layout.form == "wheel" else "will have"
        message = f"the wheel {has} the version {quote(built.text)}, but the manifest says {quote(declared)}"
        hint = "give `pyproject.toml` and the manifest the same version"
        if "-" in declared.partition("+")[0]:
            hint = "build tools respell pre-release versions, so use a plain `X.Y.Z` in both"
        yield Diagnostic(rules.VERSION_MISMATCH, built.place, message, hint)


def _check_python(manifest: Manifest, written: PlacedText, *, for_host: bool) -> Iterator[Diagnostic]:
    declared = manifest.runtime("requires_python")
    if written.text.replace(" ", "") == (declared or "").replace(" ", "") and written.text.startswith(">="):
        return
    from packaging.specifiers import SpecifierSet

    try:
        admits_target = SpecifierSet(written.text).contains(TARGET_PYTHON)  # by pip's rules, not the manifest's
    except ValueError:
        message = f"{quote(written.text)} is not a set of Python version specifiers"
        yield Diagnostic(rules.WHEEL_METADATA, written.place, message, "write it as in `>=3.12`", severity="warning")
        return
    is_promised = declared is None or ranges.admits(declared, TARGET_PYTHON)
    if is_promised and not admits_target:
        message = f"{quote(written.text)} excludes Python {TARGET_PYTHON}, which the manifest admits and the Host runs"
        hint = "make `requires-python` agree with the manifest's `runtime.requires_python`"
        yield Diagnostic(rules.PYTHON_MISMATCH, written.place, message, hint, severity="error" if for_host else None)


def read_dependencies(manifest: Manifest, distribution: Distribution) -> list[Dependency]:
    """Report the requirements that a Host refuses, and return the others."""
    context = manifest.context
    written = [*(distribution.requirements or ()), *distribution.extras]
    if written and manifest.runtime("kind") == "none":
        message = "a package whose runtime is `none` may have no dependencies, not even optional ones"
        hint = "remove them, or set `runtime.kind` to `python`; development tools can go in `[dependency-groups]`"
        context.report(Diagnostic(rules.WHEEL_DEPENDENCY, written[0].place, message, hint))
        return []
    if len(written) > _MOST_REQUIREMENTS:
        message = f"{len(written):,} requirements are more than the {_MOST_REQUIREMENTS:,} that can be checked"
        context.report(Diagnostic(common.LIMIT_EXCEEDED, written[0].place, message, "list only direct dependencies"))
        return []
    optional = set(distribution.extras)
    found = (_read_dependency(context, line, is_optional=line in optional) for line in written)
    return [dependency for dependency in found if dependency]


def _read_dependency(context: Context, line: PlacedText, *, is_optional: bool) -> Dependency | None:
    from packaging.requirements import Requirement

    try:
        requirement = Requirement(line.text)
        is_effective = not is_optional and (not requirement.marker or requirement.marker.evaluate(_TARGET))
    except (ValueError, KeyError, SyntaxError, RecursionError):
        message = f"{quote(line.text)} is not a valid requirement"
        context.report(Diagnostic(rules.WHEEL_DEPENDENCY, line.place, message, "write it as in `httpx>=0.27`"))
        return None
    dependency = Dependency(requirement, line.place, is_effective)
    if dependency.is_sdk and is_effective and (requirement.url or not requirement.specifier.contains(SDK_VERSION)):
        error = "must not come from a URL" if requirement.url else f"excludes {SDK_VERSION}"
        message = f"the Host supplies `{SDK_NAME}` {SDK_VERSION} itself, and this requirement {error}"
        hint = proposing(line.text, f"{SDK_NAME}>=0.1,<0.2")
        context.report(Diagnostic(rules.WHEEL_DEPENDENCY, line.place, message, hint))
        return None
    if is_effective and not dependency.is_sdk and (requirement.url or "").startswith("file:"):
        message = f"{quote(requirement.name)} is required from a local path, so pip will not find it for other users"
        hint = "require it by name from an index, or copy its code into the package"
        context.report(Diagnostic(rules.WHEEL_DEPENDENCY, line.place, message, hint, severity="warning"))
    return dependency
