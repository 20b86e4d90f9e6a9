"""How a Host starts a Runner: the command, the environment variables and the folders."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from seraph_validator.amadeus.protocol import SDK_MODULE

ALLOWED_VARIABLES = frozenset(
    {"PATH", "PATHEXT", "COMSPEC", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "TEMP", "TMP", "TMPDIR"}
    | {"HOME", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA"}
    | {"PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"}
    | {"LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "TZ"}
    | {"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"}
    | {"SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"}
)


def python_command(python: Path, *arguments: str) -> list[str]:
    """`python` with the flags that a Host gives it. `-I` makes it ignore PYTHONPATH and the working directory."""
    return [str(python), "-I", "-X", "utf8", "-u", *arguments]


def runner_command(python: Path, entry: str) -> list[str]:
    """The command that starts the Runner of the package whose `runtime.entry` is `entry`."""
    return python_command(python, "-m", f"{SDK_MODULE}.runner", "--entry", entry)


def runner_variables(variables: Mapping[str, str] = os.environ) -> dict[str, str]:
    """The part of a Host's environment that a Runner may see."""
    return {name: value for name, value in variables.items() if name.upper() in ALLOWED_VARIABLES}


@dataclass(frozen=True)
class Folders:
    """A package's folders. `data` is the Runner's working directory."""

    package: Path
    data: Path

    def create(self) -> dict[str, str]:
        """Make the writable folders, and return the `paths` of `initialize`."""
        paths = {"package": self.package, "data": self.data, "cache": self.data / "cache", "temp": self.data / "temp"}
        for name in ("cache", "temp"):
            paths[name].mkdir(parents=True, exist_ok=True)
        return {name: str(path) for name, path in paths.items()}

    def clear_cache(self) -> None:
        for name in ("cache", "temp"):
            shutil.rmtree(self.data / name, ignore_errors=True)
