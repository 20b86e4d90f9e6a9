"""What the server asks of the disk: whether something changed, and which paths a package reaches."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Folder, join, walk
from seraph_validator.core.files.discovery import is_tool_folder
from seraph_validator.core.files.paths import is_within

Stamp = tuple[int, ...] | None


class Footprint(NamedTuple):
    """A package as it lies on disk."""

    places: dict[str, str]
    """The real path of its folder or archive, and of whatever its links lead to, each with its name in the package."""
    stamps: int
    """A hash that changes when one of its files does."""


def stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_mode, status.st_ino


def footprint(root: str) -> Footprint:
    places = {os.path.realpath(root): ""}
    pending = list(places)
    stamps: list[tuple[str, Stamp]] = []
    while pending:
        files = Folder(place := pending.pop())
        stamps.append((place, stamp(place)))
        with suppress(ReadError):
            for name, kind in walk(files, prune=lambda folder: is_tool_folder(os.path.basename(folder))):
                stamps.append((name, None if kind == "folder" else stamp(files.path(name))))
                if kind == "link" and not _is_covered(real := files.real_path(name), places):
                    places[real] = join(places[place], name)
                    pending.append(real)
    return Footprint(places, hash(tuple(stamps)))


def _is_covered(real: str, places: Iterable[str]) -> bool:
    """A link to a folder above is not followed either, since it may lead to the whole disk."""
    return any(is_within(real, place) or is_within(place, real) for place in places)


@contextmanager
def working_in(folder: str) -> Iterator[None]:
    """Settings, baselines and messages all give paths from the working directory, as they do for `validate`."""
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)
