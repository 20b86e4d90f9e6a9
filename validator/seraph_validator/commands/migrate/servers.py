"""One server of another assistant's MCP settings, as a neutral `Server`."""

import json
import os
import posixpath
import re
import shlex
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from seraph_validator.commands.migrate.settings_files import ADDRESS_KEYS
from seraph_validator.commands.migrate.source_files import SourceFiles
from seraph_validator.commands.migrate.values import LONGEST_TEXT, PROJECT, ValueReader, is_secret_name
from seraph_validator.core.values import as_mapping, as_text, leaves, slug
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.migration import CannotMove, Remark, Server, Setting, Value, settings_in

_TRANSPORT_KEYS = ("type", "transport", "transportType")
_TRANSPORTS = ("", "stdio", "local", "http", "https", "streamablehttp", "streamable", "remote", "url")
_READ_BY_ALL = {"name", "description", "disabled", "enabled", *_TRANSPORT_KEYS}
_READ_IF_LOCAL = {"command", "args", "env", "environment", "envFile", "env_vars"}
_READ_IF_REMOTE = {*ADDRESS_KEYS, "headers", "http_headers", "env_http_headers", "bearer_token_env_var"}
_LOSSES = {
    "oauth auth authProviderType headersHelper": "the host does no OAuth or other sign-in, so the server may refuse it",
    "includeTools excludeTools disabledTools enabled_tools disabled_tools tools": "all its tools will be offered",
    "autoApprove alwaysAllow trust": "the host decides which calls need approval",
    "cwd": "the host chooses the folder that it starts in",
}
_CONSEQUENCES = {key: consequence for keys, consequence in _LOSSES.items() for key in keys.split()}
_NO_SSE = (
    "it uses SSE, an older transport that a package cannot name. "
    "If the server also has a Streamable HTTP address, often ending in `/mcp`, migrate that"
)
_INTERPRETER = r"(?:^|[/\\])(?:python[\d.]*|py|uv|node|bun|deno|tsx|bash|sh)(?:\.exe)?$"
_SCRIPT = r"\w[\w/\\.-]{0,300}\.(?:py|[cm]?[jt]s|sh)"
_FOLDER_OPTIONS = ("--directory", "--prefix", "--cwd", "-C")
_HEADER_OPTIONS = ("--header", "--headers", "-H")


class ServerReader:
    def __init__(self, files: SourceFiles, values: ValueReader, project: str) -> None:
        """`project` is the folder that relative paths start from, relative to the source."""
        self._files = files
        self._values = values
        self._project = project

    def read(self, source: str, name: str, fields: Any) -> Server:
        """Raises `CannotMove`."""
        if not isinstance(fields, dict):
            raise CannotMove("it is not an object")
        fields = _flattened(fields)
        texts = [(str(route[-1]), value) for route, value in leaves(fields) if isinstance(value, str)]
        for key, text in texts:
            if is_secret_name(key):
                self._values.note_secret(text[:LONGEST_TEXT].rpartition(" ")[2])
        if any(len(text) > LONGEST_TEXT for _, text in texts):
            raise CannotMove(f"it holds a text of more than {LONGEST_TEXT:,} characters")
        if re.search("[\ud800-\udfff]", json.dumps([name, fields], ensure_ascii=False, default=str)):
            raise CannotMove("it holds an escape of half a character, which cannot be stored as UTF-8")
        if self._values.holds_credential(name):
            raise CannotMove("its name holds what looks like a credential")
        is_enabled = fields.get("disabled") not in (True, "true") and fields.get("enabled") not in (False, "false")
        server = Server(source, name, as_text(fields.get("description")), is_enabled)
        transport = slug(next(filter(None, (as_text(fields.get(key)) for key in _TRANSPORT_KEYS)), ""), "")
        url = next(filter(None, (as_text(fields.get(key)) for key in ADDRESS_KEYS)), "")
        if fields.get("command") and (not url or transport in ("stdio", "local")):
            server, read = self._local(server, fields), _READ_IF_LOCAL
        elif url:
            is_sure = "httpUrl" in fields or "streamable" in transport
            server, read = self._remote(server, url, _headers(fields), is_sure=is_sure), _READ_IF_REMOTE
        else:
            raise CannotMove("it has neither a `command` nor a `url`")
        if transport not in _TRANSPORTS:
            raise CannotMove(
                _NO_SSE if transport == "sse" else f"a package cannot name the transport {quote(transport)}"
            )
        unread = {key: value for key, value in fields.items() if key not in read and key not in _READ_BY_ALL}
        remarks = [*server.remarks, *_losses(source, unread)]
        if self._values.holds_credential(server.description):
            server = server._replace(description="")
            remarks.append(Remark("lost", source, "`description`, which holds what looks like a credential"))
        return server._replace(remarks=remarks)

    def _remote(self, server: Server, url: str, headers: dict[str, str], *, is_sure: bool = False) -> Server:
        values = {name: self._values.header(name, text) for name, text in headers.items() if text.strip()}
        address = self._values.text("url", url)
        if not is_sure and re.search(r"/sse/?(?:[?#]|$)", url):
            raise CannotMove(_NO_SSE)
        if not re.match(r"(?i)https?://", url) and isinstance(address[0], str):
            raise CannotMove("its address does not begin with `http://` or `https://`")
        if any(not re.fullmatch(r"(?a)[\w.-]+", name) or self._values.holds_credential(name) for name in headers):
            raise CannotMove("one of its headers has no proper name")
        return server._replace(url=address, headers=values)

    def _local(self, server: Server, fields: dict[str, Any]) -> Server:
        command, *args = _words(fields)
        written = _texts(fields.get("env") or fields.get("environment"), "env")
        passed = {name: f"${{{name}}}" for name in _list(fields.get("env_vars"), "env_vars")}
        env = {name: self._values.variable(name, text) for name, text in (passed | written).items()}
        remarks: list[Remark] = []
        if env_file := as_text(fields.get("envFile")):
            env = dict(self._env_file(server.source, env_file, remarks)) | env
        if re.search(r"(?:docker|podman)(?:\.exe)?$", command):
            args = list(self._with_secrets_in_env(args, env))
        program = self._values.text("", command)
        arguments = list(self._arguments(command, args, as_text(fields.get("cwd"))))
        if any(map(self._values.holds_credential, env)):
            raise CannotMove("a name in its `env` holds what looks like a credential")
        remote = self._behind_bridge(server, [command, *args], written)
        read = self._files.reader_in(self._project)
        return server._replace(command=program, args=arguments, env=env, remote=remote, read=read, remarks=remarks)

    def _env_file(self, source: str, written: str, remarks: list[Remark]) -> Iterator[tuple[str, Value]]:
        try:
            if (path := self._path(written)) is None:
                raise CannotMove("its path depends on a variable")
            variables = self._files.variables(posixpath.normpath(posixpath.join(self._project, path)))
        except CannotMove as reason:
            remarks.append(Remark("lost", source, f"the variables of its `envFile`: {reason}"))
            return
        for name, text in variables.items():
            # Such a file is kept out of version control, so none of its values goes into a package.
            self._values.variable(name, text)
            yield name, (Setting("removed", name, is_secret=True),)

    def _with_secrets_in_env(self, args: list[str], env: dict[str, Value]) -> Iterator[str]:
        """Given `-e NAME` with no value, Docker passes on its own variable, which keeps it off the command line."""
        for option, text in pairwise(["", *args]):
            name, _, assigned = text.partition("=")
            value = self._values.variable(name, assigned) if option in ("-e", "--env") else ()
            if any(isinstance(part, Setting) and part.is_secret for part in value):
                env[name] = env[name] if name in env and name in assigned else value
                text = name
            yield text

    def _arguments(self, command: str, args: list[str], cwd: str) -> Iterator[Value]:
        runs_scripts = bool(re.search(_INTERPRETER, command)) or "tsx" in args
        start = self._path(cwd)
        for option, text in pairwise(["", *args]):
            is_named = re.fullmatch(r"--?[A-Za-z][\w.-]*", option) and not text.startswith("--")
            if option in _HEADER_OPTIONS and (header := re.fullmatch(r"([\w-]+)(: *)(.+)", text)):
                yield (header[1] + header[2], *self._values.header(header[1], header[3]))
            elif joined := re.fullmatch(r"(--?[A-Za-z][\w.-]{0,60})=(.*)", text, re.DOTALL):
                yield (f"{joined[1]}=", *self._values.text(joined[1], joined[2]))
            else:
                # After `-p` comes a port, a package or a password.
                is_password = option == "-p" and not re.fullmatch(r"[\d.:]+|[a-z.-]+|(?:@|\$|\.{0,2}/|py).*", text)
                value = self._values.text("password" if is_password else option if is_named else "", text)
                yield (
                    value
                    if start is None or value != (text,)
                    else self._in_project(start, text, is_script=runs_scripts)
                )
            start = None if option in _FOLDER_OPTIONS else start

    def _path(self, written: str) -> str | None:
        """From the project's folder. None if it holds any other variable."""
        value = self._values.text("", written)
        if any(each != PROJECT for each in settings_in(value)):
            return None
        return "".join(part if isinstance(part, str) else "." for part in value)

    def _in_project(self, start: str, text: str, *, is_script: bool) -> Value:
        """A relative path meant the project's folder, in which no host starts a server."""
        path = posixpath.normpath(posixpath.join(start, text).replace("\\", "/"))
        is_relative = re.match(r"\.\.?(?:[/\\]|$)", text) or (is_script and re.fullmatch(_SCRIPT, text))
        exists = re.match(r"\w[^/.]*[./]", text) and os.path.exists(
            self._files.folder.path(f"./{self._project}/{path}")
        )
        if not (is_relative or exists):
            return (text,)
        if re.match(r"/|[A-Za-z]:|~", path):
            return (path,)
        return (PROJECT,) if path == "." else (PROJECT, f"/{path}")

    def _behind_bridge(self, server: Server, words: list[str], env: dict[str, str]) -> Server | None:
        """`mcp-remote` lets an assistant that only starts programs reach an HTTP server."""
        url = next((word for word in words if re.match("https?://", word)), None)
        if not url or not any(re.fullmatch(r"mcp-remote(?:@.*)?", word) for word in words) or "sse-only" in words:
            return None
        written = (text.partition(":") for option, text in pairwise(words) if option in _HEADER_OPTIONS)
        # The bridge fills in its own variables.
        headers = {n: re.sub(r"\$\{(\w+)\}", lambda m: env.get(m[1], m[0]), text).strip() for n, _, text in written}
        try:
            remote = self._remote(server, url, headers)
        except CannotMove:
            return None
        said = "the host reaches the address itself, without the `mcp-remote` bridge, its options and its OAuth sign-in"
        return remote._replace(remarks=[Remark("changed", server.source, said)])


def _flattened(fields: dict[str, Any]) -> dict[str, Any]:
    """Some assistants put a part of the definition in an object of its own."""
    for key in ("transport", "command", "requestInit"):
        if isinstance(inner := fields.get(key), dict):
            inner = {("command" if name == "path" else name): value for name, value in inner.items()}
            fields = {name: value for name, value in fields.items() if name != key} | inner
    return fields


def _words(fields: dict[str, Any]) -> list[str]:
    command, args = fields["command"], _list(fields.get("args"), "args")
    if not isinstance(command, str):
        return _list(command, "command") + args
    # Cursor takes a whole command line. A path may have spaces too.
    if re.match(r"\s*[\w.-]+\s+\S", command):
        try:
            return shlex.split(command.replace("\\", "\\\\")) + args
        except ValueError:
            raise CannotMove("its `command` has a quote that is not closed") from None
    return [command.strip(), *args]


def _headers(fields: dict[str, Any]) -> dict[str, str]:
    headers = _texts(fields.get("headers") or fields.get("http_headers"), "headers")
    headers |= {name: f"${{{each}}}" for name, each in _texts(fields.get("env_http_headers"), "headers").items()}
    if variable := as_text(fields.get("bearer_token_env_var")):
        headers["Authorization"] = f"Bearer ${{{variable}}}"
    return headers


def _texts(value: object, key: str) -> dict[str, str]:
    if value and not isinstance(value, dict):
        raise CannotMove(f"its {quote(key)} is not an object")
    return {name: _text(each, key) for name, each in as_mapping(value).items() if each is not None}


def _list(value: Any, key: str) -> list[str]:
    if value and not isinstance(value, list):
        raise CannotMove(f"its {quote(key)} is not a list")
    return [_text(each, key) for each in value or ()]


def _text(value: object, key: str) -> str:
    if not isinstance(value, str | int | float):
        raise CannotMove(f"its {quote(key)} holds something other than text")
    return value if isinstance(value, str) else json.dumps(value)


def _losses(source: str, unread: dict[str, Any]) -> Iterator[Remark]:
    keys: dict[str, list[str]] = {}
    for key, value in unread.items():
        # An empty `oauth` switches it on, and an empty list of tools may allow none.
        if (value and value != ["*"]) or (key, value) in (("oauth", {}), ("includeTools", []), ("tools", [])):
            keys.setdefault(_CONSEQUENCES.get(key, "a package has no such field"), []).append(key)
    for consequence, names in keys.items():
        yield Remark("lost", source, f"{series(names, 'and', most=len(names))}: {consequence}")
