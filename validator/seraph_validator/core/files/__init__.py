"""The one interface through which a package's files are read. Names are relative and use `/`; `""` is the root."""

from __future__ import annotations

import errno
import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Literal, TypeVar

from seraph_validator.core import limits, wording
from seraph_validator.core.diagnostics import Place, ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files.paths import is_within

Kind = Literal["file", "folder", "link", "other"]
AnyFiles = TypeVar("AnyFiles", bound="Files")


class Files(ABC):
    """Use it in a `with` statement, since an archive must be closed."""

    root: str
    """The folder or archive, as findings show it."""

    @abstractmethod
    def listing(self, folder: str) -> Mapping[str, Kind]:
        """What a folder holds, by exact name. Empty if there is no such folder; a `ReadError` if it is unreadable."""

    @abstractmethod
    def size(self, name: str) -> int:
        """In bytes; 0 if there is no such file."""

    @abstractmethod
    def read(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        """Raises a `ReadError` for anything but a readable regular file of at most `limit` bytes."""

    def head(self, name: str, size: int) -> bytes:
        """The first bytes of a regular file, however large it is. Raises a `ReadError` if it cannot be read."""
        return self.read(name, self.size(name))[:size]

    def pieces(self, name: str) -> Iterator[bytes]:
        """A regular file's content, however large it is. Raises a `ReadError` if it cannot be read."""
        yield self.read(name, self.size(name))

    def real_path(self, name: str) -> str:
        """What identifies a file, since links and overlapping targets reach one file under several names."""
        return name

    def with_unsaved(self, unsaved: Mapping[str, bytes]) -> Files:
        """These files with some edited or added, by real path. Files that cannot be edited stay as they are."""
        return self

    def why_not_editable(self, name: str) -> str | None:
        return None

    def __enter__(self: AnyFiles) -> AnyFiles:
        return self

    def __exit__(self, *exception: object) -> None:
        return None


class Folder(Files):
    """Files on disk, or `unsaved` in their place. Reading follows links, so a caller that forbids them asks `kind`."""

    def __init__(self, root: str, unsaved: Mapping[str, bytes] | None = None) -> None:
        self.root = root
        self._unsaved = unsaved or {}
        self._listings: dict[str, dict[str, Kind]] = {}
        self._sizes: dict[str, int] = {}

    def path(self, name: str) -> str:
        return f"{self.root}/{name}" if name else self.root

    def real_path(self, name: str) -> str:
        return os.path.realpath(self.path(name))

    def leads_outside(self, name: str) -> bool:
        return not is_within(self.real_path(name), self.real_path(""))

    def with_unsaved(self, unsaved: Mapping[str, bytes]) -> Files:
        return Folder(self.root, {**self._unsaved, **unsaved})

    def why_not_editable(self, name: str) -> str | None:
        if self.leads_outside(name):
            return "a link puts it outside the package"
        path = self.path(name)
        if self._unsaved_content(name) is not None and not os.path.exists(path):
            return None
        return "it is read-only" if is_read_only(path) else None

    def listing(self, folder: str) -> Mapping[str, Kind]:
        if folder not in self._listings:
            self._listings[folder] = self._unsaved_in(folder)
            try:
                with os.scandir(self.path(folder)) as entries:
                    self._listings[folder] |= {entry.name: kind_of_entry(entry) for entry in entries}
            except PermissionError as error:
                del self._listings[folder]
                raise _unreadable(folder, error) from None
            except (OSError, ValueError):
                pass
        return self._listings[folder]

    def size(self, name: str) -> int:
        if (content := self._unsaved_content(name)) is not None:
            return len(content)
        if name not in self._sizes:
            try:
                self._sizes[name] = os.stat(self.path(name)).st_size
            except (OSError, ValueError):
                return 0
        return self._sizes[name]

    def read(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        if (content := self._unsaved_content(name)) is not None:
            if len(content) > limit:
                raise too_large(name, len(content), limit)
            return content
        if self._unsaved_in(name):
            raise not_regular(name, "a folder")
        try:
            # Looked at before opening: a named pipe would block, and a device may never end.
            status = os.stat(self.path(name))
            if not stat.S_ISREG(status.st_mode):
                raise not_regular(name, "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe, socket or device")
            if status.st_size > limit:
                raise too_large(name, status.st_size, limit)
            with open(self.path(name), "rb", buffering=0) as stream:
                return stream.read()
        except (OSError, ValueError) as error:
            raise _unreadable(name, error) from None

    def head(self, name: str, size: int) -> bytes:
        if (content := self._unsaved_content(name)) is not None:
            return content[:size]
        try:
            with open(self.path(name), "rb") as stream:
                return stream.read(size)
        except (OSError, ValueError) as error:
            raise _unreadable(name, error) from None

    def pieces(self, name: str) -> Iterator[bytes]:
        if self.size(name) <= limits.MIB or self._unsaved_content(name) is not None:
            yield self.read(name, max(self.size(name), limits.FILE_BYTES))
            return
        try:
            with open(self.path(name), "rb", buffering=0) as stream:
                yield from iter(lambda: stream.read(limits.MIB), b"")
        except OSError as error:
            raise _unreadable(name, error) from None

    def _unsaved_content(self, name: str) -> bytes | None:
        return self._unsaved.get(self.real_path(name)) if self._unsaved and "\0" not in name else None

    def _unsaved_in(self, folder: str) -> dict[str, Kind]:
        if not self._unsaved or "\0" in folder:
            return {}
        return dict(self._unsaved_listings.get(self.real_path(folder), {}))

    @cached_property
    def _unsaved_listings(self) -> dict[str, dict[str, Kind]]:
        """By real path. `--fix` may hold thousands of drafts, and each file that is read asks here."""
        listings: dict[str, dict[str, Kind]] = {}
        for path in self._unsaved:
            found: Kind = "file"
            while (split := os.path.split(path))[1]:
                path, name = split
                listings.setdefault(path, {})[name], found = found, "folder"
        return listings


def is_file(path: str, unsaved: Mapping[str, bytes]) -> bool:
    return os.path.isfile(path) or (bool(unsaved) and "\0" not in path and os.path.realpath(path) in unsaved)


def unsaved_in(real_folder: str, unsaved: Mapping[str, bytes]) -> dict[str, Kind]:
    """The entries that a folder has because of unsaved files."""
    prefix = os.path.join(real_folder, "")
    below = (path.removeprefix(prefix).partition(os.sep) for path in unsaved if path.startswith(prefix))
    return {name: "folder" if deeper else "file" for name, deeper, _ in below}


def join(folder: str, name: str) -> str:
    return name if folder in ("", ".") else f"{folder.rstrip('/')}/{name}" if name else folder


def kind(files: Files, name: str) -> Kind | None:
    """What stands at `name`, in exactly that letter case on every system. The last part is not followed."""
    if not name:
        return "folder"
    found: Kind | None = None
    folder = ""
    for part in name.split("/"):
        found = files.listing(folder).get(part)
        if found is None:
            break
        folder = join(folder, part)
    return found


def first_non_folder(files: Files, name: str) -> Kind | None:
    """The first thing on the way to `name` that is not a folder, such as a link."""
    folder = ""
    for part in filter(None, name.split("/")):
        if (found := files.listing(folder).get(part)) != "folder":
            return found
        folder = join(folder, part)
    return None


def walk(files: Files, folder: str = "", prune: Callable[[str], bool] | None = None) -> Iterator[tuple[str, Kind]]:
    """Everything below `folder`, in sorted order, part by part. Links and pruned folders are not entered.

    Raises a `ReadError` for a folder that cannot be read, and for too many files or levels.
    """
    pending: list[tuple[str, Kind]] = [(folder, "folder")]
    for _ in range(limits.PACKAGE_FILES + 1):
        name, found = pending.pop()
        if name != folder:
            yield name, found
        if found == "folder" and (name == folder or not (prune and prune(name))):
            if name.count("/") >= limits.FOLDER_DEPTH:
                message = f"folders are nested deeper than the limit of {limits.FOLDER_DEPTH} levels"
                raise ReadError(common.LIMIT_EXCEEDED, Place(name.partition("/")[0]), message, "flatten them")
            pending += [(join(name, child), k) for child, k in sorted(files.listing(name).items(), reverse=True)]
        if not pending:
            return
    message = f"the package holds more than the limit of {limits.PACKAGE_FILES:,} files"
    raise ReadError(
        common.LIMIT_EXCEEDED, Place(folder), message, "move what the host does not need out of the package"
    )


def missing(name: str) -> ReadError:
    message = f"{wording.quote(name or '.')} does not exist"
    return ReadError(common.MISSING_FILE, Place(name), message, "create the file, or correct the path")


def not_regular(name: str, what: str) -> ReadError:
    message = f"{wording.quote(name)} is {what}, not a regular file"
    return ReadError(common.UNREADABLE_FILE, Place(name), message, "put a regular file in its place")


def too_large(name: str, size: int, limit: int) -> ReadError:
    message = f"{wording.quote(name)} has {size:,} bytes, more than the limit of {wording.size(limit)}"
    return ReadError(common.LIMIT_EXCEEDED, Place(name), message, "shorten or split the file")


def is_read_only(path: str | os.PathLike[str]) -> bool:
    # Root has access to everything, so the file's own marking counts too.
    return not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222)


def kind_of_entry(entry: os.DirEntry[str]) -> Kind:
    if entry.is_symlink() or (os.name == "nt" and _is_junction(entry)):
        return "link"
    return "file" if entry.is_file() else "folder" if entry.is_dir() else "other"


def _is_junction(entry: os.DirEntry[str]) -> bool:
    mount_point = 0xA0000003
    return getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == mount_point


def _unreadable(name: str, error: OSError | ValueError) -> ReadError:
    code, shown = getattr(error, "errno", None), wording.quote(name or ".")
    if code in (errno.ENOENT, errno.ENOTDIR):
        return missing(name)
    cause, hint = {
        errno.ELOOP: ("it is a loop of links", "replace the link with the file itself"),
        errno.ENAMETOOLONG: ("its name is too long", "shorten the name"),
        errno.EACCES: ("permission is denied", "give read permission to the user who runs this"),
        None: ("no file can have this name", "correct the name"),
    }.get(code) or (os.strerror(code or 0).lower(), "check the file and its disk")
    return ReadError(common.UNREADABLE_FILE, Place(name), f"{shown} cannot be read: {cause}", hint)
