"""ZIP files and wheels behind the `Files` interface. Members are read in place, and no header is taken on trust."""

import copy
import io
import os
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from seraph_validator.core import limits, wording
from seraph_validator.core.diagnostics import Place, ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Files, Kind, join, too_large
from seraph_validator.dialects import DIALECTS
from seraph_validator.dialects.amadeus.model.package import Form, Layout
from seraph_validator.dialects.amadeus.model.protocol import MANIFEST
from seraph_validator.dialects.amadeus.rules.archives import ARCHIVE_LAYOUT, DAMAGED_ARCHIVE, UNREADABLE_MEMBER

LONGEST_NAME = 1024
_DIRECTORY_BYTES = 6 * limits.MIB
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNICODE_PATH = 0x7075
_METHODS = {9: "Deflate64", 12: "bzip2", 14: "LZMA", 93: "Zstandard"}
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, OverflowError, NotImplementedError)
_BUILD_AGAIN = "build or download the archive again"
_BAD_DIRECTORY = "the archive is truncated or damaged: its list of members cannot be read"
_OTHER_FORMATS = {
    b"\x1f\x8b": "a gzip file",
    b"7z\xbc": "a 7-Zip file",
    b"Rar!": "a RAR file",
    b"version http": "a Git LFS pointer",
}


class Member(NamedTuple):
    name: str
    """As the Host's Python reads it, however unsafe."""
    kind: Kind
    info: zipfile.ZipInfo

    @property
    def path(self) -> str:
        """Where a forgiving tool would unpack it."""
        return "/".join(part for part in self.name.replace("\\", "/").split("/") if part not in ("", "."))

    @property
    def is_os_metadata(self) -> bool:
        """Whether macOS or Windows added it unasked."""
        parts = self.path.split("/")
        return (
            "__MACOSX" in parts or parts[-1].startswith("._") or parts[-1] in (".DS_Store", "Thumbs.db", "desktop.ini")
        )


class _GuardedFile(io.BufferedReader):
    """`zipfile` reads the whole directory at once and builds an object for each entry, whatever their number."""

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > _DIRECTORY_BYTES:
            raise _too_many_members()
        return super().read(size)


class Archive(Files):
    """What macOS and Windows add, and names that lead outside, are not listed; `members` has everything."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._stream = _open(root)
        self._listings: dict[str, dict[str, Kind]] = {"": {}}
        self._files: dict[str, Member] = {}
        try:
            self._zip = self._read_directory()
            self.stored_bytes = os.fstat(self._stream.fileno()).st_size
            self.members = [_member(info) for info in self._zip.infolist()]
            self._encrypted = sum(member.info.flag_bits & _ENCRYPTED for member in self.members)
            self._index()
        except ReadError:
            self.close()
            raise

    def close(self) -> None:
        self._stream.close()

    def __exit__(self, *exception: object) -> None:
        self.close()

    def listing(self, folder: str) -> Mapping[str, Kind]:
        return self._listings.get(folder, {})

    def names(self) -> list[str]:
        """Everything listed but folders, in the archive's order."""
        return list(self._files)

    def manifests(self) -> list[str]:
        """The shallowest first."""
        found = (name for name in self._files if name.rpartition("/")[2] == MANIFEST)
        return sorted(found, key=lambda name: name.count("/"))

    def member(self, name: str) -> Member:
        return self._files[name]

    def size(self, name: str) -> int:
        return self._files[name].info.file_size if name in self._files else 0

    def read(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        member = self._files.get(name)
        if member is None and name not in self._listings:
            message = f"{wording.quote(name)} is not in the archive"
            raise ReadError(common.MISSING_FILE, Place(name), message, "add it, or correct the path")
        if member is None or member.kind != "file":
            message = f"{wording.quote(name)} is not a regular file"
            raise ReadError(common.UNREADABLE_FILE, Place(name), message, "put a regular file in its place")
        if member.info.file_size > limit:
            raise too_large(name, member.info.file_size, limit)
        return b"".join(self.chunks(member))

    def head(self, name: str, size: int) -> bytes:
        return next(self.chunks(self._files[name]), b"")[:size]

    def pieces(self, name: str) -> Iterator[bytes]:
        member = self._files.get(name)
        return self.chunks(member) if member and member.kind == "file" else super().pieces(name)

    def chunks(self, member: Member) -> Iterator[bytes]:
        """A member's content, piece by piece. Raises a `ReadError` unless its size and checksum are as declared."""
        self._require_readable(member)
        # `zipfile` stops at the declared size, which would hide whatever lies beyond it.
        unbounded = copy.copy(member.info)
        unbounded.file_size += 2 * limits.MIB
        left = member.info.file_size
        try:
            with self._zip.open(unbounded) as stream:
                while chunk := stream.read(min(left + 1, limits.MIB)):
                    left -= len(chunk)
                    if left < 0:
                        break
                    yield chunk
        except _ZIP_ERRORS:
            raise _damaged(member, "is damaged: its content does not match its header or checksum") from None
        if left:
            relation = "larger" if left < 0 else "smaller"
            raise _damaged(member, f"is {relation} than the {member.info.file_size:,} bytes that the archive declares")

    def _require_readable(self, member: Member) -> None:
        if member.info.flag_bits & _ENCRYPTED:
            message = f"the archive is encrypted: a password protects {wording.counted(self._encrypted, 'member')}"
            raise ReadError(UNREADABLE_MEMBER, Place(""), message, "create it again without a password")
        # Python cannot bound the output of its other decompressors.
        if (method := member.info.compress_type) not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            message = f"the archive is compressed with {_METHODS.get(method, f'method {method}')}, not Deflate"
            raise ReadError(
                UNREADABLE_MEMBER, Place(""), message, "create it again with ordinary (Deflate) compression"
            )

    def _read_directory(self) -> zipfile.ZipFile:
        try:
            return zipfile.ZipFile(self._stream)
        except _ZIP_ERRORS:
            self._stream.seek(0)
            opening = self._stream.read(16)
        if opening.startswith(b"PK"):
            message = _BAD_DIRECTORY
        else:
            actual = next((name for magic, name in _OTHER_FORMATS.items() if opening.startswith(magic)), None)
            message = f"this is {actual}, not a ZIP archive" if actual else "this is not a ZIP archive"
        raise ReadError(
            DAMAGED_ARCHIVE, Place(""), message if opening else "the archive is an empty file", _BUILD_AGAIN
        )

    def _index(self) -> None:
        if len(self.members) > limits.PACKAGE_FILES:
            raise _too_many_members()
        if sum(member.info.compress_size for member in self.members) > self.stored_bytes:
            message = "the archive's members overlap, or claim more bytes than the file has"
            raise ReadError(DAMAGED_ARCHIVE, Place(""), message, _BUILD_AGAIN)
        for member in self.members:
            path = member.path
            if not path or len(path) > LONGEST_NAME or member.is_os_metadata or ".." in path.split("/"):
                continue
            folder, _, name = path.rpartition("/")
            if member.kind == "folder":
                self._add_folder(path)
            else:
                self._add_folder(folder)[name] = member.kind
                self._files[path] = member

    def _add_folder(self, path: str) -> dict[str, Kind]:
        if path not in self._listings:
            folder = ""
            for part in path.split("/"):
                self._listings[folder].setdefault(part, "folder")
                folder = join(folder, part)
                self._listings.setdefault(folder, {})
            if len(self._listings) > limits.PACKAGE_FILES:
                raise _too_many_members()
        return self._listings[path]


def _open(path: str) -> _GuardedFile:
    try:
        # Looked at before opening: a named pipe would block.
        if stat.S_ISREG(os.stat(path).st_mode):
            return _GuardedFile(io.FileIO(path))
        cause = "it is not a regular file"
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
    raise ReadError(
        common.UNREADABLE_FILE, Place(""), f"the archive cannot be read: {cause}", "check the path and its mode"
    )


def _member(info: zipfile.ZipInfo) -> Member:
    name = _second_name(info) or _stored_name(info)
    return Member(name, _kind(info, name), info)


def _second_name(info: zipfile.ZipInfo) -> str | None:
    """The Unicode Path field. From Python 3.12 on it overrides the stored name, so it does for the Host."""
    name, extra = None, info.extra
    while len(extra) >= 4:
        field, size = struct.unpack_from("<HH", extra)
        data, extra = extra[4 : 4 + size], extra[4 + size :]
        if field != _UNICODE_PATH:
            continue
        stored = info.orig_filename.encode("utf-8" if info.flag_bits & _UTF8_NAME else "cp437")
        try:
            if struct.unpack_from("<BL", data) == (1, zlib.crc32(stored)):
                name = data[5:].decode() or name
        except (struct.error, UnicodeError):
            raise ReadError(DAMAGED_ARCHIVE, Place(""), _BAD_DIRECTORY, _BUILD_AGAIN) from None
    return name


def _stored_name(info: zipfile.ZipInfo) -> str:
    """Finder writes UTF-8 names without the flag that says so."""
    if info.flag_bits & _UTF8_NAME or info.orig_filename.isascii():
        return info.orig_filename
    try:
        return info.orig_filename.encode("cp437").decode("utf-8")
    except UnicodeError:
        return info.orig_filename


def _kind(info: zipfile.ZipInfo, name: str) -> Kind:
    file_type = stat.S_IFMT(info.external_attr >> 16)
    if file_type not in (0, stat.S_IFREG, stat.S_IFDIR):
        return "link" if file_type == stat.S_IFLNK else "other"
    return "folder" if name.endswith(("/", "\\")) else "file"


def _damaged(member: Member, predicate: str) -> ReadError:
    place = Place("" if ".." in member.path.split("/") else member.path)
    return ReadError(DAMAGED_ARCHIVE, place, f"{wording.quote(member.name)} {predicate}", _BUILD_AGAIN)


def _too_many_members() -> ReadError:
    message = "the archive has too many members to be read"
    return ReadError(common.LIMIT_EXCEEDED, Place(""), message, "leave out what the host does not need")


def layout_of(archive: Archive, form: Form) -> Layout:
    """Raises a `ReadError` unless one manifest is clearly the package's."""
    found = archive.manifests()
    if form == "wheel" and (placed := [name for name in found if name.count("/") == 1]):
        return Layout(form, placed[0])
    if len(found) == 1 or (found and found[0].count("/") < found[1].count("/")):
        return Layout(form, found[0])
    if found:
        message = f"the archive holds several packages: {wording.series(found, 'and', most=3)}"
        raise ReadError(ARCHIVE_LAYOUT, Place(""), message, "make one archive for each package")
    if near := next((name for name in archive.names() if name.lower().removesuffix(".txt").endswith(MANIFEST)), None):
        message = (
            f"{wording.quote(near)} is not found as a manifest: the name must be exactly {wording.quote(MANIFEST)}"
        )
        raise ReadError(ARCHIVE_LAYOUT, Place(near), message, "rename it")
    names = {name.rpartition("/")[2] for name in archive.names()}
    for other in DIALECTS.values():
        if form == "zip" and not other.archive_suffixes and not names.isdisjoint(other.manifests):
            message = f"this looks like a {other.title} package, and {other.title} installs only folders"
            raise ReadError(ARCHIVE_LAYOUT, Place(""), message, "unpack it, and check the folder")
    hint = {
        "wheel": "put it in the import package, and have the build back end include it as package data",
        "zip": "put it at the root of the archive",
    }
    raise ReadError(ARCHIVE_LAYOUT, Place(""), f"the archive holds no {wording.quote(MANIFEST)}", hint[form])
