"""Paths on this machine, as text. `pathlib` takes longer to import than a package takes to check."""

import os
from collections.abc import Iterator
from itertools import islice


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


def upwards(path: str) -> Iterator[str]:
    """A path, and each folder that it names above its last part, nearest first. A relative path ends at `.`."""
    yield path
    while path != (path := os.path.dirname(path) or "."):
        yield path


def parents(path: str) -> Iterator[str]:
    """As `upwards`, without the path itself, and as findings show them."""
    return islice(upwards(shown_path(path)), 1, None)


def is_within(path: str, folder: str) -> bool:
    """Whether an absolute path is the folder, or lies below it."""
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))


def folders_up_to_repository_root(folder: str) -> Iterator[str]:
    """An absolute folder and its parents, ending at the one that holds `.git`, or else at the top."""
    for each in upwards(folder):
        yield each
        if is_repository_root(each):
            return


def is_repository_root(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, ".git"))


def repository_root(path: str) -> str | None:
    *_, top = folders_up_to_repository_root(path)
    return top if is_repository_root(top) else None
