"""What a wheel, or the project that builds it, brings besides the package's own folder.

This serves a reviewer, so where a wheel cannot be predicted, whatever a build might ship or run counts.
"""

import posixpath
import re
from collections.abc import Iterator
from email import message_from_bytes
from typing import Any

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from seraph_validator.core.files import Files, kind, walk
from seraph_validator.core.files.discovery import PYPROJECT, is_tool_folder
from seraph_validator.core.parsing.text import decode
from seraph_validator.core.parsing.toml_reader import read_toml
from seraph_validator.core.values import Fields, as_list, as_mapping, leaves
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.model.installed import SitePackages
from seraph_validator.dialects.amadeus.model.package import AmadeusPackage
from seraph_validator.dialects.amadeus.rules.archives import INVALID_PROJECT
from seraph_validator.dialects.description import Cause, Right, content_digest, file_digests

_PLAIN_BUILD_TOOLS = {"flit-core", "hatchling", "pdm-backend", "poetry-core", "setuptools", "uv-build", "wheel"}
_PLAIN_BACK_ENDS = {
    "flit_core.buildapi",
    "hatchling.build",
    "pdm.backend",
    "poetry.core.masonry.api",
    "setuptools.build_meta",
    "uv_build",
}
_BUILD_FILES = ("setup.py", "setup.cfg", "hatch_build.py", "pdm_build.py", "hatch.toml")
_BUILD_TABLES = ("flit", "hatch", "pdm", "poetry", "setuptools", "uv")
_HARMLESS_FIELDS = {"version", "readme", "description"}
_HOOK_KEYS = {"hooks", "cmdclass", "script", "custom-hook", "ext-modules", "getter", "expression"}
_UNSHIPPED_KEYS = {"sdist", "envs", "exclude", "readme", "description", "scripts", "group", "license-files"}
# What back ends leave out of a flat project unless they are told otherwise.
_UNSHIPPED_NAMES = re.compile(
    r"(ci|bin|docs?|tests?|unit_?tests?|examples?|scripts|tools|utils?|build|dist|benchmarks?|tasks|setup|conftest"
    r"|noxfile|fabfile|manage)(\.py)?|\..*|.*\.egg-info|test_.*\.py"
)


def wrapping(package: AmadeusPackage) -> tuple[list[Cause], dict[str, str]]:
    """Its dependencies and build hooks; and a digest of each file that ships outside the package's folder."""
    files = package.files
    if package.form == "wheel":
        members = [name for name, found in walk(files) if found == "file"]
        texts = [files.read(name) for name in members if name.endswith(".dist-info/METADATA")]
        lines = [str(line) for text in texts for line in message_from_bytes(text).get_all("Requires-Dist", [])]
        causes = list(_dependencies(lines, "the wheel"))
        names = [name for name in members if not name.partition("/")[0].endswith(".dist-info")]
    elif package.form == "project":
        pyproject = read_toml(decode(PYPROJECT, files.read(PYPROJECT)), INVALID_PROJECT)
        hooks, site = list(_build_hooks(files, pyproject)), package.installed
        causes = [*_dependencies(_requirements(pyproject), quote(PYPROJECT)), *hooks]
        # Hooks, and fields such as dynamic dependencies, are read from files that the wheel does not hold.
        dynamic = set(map(str, as_list(_table(pyproject, "project").get("dynamic")))) - _HARMLESS_FIELDS
        if isinstance(site, SitePackages) and not (site.is_guess or hooks or dynamic):
            return causes, _predicted_beside(package, site)
        names = list(_project_files(package, pyproject))
    else:
        return [], {}
    outside = [name for name in dict.fromkeys(names) if not name.startswith(f"{package.directory}/")]
    return causes, {name.removeprefix("src/"): digest for name, digest in file_digests(files, outside).items()}


def _predicted_beside(package: AmadeusPackage, site: SitePackages) -> dict[str, str]:
    """By their names in the wheel: the files that come from outside the package's folder, or go outside it."""
    names = [
        name
        for name, source in site.sources.items()
        if not (name.startswith(f"{site.directory}/") and source.name.startswith(f"{package.directory}/"))
    ]
    return file_digests(site, names)


def _table(pyproject: Fields, *keys: str) -> Fields:
    for key in keys:
        pyproject = as_mapping(pyproject.get(key))
    return pyproject


def _requirements(pyproject: Fields) -> list[str]:
    project = _table(pyproject, "project")
    lines = [str(line) for line in as_list(project.get("dependencies"))]
    # A project can require its own extras.
    if canonicalize_name(str(project.get("name"))) in map(_name, lines):
        lines += [str(line) for _, line in leaves(project.get("optional-dependencies", {}))]
    for name, spec in _table(pyproject, "tool", "poetry", "dependencies").items():
        if name != "python":
            lines += [_poetry_requirement(name, each) for each in (spec if isinstance(spec, list) else [spec])]
    # uv takes what it installs, and what it builds with, from these sources.
    used = {_name(str(line)) for line in (*lines, *as_list(_table(pyproject, "build-system").get("requires")))}
    for name, spec in _table(pyproject, "tool", "uv", "sources").items():
        places = (value for route, value in leaves(spec) if {"git", "url", "path", "index"} & set(route))
        lines += [f"{name} @ {place}" for place in places if _name(name) in used]
    return lines


def _poetry_requirement(name: str, spec: object) -> str:
    """Without its version. Poetry's own conditions stand where a marker would."""
    sources = [str(value) for route, value in leaves(spec) if {"git", "url", "path", "source"} & set(route)]
    table = as_mapping(spec)
    conditions = [str(table["markers"])] if table.get("markers") else []
    conditions += [f'{key} == "{table[key]}"' for key in ("python", "platform", "optional") if table.get(key)]
    line = " @ ".join([_name(name), *sources])
    return f"{line} ; {' and '.join(conditions)}" if conditions else line


def _name(line: str) -> str:
    return canonicalize_name(re.split(r"[^\w.-]", line.strip())[0])


def _dependencies(lines: list[str], owner: str) -> Iterator[Cause]:
    """Another version of a dependency is nothing new. Another source, extra or environment marker is."""
    for line in lines:
        try:
            requirement = Requirement(line)
            if _needs_an_extra(requirement.marker) and not any("[" in other for other in lines):
                continue
            extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
            name = _name(line) + extras + (f" @ {requirement.url}" if requirement.url else "")
            if requirement.marker:
                name += f" ; {requirement.marker}"
        except (ValueError, RecursionError):
            name = line
        yield Cause(Right("dependency", name), "implied", owner)


def _needs_an_extra(marker: Marker | None) -> bool:
    """Only for the plain form that back ends write: anything else may hold on some machine."""
    return bool(re.fullmatch(r'((\([^()]*\)|[^()]*) and )?extra == "[^"]+"', str(marker))) and (
        " or " not in re.sub(r"\([^()]*\)", "", str(marker))
    )


def _build_hooks(files: Files, pyproject: Fields) -> Iterator[Cause]:
    def hook(name: str, *content: Any) -> Cause:
        return Cause(Right("build_hook", name, content_digest(name, *content)), "implied", "the build")

    system = _table(pyproject, "build-system")
    for line in map(str, as_list(system.get("requires"))):
        if _name(line) not in _PLAIN_BUILD_TOOLS or "@" in line:
            yield hook(line if "@" in line else _name(line))
    back_end = str(system.get("build-backend", "setuptools.build_meta"))
    if back_end not in _PLAIN_BACK_ENDS or "backend-path" in system:
        yield hook(back_end, system.get("backend-path"))
    for name, digest in file_digests(files, [name for name in _BUILD_FILES if name in files.listing("")]).items():
        yield hook(name, digest)
    for route, value in _build_settings(pyproject):
        if _HOOK_KEYS & set(route) or (route[-2:], value) == (("version", "source"), "code") or route[-1] == "build":
            yield hook(".".join(["tool", *map(str, route)]), value)


def _build_settings(pyproject: Fields) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Every value in the back ends' tables that can bear on a wheel. An empty table counts: it can switch a hook on."""
    pending: list[tuple[tuple[Any, ...], Any]] = [((name,), _table(pyproject, "tool", name)) for name in _BUILD_TABLES]
    while pending:
        route, value = pending.pop()
        if value and isinstance(value, dict):
            pending += [((*route, key), inner) for key, inner in value.items() if key not in _UNSHIPPED_KEYS]
        elif value and isinstance(value, list):
            pending += [(route, inner) for inner in value]
        else:
            yield route, value


def _project_files(package: AmadeusPackage, pyproject: Fields) -> Iterator[str]:
    """The package's neighbours, and whatever the build's settings name."""
    files, parent = package.files, posixpath.dirname(package.directory)
    for name in files.listing(parent):
        if parent:
            yield from _files_at(files, f"{parent}/{name}")
        elif not _UNSHIPPED_NAMES.fullmatch(name):
            found = list(_files_at(files, name))
            if any(each.endswith((".py", ".pyc", ".pyd", ".so", ".pth")) for each in found):
                yield from found
    named = [text for route, value in _build_settings(pyproject) for text in (route[-1], value)]
    for text in map(str, [*named, *as_list(_table(pyproject, "build-system").get("backend-path"))]):
        # Of a pattern, the folder in which it starts.
        path = posixpath.normpath(re.sub(r"[^/]*[*?\[].*", "", text).strip("/"))
        if path != ".":
            yield from _files_at(files, path)
            yield from _files_at(files, path.replace(".", "/") + ".py")


def _files_at(files: Files, path: str) -> Iterator[str]:
    """The file at a path, or those below it. Links are followed, as a build follows them."""
    parent, name = posixpath.split(path)
    if name not in files.listing(parent) or is_tool_folder(name) or name.endswith(".egg-info"):
        return
    if not files.listing(path):
        if kind(files, path) != "folder":
            yield path
        return
    for inner, found in walk(files, path, lambda folder: is_tool_folder(posixpath.basename(folder))):
        if found == "file" or (found == "link" and not files.listing(inner)):
            yield inner
        elif found == "link":
            yield from (name for name, deeper in walk(files, inner) if deeper == "file")
