"""One walk over a target, which finds the files that may mark a package. Dialects decide what they are."""

import os
from collections import deque
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from seraph_validator.core.files import Kind, join, kind_of_entry, unsaved_in
from seraph_validator.core.files.gitignore import Parts, ignored_folders
from seraph_validator.core.files.paths import is_within, shown_path
from seraph_validator.options import Options
from seraph_validator.results import Skipped

if TYPE_CHECKING:
    from seraph_validator.core.files.git import Git

PYPROJECT = "pyproject.toml"
_VERSION_CONTROL = frozenset({".git", ".hg", ".svn", ".jj"})
_CACHES = frozenset({"__pycache__", "__MACOSX", ".hypothesis", ".mypy_cache", ".pytest_cache", ".ruff_cache"})
_ENVIRONMENTS = frozenset({".venv", "venv", ".tox", ".nox", ".direnv", "node_modules", "site-packages"})


class FoundFile(NamedTuple):
    folder: str
    """As findings show it: the target, then `parts`."""
    parts: Parts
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
    return name in _VERSION_CONTROL or name in _CACHES or name in _ENVIRONMENTS


def find_files(target: str, names: frozenset[str], suffixes: tuple[str, ...], options: Options) -> FoundFiles:
    """Under the reference profile every folder is searched but a linked one, as upstream does."""
    if not os.path.isdir(target):
        exists = bool(target) and os.path.lexists(target)
        folder, name = os.path.split(shown_path(target))
        files = [FoundFile(folder or ".", (), name)] if exists else []
        found = FoundFiles(target, exists, files, [], [], [])
    else:
        found = FoundFiles(target, False, [], [], [], [])
        _Walk(found, names, suffixes, options).search()
    if options.is_tracked:
        untracked = {file for file in found.files if not options.is_tracked(file.path)}
        found.files[:] = [file for file in found.files if file not in untracked]
        found.misnamed[:] = [(file, meant) for file, meant in found.misnamed if options.is_tracked(file.path)]
        found.unreadable[:] = filter(options.is_tracked, found.unreadable)
        found.skipped.extend(Skipped(file.path, "git does not track it") for file in untracked)
    found.files.sort(key=lambda file: (*file.parts, file.name))
    found.skipped.sort()
    return found


class _Walk:
    def __init__(self, found: FoundFiles, names: frozenset[str], suffixes: tuple[str, ...], options: Options) -> None:
        self._found = found
        self._names = names
        self._suffixes = suffixes
        self._options = options
        self._root = shown_path(found.target)
        self._real_root = os.path.realpath(found.target)
        self._links: deque[tuple[str, Parts]] = deque()
        self._searched: set[str] = set()
        self._unreadable: list[tuple[str, Parts]] = []
        self._marked: set[Parts] = set()
        """The folders at which other ignore patterns come into force."""

    @cached_property
    def _git(self) -> "Git":
        from seraph_validator.core.files.git import Git

        return Git()

    def search(self) -> None:
        self._descend(self._root, (), self._real_root)
        # Links come last, so a package that is also there for real is shown at its real path.
        while self._links:
            link, parts = self._links.popleft()
            real = os.path.realpath(link)
            if real in self._searched:
                continue
            if self._options.reference:
                self._found.skipped.append(Skipped(link, "the reference profile does not enter linked folders"))
            elif is_within(self._real_root, real):
                self._found.skipped.append(Skipped(link, "it links to a folder above the one being searched"))
            else:
                self._descend(link, parts, real)
        if not self._options.reference:
            self._drop_ignored()
        self._found.unreadable.extend(folder for folder, _ in self._unreadable)

    def _descend(self, root: str, root_parts: Parts, real_root: str) -> None:
        pending = [(root, root_parts, real_root, False)]
        while pending:
            folder, parts, real, in_package = pending.pop()
            entries = {} if real in self._searched else self._enter(folder, parts, real)
            # A folder that was passed over may still be reached by a link.
            if entries:
                self._searched.add(real)
            if ".gitignore" in entries or ".git" in entries:
                self._marked.add(parts)
            in_package = in_package or not self._names.isdisjoint(entries)
            for name in sorted(entries):
                kind, may_mark = entries[name], self._may_mark_package(name)
                if (kind == "file" and not may_mark) or self._is_excluded(join(folder, name)):
                    continue
                if may_mark:
                    self._note_file(FoundFile(folder, parts, name), entries)
                if kind == "folder":
                    pending.append((join(folder, name), (*parts, name), os.path.join(real, name), in_package))
                elif kind == "link" and not in_package and os.path.isdir(join(folder, name)):
                    self._links.append((join(folder, name), (*parts, name)))

    def _enter(self, folder: str, parts: Parts, real: str) -> dict[str, Kind]:
        """A folder's entries, or none if it is passed over."""
        may_skip = bool(parts) and not self._options.reference
        entries = unsaved_in(real, self._options.unsaved) if self._options.unsaved else {}
        try:
            if not entries or os.path.lexists(folder):
                with os.scandir(folder) as listing:
                    entries |= {entry.name: kind_of_entry(entry) for entry in listing}
        except OSError:
            if not (may_skip and (parts[-1] in _VERSION_CONTROL or parts[-1] in _CACHES)):
                self._unreadable.append((folder, parts))
            return {}
        if not may_skip or not self._names.isdisjoint(entries):
            return entries
        if parts[-1] in _VERSION_CONTROL:
            return entries if parts[-1] != ".git" and self._tracks_a_package_in(parts) else {}
        is_environment = parts[-1] in _ENVIRONMENTS or "pyvenv.cfg" in entries or "conda-meta" in entries
        if is_environment and not self._tracks_a_package_in(parts):
            self._found.skipped.append(Skipped(folder, "it holds installed tools"))
            return {}
        return entries

    def _tracks_a_package_in(self, parts: Parts) -> bool:
        """Git's list is asked, since walking an environment takes long, and finds only other people's packages."""
        folder = self._path(parts)
        if (index := self._git.index(folder)) is None:
            return False
        # Only a link or a submodule is tracked and a folder, and either may hold anything.
        return any(
            self._may_mark_package(os.path.basename(path)) or os.path.isdir(path) for path in index.below(folder)
        )

    def _drop_ignored(self) -> None:
        """Leave out what lies in git-ignored folders and is not tracked. A built archive, as in `dist`, is no copy."""
        found = self._found
        manifests = [file for file in found.files if file.name in self._names]
        candidates = [(file.parts, file.name) for file in (*manifests, *(file for file, _ in found.misnamed))]
        candidates += [(parts, "") for _, parts in self._unreadable]
        ignored = ignored_folders(self._real_root, (parts for parts, _ in candidates), self._marked)
        folders = {
            ignored[parts]
            for parts, name in candidates
            if parts in ignored and self._is_untracked(ignored[parts], parts, name)
        }

        def is_dropped(parts: Parts, name: str = "") -> bool:
            around = (parts[:depth] for depth in range(1, len(parts) + 1))
            return any(folder in folders and self._is_untracked(folder, parts, name) for folder in around)

        # Where every package is ignored, they are what the user came for.
        if not folders or (manifests and all(is_dropped(file.parts, file.name) for file in manifests)):
            return
        found.files[:] = [file for file in found.files if not is_dropped(file.parts, file.name)]
        found.misnamed[:] = [(file, meant) for file, meant in found.misnamed if not is_dropped(file.parts, file.name)]
        self._unreadable = [(folder, parts) for folder, parts in self._unreadable if not is_dropped(parts)]
        paths = [join(self._root, "/".join(parts)) for parts in folders]
        found.skipped[:] = [each for each in found.skipped if not each.path.startswith(tuple(f"{p}/" for p in paths))]
        found.skipped.extend(
            Skipped(path, "git ignores it, so only what is tracked there is checked") for path in paths
        )

    def _is_untracked(self, ignored: Parts, parts: Parts, name: str) -> bool:
        """By the repository that ignores the folder, since a second checkout in it tracks its own files."""
        index = self._git.index(self._path(ignored))
        return index is not None and not index.holds(self._path((*parts, name)))

    def _path(self, parts: Parts) -> str:
        return os.path.join(self._real_root, *filter(None, parts))

    def _is_excluded(self, path: str) -> bool:
        return self._options.filters is not None and self._options.filters.excludes(path)

    def _may_mark_package(self, name: str) -> bool:
        return self._is_archive(name) or name.lower().removesuffix(".txt") in self._names

    def _is_archive(self, name: str) -> bool:
        return name.lower().endswith(self._suffixes) and not name.startswith("._")

    def _note_file(self, file: FoundFile, entries: dict[str, Kind]) -> None:
        if file.name in self._names or self._is_archive(file.name):
            self._found.files.append(file)
        elif self._names.isdisjoint(entries):
            self._found.misnamed.append((file, file.name.lower().removesuffix(".txt")))
