"""Putting a new package on disk: all of it or nothing, and never over anything."""

from __future__ import annotations

import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from seraph_validator.dialects import DIALECTS
from seraph_validator.engine.wording import quote
from seraph_validator.options import UsageError

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping


def create_package(folder: str, files: Mapping[str, str | bytes]) -> None:
    """Write `files` in order. The folder may exist, and may hold other things. Raises `UsageError`."""
    if not folder:
        raise UsageError("the folder's name is empty: write `.` for the current folder")
    root = Path(folder)
    _require_room(root, files)
    with ExitStack() as undo:
        try:
            for name, content in files.items():
                _create(root / name, content.encode() if isinstance(content, str) else content, undo)
        except OSError as error:
            where = quote(error.filename or folder, 200)
            raise UsageError(f"{where} cannot be created: {error.strerror}; nothing was written") from None
        undo.pop_all()


def _require_room(root: Path, files: Mapping[str, object]) -> None:
    manifests = [name for markers in DIALECTS.values() for name in markers.manifests]
    for name in (*manifests, *files):
        if os.path.lexists(root / name):
            path = quote((root / name).as_posix(), 200)
            raise UsageError(f"{path} already exists, and nothing is overwritten: choose another folder")
    for inner in {parent for name in files for parent in Path(name).parents if parent.name}:
        if os.path.islink(root / inner):
            path = quote((root / inner).as_posix(), 200)
            raise UsageError(f"{path} is a link, so files would land elsewhere: choose another folder")


def _create(file: Path, content: bytes, undo: ExitStack) -> None:
    for folder in reversed(file.parents):
        if not os.path.isdir(folder):
            folder.mkdir()
            undo.callback(_try, folder.rmdir)
    with file.open("xb") as stream:
        undo.callback(_try, file.unlink)
        stream.write(content)


def _try(remove: Callable[[], None]) -> None:
    with suppress(OSError):
        remove()
