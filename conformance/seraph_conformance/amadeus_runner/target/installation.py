"""A private copy of the package, from which Runners are launched. The user's own files are never written to."""

import itertools
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil

from seraph_conformance.amadeus_protocol.connection import Connection
from seraph_conformance.amadeus_protocol.launch import (
    InterpreterError,
    PrivateEnvironment,
    python_command,
    runner_command,
    runner_variables,
)
from seraph_conformance.amadeus_runner import reference
from seraph_conformance.amadeus_runner.target.launcher import PythonLauncher, RunnerCommand
from seraph_conformance.amadeus_runner.target.package import TOOL_FOLDERS, copy_folder
from seraph_conformance.amadeus_runner.target.resolve import RunnerTarget
from seraph_conformance.core import TargetUnavailable
from seraph_conformance.core.processes import ProcessTree
from seraph_validator.dialects.amadeus.hosting import unpack

SHORTEST_SECRET = 6  # A shorter one turns up in innocent text.
_MOST_BYTES_SEARCHED = 64 * 1024 * 1024
_IMPORT_ENTRY = """
import functools, importlib, sys
module, _, attribute = sys.argv[1].partition(":")
functools.reduce(getattr, attribute.split("."), importlib.import_module(module))
"""


class SentSecrets:
    """The secret values that a Runner has been sent."""

    def __init__(self) -> None:
        self._keys: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._keys)

    def add(self, secrets: Mapping[str, str]) -> None:
        spellings = {
            spelling: key
            for key, value in secrets.items()
            if len(value) >= SHORTEST_SECRET
            for spelling in (value, json.dumps(value)[1:-1], repr(value)[1:-1], quote(value, "", errors="replace"))
        }
        self._keys = self._keys | spellings  # replaced, not changed: other threads read it

    def key_in(self, value: object) -> str | None:
        """The key of a secret that occurs in this text or JSON value."""
        text = value if isinstance(value, str) else json.dumps(value)
        return next((key for spelling, key in self._keys.items() if spelling in text), None)


class RunnerInstallation:
    def __init__(self, target: RunnerTarget, workspace: Path) -> None:
        self.target = target
        self.secrets = SentSecrets()
        self._workspace = workspace
        self._environment = PrivateEnvironment(workspace / "environment")
        self._numbers = itertools.count(1)
        try:
            launcher = target.launcher
            self.package_folder = self._install(launcher) if isinstance(launcher, PythonLauncher) else self._copy()
        except (OSError, InterpreterError) as error:
            raise TargetUnavailable(f"The package cannot be installed: {error}") from None
        # Another command runs the user's own files, which is where such a Runner would write beside itself.
        watched = [self.package_folder, target.package.folder if isinstance(launcher, RunnerCommand) else None]
        self._watches = [FolderWatch(folder, ignored=workspace) for folder in watched if folder is not None]

    def new_data_folder(self) -> Path:
        folder = self._workspace / f"data-{next(self._numbers)}"
        if self.target.seed is not None:
            copy_folder(self.target.seed, folder, self._workspace)
        return folder

    def launch(self, data: Path, entry: str | None = None) -> ProcessTree:
        command = self.target.launcher
        if isinstance(command, PythonLauncher):
            command = RunnerCommand(runner_command(self._environment.python, entry or self.target.manifest.entry))
        try:
            return ProcessTree(command.words, cwd=data, env=runner_variables() | command.variables)
        except OSError as error:
            raise TargetUnavailable(f"`{command.words[0]}` cannot be run: {error.strerror}.") from None

    def diagnose(self, stderr: str) -> str:
        """Why a Runner did not start, if it kept that to itself: the SDK swallows the traceback of a failed import."""
        if not isinstance(self.target.launcher, PythonLauncher) or "Traceback" in stderr:
            return ""
        entry = self.target.manifest.entry
        command = python_command(self._environment.python, "-c", _IMPORT_ENTRY, entry)
        trial = Connection(ProcessTree(command, cwd=self._workspace, env=runner_variables()))
        try:
            trial.close_input()
            trial.wait_until(lambda: False, self.target.limits.ping)
            status = trial.process.wait(0)
        finally:
            trial.close()
        if status is None:
            return f"\nImporting `{entry}` by itself takes more than {self.target.limits.ping:g} s."
        if status == 0:
            return f"\n`{entry}` can be imported: see that it is an Extension, and that its `initialize` hook succeeds."
        lines = trial.stderr.splitlines()
        return f"\nImporting `{entry}` fails:\n" + "\n".join(
            line for line in lines[-40:] if "<frozen importlib" not in line
        )

    def package_violations(self) -> Iterator[tuple[str, str]]:
        """What has been written to the package, each as a requirement's id and a message."""
        for watch in self._watches:
            for path in watch.changes():
                name = path.relative_to(watch.folder).as_posix()
                yield "RPC-35", f"`{name}` in the package's folder was written or removed. Use `paths.data` instead."
                if key := self._secret_in(path):
                    yield "RPC-22", f"`{name}` in the package's folder holds the value of the secret `{key}`."

    def _secret_in(self, path: Path) -> str | None:
        if os.path.isfile(path):
            with suppress(OSError), path.open("rb") as file:
                return self.secrets.key_in(file.read(_MOST_BYTES_SEARCHED).decode("utf-8", "replace"))
        return None

    def _copy(self, destination: Path | None = None) -> Path:
        package, destination = self.target.package, destination or self._workspace / "package"
        if package.folder is None:
            unpack(package.root, destination)
            return destination / package.directory
        copy_folder(package.folder, destination, self._workspace)
        return destination

    def _install(self, python: PythonLauncher) -> Path:
        environment = PrivateEnvironment.create(self._environment.root, python.executable)
        site, folder = environment.site_packages, self.target.package.folder
        module = self.target.manifest.entry.partition(":")[0].partition(".")[0]
        if folder is None:
            installed = self._copy(site)
        elif folder.name == module or (folder / "__init__.py").is_file():
            installed = self._copy(site / module)
            # A source folder may hold further top-level modules of the project.
            environment.borrow([folder.parent] if folder.parent.name == "src" or self.target.package.has_sdk else [])
        else:
            installed = self._copy()
            environment.borrow([installed])
        if python.sdk.path is not None and python.sdk.path.is_file():
            unpack(python.sdk.path, site)
        elif python.sdk.origin in ("reference", "option"):
            environment.supply_sdk(python.sdk.path or Path(reference.__file__).parent)
        environment.borrow(python.interpreter.site_folders)
        return installed


class FolderWatch:
    """Tells what has changed in a folder since the watch was made. The caches of Python and its tools do not count."""

    def __init__(self, folder: Path, ignored: Path) -> None:
        self.folder = folder
        self._ignored = ignored
        self._before = dict(self._snapshot(folder))

    def changes(self) -> list[Path]:
        now = dict(self._snapshot(self.folder))
        changed = {path for path in now.keys() | self._before.keys() if now.get(path) != self._before.get(path)}
        return sorted(changed - _own_logs()) if changed else []

    def _snapshot(self, folder: Path) -> Iterator[tuple[Path, tuple[int, ...]]]:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                path = Path(entry.path)
                if entry.name in TOOL_FOLDERS or path == self._ignored:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    yield path, ()
                    yield from self._snapshot(path)
                else:
                    status = entry.stat(follow_symlinks=False)
                    yield path, (status.st_size, status.st_mtime_ns, status.st_mode)


def _own_logs() -> set[Path]:
    """The files that this pytest run has open, as in `pytest > log` or `pytest | tee log`."""
    me = psutil.Process()
    parent = me.parent()
    paths: set[Path] = set()
    for process in {me, *([parent, *parent.children()] if parent else [])}:
        with suppress(psutil.Error):
            paths.update(Path(file.path) for file in process.open_files())
    return paths
