"""Which of an interpreter's packages the one under test may import. A Host installs only those that it declares."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from seraph_conformance.amadeus_protocol.launch import Interpreter
from seraph_conformance.amadeus_protocol.package import TargetPackage

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


def declared_requirements(package: TargetPackage, without_a_project: list[str] | None) -> list[str] | None:
    """None if they are not known. A plain folder has nowhere to declare any, and gets `without_a_project`."""
    if package.folder is None:
        return wheel_requirements(package.root)
    if project := project_of(package.folder):
        return project_requirements(project)
    return without_a_project


def project_of(folder: Path) -> Path | None:
    """The source project that holds this import package, at its top or under `src`."""
    roots = [folder, *folder.parents[: 2 if folder.parent.name == "src" else 1]]
    return next((root for root in roots if any((root / name).is_file() for name in _PROJECT_FILES)), None)


def project_requirements(project: Path) -> list[str] | None:
    """The project's dependencies and its own name. None if only a build could tell."""
    try:
        table = tomllib.loads((project / "pyproject.toml").read_text("utf-8"))["project"]
        if "dependencies" in table.get("dynamic", ()):
            return None
        return [str(each) for each in (table["name"], *table.get("dependencies", ()))]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


def wheel_requirements(wheel: Path) -> list[str] | None:
    found = next(iter(metadata.distributions(path=[str(wheel)])), None)
    return None if found is None else found.requires or []


def link_dependencies(requirements: Iterable[str], interpreter: Interpreter, folder: Path) -> bool:
    """Fill `folder` with links to these distributions and all that they require. False if that cannot be done."""
    folder.mkdir()
    try:
        for distribution in _required(requirements, interpreter):
            if not distribution.files:
                return False
            for name in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
                source = Path(str(distribution.locate_file(name)))
                if source.exists() and not os.path.lexists(folder / name):
                    _link(source, folder / name)
    except (OSError, InvalidRequirement):
        return False
    return True


def _link(source: Path, link: Path) -> None:
    """Windows allows most users no links, so it gets a copy."""
    if os.name != "nt":
        link.symlink_to(source)
    elif source.is_dir():
        shutil.copytree(source, link)
    else:
        shutil.copy2(source, link)


def _required(requirements: Iterable[str], interpreter: Interpreter) -> Iterator[metadata.Distribution]:
    path = [str(folder) for folder in interpreter.site_folders]
    python = {"python_full_version": interpreter.version, "python_version": interpreter.version.rpartition(".")[0]}
    waiting, seen = [(line, "") for line in requirements], set()
    while waiting:
        line, asked_by_extra = waiting.pop()
        requirement = Requirement(line)
        if requirement.marker and not requirement.marker.evaluate({**python, "extra": asked_by_extra}):
            continue
        for extra in ("", *requirement.extras):
            if (key := (canonicalize_name(requirement.name), extra)) not in seen:
                seen.add(key)
                for distribution in metadata.distributions(name=requirement.name, path=path):
                    waiting += [(each, extra) for each in distribution.requires or ()]
                    yield distribution
