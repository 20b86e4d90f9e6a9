"""Paths on this machine, as text. `pathlib` takes longer to import than a package takes to check."""

import os
from collections.abc import Iterator


def shown_path(path: str) -> str:
    """As findings show it: with `/`, and no empty or `.` parts. `..` stays, since a link may come before it."""
    drive, rest = os.path.splitdrive(path.replace(os.sep, "/"))
    parts = "/".join(part for part in rest.split("/") if part not in ("", "."))
    return drive + ("/" if rest.startswith("/") else "") + parts or "."


def relative_path(path: str | os.PathLike[str], start: str | os.PathLike[str] = ".") -> str:
    """The way to a path from a folder, with `/`. There is none to another Windows drive, so that stays absolute."""
    try:
        return shown_path(os.path.relpath(path, start))
    except ValueError:
        return shown_path(os.path.abspath(path))


def parents(path: str) -> Iterator[str]:
    """The folders that a path names above its last part, nearest first. A relative path ends at `.`."""
    path = shown_path(path)
    while path != (path := os.path.dirname(path) or "."):
        yield path


def is_within(path: str, folder: str) -> bool:
    """Whether an absolute path is the folder, or lies below it."""
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))


def folders_up_to_repository_root(folder: str) -> Iterator[str]:
    """An absolute folder and its parents, ending at the one that holds `.git`, or else at the top."""
    while True:
        yield folder
        if is_repository_root(folder) or folder == (folder := os.path.dirname(folder)):
            return


def is_repository_root(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, ".git"))


def repository_root(path: str) -> str | None:
    *_, top = folders_up_to_repository_root(path)
    return top if is_repository_root(top) else None
