"""hatchling packs whole folders, less what `.gitignore` and its own patterns exclude."""

import os
import re
from collections.abc import Iterator

from seraph_validator.core.files import join
from seraph_validator.core.values import leaves
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.wheels import PlacedText
from seraph_validator.dialects.amadeus.wheels.backends import (
    BuildFails,
    Project,
    Table,
    Unpredictable,
    relative,
    require_known,
    strings,
    table,
)
from seraph_validator.dialects.amadeus.wheels.backends.gitignore import ignore_files, matched

NAME = "hatchling"
TABLE = "[tool.hatch.build"

_SELECTING = ("packages", "only-include", "include", "exclude", "artifacts", "sources", "force-include")
_SWITCHES = ("only-packages", "ignore-vcs")
_HARMLESS = ("targets", "directory", "reproducible", "dev-mode-dirs", "dev-mode-exact", "core-metadata-version")
_ALWAYS_EXCLUDED = ("*.py[cdo]", "/dist")


def select(project: Project) -> dict[str, str]:
    project.require_described_files()
    build = project.table("tool", "hatch", "build")
    settings = {**build, **table(build, "targets", "wheel")}
    if "hatch.toml" in project.files.listing(""):
        raise Unpredictable("`hatch.toml` has settings too")
    _require_allowed_references(project)
    if "hooks" in settings:
        raise Unpredictable("a build hook runs")
    require_known(settings, (*_SELECTING, *_SWITCHES, *_HARMLESS), "tool.hatch.build")
    packages = [relative(path) for path in strings(settings, "packages")]
    tops = [relative(path) for path in strings(settings, "only-include")] or packages
    if not tops and not strings(settings, "include"):
        tops = packages = _default_packages(project, settings)
    renames = _renames(settings, packages)
    selected = _selected(project, settings, tops)
    project.spend((len(renames) + len(tops)) * len(selected) // 10)
    members = {_renamed(name, renames): name for name in selected}
    for source, target in table(settings, "force-include").items():
        project.spend(len(renames))
        forced = {_renamed(member, renames): name for member, name in _forced(project, source, target)}
        # A single file replaces another. Releases differ on what a folder does.
        if project.kind(relative(source)) == "folder" and (twice := forced.keys() & members.keys()):
            raise Unpredictable(f"{quote(min(twice))} is packed twice")
        members |= forced
    return members


def _require_allowed_references(project: Project) -> None:
    fields = project.table("project")
    lines = leaves([fields.get("dependencies"), fields.get("optional-dependencies")])
    direct = next((match for _, line in lines if (match := re.match(r"([\w.-]+)[^;@]*@ *\S+:", str(line)))), None)
    if direct and not project.table("tool", "hatch", "metadata").get("allow-direct-references"):
        remedy = "require it by name, or set `allow-direct-references = true` under `[tool.hatch.metadata]`"
        raise BuildFails(f"the dependency {quote(direct[1])} comes from a URL", remedy)


def _default_packages(project: Project, settings: Table) -> list[str]:
    written = re.sub(r"[^\w.]+", "_", project.name)
    for module in (written, re.sub(r"[_.]+", "_", written).lower()):
        for folder in (module, f"src/{module}"):
            if project.kind(f"{folder}/__init__.py"):
                return [folder]
        if project.kind(f"{module}.py"):
            return [f"{module}.py"]
        if any(project.kind(f"{folder}/{module}/__init__.py") for folder in project.files.listing("")):
            raise Unpredictable("hatchling takes the project for a namespace package")
    if settings.get("force-include"):
        return []
    cause = f"it finds no {quote(f'{module}/__init__.py')}, the package that the project's name suggests"
    raise BuildFails(cause, "name the package's folder in `packages`, under `[tool.hatch.build.targets.wheel]`")


def _selected(project: Project, settings: Table, tops: list[str]) -> list[str]:
    include = strings(settings, "include")
    if include and not tops:
        candidates = list(_files(project, ""))
        wanted = matched(project, include, candidates)
    else:
        candidates = [name for top in tops for name in _files(project, top)]
        wanted = set(candidates)
    wanted -= matched(project, [*_ALWAYS_EXCLUDED, *_ignored(project, settings), *strings(settings, "exclude")], wanted)
    if settings.get("only-packages"):
        wanted = {name for name in wanted if project.kind(join(name.rpartition("/")[0], "__init__.py"))}
    wanted |= matched(project, strings(settings, "artifacts"), candidates)
    return [name for name in candidates if name in wanted or name in tops]


def _files(project: Project, top: str) -> Iterator[str]:
    return (name for name in project.walk(top, follows_links=True) if not name.endswith("/.DS_Store"))


def _ignored(project: Project, settings: Table) -> list[str]:
    """Only the nearest `.gitignore` counts, as if it lay in the project, unless it covers the project itself."""
    if settings.get("ignore-vcs"):
        return []
    if ".hgignore" in project.files.listing(""):
        raise Unpredictable("`.hgignore` may exclude files")
    _, patterns = next(ignore_files(project), ("", []))
    return [] if matched(project, patterns, [os.path.abspath(project.files.root).replace("\\", "/")]) else patterns


def _renames(settings: Table, packages: list[str]) -> list[tuple[str, str]]:
    sources = settings.get("sources")
    if not isinstance(sources, dict):
        sources = dict.fromkeys(strings(settings, "sources"), "")
    renames = {relative(old): relative(new) for old, new in sources.items()}
    renames |= {path.rpartition("/")[0]: "" for path in packages if "/" in path and path not in renames}
    return sorted(renames.items())


def _renamed(name: str, renames: list[tuple[str, str]]) -> str:
    for old, new in renames:
        if not old or name.startswith(f"{old}/"):
            return join(new, name.removeprefix(old).lstrip("/"))
    return name


def _forced(project: Project, written: str, target: object) -> Iterator[tuple[str, str]]:
    if written.startswith("/"):
        raise Unpredictable(f"{quote(written)} is not a plain path inside the project")
    source = relative(written)
    if not project.kind(source):
        raise BuildFails(f"`force-include` names {quote(written)}, which does not exist", "correct the path")
    for name in _files(project, source):
        yield join(relative(target), name.removeprefix(source).lstrip("/")), name


def dynamic_version(project: Project) -> PlacedText | None:
    settings = project.table("tool", "hatch", "version")
    return project.version_in(settings["path"], "__version__|VERSION") if list(settings) == ["path"] else None


def remedy(directory: str) -> str:
    return (
        f"list {quote(directory)} in `packages` under `[tool.hatch.build.targets.wheel]`, "
        "and see that neither `exclude` nor `.gitignore` names its files"
    )
