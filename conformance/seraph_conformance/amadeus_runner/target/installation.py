"""A private copy of the package, from which Runners are launched. The user's own files are never written to."""

import itertools
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from seraph_conformance.amadeus_protocol.connection import Connection
from seraph_conformance.amadeus_protocol.constants import SDK_NAME
from seraph_conformance.amadeus_protocol.dependencies import link_dependencies
from seraph_conformance.amadeus_protocol.installing import FolderWatch, copy_folder, copy_package, install_package
from seraph_conformance.amadeus_protocol.launch import (
    InterpreterError,
    PrivateEnvironment,
    python_command,
    runner_command,
    runner_variables,
)
from seraph_conformance.amadeus_protocol.settings import SentSecrets
from seraph_conformance.amadeus_runner import reference
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.amadeus_runner.target.launcher import PythonLauncher, RunnerCommand
from seraph_conformance.amadeus_runner.target.resolve import RunnerTarget
from seraph_conformance.core import TargetUnavailable
from seraph_conformance.core.processes import ProcessTree
from seraph_validator.dialects.amadeus.hosting import unpack

_MOST_BYTES_SEARCHED = 64 * 1024 * 1024
_IMPORT_ENTRY = """
import functools, importlib, sys
module, _, attribute = sys.argv[1].partition(":")
functools.reduce(getattr, attribute.split("."), importlib.import_module(module))
"""


class RunnerInstallation:
    def __init__(self, target: RunnerTarget, workspace: Path) -> None:
        self.target = target
        self.secrets = SentSecrets()
        self._workspace = workspace
        self._environment = PrivateEnvironment(workspace / "environment")
        self._numbers = itertools.count(1)
        try:
            launcher = target.launcher
            if isinstance(launcher, PythonLauncher):
                self.package_folder = self._install(launcher)
            else:
                self.package_folder = copy_package(target.package, workspace / "package", workspace)
        except (OSError, InterpreterError) as error:
            raise TargetUnavailable(f"The package cannot be installed: {error}") from None
        # Another command runs the user's own files, which is where such a Runner would write beside itself.
        watched = [self.package_folder, target.package.folder if isinstance(launcher, RunnerCommand) else None]
        self._watches = [FolderWatch(folder, ignored=workspace) for folder in watched if folder is not None]

    def new_data_folder(self) -> Path:
        folder = self._workspace / f"data {next(self._numbers)}"  # as on many desktops, the path has a space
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

    def import_advice(self, text: str) -> str:
        """What to do about a failed import that this text tells of, if it does."""
        if not isinstance(self.target.launcher, PythonLauncher) or not re.search(r"No module named '\w+'", text):
            return ""
        return (
            "\nA Host installs only the dependencies that the package declares. List this one under `dependencies` in "
            f"pyproject.toml, and install it here. A folder that has no project needs {PREFIX}-python=PYTHON."
        )

    def package_violations(self) -> Iterator[tuple[str, str]]:
        """What has been written to the package, each as a requirement's id and a message."""
        for watch in self._watches:
            for path in watch.changes():
                name = path.relative_to(watch.folder).as_posix()
                yield "RPC-35", f"`{name}` in the package's folder was written or removed. Use `paths.data` instead."
                if key := self.secret_in(path):
                    yield "RPC-22", f"`{name}` in the package's folder holds the value of the secret `{key}`."

    def secret_in(self, path: Path) -> str | None:
        if os.path.isfile(path):
            with suppress(OSError), path.open("rb") as file:
                return self.secrets.key_in(file.read(_MOST_BYTES_SEARCHED).decode("utf-8", "replace"))
        return None

    def _install(self, python: PythonLauncher) -> Path:
        environment = PrivateEnvironment.create(self._environment.root, python.executable)
        installed = install_package(self.target.package, environment, self._workspace)
        if python.sdk.path is not None and python.sdk.path.is_file():
            unpack(python.sdk.path, environment.site_packages)
        elif python.sdk.origin != "package":
            environment.supply_sdk(python.sdk.path or Path(reference.__file__).parent)
        declared, linked = self.target.requirements, self._workspace / "dependencies"
        is_linked = declared is not None and link_dependencies([*declared, SDK_NAME], python.interpreter, linked)
        environment.borrow([linked] if is_linked else python.interpreter.site_folders)
        return installed
