"""poetry-core packs whole packages, less what its patterns exclude and what Git ignores."""

import re
from collections.abc import Iterator

from seraph_validator.core.files import join
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.wheels import PlacedText, find_text
from seraph_validator.dialects.amadeus.wheels.backends import (
    BuildFails,
    Project,
    Table,
    Unpredictable,
    below,
    relative,
    strings,
)
from seraph_validator.dialects.amadeus.wheels.backends.gitignore import ignore_files, matched, read_patterns

NAME = "poetry-core"
TABLE = "[tool.poetry"


def select(project: Project) -> dict[str, str]:
    project.require_described_files()
    settings = project.table("tool", "poetry")
    if "build" in settings:
        raise Unpredictable("a build script runs")
    members: dict[str, str] = {}
    for package in list(_for_wheel(settings, "packages", "wheel")) or [_default_package(project)]:
        top, pattern = relative(package.get("from", "")), package.get("include", "")
        names = project.glob_trees(top, pattern)
        if not any(name.endswith(".py") for name in names):
            remedy = "add an `__init__.py`, or correct `packages` under `[tool.poetry]`"
            raise BuildFails(f"it finds no Python file in {quote(join(top, pattern))}", remedy)
        members |= {join(relative(package.get("to", "")), below(top, name)): name for name in names}
    extra = [
        name
        for each in _for_wheel(settings, "include", "sdist")
        for name in project.glob_trees("", each.get("path", ""))
    ]
    excluded = {name for pattern in strings(settings, "exclude") for name in project.glob_trees("", pattern)} - {*extra}
    members = {member: name for member, name in members.items() if name not in excluded and not name.endswith(".pyc")}
    _require_not_ignored(project, {*members.values()} - {*extra})
    packed = set(members.values())
    return members | {name: name for name in extra if name not in packed}


def _for_wheel(settings: Table, key: str, default_format: str) -> Iterator[Table]:
    items = settings.get(key, [])
    if not isinstance(items, list):
        raise Unpredictable(f"{quote(key)} is not a list")
    for item in items:
        if isinstance(item, dict) and "wheel" in str(item.get("format", default_format)):
            yield item


def _default_package(project: Project) -> Table:
    module = re.sub(r"[-_.]+", "_", project.name).lower()
    for top in ("", "src"):
        for name in (module, f"{module}.py"):
            if project.kind(join(top, name)):
                return {"include": name, "from": top}
    raise BuildFails(f"it finds no package named {quote(module)}", "name it in `packages`, under `[tool.poetry]`")


def _require_not_ignored(project: Project, names: set[str]) -> None:
    """It asks Git, which does not ignore a file that is committed."""
    ignored: set[str] = set()
    for path, lines in ignore_files(project):
        ignored |= matched(project, lines, (join(path, name) for name in names))
    for file in names:
        if file.endswith("/.gitignore"):
            project.spend(len(names) // 10)
            folder = file.rpartition("/")[0]
            inside = (below(folder, name) for name in names if name.startswith(f"{folder}/"))
            ignored |= matched(project, read_patterns(project.files, file), inside)
    if ignored:
        raise Unpredictable(f"`.gitignore` names {quote(min(ignored))}, which is packed only if it is committed")


def dynamic_version(project: Project) -> PlacedText | None:
    version = project.table("tool", "poetry").get("version")
    return find_text(project.text, version, project.text.content.find(TABLE)) if isinstance(version, str) else None


def remedy(directory: str) -> str:
    return (
        f"under `[tool.poetry]`, list {quote(directory)} in `packages`, and see that `exclude` names none of its files"
    )
