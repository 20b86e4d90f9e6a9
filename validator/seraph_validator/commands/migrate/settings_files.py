"""A file of MCP settings, as the servers that it lists. Each assistant has its own key for them."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.parsing.json_reader import read_json
from seraph_validator.core.parsing.text import Text, decode
from seraph_validator.core.parsing.toml_reader import read_toml
from seraph_validator.core.values import as_list, as_mapping, as_text
from seraph_validator.core.wording import subject
from seraph_validator.dialects.migration import CannotMove

ADDRESS_KEYS = ("httpUrl", "serverUrl", "url")
_SERVER_LISTS = ("mcpServers", "servers", "mcp_servers", "context_servers", "amp.mcpServers")
_STRING = r'"(?:[^"\\\n]|\\.)*"?'
_COMMENT = rf"{_STRING}|(//[^\n]*|/\*[\s\S]*?(?:\*/|\Z))"
_TRAILING_COMMA = rf"{_STRING}|(,)(?=\s*[}}\]])"


class SettingsFile(NamedTuple):
    servers: list[tuple[str, Any]]
    """Each name, with its definition as written."""
    inputs: dict[str, dict[str, Any]]
    repeated: list[str]
    """Keys whose first value a later one hides."""


def read_settings(name: str, content: bytes) -> SettingsFile:
    """Raises `CannotMove`."""
    try:
        text = decode(name, content)
    except ReadError as error:
        raise CannotMove(f"{error.diagnostic.message}: {error.diagnostic.hint}") from None
    value, repeated = _parse(text)
    fields = as_mapping(value)
    lists = list(_server_lists(fields))
    if not lists:
        raise CannotMove("it has no `mcpServers` or `servers` object")
    servers = [pair for each in lists for pair in _named(each)]
    asked = map(as_mapping, as_list(fields.get("inputs") or as_mapping(fields.get("mcp")).get("inputs")))
    return SettingsFile(servers, {as_text(each.get("id")): each for each in asked}, repeated)


def switched_off(name: str, content: bytes) -> list[str]:
    """The servers that Claude Code's or Gemini's settings turn off by name. Raises `CannotMove` and `ReadError`."""
    fields = as_mapping(_parse(decode(name, content))[0])
    names = [*as_list(fields.get("disabledMcpjsonServers")), *as_list(as_mapping(fields.get("mcp")).get("excluded"))]
    return [as_text(each) for each in names]


def _parse(text: Text) -> tuple[Any, list[str]]:
    is_toml = text.name.lower().endswith(".toml")
    try:
        if is_toml:
            return read_toml(text, common.JSON_SYNTAX), []
        document = read_json(Text(text.name, _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text.content))))
    except ReadError as error:
        # A parser's message may quote the text, and this file is where credentials are. Its hint does not.
        found = error.diagnostic
        if found.rule is not common.JSON_SYNTAX:
            raise CannotMove(f"{found.message}: {found.hint}") from None
        line, column = text.position(found.place.start or 0)
        syntax = "TOML" if is_toml else "JSON"
        raise CannotMove(f"it is not valid {syntax} at line {line}, column {column}: {found.hint}") from None
    repeats = (each for each in document.diagnostics if each.rule is common.REPEATED_KEY and each.is_error)
    return document.value, [subject(each.place.route or ()) for each in repeats]


def _blanked(pattern: str, content: str) -> str:
    """With spaces for what the pattern's group matches, so that positions stay right."""
    return re.sub(pattern, lambda match: re.sub(".", " ", match[0]) if match[1] else match[0], content)


def _server_lists(fields: dict[str, Any]) -> Iterator[Any]:
    # VS Code's settings.json nests them under `mcp`, and Claude Code's .claude.json under each project.
    owners = [fields, as_mapping(fields.get("mcp")), *map(as_mapping, as_mapping(fields.get("projects")).values())]
    lists = [owner[key] for owner in owners for key in _SERVER_LISTS if isinstance(owner.get(key), dict | list)]
    # opencode lists them directly under `mcp`, and a plugin's .mcp.json at the top level.
    bare = [each for each in owners[:2] if any(map(_is_server, each.values()))]
    yield from lists or bare


def _is_server(value: object) -> bool:
    return any(key in as_mapping(value) for key in ("command", "transport", *ADDRESS_KEYS))


def _named(servers: Any) -> list[tuple[str, Any]]:
    if isinstance(servers, dict):
        return [(name, server) for name, server in servers.items() if name != "$schema"]
    return [(as_text(as_mapping(each).get("name")) or f"server-{n}", each) for n, each in enumerate(servers, 1)]
