"""Makes `import amadeus_extension` work for editors and unit tests where the Amadeus SDK is not installed.

Both ways give the reference Runner's copy of the API, and both are searched last, so a real SDK always wins.
"""

import argparse
import shutil
import sys
from collections.abc import Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

from seraph_conformance.amadeus_protocol.constants import SDK_MODULE, SDK_STAND_IN

_SOURCE = Path(__file__).with_name("reference")


class _FallbackFinder(MetaPathFinder):
    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        return spec_from_file_location(fullname, _SOURCE / "__init__.py") if fullname == SDK_MODULE else None


_FINDER = _FallbackFinder()


def provide_if_absent() -> None:
    """For this process alone."""
    sys.meta_path[:] = [*(finder for finder in sys.meta_path if finder is not _FINDER), _FINDER]


def main(argv: Sequence[str]) -> int:
    from seraph_conformance.amadeus_protocol.launch import Interpreter, InterpreterError

    parser = argparse.ArgumentParser(
        prog="python -m seraph_conformance handler-api",
        description=f"Let a Python environment, and an editor that uses it, import {SDK_MODULE} without the "
        "Amadeus SDK. An SDK that is installed, now or later, comes first.",
    )
    parser.add_argument("--python", default=sys.executable, help="the environment's interpreter (default: this one)")
    parser.add_argument("--remove", action="store_true", help="take it out of the environment again")
    arguments = parser.parse_args(argv)
    try:
        interpreter = Interpreter.inspect(Path(shutil.which(arguments.python) or arguments.python))
        folder = interpreter.site_folders[0] / SDK_STAND_IN
        if arguments.remove:
            print(f"Removed {folder}" if _remove(folder) else f"There is no {folder}")
        elif interpreter.sdk:
            print(f"Nothing to do: {SDK_MODULE} is installed at {interpreter.sdk}")
        else:
            _write(folder)
            print(f"Wrote {folder / SDK_MODULE}\nThis is seraph-kit's handler API, not the Amadeus SDK.")
    except (OSError, InterpreterError) as error:
        parser.exit(2, f"error: {error}\n")
    return 0


def _write(folder: Path) -> None:
    _remove(folder)
    shutil.copytree(_SOURCE, folder / SDK_MODULE, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / SDK_MODULE / "py.typed").touch()
    # Python and editors search a folder that a .pth file names after the packages beside that file.
    folder.with_suffix(".pth").write_text(f"{folder.name}\n", encoding="ascii")


def _remove(folder: Path) -> bool:
    folder.with_suffix(".pth").unlink(missing_ok=True)
    if existed := folder.is_dir():
        shutil.rmtree(folder)
    return existed
