"""Source projects: what `pyproject.toml` says about the wheel that a build would make. Nothing is built."""

import os
import re
from collections.abc import Iterator
from typing import Any

from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.files import Folder, join
from seraph_validator.core.files.discovery import PYPROJECT
from seraph_validator.core.limits import MIB
from seraph_validator.core.parsing.text import Text, decode
from seraph_validator.core.parsing.toml_reader import read_toml
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.model.package import Layout
from seraph_validator.dialects.amadeus.model.protocol import ENTRY_POINT_GROUP, MANIFEST
from seraph_validator.dialects.amadeus.rules import archives as rules
from seraph_validator.dialects.amadeus.rules.manifests import NOT_CHECKED
from seraph_validator.dialects.amadeus.wheels import Distribution, EntryPoints, PlacedText, find_text


def builds_package(root: str, directory: str, *, is_alone: bool) -> bool:
    """Whether the project at `root` is that of the package in `directory`, and not just a repository's tooling."""
    name = directory.rpartition("/")[2]
    is_code = directory.startswith("src/") or os.path.isfile(join(root, f"{directory}/__init__.py"))
    try:
        text = decode(PYPROJECT, Folder(root).read(PYPROJECT, MIB))
        pyproject = None if text.has_byte_order_mark else read_toml(text, rules.INVALID_PROJECT)
    except ReadError:
        pyproject = None
    if pyproject is None:
        return is_alone and is_code
    named = [
        str(value).partition(":")[0]
        for value in _table(pyproject, "project", "entry-points", ENTRY_POINT_GROUP).values()
    ]
    own_name = re.sub("[-.]", "_", str(_table(pyproject, "project").get("name", "")).lower())
    is_built = "build-system" in pyproject or ("project" in pyproject and directory.startswith("src/"))
    return name in named or (is_alone and (bool(named) or (is_built and (is_code or own_name == name))))


def read_project(context: Context, layout: Layout) -> Distribution:
    """Report what is wrong with the project's layout, and return what its wheel's metadata would say."""
    try:
        text = context.text(PYPROJECT, MIB)
        if text.has_byte_order_mark:
            context.report(text.byte_order_mark("build tools cannot read it"))
            return Distribution()
        pyproject = read_toml(text, rules.INVALID_PROJECT)
    except ReadError as error:
        context.report(error.diagnostic)
        return Distribution()
    context.report_all(_check_layout(context, layout))
    context.report_all(_check_package_data(context, layout, text, pyproject))
    project = _table(pyproject, "project")
    if not project:
        message = "`pyproject.toml` has no `[project]` table, so the wheel's metadata was not checked"
        context.report(Diagnostic(NOT_CHECKED, Place(PYPROJECT), message, "check the built wheel as well"))
        return Distribution()
    dynamic = _texts(project.get("dynamic"))
    start = max(0, text.content.find("[project]"))
    extras = [line for group in _table(project, "optional-dependencies").values() for line in _texts(group)]
    return Distribution(
        str(project.get("name", "")) or None,
        _version(context, text, project, start) if "version" not in dynamic else None,
        _value(text, project, "requires-python", start),
        None if "dependencies" in dynamic else _items(text, "dependencies", _texts(project.get("dependencies"))),
        tuple(_items(text, "optional-dependencies", extras)),
        None if "entry-points" in dynamic else _entry_points(text, project, start),
    )


def _table(table: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        inner = table.get(key)
        table = inner if isinstance(inner, dict) else {}
    return table


def _texts(value: object) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else []


def _value(text: Text, table: dict[str, Any], key: str, start: int) -> PlacedText | None:
    line = re.compile(rf"^[ \t]*{key}[ \t]*=", re.MULTILINE).search(text.content, start)
    return find_text(text, str(table[key]), line.end() if line else start) if key in table else None


def _items(text: Text, key: str, values: list[str]) -> list[PlacedText]:
    start, items = max(0, text.content.find(key)), []
    for value in values:
        items.append(find_text(text, value, start))
        start = items[-1].place.end or start
    return items


def _version(context: Context, text: Text, project: dict[str, Any], start: int) -> PlacedText | None:
    version = _value(text, project, "version", start)
    if version is None:
        place = find_text(text, "[project]").place
        hint = "add the manifest's version, or list `version` under `dynamic`"
        context.report(Diagnostic(rules.INVALID_PROJECT, place, "`[project]` has no `version`", hint))
        return None
    if re.fullmatch(r"(?:(?:0|[1-9][0-9]*)\.){2}(?:0|[1-9][0-9]*)", version.text):
        return version
    from packaging.version import Version

    try:
        return version._replace(text=str(Version(version.text)))  # as back ends write it
    except ValueError:
        message = f"{quote(version.text)} is not a version that a wheel can have"
        hint = "use a plain `X.Y.Z`, here and in the manifest"
        context.report(Diagnostic(rules.INVALID_PROJECT, version.place, message, hint))
        return None


def _entry_points(text: Text, project: dict[str, Any], project_start: int) -> EntryPoints:
    if _table(project, "entry-points", *ENTRY_POINT_GROUP.split(".")):
        return EntryPoints([], find_text(text, ENTRY_POINT_GROUP, project_start).place, is_split=True)
    start = max(0, text.content.find(ENTRY_POINT_GROUP)) + len(ENTRY_POINT_GROUP)
    entries = []
    for key, value in _table(project, "entry-points", ENTRY_POINT_GROUP).items():
        name = find_text(text, key, start)
        if isinstance(value, dict):
            return EntryPoints([], name.place, is_split=True)
        start = name.place.end or start
        entries.append((name, find_text(text, str(value), start)))
    return EntryPoints(entries, find_text(text, "[project]").place)


def _check_layout(context: Context, layout: Layout) -> Iterator[Diagnostic]:
    name = layout.directory.rpartition("/")[2]
    if not (name.isidentifier() and name.isascii()):
        message = f"the manifest's folder becomes an import package, and {quote(name)} is not an ASCII identifier"
        yield Diagnostic(rules.ARCHIVE_LAYOUT, Place(layout.manifest), message, "rename the folder, with `_` for `-`")
    for path, _ in layout.walk(context.files):
        if path.endswith(f"/{MANIFEST}") and path != layout.manifest:
            message, hint = "a wheel may hold one manifest, and this would be a second", "move it out, or rename it"
        elif path.lower().endswith(".pth"):
            message, hint = "a Host refuses a wheel that holds a `.pth` file", "move it out, or change its suffix"
        else:
            continue
        hint += ", unless the build excludes it"
        yield Diagnostic(rules.ARCHIVE_LAYOUT, Place(path), message, hint, severity="warning")


def _check_package_data(
    context: Context, layout: Layout, text: Text, pyproject: dict[str, Any]
) -> Iterator[Diagnostic]:
    """Other back ends pack every file of a package. setuptools packs only Python files unless it is told more."""
    build = _table(pyproject, "build-system")
    if not str(build.get("build-backend", "setuptools")).startswith("setuptools"):
        return
    has_file_finder = any("scm" in name or "git" in name for name in _texts(build.get("requires")))
    has_other_config = not {"MANIFEST.in", "setup.py", "setup.cfg"}.isdisjoint(context.files.listing(""))
    if not (has_file_finder or has_other_config or _table(pyproject, "tool", "setuptools", "package-data")):
        place = find_text(text, "setuptools.build_meta").place
        message = "setuptools will leave the manifest out of the wheel, with every other file that is not Python"
        hint = f'add `{layout.directory.rpartition("/")[2]} = ["**/*"]` under `[tool.setuptools.package-data]`'
        yield Diagnostic(rules.MANIFEST_NOT_PACKED, place, message, hint)
