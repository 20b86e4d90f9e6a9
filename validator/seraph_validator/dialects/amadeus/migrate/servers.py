"""An MCP server as a part of an Amadeus package. Whatever its user supplies becomes a setting."""

import ntpath
import re
from typing import Any

from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.migrate.part import Part
from seraph_validator.dialects.amadeus.migrate.scripts import script_files
from seraph_validator.dialects.amadeus.model.templates import PACKAGE_PREFIX, PYTHON
from seraph_validator.dialects.migration import (
    CannotMove,
    Names,
    Remark,
    RemarkKind,
    Server,
    Setting,
    Value,
    settings_in,
    short_slug,
)

_PROJECT_KEY = "project_folder"
_ABSOLUTE = r"[/\\~]|[A-Za-z]:[/\\]"
_ON_THIS_MACHINE = r"(?:^|=)(?:/(?:Users|home)/|[A-Za-z]:[/\\])"


class ServerWriter:
    def __init__(self, server: Server, ids: Names, keys: Names) -> None:
        # A bridge that sends no header may sign in with OAuth, which only it can do.
        self._server = server.remote if server.remote and _bearer(server.remote) else server
        name = short_slug(server.name, "server")
        self._id = ids.unused(name if name[0].isalpha() else f"mcp-{name}"[:56])
        self._keys = keys
        self._used: dict[tuple[Setting, bool], str] = {}
        self._config: dict[str, dict[str, Any]] = {}
        self._files: dict[str, bytes] = {}
        self._remarks = list(dict.fromkeys([*server.remarks, *self._server.remarks]))

    def part(self) -> Part:
        """Raises `CannotMove`."""
        server = self._server
        if not server.is_enabled:
            raise CannotMove("it is switched off, and Amadeus starts every server of a package")
        entry: dict[str, Any] = {"id": self._id, "contract": "amadeus.mcp-server/v0"}
        if self._id != server.name:
            entry["title"] = server.name[:80]
            self._say("changed", f"its id is {quote(self._id)}")
        if len(server.description) > 500:
            self._say("lost", "the end of its description: Amadeus allows 500 characters")
        entry |= {"summary": server.description[:500]} | (self._http() if server.url else self._stdio())
        entry = {key: value for key, value in entry.items() if value}
        return Part("mcp_server", entry, self._remarks, self._files, config=self._config)

    def _http(self) -> dict[str, Any]:
        entry = {"transport": "http", "url": self._template(self._server.url, "its address")}
        bearer = _bearer(self._server)
        for name, value in self._server.headers.items():
            if bearer and name.lower() == "authorization":
                entry["bearer_token"] = self._reference(bearer._replace(is_secret=True, default=""), None)
            elif any(each.is_secret for each in settings_in(value)):
                raise CannotMove(f"it needs its {quote(name)} header, and Amadeus sends only a bearer token")
            else:
                self._say("lost", f"the {quote(name)} header: Amadeus sends only a bearer token")
        return entry

    def _stdio(self) -> dict[str, Any]:
        command, args = self._program(), list(self._server.args)
        script = self._packed_script(args) if re.fullmatch(r"(?:python3?|py)(?:\.exe)?", command) else None
        written = [
            script[1] if script and index == script[0] else self._template(value, "an argument")
            for index, value in enumerate(args)
        ]
        env = {name: self._template(value, None) for name, value in self._server.env.items()}
        if any(re.search(_ON_THIS_MACHINE, text) for text in (*written, *env.values())):
            self._say("to set", "the paths in its definition, if the package is for another machine")
        return {"transport": "stdio", "command": PYTHON if script else command, "args": written, "env": env}

    def _program(self) -> str:
        *folder, last = self._server.command or [""]
        if not folder and isinstance(last, str) and not re.search(r"[/\\]", last):
            return last
        is_installed = isinstance(last, str) and (folder or re.match(_ABSOLUTE, last)) and "venv" not in last
        if not is_installed or any(each.origin == "project" for each in settings_in(self._server.command)):
            raise CannotMove(
                "its command lies in a project or a virtual environment, or is a variable, "
                "and Amadeus starts only a program on the PATH or a file of the package"
            )
        name = ntpath.basename(str(last))
        self._say("changed", f"its command is now {quote(name)}, since Amadeus starts no program by its path")
        self._say("to set", f"the PATH, so that it leads to the same {quote(name)} as before")
        return name

    def _packed_script(self, args: list[Value]) -> tuple[int, str] | None:
        """The place of a Python server's script among the arguments, and its path in the package."""
        index, value = next(((i, each) for i, each in enumerate(args) if each not in (("-u",), ("-B",))), (0, ()))
        match value:
            case (Setting(origin="project"), str(path)) if re.fullmatch(r"(?a).*/\w[\w.-]*\.py", path):
                script = path[1:]
            case _:
                return None
        assert self._server.read
        try:
            files = script_files(script, self._server.read)
        except CannotMove as reason:
            self._say("changed", f"{quote(script)} runs from the project's folder, and is not copied: {reason}")
            return None
        folder = f"servers/{self._id}"
        self._files = {f"{folder}/{name}": content for name, content in files.items()}
        self._say("changed", f"{quote(script)} is copied into the package, and runs on the Host's Python")
        return index, f"{PACKAGE_PREFIX}{folder}/{next(iter(files))}"

    def _template(self, value: Value, exposed_in: str | None) -> str:
        """`exposed_in` names a place in which Amadeus allows no secret."""
        if any(isinstance(part, str) and "${" in part for part in value):
            raise CannotMove("it holds a `${` that is no known variable, and Amadeus cannot pass that on")
        return "".join(part if isinstance(part, str) else self._reference(part, exposed_in) for part in value)

    def _reference(self, setting: Setting, exposed_in: str | None) -> str:
        is_secret = setting.is_secret and not exposed_in
        if (setting, is_secret) not in self._used:
            self._used[setting, is_secret] = self._declare(setting, exposed_in, is_secret=is_secret)
        return f"${{config.{self._used[setting, is_secret]}}}"

    def _declare(self, setting: Setting, exposed_in: str | None, *, is_secret: bool) -> str:
        if setting.origin == "project":
            self._config[_PROJECT_KEY] = {"type": "string", "title": "Project folder", "required": True}
            self._say("to set", f"the setting {quote(_PROJECT_KEY)}, to the full path of the project that it ran in")
            return _PROJECT_KEY
        own, name = short_slug(self._id, "", "_"), short_slug(setting.name, "value", "_")
        key = self._keys.unused(name if name.startswith(f"{own}_") else short_slug(f"{own} {name}", "", "_"))
        field: dict[str, Any] = {"type": "string", "title": f"{self._id}: {setting.name}"[:80]}
        field |= {"description": setting.description[:500], "default": setting.default}
        field |= {"required": not setting.default, "secret": is_secret}
        self._config[key] = {each: value for each, value in field.items() if value}
        if setting.is_secret and exposed_in:
            said = f"the secrecy of {quote(key)}: Amadeus allows no secret in {exposed_in}, so it is a plain setting"
            self._say("lost", said)
        if setting.default:
            self._say("changed", f"{quote(setting.name)} is now the setting {quote(key)}, with the same default")
        else:
            what = f"the credential that was in {exposed_in or quote(setting.name)}"
            what = what if setting.origin == "removed" else f"the value of {quote(setting.name)}"
            self._say("to set", f"the {'secret ' * is_secret}setting {quote(key)}, to {what}")
        return key

    def _say(self, kind: RemarkKind, text: str) -> None:
        self._remarks.append(Remark(kind, self._server.source, text))


def _bearer(server: Server) -> Setting | None:
    value = next((value for name, value in server.headers.items() if name.lower() == "authorization"), ())
    match value:
        case (str(scheme), Setting() as token) if scheme.strip().lower() == "bearer":
            return token
        case (Setting() as token,) if token.origin != "removed":
            return token
    return None
