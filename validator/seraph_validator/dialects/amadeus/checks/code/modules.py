"""Finding modules among files, as Python's import system does."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from seraph_validator.core.files import Files, join
from seraph_validator.dialects.amadeus.model.templates import PYTHON

SUFFIXES = (".py", ".pyc", ".pyd", ".so")


class Module(NamedTuple):
    file: str
    depth: int
    """How many packages a relative import can climb."""
    script_folder: str | None = None
    """Searched first, when a script was started."""
    is_main: bool = False


def module_file(files: Files, folder: str, parts: list[str]) -> str | None:
    """The file that defines a module below `folder`. For a package that is `__init__.py`, or the folder without one."""
    for index, part in enumerate(parts):
        own, is_folder = _file_for(files, folder, part), files.listing(folder).get(part) in ("folder", "link")
        if own and index == len(parts) - 1 and not (is_folder and _file_for(files, join(folder, part), "__init__")):
            return own
        if not is_folder:
            return None
        folder = join(folder, part)
    return _file_for(files, folder, "__init__") or folder


def _file_for(files: Files, folder: str, name: str) -> str | None:
    child = f"{name}.py" if f"{name}.py" in files.listing(folder) else _compiled_in(files, folder).get(name)
    return child and join(folder, child)


@lru_cache(maxsize=64)
def _compiled_in(files: Files, folder: str) -> dict[str, str]:
    """By the module's name. Each import asks, and a folder may be large."""
    compiled = [child for child in files.listing(folder) if child.endswith(SUFFIXES[1:])]
    return {child.partition(".")[0]: child for child in reversed(compiled)}


def is_package(file: str) -> bool:
    """Of a result of `module_file`."""
    return not file.endswith(SUFFIXES) or file.rpartition("/")[2].startswith("__init__.")


def is_runnable(files: Files, folder: str, module: str) -> bool:
    """Whether `python -m` finds something to run."""
    parts = module.split(".")
    found = module_file(files, folder, parts)
    return found is not None and (not is_package(found) or module_file(files, folder, [*parts, "__main__"]) is not None)


def module_to_run(server: dict[str, Any]) -> tuple[int, str] | None:
    """The index in `args` and the name of the module that `${python} -m` runs."""
    for index, argument in _python_arguments(server):
        flags, is_module, joined = argument.partition("m")
        if is_module and flags.startswith("-") and not flags[1:].strip("bBdEIOPqsSuv"):
            following = server["args"][index + 1 : index + 2] or [None]
            found = (index, joined) if joined else (index + 1, following[0])
            return found if found[1] else None
    return None


def script_to_run(server: dict[str, Any]) -> tuple[str, bool] | None:
    """The script that a server runs, as written, and whether Python looks for modules beside it."""
    if server.get("command", "").endswith(".py"):
        return server["command"], True
    arguments = [argument for _, argument in _python_arguments(server)]
    if not arguments or module_to_run(server) or arguments[-1].startswith("-"):
        return None
    return arguments[-1], not any(letter in flag for flag in arguments[:-1] for letter in "IP")


def _python_arguments(server: dict[str, Any]) -> Iterator[tuple[int, str]]:
    """Python's own options, and the first argument after them."""
    arguments = enumerate(server.get("args", []) if server.get("command") == PYTHON else [])
    for index, argument in arguments:
        if argument in ("-X", "-W"):
            next(arguments, None)
            continue
        yield index, argument or ""
        if not (argument or "").startswith("-") or argument == "-c":
            return
