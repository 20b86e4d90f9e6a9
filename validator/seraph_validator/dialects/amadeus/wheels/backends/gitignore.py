"""Patterns in the syntax of `.gitignore`, and the ignore files that bear on a project, as back ends read them.

They hand the lines to `pathspec` as they are. `core/files/gitignore.py` corrects it to what git itself does.
"""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Files, Folder
from seraph_validator.core.files.gitignore import attempts, may_match
from seraph_validator.core.files.paths import folders_up_to_repository_root
from seraph_validator.core.parsing.text import decode
from seraph_validator.dialects.amadeus.wheels.backends import PATTERN_COST, Project, Unpredictable


def matched(project: Project, patterns: list[str], names: Iterable[str]) -> set[str]:
    names = list(names)
    # `pathspec` compares some ten times faster than our own globs.
    project.spend(len(patterns) * (PATTERN_COST + len(names) // 10))
    # A backslash may make a pattern malformed, which only the real matcher can tell.
    if "\\" not in "".join(patterns) and not may_match(map(str.strip, patterns), (name.split("/") for name in names)):
        return set()
    for pattern in (pattern for pattern in patterns if pattern.count("*") > 2):
        project.spend(sum(1 + attempts(pattern, name) // 100 for name in names))
    from pathspec import GitIgnoreSpec

    try:
        return set(map(str, GitIgnoreSpec.from_lines(patterns).match_files(names)))
    except (ValueError, re.error):
        raise Unpredictable("a pattern of files is malformed") from None


def ignore_files(project: Project) -> Iterator[tuple[str, list[str]]]:
    """Each `.gitignore` from the project up to the top of its repository, with the project's path below it."""
    root = Path(os.path.abspath(project.files.root))
    for folder in map(Path, folders_up_to_repository_root(str(root))):
        files = project.files if folder == root else Folder(str(folder))
        if files.size(".gitignore") or (folder / ".gitignore").is_file():
            yield root.relative_to(folder).as_posix(), read_patterns(files, ".gitignore")


def read_patterns(files: Files, name: str) -> list[str]:
    try:
        text = decode(name, files.read(name))
    except ReadError:
        raise Unpredictable("a `.gitignore` cannot be read") from None
    # Back ends keep a byte-order mark, which spoils the first pattern.
    return text.content.split("\n")[text.has_byte_order_mark :]
