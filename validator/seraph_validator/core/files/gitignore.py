"""Which folders a repository's ignore files name. One person's global file is not read, so a verdict is everyone's."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from seraph_validator.core import limits
from seraph_validator.core.files.paths import folders_up_to_repository_root, is_repository_root

Parts = tuple[str, ...]

_END = "\0"
_MOST_ATTEMPTS = 100_000
_MOST_PATTERNS = 2000


def ignored_folders(root: str, folders: Iterable[Parts], marked: set[Parts]) -> dict[Parts, Parts]:
    """For each of the folders below `root` that git ignores, the outermost ignored folder around it.

    `root` is a real path. `marked` are the folders below it that hold a `.gitignore` or a `.git`.
    """
    below = {parts for parts in folders if parts}
    if not below:
        return {}
    above = list(folders_up_to_repository_root(root))[::-1]
    if not is_repository_root(above[0]):
        above = [root]
    patterns = cache(_patterns_in)
    sources = [*above, *(os.path.join(root, *parts) for parts in marked)]
    if not may_match((line for folder in sources for line in patterns(folder)), below):
        return {}
    from pathlib import Path

    from pathspec import GitIgnoreSpec

    @cache
    def spec(folder: str) -> GitIgnoreSpec:
        return GitIgnoreSpec.from_lines(map(_for_folder_alone, filter(is_usable, patterns(folder))))

    def is_usable(line: str) -> bool:
        """Passing over a pattern only has more folders searched."""
        paths = ("/".join((root, *parts)) for parts in below) if line.count("*") > 2 else ()
        return all(attempts(line, path) <= _MOST_ATTEMPTS for path in paths) and _is_pattern(line)

    def is_ignored(path: str, owners: Sequence[str]) -> bool:
        """The nearest file that has a say decides."""
        for owner in reversed(owners):
            verdict = spec(owner).check_file(f"{Path(path).relative_to(owner).as_posix()}/{_END}").include
            if verdict is not None:
                return verdict
        return False

    # Whoever names an ignored folder wants it searched.
    if any(is_ignored(above[depth], above[:depth]) for depth in range(1, len(above))):
        above = [root]
    found = {parts: _outermost(root, parts, above, marked, is_ignored) for parts in below}
    return {parts: outermost for parts, outermost in found.items() if outermost}


def _outermost(
    root: str, parts: Parts, owners: list[str], marked: set[Parts], is_ignored: Callable[[str, Sequence[str]], bool]
) -> Parts:
    for depth in range(1, len(parts) + 1):
        path = os.path.join(root, *parts[:depth])
        if is_ignored(path, owners):
            return parts[:depth]
        if parts[:depth] in marked:
            owners = [path] if is_repository_root(path) else [*owners, path]
    return ()


def _patterns_in(folder: str) -> list[str]:
    lines = []
    for file in (os.path.join(folder, ".git", "info", "exclude"), os.path.join(folder, ".gitignore")):
        # Git does not follow a link here either.
        if os.path.isfile(file) and not os.path.islink(file) and os.access(file, os.R_OK):
            with open(file, encoding="utf-8-sig", errors="surrogateescape", newline="") as stream:
                lines += re.split("\r?\n", stream.read(limits.MIB))
    return [line for line in lines if line.strip() and not line.startswith("#")][:_MOST_PATTERNS]


def may_match(patterns: Iterable[str], paths: Iterable[Sequence[str]]) -> bool:
    """A quick look that never wrongly says no, since loading the real matcher takes longer than a small run."""
    names = "/".join(["", *{name for parts in paths for name in parts}, ""])
    ends = (pattern.rstrip(" /").rpartition("/")[2] for pattern in patterns if not pattern.startswith("!"))
    return any(all(piece in names for piece in re.split(r"[*?]|[\[\\].*", f"/{end}/")) for end in ends)


def attempts(pattern: str, path: str) -> int:
    """How many ways `pathspec` may try. They multiply with each `*`, so a short pattern can take hours."""
    ways = 1
    for following in re.findall(r"\*+([^*])", pattern):
        ways *= 1 + (len(path) if following in "[?\\" else path.count(following))
    return ways


def _for_folder_alone(line: str) -> str:
    """pathspec lets a pattern match all below a folder too, which git does not, so both sides get a last part."""
    sign = "!" if line.startswith("!") else ""
    pattern = line.removeprefix(sign).rstrip(" /")
    if "/" not in pattern:
        pattern = f"**/{pattern}"
    if pattern.endswith("/**"):
        pattern += "/*"
    return f"{sign}{pattern}/{_END}"


def _is_pattern(line: str) -> bool:
    """Git passes over a line that is no pattern. We also pass over one that ends in an escaped space."""
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([line, _for_folder_alone(line)])
    except (ValueError, re.error):
        return False
    return bool(line.strip("! /"))
