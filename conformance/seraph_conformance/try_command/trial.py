"""What every action of `try` is given."""

import argparse
import os
import sys
from pathlib import Path
from typing import TextIO

import pytest

from seraph_conformance.amadeus_protocol.package import TargetPackage
from seraph_conformance.core import Evidence
from seraph_conformance.core.evidence import presentable


class TrialFailure(Exception):
    """The package did not do what was asked."""


class Trial:
    def __init__(self, arguments: argparse.Namespace, suite_options: list[str], workspace: Path) -> None:
        self.arguments = arguments
        self.workspace = workspace
        # The suites read their options from pytest's configuration. This one takes nothing from the user's files.
        isolated = ["-c", os.devnull, "--noconftest", "--capture=no", "--assert=plain", "-p", "seraph_conformance"]
        self.config = pytest.Config.fromdictargs({}, [*isolated, *suite_options])
        self.evidence = Evidence(self.config)

    def show(self, text: str, stream: TextIO | None = None) -> None:
        """Print it with secrets masked, and control characters made harmless."""
        stream = stream or sys.stdout
        encoding = stream.encoding or "utf-8"
        shown = presentable(self.config, text, limit=sys.maxsize)
        print(shown.encode(encoding, "backslashreplace").decode(encoding), file=stream)

    def show_log(self, stderr: str, unless_in: str = "") -> None:
        """What the package wrote to stderr, unless an error message quotes its end already."""
        if stderr.strip() and stderr.strip().splitlines()[-1] not in unless_in.splitlines():
            self.show(stderr.rstrip(), sys.stderr)

    def data_folder(self, package: TargetPackage) -> Path:
        """It lasts from one call to the next, and by default lies outside the package."""
        if self.arguments.data:
            folder = Path(os.path.abspath(self.arguments.data))
        else:
            home = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_DATA_HOME")
            folder = Path(home or Path.home() / ".local/share", "seraph-kit", "try", package.manifest.value["id"])
        folder.mkdir(parents=True, exist_ok=True)
        return folder
