"""Chooses what starts the Runner: the user's own command, or a Host's command with some Python and SDK."""

import itertools
import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pytest

from seraph_conformance.amadeus_protocol.constants import SDK_MODULE, SDK_NAME
from seraph_conformance.amadeus_protocol.launch import Interpreter
from seraph_conformance.amadeus_protocol.options import python_option
from seraph_conformance.amadeus_protocol.package import TargetPackage
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.core import TargetUnavailable
from seraph_conformance.core.command_lines import split_command
from seraph_conformance.core.options import path_option

_SHELLS = ("sh", "bash", "dash", "zsh")


@dataclass(frozen=True)
class RunnerCommand:
    words: list[str]
    variables: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Sdk:
    """What provides `amadeus_extension`. Reports always name it, since it decides much of the verdict."""

    origin: Literal["reference", "option", "package", "interpreter"]
    path: Path | None = None

    def __str__(self) -> str:
        return {
            "reference": "seraph-kit's reference Runner, not the Amadeus SDK",
            "option": f"the SDK at {self.path}",
            "package": f"the package's own `{SDK_MODULE}`",
            "interpreter": f"the SDK installed at {self.path}",
        }[self.origin]


@dataclass(frozen=True)
class PythonLauncher:
    """The Python and the SDK on which a Host's own command runs."""

    executable: Path
    interpreter: Interpreter
    sdk: Sdk


def choose_launcher(config: pytest.Config, package: TargetPackage, folder: Path) -> RunnerCommand | PythonLauncher:
    command, python, sdk = (config.getoption(PREFIX + suffix) for suffix in ("-command", "-python", "-sdk"))
    if command is not None:
        if python or sdk:
            raise pytest.UsageError(f"{PREFIX}-command replaces a Host's command, so -python and -sdk do not apply")
        try:
            return parse_command(command, folder)
        except ValueError as error:
            raise pytest.UsageError(f"{PREFIX}-command cannot be read: {error}") from None
    executable = python_option(config, f"{PREFIX}-python")
    interpreter = Interpreter.inspect(executable)
    return PythonLauncher(executable, interpreter, _choose_sdk(config, package, interpreter))


def parse_command(text: str, folder: Path) -> RunnerCommand:
    """Split `text` as a shell would, and make the words that name files in `folder` absolute.

    The command will run in the Runner's data folder, as a Host's does. Raises ValueError.
    """
    words = split_command(text)
    if not words:
        raise ValueError("it is empty")
    program = _absolute(words[0], folder) if os.path.dirname(words[0]) else words[0]
    command = RunnerCommand([program])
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
                word = _absolute(word, folder)
            elif equals and _names_a_path(value, folder):
                word = f"{name}={_absolute(value, folder)}"
            command.words.append(word)
    return command


def _names_a_path(word: str, folder: Path) -> bool:
    """A plain word such as `tts` stays an argument, even if something in the folder happens to have that name."""
    return any(mark in word for mark in (".", "/", os.sep)) and os.path.exists(folder / word)


def _absolute(word: str, folder: Path) -> str:
    # Links are not resolved: a virtual environment's `python` is one.
    return os.path.abspath(folder / os.path.expanduser(word))


def _in_script(word: str, folder: Path) -> str:
    return shlex.quote(_absolute(word, folder)) if word != "." and _names_a_path(word, folder) else word


def _choose_sdk(config: pytest.Config, package: TargetPackage, interpreter: Interpreter) -> Sdk:
    option = config.getoption(f"{PREFIX}-sdk")
    if option is not None and package.has_sdk:
        raise TargetUnavailable(f"The package has its own `{SDK_MODULE}`, so {PREFIX}-sdk cannot apply.")
    if option == "reference":
        return Sdk("reference")
    if option is not None:
        return Sdk("option", _locate_sdk(path_option(config, f"{PREFIX}-sdk")))
    if package.has_sdk:
        return Sdk("package")
    if interpreter.sdk is not None:
        return Sdk("interpreter", interpreter.sdk)
    if package.requires_sdk:
        raise TargetUnavailable(
            f"The package depends on {SDK_NAME}, which this Python does not have.\n"
            "The SDK comes with the Amadeus application. Install its wheel here, or name a Python that has it with "
            f"{PREFIX}-python, or pass {PREFIX}-sdk=WHEEL_OR_FOLDER.\n"
            f"To try the package on seraph-kit's own Runner instead, pass {PREFIX}-sdk=reference."
        )
    return Sdk("reference")


def _locate_sdk(path: Path) -> Path:
    """A wheel, or the import package within a folder."""
    if path.is_file():
        return path
    for candidate in (path / "src" / SDK_MODULE, path / SDK_MODULE, path):
        if candidate.name == SDK_MODULE and candidate.is_dir():
            return candidate
    raise TargetUnavailable(f"{PREFIX}-sdk: {path} is neither a wheel nor a folder with `{SDK_MODULE}` in it.")
