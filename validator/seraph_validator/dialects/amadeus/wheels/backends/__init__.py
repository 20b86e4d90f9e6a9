"""Which files each build back end puts in a wheel, predicted from its settings. Nothing is built.

Each module here is a `Backend`. It knows the settings that select files, and gives up on any other.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any, Protocol

from seraph_validator.core import limits
from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Kind, join, kind
from seraph_validator.core.files.discovery import is_tool_folder
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.wheels import PlacedText

Table = Mapping[str, Any]
PATTERN_COST = 30
"""Compiling a pattern takes as long as so many comparisons."""


class Unpredictable(Exception):
    """Only a build can tell. The text completes "The wheel cannot be predicted, because ..."."""


class BuildFails(Exception):
    """The back end will build no wheel. The arguments are the cause and the remedy."""


class Project:
    """A source project's files and its `pyproject.toml`."""

    def __init__(self, context: Context, text: Text, pyproject: Table) -> None:
        self.context = context
        self.files = context.files
        self.text = text
        self.pyproject = pyproject
        self.name = str(self.table("project").get("name", ""))
        self._comparisons = 0

    def spend(self, comparisons: int) -> None:
        """Count comparisons of a file with a pattern. Raises `Unpredictable` once they would take too long."""
        self._comparisons += comparisons
        if self._comparisons > limits.PATTERN_COMPARISONS:
            raise Unpredictable("the project has too many files and patterns to compare")

    def table(self, *keys: str) -> Table:
        return table(self.pyproject, *keys)

    def kind(self, name: str) -> Kind | None:
        """A link is taken for what it leads to, if that is in the project."""
        found = kind(self.files, name)
        if found != "link":
            return found
        if self.files.listing(name):
            return "folder"
        return "file" if self.files.size(name) else None

    def walk(self, top: str, *, follows_links: bool = False) -> Iterator[str]:
        """The files at or below `top`, without caches and environments."""
        pending = [top]
        for _ in range(limits.PACKAGE_FILES):
            if not pending:
                return
            name = pending.pop()
            self.spend(2)
            if kind(self.files, name) == "link" and not (follows_links and self._is_plain_link(name)):
                raise Unpredictable(f"{quote(name)} is a link")
            found = self.kind(name)
            if found == "file":
                yield name
            elif found == "folder":
                children = sorted(self.files.listing(name), reverse=True)
                pending += [join(name, child) for child in children if not self._is_clutter(name, child)]
        raise Unpredictable(f"the project holds more than {limits.PACKAGE_FILES:,} files")

    def glob(self, folder: str, pattern: str, *, hidden: bool = True, follows_links: bool = False) -> list[str]:
        """The files that a pattern names, relative to `folder`."""
        pattern = relative(pattern)
        self.spend(PATTERN_COST + len(pattern))
        found = self.walk(join(folder, _fixed_part(pattern)), follows_links=follows_links)
        return [name for name in found if matches(below(folder, name), pattern, hidden=hidden)]

    def glob_trees(self, folder: str, pattern: str) -> list[str]:
        """The same, with everything in the folders that it names."""
        return self.glob(folder, f"{relative(pattern)}/**")

    def version_in(self, name: str, variables: str = "__version__") -> PlacedText | None:
        """The text that a Python file assigns to a variable, if it does so once and plainly."""
        try:
            text = self.context.text(relative(name))
        except ReadError:
            return None
        assignments = list(re.finditer(rf"(?m)^(?:{variables}) *(?:: *str *)?=(.*)", text.content))
        literal = re.compile(r""" *(["'])([\w.+!-]+)\1 *(?:#.*)?""")
        match = literal.fullmatch(text.content, *assignments[0].span(1)) if len(assignments) == 1 else None
        return PlacedText(match[2], text.at(*match.span(2))) if match else None

    def described_file(self, key: str) -> str | None:
        """The file inside the project that `readme` or `license` names. A plain `license` is an SPDX expression."""
        fields = self.table("project")
        name = table(fields, key).get("file", fields.get(key) if key == "readme" else None)
        is_inside = isinstance(name, str) and re.fullmatch(r"(?:\./)?\w[\w./-]*", name) and ".." not in name
        return relative(name) if is_inside else None

    def require_described_files(self) -> None:
        """The README and the licence, without which most back ends stop."""
        for name in map(self.described_file, ("readme", "license")):
            if name and not kind(self.files, name):
                raise BuildFails(
                    f"`[project]` names {quote(name)}, which does not exist", "add it, or correct its name"
                )

    def _is_plain_link(self, name: str) -> bool:
        """Whether it stays in the project, and closes no loop."""
        root, target, parent = (f"{self.files.real_path(each)}/" for each in ("", name, name.rpartition("/")[0]))
        return target.replace("\\", "/").startswith(root.replace("\\", "/")) and not parent.startswith(target)

    def _is_clutter(self, folder: str, child: str) -> bool:
        """An environment inside the import package is packed like any other folder."""
        return is_tool_folder(child) and (not folder or child.startswith((".", "__")))


class Backend(Protocol):
    NAME: str
    TABLE: str
    """How the heading of its settings begins."""

    def select(self, project: Project) -> dict[str, str]:
        """The wheel's members, each with its file in the project. Raises `Unpredictable` or `BuildFails`."""

    def dynamic_version(self, project: Project) -> PlacedText | None:
        """None if only a build can tell."""

    def remedy(self, directory: str) -> str:
        """How to have it pack the whole of a package's folder."""


def table(outer: Table, *keys: str) -> Table:
    for key in keys:
        inner = outer.get(key)
        outer = inner if isinstance(inner, dict) else {}
    return outer


def require_known(settings: Table, known: Collection[str], heading: str) -> None:
    if unknown := [key for key in settings if key not in known]:
        raise Unpredictable(f"{quote(f'{heading}.{unknown[0]}')} is set")


def strings(settings: Table, key: str) -> list[str]:
    value = settings.get(key, [])
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise Unpredictable(f"{quote(key)} is not a list of texts")
    return value


def relative(path: object) -> str:
    """A path from the settings, as a name among the project's files."""
    parts = [part for part in str(path).split("/") if part not in ("", ".")]
    if not isinstance(path, str) or ".." in parts or path.startswith("~") or "\\" in path:
        raise Unpredictable(f"{quote(path)} is not a plain path inside the project")
    return "/".join(parts)


def below(folder: str, name: str) -> str:
    return name.removeprefix(f"{folder}/") if folder else name


def rooted(folder: str, names: Iterable[str]) -> dict[str, str]:
    """Files as members of a wheel whose top is `folder`."""
    return {below(folder, name): name for name in names}


def matches(name: str, pattern: str, *, hidden: bool = True) -> bool:
    """Whether a glob names a path. `**` is any number of folders. Without `hidden`, no wildcard takes a dot file."""
    parts = name.split("/")
    is_open = [hidden or not part.startswith(".") for part in parts]
    reached = {0}
    for step in pattern.split("/"):
        if step == "**":
            for index in range(len(parts)):
                if index in reached and is_open[index]:
                    reached.add(index + 1)
        else:
            fitting = (i for i in reached if i < len(parts) and (is_open[i] or step.startswith(".")))
            reached = {index + 1 for index in fitting if fnmatchcase(parts[index], step)}
        if not reached:
            break
    return len(parts) in reached


def _fixed_part(pattern: str) -> str:
    wildcard = re.search(r"[*?\[]", pattern)
    return pattern[: wildcard.start()].rpartition("/")[0] if wildcard else pattern
