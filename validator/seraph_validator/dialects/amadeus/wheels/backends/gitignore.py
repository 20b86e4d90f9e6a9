"""Patterns in the syntax of `.gitignore`, and the ignore files that bear on a project."""

import os
from collections.abc import Iterable, Iterator
from fnmatch import filter as matching
from pathlib import Path

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Files, Folder
from seraph_validator.core.parsing.text import decode
from seraph_validator.dialects.amadeus.wheels.backends import Project, Unpredictable


def matched(patterns: list[str], names: Iterable[str]) -> set[str]:
    names = list(names)
    # Most patterns fit no part of any name, which spares most runs the import of `pathspec`.
    parts = {part for name in names for part in name.split("/")}
    ends = (pattern.strip().rstrip("/").rpartition("/")[2] for pattern in patterns)
    if not any("\\" in end or "[^" in end or matching(parts, end) for end in ends):
        return set()
    from pathspec import GitIgnoreSpec

    try:
        return set(map(str, GitIgnoreSpec.from_lines(patterns).match_files(names)))
    except ValueError:
        raise Unpredictable("a pattern of files is malformed") from None


def ignore_files(project: Project) -> Iterator[tuple[str, list[str]]]:
    """Each `.gitignore` from the project up to the top of its repository, with the project's path below it."""
    root = Path(os.path.abspath(project.files.root))
    for folder in (root, *root.parents):
        files = project.files if folder == root else Folder(str(folder))
        if files.size(".gitignore") or (folder / ".gitignore").is_file():
            yield root.relative_to(folder).as_posix(), read_patterns(files, ".gitignore")
        if os.path.exists(folder / ".git"):
            return


def read_patterns(files: Files, name: str) -> list[str]:
    try:
        text = decode(name, files.read(name))
    except ReadError:
        raise Unpredictable("a `.gitignore` cannot be read") from None
    # Back ends keep a byte-order mark, which spoils the first pattern.
    return text.content.split("\n")[text.has_byte_order_mark :]
