"""setuptools packs the Python files of the packages that it finds, and other files only when it is told to."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import join
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.amadeus.wheels import PlacedText
from seraph_validator.dialects.amadeus.wheels.backends import (
    PATTERN_COST,
    BuildFails,
    Project,
    Table,
    Unpredictable,
    below,
    matches,
    relative,
    require_known,
    strings,
    table,
)

NAME = "setuptools"
TABLE = "[tool.setuptools.package-data"

_SELECTING = ("packages", "package-dir", "py-modules", "package-data", "exclude-package-data", "include-package-data")
_HARMLESS = ("dynamic", "license-files", "platforms", "zip-safe")
# The folders that it passes over in a project without `src`.
_RESERVED = """
    ci bin debian doc docs documentation manpages news newsfragments changelog test tests unit_test unit_tests example
    examples scripts tools util utils python build dist venv env requirements tasks fabfile site_scons benchmark
    benchmarks exercise exercises htmlcov
"""
_ALWAYS_DATA = ("*.py", "*.pyi", "py.typed")
# The commands of `MANIFEST.in`, and the glob that each makes of a pattern.
_COMMANDS = {
    "include": "{}",
    "exclude": "{}",
    "global-include": "**/{}",
    "global-exclude": "**/{}",
    "recursive-include": "**/{}",
    "recursive-exclude": "**/{}",
    "graft": "{}/**",
    "prune": "{}/**",
}


def select(project: Project) -> dict[str, str]:
    settings = project.table("tool", "setuptools")
    _require_no_other_settings(project)
    require_known(settings, (*_SELECTING, *_HARMLESS), "tool.setuptools")
    folders = {name: relative(path) for name, path in table(settings, "package-dir").items()}
    packages, modules = _discover(project, settings, folders)
    members = {f"{name}.py": path for name, path in modules.items() if project.kind(path)}
    listed = _listed(project, packages) if settings.get("include-package-data", True) else {}
    for package, folder in packages.items():
        if project.kind(folder) != "folder":
            raise BuildFails(f"the folder of the package {quote(package)} does not exist", "correct `packages`")
        names = listed.get(package, [])
        for pattern in (*_ALWAYS_DATA, *_patterns(settings, "package-data", package)):
            names += project.glob(folder, pattern, hidden=False, follows_links=True)
        excluded = _patterns(settings, "exclude-package-data", package)
        project.spend(len(excluded) * (len(names) + 1))
        for name in names:
            path = below(folder, name)
            if matches(path, "*.py") or not any(fnmatchcase(path, pattern) for pattern in excluded):
                members[f"{package.replace('.', '/')}/{path}"] = name
    return members


def _require_no_other_settings(project: Project) -> None:
    present = project.files.listing("")
    if "setup.py" in present:
        raise Unpredictable("`setup.py` runs")
    if "setup.cfg" in present and re.search(r"(?m)^\[(?:options|metadata|build|bdist)", _read(project, "setup.cfg")):
        raise Unpredictable("`setup.cfg` has settings too")
    for requirement in strings(project.table("build-system"), "requires"):
        if not re.match(r"(?i)(?:setuptools|wheel)(?![\w.-])", requirement):
            raise Unpredictable(f"{quote(requirement)} takes part in the build")


def _read(project: Project, name: str) -> str:
    try:
        text = project.context.text(name)
    except ReadError:
        raise Unpredictable(f"{quote(name)} cannot be read") from None
    if text.has_byte_order_mark:
        raise Unpredictable(f"{quote(name)} begins with a byte-order mark")
    return text.content


def _patterns(settings: Table, key: str, package: str) -> list[str]:
    return [pattern for name in ("*", "", package) for pattern in strings(table(settings, key), name)]


def _discover(project: Project, settings: Table, folders: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """The packages with their folders, and the top-level modules with their files."""
    if "packages" not in settings and "py-modules" not in settings:
        return _discover_unaided(project, folders)
    if isinstance(settings.get("packages"), dict):
        find = table(settings, "packages", "find")
        tops = [relative(path) for path in strings(find, "where")] or [""]
        if tops[1:] or set(folders) - {""} or folders.get("", tops[0]) != tops[0]:
            raise Unpredictable("packages are looked for in several folders")
        include, exclude = strings(find, "include") or ["*"], strings(find, "exclude")
        folders = {"": tops[0]}
        found = list(_find(project, tops[0], namespaces=find.get("namespaces", True)))
        project.spend(len([*include, *exclude]) * (PATTERN_COST + len(found)))
        packages = {
            name: folder
            for name, folder in found
            if any(fnmatchcase(name, each) for each in include) and not any(fnmatchcase(name, each) for each in exclude)
        }
    else:
        packages = {name: _folder_of(name, folders) for name in strings(settings, "packages")}
    modules = {name.replace(".", "/"): f"{_folder_of(name, folders)}.py" for name in strings(settings, "py-modules")}
    return packages, modules


def _discover_unaided(project: Project, folders: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    if named := {name: folder for name, folder in folders.items() if name}:
        inner = {f"{name}.{sub}": path for name, folder in named.items() for sub, path in _find(project, folder)}
        return named | inner, {}
    top = folders.get("", "src")
    if project.kind(top) == "folder":
        stems = [name.removesuffix(".py") for name in project.files.listing(top) if name.endswith(".py")]
        return dict(_find(project, top)), {stem: join(top, f"{stem}.py") for stem in stems if stem.isidentifier()}
    names = [name for name in sorted(project.files.listing("")) if name.isidentifier() and name[0] != "_"]
    tops = [name for name in names if project.kind(name) == "folder" and name not in _RESERVED.split()]
    if tops[1:]:
        cause = f"it finds several top-level packages: {series(tops, 'and', most=4)}"
        raise BuildFails(cause, "move the package into `src`, or set `include` under `[tool.setuptools.packages.find]`")
    inner = {f"{name}.{sub}": path for name in tops for sub, path in _find(project, name)}
    found = {name: name for name in tops} | inner
    return {name: path for name, path in found.items() if all(map(str.isidentifier, name.split(".")))}, {}


def _find(project: Project, top: str, *, namespaces: bool = True) -> Iterator[tuple[str, str]]:
    holders = {name.rpartition("/")[0] for name in project.walk(top, follows_links=True)}
    seen = set()
    for holder in sorted(holders - {top}):
        folder = top
        for part in below(top, holder).split("/"):
            folder = join(folder, part)
            if "." in part or not (namespaces or project.kind(f"{folder}/__init__.py")):
                break
            if folder not in seen:
                seen.add(folder)
                yield below(top, folder).replace("/", "."), folder


def _folder_of(package: str, folders: dict[str, str]) -> str:
    parts = package.split(".")
    depth = next((depth for depth in range(len(parts), 0, -1) if ".".join(parts[:depth]) in folders), 0)
    return join(folders.get(".".join(parts[:depth]), ""), "/".join(parts[depth:]))


def _listed(project: Project, packages: dict[str, str]) -> dict[str, list[str]]:
    """The files that `MANIFEST.in` lists, by the nearest package that holds them."""
    if "MANIFEST.in" not in project.files.listing(""):
        return {}
    by_depth = sorted(packages, key=lambda package: len(packages[package]))
    owners = {name: package for package in by_depth for name in project.walk(packages[package], follows_links=True)}
    listed: set[str] = set()
    for line in re.sub("#.*", "", _read(project, "MANIFEST.in")).replace("\\\n", " ").splitlines():
        command, *patterns = line.split() or [""]
        if command not in _COMMANDS:
            continue  # with a warning, so does setuptools
        folder = relative(patterns.pop(0)) if command.startswith("recursive") and patterns else ""
        globs = [join(folder, _COMMANDS[command].format(relative(pattern))) for pattern in patterns]
        if command == "include":  # to which `**` is one folder
            globs = [glob.replace("**", "*") for glob in globs]
        project.spend(max(len(globs), 1) * (PATTERN_COST + len(owners)))
        found = {name for name in owners if any(matches(name, glob) for glob in globs)}
        listed = listed - found if command.endswith(("exclude", "prune")) else listed | found
    by_package: dict[str, list[str]] = {}
    for name in sorted(listed):
        by_package.setdefault(owners[name], []).append(name)
    return by_package


def dynamic_version(project: Project) -> PlacedText | None:
    module, _, variable = str(project.table("tool", "setuptools", "dynamic", "version").get("attr", "")).rpartition(".")
    paths = [f"{top}{module.replace('.', '/')}{end}" for top in ("src/", "") for end in ("/__init__.py", ".py")]
    path = next(filter(project.kind, paths), None)
    return project.version_in(path, re.escape(variable)) if module and path else None


def remedy(directory: str) -> str:
    name = directory.rpartition("/")[2]
    return f'write `{name} = ["**/*"]` under `[tool.setuptools.package-data]`, and see that `packages` covers it'
