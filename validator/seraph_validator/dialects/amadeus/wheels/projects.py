"""Source projects: what `pyproject.toml` says about the wheel that a build would make. Nothing is built."""

import re
from collections.abc import Mapping

from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.diagnostics.rules import NOT_CHECKED
from seraph_validator.core.files import Folder, is_file, join
from seraph_validator.core.files.discovery import PYPROJECT
from seraph_validator.core.limits import MIB
from seraph_validator.core.parsing.text import Text, decode
from seraph_validator.core.parsing.toml_reader import read_toml
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.model.protocol import ENTRY_POINT_GROUP
from seraph_validator.dialects.amadeus.rules import archives as rules
from seraph_validator.dialects.amadeus.wheels import Distribution, EntryPoints, PlacedText, find_text
from seraph_validator.dialects.amadeus.wheels.backends import Project, Table, table
from seraph_validator.dialects.amadeus.wheels.builds import Prediction, as_written

_CHECKED_FIELDS = ("dependencies", "optional-dependencies", "requires-python", "entry-points")


def builds_package(root: str, directory: str, unsaved: Mapping[str, bytes], *, is_alone: bool) -> bool:
    """Whether the project at `root` is that of the package in `directory`, and not just a repository's tooling."""
    name = directory.rpartition("/")[2]
    is_code = directory.startswith("src/") or is_file(join(root, f"{directory}/__init__.py"), unsaved)
    try:
        text = decode(PYPROJECT, Folder(root, unsaved).read(PYPROJECT, MIB))
        pyproject = None if text.has_byte_order_mark else read_toml(text, rules.INVALID_PROJECT)
    except ReadError:
        pyproject = None
    if pyproject is None:
        return is_alone and is_code
    named = [
        str(value).partition(":")[0]
        for value in table(pyproject, "project", "entry-points", ENTRY_POINT_GROUP).values()
    ]
    own_name = re.sub("[-.]", "_", str(table(pyproject, "project").get("name", "")).lower())
    is_built = "build-system" in pyproject or ("project" in pyproject and directory.startswith("src/"))
    return name in named or (is_alone and (bool(named) or (is_built and (is_code or own_name == name))))


def read_project(manifest: Manifest) -> Distribution:
    """Predict the project's wheel: set `manifest.installed`, and return what its metadata would say."""
    context = manifest.context
    manifest.installed = as_written(manifest)
    try:
        text = context.text(PYPROJECT, MIB)
        if text.has_byte_order_mark:
            context.report(text.byte_order_mark("build tools cannot read it"))
            return Distribution()
        project = Project(context, text, read_toml(text, rules.INVALID_PROJECT))
    except ReadError as error:
        context.report(error.diagnostic)
        return Distribution()
    prediction = Prediction(manifest, project)
    if project.name:  # from which back ends guess the package
        prediction.predict_files()
    distribution = _read_metadata(project, prediction)
    if prediction.unknowns:
        message = f"only a build can tell this much of the wheel: {'; '.join(prediction.unknowns)}"
        context.report(Diagnostic(NOT_CHECKED, Place(PYPROJECT), message, "check the built wheel as well"))
    return distribution


def _read_metadata(project: Project, prediction: Prediction) -> Distribution:
    text, fields = project.text, project.table("project")
    if not fields:
        prediction.unknowns.append("its files and metadata, because there is no `[project]` table")
        return Distribution()
    dynamic = _texts(fields.get("dynamic"))
    prediction.unknowns += [f"its `{key}`, listed as dynamic" for key in _CHECKED_FIELDS if key in dynamic]
    start = max(0, text.content.find("[project]"))
    version = prediction.dynamic_version() if "version" in dynamic else _value(text, fields, "version", start)
    for key in ("name", "version"):
        if key not in fields and key not in dynamic:
            hint = "add the manifest's version, or list `version` under `dynamic`" if key == "version" else "add one"
            place = find_text(text, "[project]").place
            project.context.report(Diagnostic(rules.INVALID_PROJECT, place, f"`[project]` has no `{key}`", hint))
    extras = [line for group in table(fields, "optional-dependencies").values() for line in _texts(group)]
    scripts = [str(value) for key in ("scripts", "gui-scripts") for value in table(fields, key).values()]
    is_known = "dependencies" not in dynamic
    if is_known and "dependencies" not in fields and set(project.table("tool", "poetry", "dependencies")) - {"python"}:
        prediction.unknowns.append("its dependencies, which are in `[tool.poetry]`")
        is_known = False
    return Distribution(
        project.name or None,
        version and _as_built(project.context, version),
        _value(text, fields, "requires-python", start),
        _items(text, "dependencies", _texts(fields.get("dependencies"))) if is_known else None,
        tuple(_items(text, "optional-dependencies", extras)),
        None if "entry-points" in dynamic else _entry_points(text, fields, start),
        tuple(_items(text, "scripts", scripts)),
        readme=project.described_file("readme"),
    )


def _texts(value: object) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else []


def _value(text: Text, fields: Table, key: str, start: int) -> PlacedText | None:
    line = re.compile(rf"^[ \t]*{key}[ \t]*=", re.MULTILINE).search(text.content, start)
    return find_text(text, str(fields[key]), line.end() if line else start) if key in fields else None


def _items(text: Text, key: str, values: list[str]) -> list[PlacedText]:
    start, items = max(0, text.content.find(key)), []
    for value in values:
        items.append(find_text(text, value, start))
        start = items[-1].place.end or start
    return items


def _as_built(context: Context, version: PlacedText) -> PlacedText | None:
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


def _entry_points(text: Text, project: Table, project_start: int) -> EntryPoints:
    if table(project, "entry-points", *ENTRY_POINT_GROUP.split(".")):
        return EntryPoints([], find_text(text, ENTRY_POINT_GROUP, project_start).place, is_split=True)
    start = max(0, text.content.find(ENTRY_POINT_GROUP)) + len(ENTRY_POINT_GROUP)
    entries = []
    for key, value in table(project, "entry-points", ENTRY_POINT_GROUP).items():
        name = find_text(text, key, start)
        if isinstance(value, dict):
            return EntryPoints([], name.place, is_split=True)
        start = name.place.end or start
        entries.append((name, find_text(text, str(value), start)))
    return EntryPoints(entries, find_text(text, "[project]").place)
