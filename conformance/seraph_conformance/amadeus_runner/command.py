"""Makes a command typed in the user's folder work from the Runner's data folder, where a Host starts it."""

from __future__ import annotations

import itertools
import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from seraph_conformance.core.processes import split_command

_SHELLS = ("sh", "bash", "dash", "zsh")


@dataclass(frozen=True)
class Command:
    words: list[str]
    variables: dict[str, str] = field(default_factory=dict)


def parse_command(text: str, folder: Path) -> Command:
    """Split `text` as a shell would, and make the words that name files in `folder` absolute. Raises ValueError."""
    words = split_command(text)
    if not words:
        raise ValueError("it is empty")
    program = _anchored(words[0], folder) if os.path.dirname(words[0]) else words[0]
    command = Command([program])
    for position, (before, word) in enumerate(itertools.pairwise(words)):
        if before == "-m":
            # Python would look for the module in the working directory.
            top = word.partition(".")[0]
            if os.path.exists(folder / top) or os.path.exists(folder / f"{top}.py"):
                command.variables["PYTHONPATH"] = str(folder)
            command.words.append(word)
        elif before == "-c" and Path(program).name in _SHELLS:
            command.words.append(re.sub(r"(?<!\S)[\w./-]+(?![^\s;])", lambda each: _in_script(each[0], folder), word))
        else:
            is_script = position == 0 and not word.startswith("-") and os.path.isfile(folder / word)
            name, equals, value = word.partition("=")
            if is_script or _names_a_path(word, folder):
                word = _anchored(word, folder)
            elif equals and _names_a_path(value, folder):
                word = f"{name}={_anchored(value, folder)}"
            command.words.append(word)
    return command


def _names_a_path(word: str, folder: Path) -> bool:
    """A plain word such as `tts` stays an argument, even if something in the folder happens to have that name."""
    return any(mark in word for mark in (".", "/", os.sep)) and os.path.exists(folder / word)


def _anchored(word: str, folder: Path) -> str:
    # Links are not resolved: a virtual environment's `python` is one.
    return os.path.abspath(folder / os.path.expanduser(word))


def _in_script(word: str, folder: Path) -> str:
    return shlex.quote(_anchored(word, folder)) if word != "." and _names_a_path(word, folder) else word
