"""Wildcards in the paths of a command line. Windows's shells expand none, and no shell expands one after `=`."""

import glob
import os

from seraph_validator.core.wording import quote, series


def matching_paths(path: str) -> list[str]:
    """What `*` and `?` match, in order. `[` is an ordinary character, as it is to Windows.

    A path that exists is no pattern. One that matches nothing comes back as it is, to be reported as missing.
    """
    if os.path.lexists(path):
        return [path]
    return sorted(glob.glob(path.replace("[", "[[]"))) or [path]


def matching_path(path: str) -> str:
    """The same, where one path is wanted. Raises `ValueError` if there are more."""
    first, *others = matches = matching_paths(path)
    if others:
        raise ValueError(f"{quote(path, 200)} must name one path, but it matches {series(matches, 'and', most=3)}")
    return first
