"""What git tracks. It is asked only when the answer matters, and once for each repository."""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePath

from seraph_validator.core import limits
from seraph_validator.core.files import Files, Folder, Kind, join, missing
from seraph_validator.core.files.paths import is_within, parents, repository_root

_NAMING_A_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


class Index:
    """The paths that one repository tracks. Arguments are absolute, and lie below its root."""

    def __init__(self, root: str, names: list[str]) -> None:
        self._root = root
        self._names = sorted(names)

    def below(self, folder: str) -> Iterator[str]:
        """The tracked files, links and submodules at or below a path."""
        name = self._name(folder)
        if self._has(name):
            yield folder
        # `0` follows `/` in sorted order.
        for inner in self._names[bisect_left(self._names, f"{name}/") : bisect_left(self._names, f"{name}0")]:
            yield os.path.join(self._root, inner)

    def holds(self, path: str) -> bool:
        """Whether a commit would bring this path: it is tracked, or has tracked files, or lies in a submodule."""
        name = self._name(path)
        is_inside = map(self._has, parents(name))
        return name == "." or any(self.below(path)) or any(is_inside)

    def _name(self, path: str) -> str:
        return _composed(PurePath(path).relative_to(self._root).as_posix())

    def _has(self, name: str) -> bool:
        position = bisect_left(self._names, name)
        return self._names[position : position + 1] == [name]


class Git:
    """Remembers the answers for one run."""

    def __init__(self) -> None:
        self._indexes: dict[str, Index | None] = {}

    def index(self, path: str) -> Index | None:
        """That of the repository around an absolute path. Empty outside any; None if git cannot tell."""
        root = repository_root(os.path.dirname(path))
        return Index(PurePath(path).anchor, []) if root is None else self.index_at(root)

    def index_at(self, root: str) -> Index | None:
        if root not in self._indexes:
            self._indexes[root] = _read_index(root)
        return self._indexes[root]

    def tracks(self, path: str) -> bool:
        path = _without_links_above(path)
        index = self.index(path)
        return index is not None and index.holds(path)


class Commit:
    """What the next commit of a repository would hold."""

    def __init__(self, root: str, index: Index) -> None:
        self._root = root
        self._index = index

    def __call__(self, path: str) -> bool:
        """A path outside the repository is none of the commit's business, and so counts as being there."""
        places = {_without_links_above(path), os.path.realpath(path)}
        return all(self._index.holds(place) for place in places if is_within(place, self._root))


class TrackedFolder(Folder):
    """A package as a fresh clone would have it, without its untracked files."""

    def __init__(
        self, root: str, is_tracked: Callable[[str], bool], unsaved: Mapping[str, bytes] | None = None
    ) -> None:
        super().__init__(root, unsaved)
        self._is_tracked = is_tracked
        self._tracked: dict[str, dict[str, Kind]] = {}

    def with_unsaved(self, unsaved: Mapping[str, bytes]) -> Files:
        return TrackedFolder(self.root, self._is_tracked, {**self._unsaved, **unsaved})

    def listing(self, folder: str) -> Mapping[str, Kind]:
        if folder not in self._tracked:
            entries = super().listing(folder).items()
            self._tracked[folder] = {name: kind for name, kind in entries if self._has(join(folder, name))}
        return self._tracked[folder]

    def read(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        if "\0" not in name and not self._has(name):
            raise missing(name)
        return super().read(name, limit)

    def _has(self, name: str) -> bool:
        return self._is_tracked(self.path(name))


def _without_links_above(path: str) -> str:
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(os.path.realpath(folder), name)


def _composed(text: str) -> str:
    """macOS may list a name in another Unicode form than git stores."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


def _read_index(root: str) -> Index | None:
    folder = os.path.join(root, ".git")
    if os.access(folder, os.X_OK) and os.path.isdir(folder) and not os.path.exists(os.path.join(folder, "HEAD")):
        return Index(root, [])
    import subprocess

    # In a hook these name the commit that is being made, which says nothing of any other repository.
    is_own = root == repository_root(os.getcwd())
    environment = {name: value for name, value in os.environ.items() if is_own or name not in _NAMING_A_REPOSITORY}
    # A folder from elsewhere may bring git settings, which must get no program run and nothing fetched.
    command = ["git", "-C", root, "-c", "core.fsmonitor=", "ls-files", "-z"]
    environment |= {
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_ALLOW_PROTOCOL": "",
        "GIT_CEILING_DIRECTORIES": os.path.dirname(root),
    }
    try:
        done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else Index(root, _composed(os.fsdecode(done.stdout)).split("\0")[:-1])
