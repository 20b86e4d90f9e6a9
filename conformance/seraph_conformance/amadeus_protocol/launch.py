"""How a Host starts a Runner: the command, the variables, the folders and a private Python environment."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from seraph_conformance.amadeus_protocol.constants import SDK_MODULE, SDK_STAND_IN

ALLOWED_VARIABLES = frozenset(
    {"PATH", "PATHEXT", "COMSPEC", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "TEMP", "TMP", "TMPDIR"}
    | {"HOME", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA"}
    | {"PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"}
    | {"LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "TZ"}
    | {"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"}
    | {"SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"}
)
_PYTHON_SECONDS = 60
_DESCRIBE = """
import importlib.util, json, site, sys
spec = importlib.util.find_spec(sys.argv[1])
# Windows lists the installation's own folder first, and no installer puts packages there.
folders = [each for each in site.getsitepackages() if each not in site.PREFIXES]
print(json.dumps(["%d.%d.%d" % sys.version_info[:3], folders, spec and spec.origin]))
"""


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


class InterpreterError(Exception):
    """The chosen Python cannot be used."""


@dataclass(frozen=True)
class Interpreter:
    """What a Python can import when it is started as a Host starts it."""

    version: str
    site_folders: tuple[Path, ...]
    sdk: Path | None

    @classmethod
    def inspect(cls, python: Path) -> Interpreter:
        output = _run(python, "-c", _DESCRIBE, SDK_MODULE)
        try:
            version, folders, origin = json.loads(output.splitlines()[-1])
        except (IndexError, TypeError, ValueError):
            raise InterpreterError(f"{python} does not behave like Python") from None
        sdk = Path(origin).parent if origin and SDK_STAND_IN not in Path(origin).parts else None
        return cls(version, tuple(map(Path, folders)), sdk)


@dataclass(frozen=True)
class PrivateEnvironment:
    """A virtual environment, made without pip or a network. To install a package, copy it into `site_packages`."""

    root: Path

    @classmethod
    def create(cls, root: Path, python: Path | None = None) -> PrivateEnvironment:
        """An empty environment at `root`, on `python` or else on the running interpreter."""
        if python is None or python == Path(sys.executable):
            venv.EnvBuilder(symlinks=os.name != "nt").create(root)
        else:
            _run(python, "-m", "venv", "--without-pip", str(root))
        return cls(root)

    @property
    def python(self) -> Path:
        return self.root / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    @property
    def site_packages(self) -> Path:
        return self.root / "Lib/site-packages" if os.name == "nt" else next(self.root.glob("lib/*/site-packages"))

    def borrow(self, folders: Iterable[Path]) -> None:
        """Let the environment import from `folders` too, after its own packages."""
        with (self.site_packages / "borrowed.pth").open("a", encoding="ascii") as file:
            file.writelines(f"import site; site.addsitedir({str(folder)!a})\n" for folder in folders)

    @property
    def has_sdk(self) -> bool:
        """Whether the environment's own packages include the module that Hosts launch."""
        return (self.site_packages / SDK_MODULE).is_dir()

    def supply_sdk(self, source: Path) -> None:
        """Copy the import package at `source` to the name that Hosts launch."""
        shutil.copytree(source, self.site_packages / SDK_MODULE)


def _run(python: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(
            python_command(python, *arguments),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=runner_variables(),
            timeout=_PYTHON_SECONDS,
        )
    except OSError as error:
        raise InterpreterError(f"{python} cannot be run: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise InterpreterError(f"{python} did not finish in {_PYTHON_SECONDS} s") from None
    if done.returncode:
        raise InterpreterError(f"{python} exited with status {done.returncode}: {done.stderr.strip()[-500:]}")
    return done.stdout
