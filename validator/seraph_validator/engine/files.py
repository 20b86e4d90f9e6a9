"""The one interface through which a package's files are read. Names are relative and use `/`; `""` is the root."""

from __future__ import annotations

import errno
import os
import stat
from typing import TYPE_CHECKING, Literal, Protocol

from seraph_validator.engine import limits, wording
from seraph_validator.engine.problems import Fault, Place
from seraph_validator.rules import common

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping

Kind = Literal["file", "folder", "link", "other"]


class Files(Protocol):
    root: str
    """The folder or archive, as findings show it."""

    def listing(self, folder: str) -> Mapping[str, Kind]:
        """What a folder holds, by exact name. Empty if there is no such folder; a `Fault` if it cannot be read."""

    def size(self, name: str) -> int:
        """In bytes; 0 if there is no such file."""

    def read(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        """Raises a `Fault` for anything but a readable regular file of at most `limit` bytes."""


class Folder:
    """Files on disk. Reading follows links, so a caller that forbids them asks `kind` first."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._listings: dict[str, dict[str, Kind]] = {}

    def path(self, name: str) -> str:
        return f"{self.root}/{name}" if name else self.root

    def listing(self, folder: str) -> Mapping[str, Kind]:
        if folder not in self._listings:
            try:
                with os.scandir(self.path(folder)) as entries:
                    self._listings[folder] = {entry.name: kind_of_entry(entry) for entry in entries}
            except PermissionError as error:
                raise _unreadable(folder, error) from None
            except (OSError, ValueError):
                self._listings[folder] = {}
        return self._listings[folder]

    def size(self, name: str) -> int:
        try:
            return os.stat(self.path(name)).st_size
        except (OSError, ValueError):
            return 0

    def read(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        try:
            # Looked at before opening: a named pipe would block, and a device may never end.
            status = os.stat(self.path(name))
            if not stat.S_ISREG(status.st_mode):
                what = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe, socket or device"
                message = f"{wording.quote(name)} is {what}, not a regular file"
                raise Fault(common.UNREADABLE_FILE, Place(name), message, "put a regular file in its place")
            if status.st_size > limit:
                raise too_large(name, status.st_size, limit)
            with open(self.path(name), "rb", buffering=0) as stream:
                return stream.read()
        except (OSError, ValueError) as error:
            raise _unreadable(name, error) from None


def open_files(root: str) -> Files:
    """A folder, or the members of a ZIP or wheel."""
    if os.path.isdir(root):
        return Folder(root)
    from seraph_validator.engine.archive import Archive

    return Archive(root)


def join(folder: str, name: str) -> str:
    return name if folder in ("", ".") else f"{folder.rstrip('/')}/{name}" if name else folder


def kind(files: Files, name: str) -> Kind | None:
    """What stands at `name`, in exactly that letter case on every system. The last part is not followed."""
    found: Kind | None = "folder"
    folder = ""
    for part in name.split("/") if name else ():
        found = files.listing(folder).get(part)
        if found is None:
            break
        folder = join(folder, part)
    return found


def walk(files: Files, folder: str = "", prune: Callable[[str], bool] | None = None) -> Iterator[tuple[str, Kind]]:
    """Everything below `folder`, in sorted order, part by part. Links and pruned folders are not entered."""
    pending: list[tuple[str, Kind]] = [(folder, "folder")]
    for _ in range(limits.PACKAGE_FILES + 1):
        name, found = pending.pop()
        if name != folder:
            yield name, found
        if found == "folder" and (name == folder or not (prune and prune(name))):
            pending += [(join(name, child), k) for child, k in sorted(files.listing(name).items(), reverse=True)]
        if not pending:
            return
    message = f"the package holds more than the limit of {limits.PACKAGE_FILES:,} files"
    raise Fault(common.LIMIT_EXCEEDED, Place(folder), message, "move what the host does not need out of the package")


def too_large(name: str, size: int, limit: int) -> Fault:
    message = f"{wording.quote(name)} has {size:,} bytes, more than the limit of {wording.size(limit)}"
    return Fault(common.LIMIT_EXCEEDED, Place(name), message, "shorten or split the file")


def kind_of_entry(entry: os.DirEntry[str]) -> Kind:
    if entry.is_symlink() or (os.name == "nt" and _is_junction(entry)):
        return "link"
    return "file" if entry.is_file() else "folder" if entry.is_dir() else "other"


def _is_junction(entry: os.DirEntry[str]) -> bool:
    mount_point = 0xA0000003
    return getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == mount_point


def _unreadable(name: str, error: OSError | ValueError) -> Fault:
    code, shown = getattr(error, "errno", None), wording.quote(name or ".")
    if code in (errno.ENOENT, errno.ENOTDIR):
        return Fault(
            common.MISSING_FILE, Place(name), f"{shown} does not exist", "create the file, or correct the path"
        )
    cause, hint = {
        errno.ELOOP: ("it is a loop of links", "replace the link with the file itself"),
        errno.ENAMETOOLONG: ("its name is too long", "shorten the name"),
        errno.EACCES: ("permission is denied", "give read permission to the user who runs this"),
        None: ("no file can have this name", "correct the name"),
    }.get(code) or (os.strerror(code or 0).lower(), "check the file and its disk")
    return Fault(common.UNREADABLE_FILE, Place(name), f"{shown} cannot be read: {cause}", hint)
