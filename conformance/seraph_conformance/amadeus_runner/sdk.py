"""Which Runner a Host's command will start. The choice is always shown, since it decides much of the verdict."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from seraph_conformance.amadeus_protocol.launch import Interpreter
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.amadeus_runner.source import Source
from seraph_conformance.core import TargetUnavailable
from seraph_validator.dialects.amadeus.hosting import SDK_MODULE, SDK_NAME


@dataclass(frozen=True)
class Sdk:
    origin: Literal["reference", "option", "package", "interpreter"]
    path: Path | None = None

    def __str__(self) -> str:
        return {
            "reference": "seraph-kit's reference Runner, not the Amadeus SDK",
            "option": f"the SDK at {self.path}",
            "package": f"the package's own `{SDK_MODULE}`",
            "interpreter": f"the SDK installed at {self.path}",
        }[self.origin]


def choose_sdk(source: Source, interpreter: Interpreter, option: str | None, folder: Path) -> Sdk:
    if option is not None and source.has_sdk:
        raise TargetUnavailable(f"The package has its own `{SDK_MODULE}`, so {PREFIX}-sdk cannot apply.")
    if option == "reference":
        return Sdk("reference")
    if option is not None:
        return Sdk("option", _locate(folder / option))
    if source.has_sdk:
        return Sdk("package")
    if interpreter.sdk is not None:
        return Sdk("interpreter", interpreter.sdk)
    if source.requires_sdk:
        raise TargetUnavailable(
            f"The package depends on {SDK_NAME}, which this Python does not have.\n"
            "The SDK comes with the Amadeus application. Install its wheel here, or name a Python that has it with "
            f"{PREFIX}-python, or pass {PREFIX}-sdk=WHEEL_OR_FOLDER.\n"
            f"To try the package on seraph-kit's own Runner instead, pass {PREFIX}-sdk=reference."
        )
    return Sdk("reference")


def _locate(path: Path) -> Path:
    """A wheel, or the import package within a folder."""
    if path.is_file():
        return path
    for candidate in (path / "src" / SDK_MODULE, path / SDK_MODULE, path):
        if candidate.name == SDK_MODULE and candidate.is_dir():
            return candidate
    raise TargetUnavailable(f"{PREFIX}-sdk: {path} is neither a wheel nor a folder with `{SDK_MODULE}` in it.")
