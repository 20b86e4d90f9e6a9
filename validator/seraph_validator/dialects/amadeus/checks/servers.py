"""Rules for MCP servers: template variables, commands and the files they name."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.files import kind
from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.wording import quote, subject
from seraph_validator.dialects.amadeus.checks.addresses import check_address
from seraph_validator.dialects.amadeus.checks.paths import follow, report_missing
from seraph_validator.dialects.amadeus.model import templates
from seraph_validator.dialects.amadeus.model.templates import PACKAGE_PREFIX, PYTHON, Variable
from seraph_validator.dialects.amadeus.rules import manifests as rules

if TYPE_CHECKING:
    from seraph_validator.core.diagnostics import Route
    from seraph_validator.dialects.amadeus.model.manifest import Manifest

_SEGMENT = "[A-Za-z0-9_][A-Za-z0-9._-]*"
_RELATIVE_PATH = f"{_SEGMENT}(?:/{_SEGMENT})*"
_ALMOST_VARIABLE = r"(?:\{\{? ?|\$)((?:config\.[a-z][a-z0-9_]{0,63}|package(?=[ }]{0,3}/))\b)(?: ?\}\}?)?"
_THREE_COMMANDS = "use `${python}`, a file below `${package}/`, or the bare name of a program on the user's PATH"


def package_command(server: dict[str, Any]) -> str | None:
    """The file that a well-formed `${package}/...` command names."""
    command: str = server.get("command", "")
    path = command.removeprefix(PACKAGE_PREFIX)
    return path if path != command and re.fullmatch(_RELATIVE_PATH, path) else None


def check_servers(manifest: Manifest) -> None:
    servers = list(manifest.contributions("mcp_server"))
    if servers:
        judge = _Servers(manifest)
        for route, server in servers:
            judge.check(route, server)


def check_server_files(manifest: Manifest) -> None:
    for route, server in manifest.contributions("mcp_server"):
        if command := package_command(server):
            follow(manifest, (*route, "command"), command, "file", "P3.missing_file")
        for inner, text in () if manifest.context.options.reference else templates.templated_strings(server):
            if inner[0] in ("args", "env"):
                _check_named_file(manifest, (*route, *inner), text)
        if not manifest.context.options.reference:
            _check_script(manifest, route, server.get("args", []))


def _check_named_file(manifest: Manifest, route: Route, text: str) -> None:
    path = text.replace("\\", "/").partition(PACKAGE_PREFIX)[2].rstrip("/")
    is_one_path = not any(mark in path for mark in ("${", "*", "?", ":", ";", ",", "..", "\0"))
    if path and is_one_path and not _kind(manifest, path):
        report_missing(manifest, route, path, None)


def _check_script(manifest: Manifest, route: Route, arguments: list[str | None]) -> None:
    """Only the first argument that is no option: a later one may mean anything to the program."""
    index, script = next(((i, text or "") for i, text in enumerate(arguments) if (text or "")[:1] != "-"), (0, ""))
    path = script.removeprefix("${package}").removeprefix("./")
    if "." in path and re.fullmatch(_RELATIVE_PATH, path) and _kind(manifest, path) == "file":
        message = f"{quote(script)} will not be found: a server does not start in the package's folder"
        if script.startswith("${"):
            message = f"{quote(script)} will not be found: `${{package}}` does not end in a slash"
        hint = f"write {quote(PACKAGE_PREFIX + path)}"
        manifest.report(Diagnostic(rules.SCRIPT_PATH, manifest.at(*route, "args", index), message, hint))


def _kind(manifest: Manifest, path: str) -> str | None:
    name = manifest.layout.path("/".join(part for part in path.split("/") if part not in ("", ".")))
    return kind(manifest.context.files, name)


class _Servers:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._report = manifest.report
        self._reference = manifest.context.options.reference
        self._fields: dict[str, dict[str, Any]] = manifest.get("config", default={})
        self._settings = Vocabulary(self._fields)
        self._places = Vocabulary(templates.PLACES)

    def check(self, route: Route, server: dict[str, Any]) -> None:
        for inner, text in templates.templated_strings(server):
            at, before = (*route, *inner), len(self._manifest.context.diagnostics)
            self._check_template(at, text, may_hold_secret=inner[0] in ("env", "bearer_token"))
            if len(self._manifest.context.diagnostics) > before and not self._reference:
                continue
            if "\0" in text and not self._reference:
                message = f"{subject(inner)} holds a NUL character, which a Host refuses"
                self._report(Diagnostic(rules.NUL_CHARACTER, self._manifest.at(*at), message, "remove `\\u0000`"))
            elif inner == ("command",):
                self._check_command(at, server)
            elif inner == ("bearer_token",):
                self._check_bearer(at, text)
            elif inner == ("url",) and not self._reference:
                check_address(self._manifest, at, text)
            elif not self._reference:
                self._check_unexpanded(at, text)

    def _check_unexpanded(self, route: Route, text: str) -> None:
        for match in re.finditer(_ALMOST_VARIABLE, text):
            is_known = match[1] == "package" or match[1].removeprefix("config.") in self._fields
            if is_known and not text.endswith("$", 0, match.start()):
                place = self._manifest.document.within(route, match[0])
                message = f"{subject(route[3:])} is passed on as written: a Host expands only the form `${{...}}`"
                self._report(
                    Diagnostic(rules.BAD_VARIABLE, place, message, f"write `${{{match[1]}}}`", severity="warning")
                )
                return

    def _check_template(self, route: Route, text: str, *, may_hold_secret: bool) -> None:
        if templates.is_unterminated(text):
            message, hint = (
                "a `${` has no `}` of its own",
                "close it; variables do not nest, and `${` cannot be escaped",
            )
            self._report(
                Diagnostic(
                    rules.BAD_VARIABLE, self._manifest.at(*route), message, hint, upstream="S3.unterminated_variable"
                )
            )
            if not self._reference:
                return
        for variable in {variable.name: variable for variable in templates.variables(text)}.values():
            if variable.config_key in self._fields:
                self._check_secret(route, variable, may_hold_secret)
            elif variable.name not in templates.PLACES:
                self._report_unknown(route, variable)
            elif variable.name == "python" and self._manifest.runtime("kind") == "none":
                message = "`${python}` needs a Python environment, but the package's runtime is `none`"
                hint = "set `runtime.kind` to `python`, and add `requires_python`"
                place = self._manifest.document.within(route, PYTHON)
                self._report(
                    Diagnostic(rules.PYTHON_WITHOUT_RUNTIME, place, message, hint, upstream="S4.python_without_runtime")
                )

    def _check_secret(self, route: Route, variable: Variable, is_allowed: bool) -> None:
        key = variable.config_key or ""
        if self._fields[key].get("secret") and not is_allowed:
            place = self._manifest.document.within(route, f"${{{variable.name}}}")
            message = f"the secret {quote(key)} is used in `{route[3]}`, where process lists and logs would show it"
            hint = "pass it in `bearer_token`" if route[3] == "url" else "pass it in `env`"
            self._report(Diagnostic(rules.SECRET_EXPOSED, place, message, hint, upstream="S3.secret_position"))

    def _report_unknown(self, route: Route, variable: Variable) -> None:
        name, key, written = variable.name, variable.config_key, f"${{{variable.name}}}"
        if name.startswith("config.") and self._manifest.has_reported_error("config", name.removeprefix("config.")):
            return
        place = self._manifest.document.within(route, written)
        meant = self._settings.typo_of(name.removeprefix("config."))
        meant = f"config.{meant}" if meant else None if key else self._places.typo_of(name)
        guess = meant and f"did you mean `${{{meant}}}`?"
        if key:
            message, hint = f"{quote(written)} names no setting", f"declare {quote(key)} under `config`"
            self._report(
                Diagnostic(rules.UNDEFINED_SETTING, place, message, guess or hint, upstream="S3.undefined_config")
            )
        else:
            hint = "use `${package}`, `${data}`, `${python}` or `${config.KEY}`; the user's environment is not expanded"
            message = f"{quote(written)} is not a template variable"
            self._report(Diagnostic(rules.BAD_VARIABLE, place, message, guess or hint, upstream="S3.unknown_variable"))

    def _check_command(self, route: Route, server: dict[str, Any]) -> None:
        command, place = server["command"], self._manifest.at(*route)
        if command == PYTHON or package_command(server):
            return
        words = command.split()
        split_hint = "give the program alone in `command`, and its arguments in `args`"
        if "${" in command or "/" in command or "\\" in command:
            message, hint = (
                "`command` must not be a path outside the package, or be built from variables",
                _THREE_COMMANDS,
            )
            if len(words) > 1 and (words[0] == PYTHON or words[0].isalnum()):
                message, hint = "`command` holds arguments as well as a program", split_hint
            elif command.startswith(PACKAGE_PREFIX):
                message = "what follows `${package}/` in `command` is not a plain path inside the package"
                hint = "use ASCII letters, digits, `_`, `-` and `.`, joined by `/`; no name may begin with `.` or `-`"
            self._report(Diagnostic(rules.COMMAND_LOCATION, place, message, hint, upstream="S8.command_location"))
            return
        disclosed = self._manifest.get("permissions", "os", "process", default=())
        code = None if command in disclosed or "*" in disclosed else "S8.undisclosed_process"
        if not re.fullmatch(r"\w[\w.+-]*", command):
            message = (
                "`command` holds arguments as well as a program" if words[1:] else "`command` is no program's name"
            )
            self._report(
                Diagnostic(
                    rules.COMMAND_LOCATION, place, message, split_hint if words[1:] else _THREE_COMMANDS, upstream=code
                )
            )
        elif code and not self._manifest.has_reported_error("permissions", "os", "process"):
            message = f"the server starts {quote(command)}, which `permissions.os.process` does not disclose"
            hint = f"add {quote(command)} to that list, in the same letter case"
            self._report(Diagnostic(rules.UNDISCLOSED_PROCESS, place, message, hint, upstream=code))

    def _check_bearer(self, route: Route, text: str) -> None:
        key = text.removeprefix("${config.").removesuffix("}")
        if key not in self._fields or self._manifest.has_reported_error("config", key):
            return
        place = self._manifest.at(*route)
        if not self._fields[key].get("secret"):
            message = f"`bearer_token` uses the setting {quote(key)}, which is not a secret"
            hint = f'add `"secret": true` to `config.{key}`'
            self._report(Diagnostic(rules.BEARER_NOT_SECRET, place, message, hint, upstream="S3.bearer_not_secret"))
        elif not self._fields[key].get("required"):
            message = f"the setting {quote(key)} is optional, but a Host starts no server whose `bearer_token` is empty"
            self._report(
                Diagnostic(rules.OPTIONAL_SETTING, place, message, f'add `"required": true` to `config.{key}`')
            )
