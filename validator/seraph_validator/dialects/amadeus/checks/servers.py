"""Checks of MCP servers: template variables, addresses, commands and the files they name."""

import re
from collections.abc import Iterator
from itertools import chain, starmap
from typing import Any

from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.files import kind
from seraph_validator.core.spelling import Vocabulary, did_you_mean, proposing
from seraph_validator.core.wording import quote, subject
from seraph_validator.dialects.amadeus.checks.code.modules import script_to_run
from seraph_validator.dialects.amadeus.checks.paths import check_path, missing_path
from seraph_validator.dialects.amadeus.checks.shell_syntax import check_shell_syntax
from seraph_validator.dialects.amadeus.model import config, templates
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.model.templates import PACKAGE_PREFIX, PYTHON, Variable
from seraph_validator.dialects.amadeus.rules import manifests as rules

_SEGMENT = "[A-Za-z0-9_][A-Za-z0-9._-]*"
_RELATIVE_PATH = f"{_SEGMENT}(?:/{_SEGMENT})*"
_ALMOST_VARIABLE = r"(?:\{\{? ?|\$)((?:config\.[a-z][a-z0-9_]{0,63}|package(?=[ }]{0,3}/))\b)(?: ?\}\}?)?"
_HAS_ARGUMENTS = (
    "`command` holds arguments as well as a program",
    "give the program alone in `command`, and its arguments in `args`",
)
_THREE_COMMANDS = "use `${python}`, a file below `${package}/`, or the bare name of a program on the user's PATH"
_ADDRESS = "https://example.com"
_SAMPLES = {"url": _ADDRESS, "boolean": True, "integer": 1, "number": 1}
# What a user might type into a text setting: an address or a scheme at the start, then a host, a port or a path.
_FREE_TEXTS = ((_ADDRESS, "1"), ("http", "1"), ("http://", "1"))
_PLACES = Vocabulary(templates.PLACES)


def package_file(command: str) -> str | None:
    """The file that a well-formed `${package}/...` command names."""
    path = command.removeprefix(PACKAGE_PREFIX)
    return path if path != command and re.fullmatch(_RELATIVE_PATH, path) else None


def _strings(manifest: Manifest) -> Iterator[tuple[Route, str]]:
    for route, server in manifest.contributions("mcp_server"):
        yield from (((*route, *inner), text) for inner, text in templates.templated_strings(server))


def check_servers(manifest: Manifest) -> Iterator[Diagnostic]:
    """Each string gets the findings of the first check that it fails."""
    return chain.from_iterable(starmap(_ServerStrings(manifest).check, _strings(manifest)))


def check_servers_as_reference(manifest: Manifest) -> Iterator[Diagnostic]:
    """The reference validator goes on after an error in a string."""
    return chain.from_iterable(starmap(_ServerStrings(manifest).check_as_reference, _strings(manifest)))


def check_command_files(manifest: Manifest) -> Iterator[Diagnostic]:
    for route, server in manifest.contributions("mcp_server"):
        if path := package_file(server.get("command", "")):
            yield from check_path(manifest, (*route, "command"), path, "file", "P3.missing_file")


def check_argument_files(manifest: Manifest) -> Iterator[Diagnostic]:
    for route, text in _strings(manifest):
        path = text.replace("\\", "/").partition(PACKAGE_PREFIX)[2].rstrip("/")
        is_one_path = not any(mark in path for mark in ("${", "*", "?", ":", ";", ",", "..", "\0"))
        if route[3] in ("args", "env") and path and is_one_path and not _kind(manifest, path):
            script, _ = script_to_run(manifest.get(*route[:3])) or ("", False)
            yield from missing_path(
                manifest, route, path, None, is_started=manifest.layout.has_wheel and text == script
            )
    for route, server in manifest.contributions("mcp_server"):
        yield from _check_script(manifest, route, server.get("args", []))
        yield from _check_bare_script(manifest, route, server.get("command", ""))


def _check_bare_script(manifest: Manifest, route: Route, command: str) -> Iterator[Diagnostic]:
    """An undisclosed command has been reported already."""
    is_disclosed = {command, "*"}.intersection(manifest.get("permissions", "os", "process", default=()))
    if is_disclosed and re.fullmatch(rf"{_SEGMENT}\.py", command) and _kind(manifest, command) == "file":
        message = f"{quote(command)} will not be found: a bare command is looked for on the user's PATH"
        hint = f"make `${{python}}` the command, and put {quote(PACKAGE_PREFIX + command)} in `args`"
        yield Diagnostic(rules.SCRIPT_PATH, manifest.at(*route, "command"), message, hint)


def _check_script(manifest: Manifest, route: Route, arguments: list[str | None]) -> Iterator[Diagnostic]:
    """Only the first argument that is no option: a later one may mean anything to the program."""
    index, script = next(((i, text or "") for i, text in enumerate(arguments) if (text or "")[:1] != "-"), (0, ""))
    path = script.removeprefix("${package}").removeprefix("./")
    if "." in path and re.fullmatch(_RELATIVE_PATH, path) and _kind(manifest, path) == "file":
        message = f"{quote(script)} will not be found: a server does not start in the package's folder"
        if script.startswith("${"):
            message = f"{quote(script)} will not be found: `${{package}}` does not end in a slash"
        hint = proposing(script, PACKAGE_PREFIX + path)
        yield Diagnostic(rules.SCRIPT_PATH, manifest.at(*route, "args", index), message, hint)


def _kind(manifest: Manifest, path: str) -> str | None:
    name = manifest.installed.path("/".join(part for part in path.split("/") if part not in ("", ".")))
    return kind(manifest.installed, name)


class _ServerStrings:
    """Checks of the strings that a Host expands, against one manifest's settings."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._fields: dict[str, dict[str, Any]] = manifest.get("config", default={})
        self._settings = Vocabulary(self._fields)

    def check(self, route: Route, text: str) -> Iterator[Diagnostic]:
        if errors := list(self._check_closed(route, text)) or list(self._check_variables(route, text)):
            yield from errors
        elif "\0" in text:
            message = f"{subject(route[3:])} holds a NUL character, which a Host refuses"
            yield Diagnostic(rules.NUL_CHARACTER, self._manifest.at(*route), message, "remove `\\u0000`")
        elif route[3] == "url":
            yield from _check_address(self._manifest, route, text)
        elif route[3] in ("args", "env"):
            yield from list(self._check_unexpanded(route, text)) or check_shell_syntax(self._manifest, route, text)
        else:
            yield from self._check_command_or_bearer(route, text)

    def check_as_reference(self, route: Route, text: str) -> Iterator[Diagnostic]:
        yield from self._check_closed(route, text)
        yield from self._check_variables(route, text)
        yield from self._check_command_or_bearer(route, text)

    def _check_command_or_bearer(self, route: Route, text: str) -> Iterator[Diagnostic]:
        if route[3] == "command":
            yield from self._check_command(route, text)
        elif route[3] == "bearer_token":
            yield from self._check_bearer(route, text)

    def _check_unexpanded(self, route: Route, text: str) -> Iterator[Diagnostic]:
        for match in re.finditer(_ALMOST_VARIABLE, text):
            is_known = match[1] == "package" or match[1].removeprefix("config.") in self._fields
            if is_known and not text.endswith("$", 0, match.start()):
                place = self._manifest.document.within(route, match[0])
                message = f"{subject(route[3:])} is passed on as written: a Host expands only the form `${{...}}`"
                yield Diagnostic(
                    rules.BAD_VARIABLE, place, message, proposing(match[0], f"${{{match[1]}}}"), severity="warning"
                )
                return

    def _check_closed(self, route: Route, text: str) -> Iterator[Diagnostic]:
        if templates.is_unterminated(text):
            place, message = self._manifest.at(*route), "a `${` has no `}` of its own"
            hint = "close it; variables do not nest, and `${` cannot be escaped"
            yield Diagnostic(rules.BAD_VARIABLE, place, message, hint, upstream="S3.unterminated_variable")

    def _check_variables(self, route: Route, text: str) -> Iterator[Diagnostic]:
        for variable in {variable.name: variable for variable in templates.variables(text)}.values():
            if variable.config_key in self._fields:
                yield from self._check_secret(route, variable)
            elif variable.name not in templates.PLACES:
                yield from self._check_unknown(route, variable)
            elif variable.name == "python" and self._manifest.runtime("kind") == "none":
                message = "`${python}` needs a Python environment, but the package's runtime is `none`"
                hint = "set `runtime.kind` to `python`, and add `requires_python`"
                place = self._manifest.document.within(route, PYTHON)
                yield Diagnostic(
                    rules.PYTHON_WITHOUT_RUNTIME, place, message, hint, upstream="S4.python_without_runtime"
                )

    def _check_secret(self, route: Route, variable: Variable) -> Iterator[Diagnostic]:
        key = variable.config_key or ""
        if self._fields[key].get("secret") and route[3] not in ("env", "bearer_token"):
            place = self._manifest.document.within(route, f"${{{variable.name}}}")
            message = f"the secret {quote(key)} is used in `{route[3]}`, where process lists and logs would show it"
            hint = "pass it in `bearer_token`" if route[3] == "url" else "pass it in `env`"
            yield Diagnostic(rules.SECRET_EXPOSED, place, message, hint, upstream="S3.secret_position")

    def _check_unknown(self, route: Route, variable: Variable) -> Iterator[Diagnostic]:
        name, key, written = variable.name, variable.config_key, f"${{{variable.name}}}"
        if name.startswith("config.") and self._manifest.has_reported_error("config", name.removeprefix("config.")):
            return
        place = self._manifest.document.within(route, written)
        meant = self._settings.typo_of(name.removeprefix("config."))
        meant = f"config.{meant}" if meant else None if key else _PLACES.typo_of(name)
        guess = meant and did_you_mean(written, f"${{{meant}}}")
        if key:
            message, hint = f"{quote(written)} names no setting", f"declare {quote(key)} under `config`"
            yield Diagnostic(rules.UNDEFINED_SETTING, place, message, guess or hint, upstream="S3.undefined_config")
        else:
            hint = "use `${package}`, `${data}`, `${python}` or `${config.KEY}`; the user's environment is not expanded"
            message = f"{quote(written)} is not a template variable"
            yield Diagnostic(rules.BAD_VARIABLE, place, message, guess or hint, upstream="S3.unknown_variable")

    def _check_command(self, route: Route, command: str) -> Iterator[Diagnostic]:
        place = self._manifest.at(*route)
        if command == PYTHON or package_file(command):
            return
        words = command.split()
        if "${" in command or "/" in command or "\\" in command:
            message = "`command` must not be a path outside the package, or be built from variables"
            hint = _THREE_COMMANDS
            if len(words) > 1 and (words[0] == PYTHON or words[0].isalnum()):
                message, hint = _HAS_ARGUMENTS
            elif command.startswith(PACKAGE_PREFIX):
                message = "what follows `${package}/` in `command` is not a plain path inside the package"
                hint = "use ASCII letters, digits, `_`, `-` and `.`, joined by `/`; no name may begin with `.` or `-`"
            yield Diagnostic(rules.COMMAND_LOCATION, place, message, hint, upstream="S8.command_location")
            return
        disclosed = self._manifest.get("permissions", "os", "process", default=())
        code = None if command in disclosed or "*" in disclosed else "S8.undisclosed_process"
        if not re.fullmatch(r"\w[\w.+-]*", command):
            message, hint = _HAS_ARGUMENTS if words[1:] else ("`command` is no program's name", _THREE_COMMANDS)
            yield Diagnostic(rules.COMMAND_LOCATION, place, message, hint, upstream=code)
        elif code and not self._manifest.has_reported_error("permissions", "os", "process"):
            message = f"the server starts {quote(command)}, which `permissions.os.process` does not disclose"
            hint = f"add {quote(command)} to that list, in the same letter case"
            yield Diagnostic(rules.UNDISCLOSED_PROCESS, place, message, hint, upstream=code)

    def _check_bearer(self, route: Route, text: str) -> Iterator[Diagnostic]:
        key = text.removeprefix("${config.").removesuffix("}")
        if key not in self._fields or self._manifest.has_reported_error("config", key):
            return
        place = self._manifest.at(*route)
        if not self._fields[key].get("secret"):
            message = f"`bearer_token` uses the setting {quote(key)}, which is not a secret"
            hint = f'add `"secret": true` to `config.{key}`'
            yield Diagnostic(rules.BEARER_NOT_SECRET, place, message, hint, upstream="S3.bearer_not_secret")
        elif not self._fields[key].get("required"):
            message = f"the setting {quote(key)} is optional, but a Host starts no server whose `bearer_token` is empty"
            yield Diagnostic(rules.OPTIONAL_SETTING, place, message, f'add `"required": true` to `config.{key}`')


def _check_address(manifest: Manifest, route: Route, template: str) -> Iterator[Diagnostic]:
    """Whether an HTTP server's `url` is an address once its settings are filled in."""
    names = {variable.name for variable in templates.variables(template)}.difference(templates.PLACES)
    keys = sorted(name.removeprefix("config.") for name in names)
    if any(manifest.has_reported_error("config", key) for key in keys):
        return
    fields = {key: manifest.get("config", key) for key in keys}
    place = manifest.at(*route)
    tries = [
        {key: _sample(field, texts[not template.startswith(f"${{config.{key}}}")]) for key, field in fields.items()}
        for texts in _FREE_TEXTS
    ]
    working = next((values for values in tries if not _address_error(template, values)), None)
    if working is None:
        message = f"the server's address {_address_error(template, tries[0])}"
        if keys:
            message = f"whatever the settings are, {message}"
        hint = "write a whole address such as `https://example.com/mcp`, or take it from a setting of type `url`"
        yield Diagnostic(rules.SERVER_URL, place, message, hint)
        return
    settled = config.resolve(fields, {})
    unset = [key for key in fields if key not in (*settled.config, *settled.missing, *settled.refused)]
    if error := _address_error(template, working | settled.config):
        message = f"with the default settings, the server's address {error}"
        yield Diagnostic(rules.SERVER_URL, place, message, "correct the setting's default", severity="warning")
    elif error := _address_error(template, working | dict.fromkeys(unset)):
        message = f"while the optional setting {quote(unset[0])} is unset, the server's address {error}"
        yield Diagnostic(rules.OPTIONAL_SETTING, place, message, 'give the setting a default, or `"required": true`')


def _sample(field: config.Field, free_text: str) -> object:
    """The value most likely to make an address."""
    if options := config.option_values(field):
        return next((option for option in options if option.startswith("http")), max(options, key=str.isalnum))
    return _SAMPLES.get(field["type"], free_text)


def _address_error(template: str, values: dict[str, Any]) -> str | None:
    url = templates.expand(template, package="/package", data="/data", python="/python", config=values)
    return config.why_not_http(url.strip(), credentials_allowed=True) or config.why_unreachable(url.strip())
