"""A private copy of the package, from which its servers are started or reached as a Host would do it."""

import functools
import tempfile
from pathlib import Path

from seraph_conformance.amadeus_mcp.options import PREFIX
from seraph_conformance.amadeus_mcp.session import McpSession, StartFailure
from seraph_conformance.amadeus_mcp.target import DeclaredServer, McpTarget
from seraph_conformance.amadeus_protocol.dependencies import declared_requirements, link_dependencies
from seraph_conformance.amadeus_protocol.installing import copy_folder, copy_package, install_package
from seraph_conformance.amadeus_protocol.launch import (
    Interpreter,
    InterpreterError,
    PrivateEnvironment,
    runner_variables,
)
from seraph_conformance.amadeus_protocol.settings import SentSecrets, Values
from seraph_conformance.amadeus_runner import reference
from seraph_conformance.core import TargetUnavailable
from seraph_conformance.core.command_lines import find_program
from seraph_conformance.core.processes import ProcessTree
from seraph_validator.dialects.amadeus.hosting import config as config_rules
from seraph_validator.dialects.amadeus.hosting import templates


class McpInstallation:
    """Raises `TargetUnavailable` if the package cannot be installed, or a Host would not enable it."""

    def __init__(self, target: McpTarget, workspace: Path) -> None:
        self.target = target
        self.workspace = workspace
        self._environment = PrivateEnvironment(workspace / "environment")
        self._has_python = target.package.manifest.value["runtime"]["kind"] == "python"
        if not all(map(target.why_not_contacted, target.servers)):
            try:
                target.values({})
            except ValueError as error:
                raise TargetUnavailable(f"{error}. Pass {PREFIX}-config=KEY=VALUE.") from None
        try:
            self.package_folder = self._install()
        except (OSError, InterpreterError) as error:
            raise TargetUnavailable(f"The package cannot be installed: {error}") from None

    def new_data_folder(self) -> Path:
        folder = self._new_folder() / "package data"  # As on many desktops, the path has a space.
        if self.target.seed is None:
            folder.mkdir()
        else:
            copy_folder(self.target.seed, folder, self.workspace)
        return folder

    def open(self, server: DeclaredServer, data: Path, changes: Values) -> McpSession:
        """Start the server, or prepare to reach it. Nothing is sent yet. Raises `StartFailure`."""
        values = self.target.values(changes)
        secret_keys = set(self.target.package.manifest.secret_keys)
        if exposed := sorted(server.setting_keys("command", "args", "url") & secret_keys):
            raise StartFailure(f"a Host refuses the secret `{exposed[0]}` outside `env` and `bearer_token`")
        secrets = SentSecrets()
        secrets.add({key: values[key] for key in server.setting_keys() & secret_keys & values.keys()})
        expand = functools.partial(self._expand, data=data, values=values)
        fields = server.fields
        if server.is_remote:
            url = expand(fields["url"]).strip()
            if error := config_rules.why_not_http(url, credentials_allowed=True):
                raise StartFailure(f"its URL {error}")
            return McpSession.over_http(url, expand(fields.get("bearer_token", "")), secrets, self.target.timeout)
        command = [expand(word).strip() for word in (fields["command"], *fields.get("args", ()))]
        env = {name: value for name, text in fields.get("env", {}).items() if (value := expand(text))}
        return McpSession.over_stdio(self._launch(command, runner_variables() | env), secrets, self.target.timeout)

    def _expand(self, text: str, data: Path, values: Values) -> str:
        if templates.PYTHON in text and not self._has_python:
            raise StartFailure(f"`{templates.PYTHON}` exists only where `runtime.kind` is `python`")
        places = {"package": self.package_folder, "data": data, "python": self._environment.python}
        try:
            return templates.expand(text, config=values, **{name: str(path) for name, path in places.items()})
        except ValueError as error:
            raise StartFailure(f"it has an {error}") from None

    def _launch(self, command: list[str], env: dict[str, str]) -> ProcessTree:
        program = find_program(command[0], env) or command[0]
        try:
            # A Host promises no working directory, so a relative path must not work by luck.
            return ProcessTree([program, *command[1:]], cwd=self._new_folder(), env=env)
        except OSError as error:
            raise StartFailure(f"`{Path(program).name}` cannot be run: {error.strerror}") from None
        except ValueError as error:
            raise StartFailure(f"its command cannot be run: {error}") from None

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.workspace))

    def _install(self) -> Path:
        if not self._has_python:
            return copy_package(self.target.package, self.workspace / "package", self.workspace)
        interpreter = Interpreter.inspect(self.target.python)
        environment = PrivateEnvironment.create(self._environment.root, self.target.python)
        installed = install_package(self.target.package, environment, self.workspace)
        if not environment.has_sdk:  # A Host puts its SDK in every such environment.
            environment.supply_sdk(interpreter.sdk or Path(reference.__file__).parent)
        declared = declared_requirements(self.target.package, without_a_project=None)
        linked = self.workspace / "dependencies"
        is_linked = declared is not None and link_dependencies(declared, interpreter, linked)
        environment.borrow([linked] if is_linked else interpreter.site_folders)
        return installed
