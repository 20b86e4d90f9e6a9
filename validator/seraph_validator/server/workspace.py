"""All that an editor has open: its folders, its unsaved text, and the problems to show for them."""

import codecs
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from seraph_validator import dialects
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Folder, is_file
from seraph_validator.core.files.discovery import PYPROJECT
from seraph_validator.core.files.paths import is_within, upwards
from seraph_validator.core.parsing.text import decode
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.options import Options
from seraph_validator.search import search
from seraph_validator.server.problems import Problem
from seraph_validator.server.project import Project


class Workspace:
    """Tell it what happened, which costs nothing, then `refresh`. It takes and gives real paths."""

    def __init__(self) -> None:
        self.is_watched = False
        """Whether changes on disk are reported. If not, they are looked for whenever a file is opened or saved."""
        self.problems: dict[str, list[Problem]] = {}
        self._folders: dict[str, Project] = {}
        self._strays: dict[str, Project] = {}
        """For the open files whose package lies in none of the folders."""
        self._texts: dict[str, str] = {}
        self._unedited: set[str] = set()
        self._unsaved: dict[str, bytes] = {}
        self._to_encode: set[str] = set()
        self._must_find_strays = False

    def set_folders(self, folders: Iterable[str]) -> None:
        self._folders = {each: self._folders.get(each) or Project(each, self._unsaved) for each in folders}
        self._must_find_strays = True

    def open(self, path: str, text: str) -> None:
        self.edit(path, text)
        if os.path.isfile(path):
            self._unedited.add(path)
        self._look_at_disk(path)

    def edit(self, path: str, text: str) -> None:
        self._texts[path] = text
        self._unedited.discard(path)
        self._to_encode.add(path)

    def save(self, path: str) -> None:
        self._unedited.add(path)
        self.changed_on_disk(path)
        self._look_at_disk(path)

    def close(self, path: str) -> None:
        self._texts.pop(path, None)
        self._to_encode.add(path)
        self._must_find_strays = True

    def changed_on_disk(self, path: str, *, is_new_or_gone: bool = False) -> None:
        """If `path` is itself a link, it is not resolved."""
        self._to_encode.update(each for each in self._texts if is_within(each, path))
        self._must_find_strays |= is_new_or_gone and os.path.basename(path) in dialects.manifest_names()
        for project in self._projects():
            project.changed_on_disk(path, is_new_or_gone=is_new_or_gone)

    def refresh(self) -> set[str]:
        """Bring `problems` up to date, and return the files whose problems changed."""
        while self._to_encode:
            self._encode(self._to_encode.pop())
        is_changed = self._must_find_strays
        if self._must_find_strays:
            self._must_find_strays = False
            self._find_strays()
        projects = self._projects()
        if not any([is_changed, *(project.refresh() for project in projects)]):
            return set()
        before, self.problems = self.problems, {}
        for index, project in enumerate(projects):
            inner = [each for each in projects[:index] if is_within(each.folder, project.folder)]
            for path, problems in project.problems.items():
                # Where folders lie in one another, the innermost has the say.
                if not (inner and any(each.package_of(path) for each in inner)):
                    self.problems.setdefault(path, problems)
        return {path for path in {*before, *self.problems} if before.get(path) != self.problems.get(path)}

    def package_of(self, path: str) -> tuple[Project, PackageLocation] | None:
        return next(((each, found) for each in self._projects() if (found := each.package_of(path))), None)

    def has_file(self, path: str) -> bool:
        return is_file(path, self._unsaved)

    def source_of(self, path: str) -> str:
        """A file's text with its own line ends, whether it is open or not. Empty if it cannot be read."""
        return self._texts[path] if path in self._texts else (_on_disk(path) or b"").decode(errors="replace")

    def _projects(self) -> list[Project]:
        """The innermost first."""
        return sorted([*self._folders.values(), *self._strays.values()], key=lambda each: -len(each.folder))

    def _look_at_disk(self, path: str) -> None:
        self._must_find_strays = True
        self._to_encode.update(self._texts)
        for project in self._folders.values():
            project.look_at_disk(path if self.is_watched and project.lies_in_its_folder() else None)
        for project in self._strays.values():
            project.look_at_disk()

    def _encode(self, path: str) -> None:
        before, saved = self._unsaved.pop(path, None), _on_disk(path)
        # A file that was deleted or renamed often stays open, and is not a new one until somebody types in it.
        if path in self._texts and (path not in self._unedited or saved is not None):
            self._unsaved[path] = _as_it_would_be_saved(self._texts[path], saved or b"")
        if (now := self._unsaved.get(path, saved)) != (saved if before is None else before):
            for project in self._projects():
                project.edited(path, is_new_or_gone=saved is None and (before is None or now is None))

    def _find_strays(self) -> None:
        roots = (self._stray_root(path) for path in self._texts)
        self._strays = {root: self._strays.get(root) or Project(root, self._unsaved, ["."]) for root in roots if root}

    def _stray_root(self, path: str) -> str | None:
        """The folder of the package around a file, if no folder of the workspace holds that package."""
        if any(each.package_of(path) for each in self._folders.values()):
            return None
        root = manifest = None
        for folder in upwards(os.path.dirname(path)):
            if self._may_be_package(folder):
                if any(is_within(folder, each) for each in self._folders):
                    return None
                for location in search(folder, Options(unsaved=self._unsaved)).packages:
                    found = os.path.normpath(os.path.join(location.root, location.manifest))
                    # A source project takes the place of the folder that holds its manifest.
                    if os.path.normpath(location.root) == folder and manifest in (None, found):
                        root, manifest = folder, found
        return root

    def _may_be_package(self, folder: str) -> bool:
        names = dialects.manifest_names()
        if any(self.has_file(os.path.join(folder, name)) for name in names):
            return True
        if not self.has_file(os.path.join(folder, PYPROJECT)):
            return False
        return any(any(Path(folder).glob(f"{below}/{name}")) for below in ("*", "src/*") for name in names)


def _on_disk(path: str) -> bytes | None:
    folder, name = os.path.split(path)
    with suppress(ReadError):
        return Folder(folder).read(name)
    return None


def _as_it_would_be_saved(text: str, saved: bytes) -> bytes:
    """An editor sends characters alone, and keeps the file's encoding and byte-order mark when it saves."""
    try:
        decode("", saved)
    except ReadError:
        return saved
    # No editor can save half of a surrogate pair.
    data = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace").encode()
    return codecs.BOM_UTF8 + data.removeprefix(codecs.BOM_UTF8) if saved.startswith(codecs.BOM_UTF8) else data
