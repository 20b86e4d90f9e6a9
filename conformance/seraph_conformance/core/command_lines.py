"""Commands that users give as text: their words, and the program that the first one names."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence

if sys.platform == "win32":
    import mslex


def split_command(text: str) -> list[str]:
    """Split a command from an option as this system would. A POSIX shell's unclosed quote raises `ValueError`."""
    if sys.platform == "win32":
        return mslex.split(text, like_cmd=False, ucrt=True)
    return shlex.split(text)


def join_command(words: Sequence[str]) -> str:
    """A command as it would be typed in this system's shell."""
    if sys.platform == "win32":
        return mslex.join(list(words))
    return shlex.join(words)


def find_program(name: str, variables: Mapping[str, str] = os.environ) -> str | None:
    """The file that a shell would run. On Windows, that of `npx` is `npx.cmd`."""
    if sys.platform == "win32" and os.path.dirname(name):
        # Before Python 3.12, `which` adds no suffix to a path, and finds the shell script that npm puts beside it.
        for suffix in os.environ.get("PATHEXT", ".EXE").lower().split(";"):
            if suffix and os.path.isfile(name + suffix):
                return name + suffix
    return shutil.which(name, path=variables.get("PATH"))
