"""Commands that users give as text: their words, and the program that the first one names."""

import os
import re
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


def join_for_batch_file(words: Sequence[str]) -> str:
    """`cmd` reads these twice, the second time as the file's `%*`. A `^` lasts for one reading, quotes for both."""
    # Quotes do not protect a `%`, but only the first reading expands it.
    return " ".join("^%".join(map(_in_quotes, word.split("%"))) for word in words)


def _in_quotes(text: str) -> str:
    if re.fullmatch(r"[\w:/\\.-]+", text):
        return text
    # A doubled quote is a literal one to the program, and keeps `cmd` inside quotes.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '""') + '"'


def find_program(name: str, variables: Mapping[str, str] = os.environ) -> str | None:
    """The file that a shell would run. On Windows, that of `npx` is `npx.cmd`."""
    if sys.platform == "win32" and os.path.dirname(name):
        # Before Python 3.12, `which` adds no suffix to a path, and finds the shell script that npm puts beside it.
        for suffix in os.environ.get("PATHEXT", ".EXE").lower().split(";"):
            if suffix and os.path.isfile(name + suffix):
                return name + suffix
    return shutil.which(name, path=variables.get("PATH"))
