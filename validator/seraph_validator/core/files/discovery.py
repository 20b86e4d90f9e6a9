"""One walk over a target, which finds the files that may mark a package. Dialects decide what they are."""

import os
from collections import deque
from pathlib import PurePath
from typing import NamedTuple

from seraph_validator.core.files import join, kind_of_entry
from seraph_validator.options import Options
from seraph_validator.results import Skipped

PYPROJECT = "pyproject.toml"
_CACHES = frozenset(
    {".git", ".hg", ".svn", ".jj", "__pycache__", "__MACOSX", ".hypothesis"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache"}
)
_ENVIRONMENTS = frozenset({".venv", "venv", ".tox", ".nox", ".direnv", "node_modules", "site-packages"})


class FoundFile(NamedTuple):
    folder: str
    """As findings show it: the target, then `parts`."""
    parts: tuple[str, ...]
    name: str

    @property
    def path(self) -> str:
        return join(self.folder, self.name)


class FoundFiles(NamedTuple):
    """What lies at one target. A target that is a file is its own only one."""

    target: str
    is_file: bool
    files: list[FoundFile]
    misnamed: list[tuple[FoundFile, str]]
    """Files such as `Manifest.yaml`, each with the name that was probably meant."""
    unreadable: list[str]
    skipped: list[Skipped]


def is_tool_folder(name: str) -> bool:
    """Whether a folder's name shows that it belongs to version control, a cache or an environment."""
    return name in _CACHES or name in _ENVIRONMENTS


def find_files(target: str, names: frozenset[str], suffixes: tuple[str, ...], options: Options) -> FoundFiles:
    """Under the reference profile tool folders are searched and linked folders are not, as upstream does."""
    path = PurePath(target)
    if not os.path.isdir(target):
        exists = bool(target) and os.path.lexists(target)
        return FoundFiles(
            target, exists, [FoundFile(path.parent.as_posix(), (), path.name)] if exists else [], [], [], []
        )
    walk = _Walk(FoundFiles(target, False, [], [], [], []), names, suffixes, options)
    walk.search(path.as_posix())
    walk.found.files.sort(key=lambda file: (*file.parts, file.name))
    walk.found.skipped.sort()
    return walk.found


class _Walk:
    def __init__(self, found: FoundFiles, names: frozenset[str], suffixes: tuple[str, ...], options: Options) -> None:
        self.found = found
        self._names = names
        self._suffixes = suffixes
        self._options = options
        self._links: deque[tuple[str, tuple[str, ...]]] = deque()
        self._searched: set[str] = set()

    def search(self, root: str) -> None:
        real_root = os.path.realpath(root)
        self._descend(root, (), real_root)
        # Links come last, so a package that is also there for real is shown at its real path.
        while self._links:
            link, parts = self._links.popleft()
            real = os.path.realpath(link)
            if real in self._searched:
                continue
            if self._options.reference:
                self.found.skipped.append(Skipped(link, "the reference profile does not enter linked folders"))
            elif PurePath(real_root).is_relative_to(real):
                self.found.skipped.append(Skipped(link, "it links to a folder above the one being searched"))
            else:
                self._descend(link, parts, real)

    def _descend(self, root: str, root_parts: tuple[str, ...], real_root: str) -> None:
        pending = [(root, root_parts, real_root, False)]
        while pending:
            folder, parts, real, in_package = pending.pop()
            entries = {} if real in self._searched else self._enter(folder, parts)
            self._searched.add(real)
            in_package = in_package or not self._names.isdisjoint(entries)
            for name in sorted(entries):
                kind = kind_of_entry(entries[name])
                if self._options.filters and self._options.filters.excludes(join(folder, name)):
                    continue
                self._note_file(folder, parts, name, entries)
                if kind == "folder":
                    pending.append((join(folder, name), (*parts, name), os.path.join(real, name), in_package))
                elif kind == "link" and not in_package and os.path.isdir(entries[name].path):
                    self._links.append((join(folder, name), (*parts, name)))

    def _enter(self, folder: str, parts: tuple[str, ...]) -> dict[str, os.DirEntry[str]]:
        may_skip = bool(parts) and not self._options.reference
        if may_skip and parts[-1] in _CACHES:
            return {}
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:
            self.found.unreadable.append(folder)
            return {}
        is_named_like_one = may_skip and parts[-1] in _ENVIRONMENTS
        # Somebody may well call a package `venv`; nobody hides one.
        if is_named_like_one and not parts[-1].startswith(".") and not self._names.isdisjoint(entries):
            is_named_like_one = False
        if is_named_like_one or (may_skip and ("pyvenv.cfg" in entries or "conda-meta" in entries)):
            self.found.skipped.append(Skipped(folder, "it holds installed tools"))
            return {}
        return entries

    def _note_file(self, folder: str, parts: tuple[str, ...], name: str, entries: dict[str, os.DirEntry[str]]) -> None:
        lowered = name.lower()
        if name in self._names or (lowered.endswith(self._suffixes) and not name.startswith("._")):
            self.found.files.append(FoundFile(folder, parts, name))
        elif (meant := lowered.removesuffix(".txt")) in self._names and self._names.isdisjoint(entries):
            self.found.misnamed.append((FoundFile(folder, parts, name), meant))
