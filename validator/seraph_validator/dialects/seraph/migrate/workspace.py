"""The loose files of a Seraph workspace, as the files of a package. The workspace is only read."""

import json
import os
from collections.abc import Container, Iterable
from itertools import count
from typing import Any, NamedTuple

from seraph_validator.core import credentials
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Folder
from seraph_validator.core.parsing import yaml_writer
from seraph_validator.core.parsing.json_reader import read_json
from seraph_validator.core.parsing.text import decode, decode_for_display
from seraph_validator.core.values import as_mapping, as_text, slug
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.seraph.releases import Release

LOOSE_FOLDERS = {"skills": (".md",), "workflows": (".md",), "runbooks": (".yaml", ".yml")}
STARTER_PACKS = "starter-packs.json"
MCP_SERVERS = "mcp-servers.json"
_SERVER_FIELDS = ("description", "url", "transport", "headers", "auth_hint", "enabled")
_SHORTEST_TRACEABLE = 8


class Item(NamedTuple):
    source: str
    """Where it stands in the workspace."""
    type: str
    content: bytes
    notes: tuple[str, ...] = ()
    """How it differs from its source."""


class Workspace:
    def __init__(self, release: Release, root: str) -> None:
        self._release = release
        self.items: dict[str, Item] = {}
        """By their path in the package."""
        self.left: list[tuple[str, str]] = []
        """What cannot be moved, and why."""
        self._folder = Folder(root)
        self._vault_keys: set[str] = set()
        servers = self._collection(MCP_SERVERS, "mcpServers", dict)
        # Known first, so that they are recognised wherever else they stand.
        secrets = (secret for server in servers.values() for secret in _secrets_of(as_mapping(server)))
        self.masker = credentials.Masker(secrets)
        for type_key, suffixes in LOOSE_FOLDERS.items():
            self._add_folder(type_key, suffixes)
        for number, pack in enumerate(self._collection(STARTER_PACKS, "packs", list), 1):
            name = as_text(as_mapping(pack).get("name"))
            content = (json.dumps(pack, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")
            item = Item(f"{STARTER_PACKS}, {quote(name) if name else f'entry {number}'}", "starter_packs", content)
            self._add(self._free_path(item.type, name), item)
        for name, server in servers.items():
            self._add_server(name, as_mapping(server))

    def _add_folder(self, type_key: str, suffixes: tuple[str, ...]) -> None:
        try:
            names = sorted(self._folder.listing(type_key))
        except ReadError as error:
            self.left.append((type_key, error.diagnostic.message))
            return
        for path in (f"{type_key}/{name}" for name in names if not name.startswith(".")):
            try:
                if not path.endswith(suffixes):
                    self.left.append((path, f"Seraph reads only {series(suffixes, 'and')} files here, and no folders"))
                elif any("\ud800" <= character <= "\udfff" for character in path):
                    self.left.append((path, "its name is not UTF-8, so a manifest cannot list it"))
                elif (content := self._read(path)) is not None:
                    self._add(path, Item(path, type_key, content))
            except ReadError as error:
                self.left.append((path, error.diagnostic.message))

    def _add_server(self, name: str, server: dict[str, Any]) -> None:
        source = f"{MCP_SERVERS}, {quote(name)}"
        if reason := _why_server_stays(self._release, name, server):
            self.left.append((source, reason))
            return
        fields: dict[str, Any] = {"name": name}
        fields |= {key: server[key] for key in _SERVER_FIELDS if server.get(key) not in (None, "", {})}
        notes = [f"left out {quote(key)}, which Seraph does not read" for key in server if key not in _SERVER_FIELDS]
        for key in ("description", "auth_hint"):
            if self._first_line_with_credential(str(fields.get(key, ""))):
                del fields[key]
                notes.append(f"left out {quote(key)}, which holds a credential")
        for header, value in fields.get("headers", {}).items():
            if any(credentials.in_header(header, str(value))):
                key = _unused(slug(f"{name} {header}", "_") or "key", "_", self._vault_keys)
                self._vault_keys.add(key)
                fields["headers"][header] = f"{credentials.auth_scheme(str(value))}${{vault:{key}}}"
                notes.append(f"the {quote(header)} header now reads the vault: store its credential as {quote(key)}")
        content = yaml_writer.dump(fields).encode()
        self._add(self._free_path("mcp_servers", name), Item(source, "mcp_servers", content, tuple(notes)))

    def _add(self, path: str, item: Item) -> None:
        if line := self._first_line_with_credential(decode_for_display(path, item.content).content):
            where = f"line {line}" if item.source == path else "it"
            self.left.append((item.source, f"{where} holds what looks like a credential"))
        else:
            self.items[path] = item

    def _first_line_with_credential(self, text: str) -> int | None:
        starts = [found.start for found in _likely(credentials.in_text(text))]
        starts += [start for start, _ in self.masker.spans(text)]
        return text.count("\n", 0, min(starts)) + 1 if starts else None

    def _free_path(self, type_key: str, name: str) -> str:
        row = self._release.types[type_key]
        stem = f"{row.root}/{slug(name)[:80] or 'unnamed'}"
        taken = {path.removesuffix(row.suffix) for path in self.items if path.startswith(stem)}
        return _unused(stem, "-", taken) + row.suffix

    def _collection(self, name: str, key: str, kind: type[Any]) -> Any:
        """The list or object at `key` of a JSON file; empty if there is none."""
        try:
            if os.path.lexists(self._folder.path(name)) and (content := self._read(name)) is not None:
                found = as_mapping(read_json(decode(name, content)).value).get(key)
                if isinstance(found, kind):
                    return found
                self.left.append((name, f"it has no {quote(key)} {'list' if kind is list else 'object'}"))
        except ReadError as error:
            # A parser's message may quote the text, and this file is where credentials are.
            self.left.append((name, error.diagnostic.rule.summary.rstrip(".")))
        return kind()

    def _read(self, name: str) -> bytes | None:
        if self._folder.leads_outside(name):
            self.left.append((name, "a link puts it outside the workspace"))
            return None
        return self._folder.read(name)


def _likely(found: Iterable[credentials.Credential]) -> list[credentials.Credential]:
    return [each for each in found if each.confidence >= credentials.Confidence.LIKELY]


def _secrets_of(server: dict[str, Any]) -> list[str]:
    """Those to look for in other files, where a short one would be found by chance."""
    found = list(credentials.in_address(str(server.get("url", ""))))
    for name, value in as_mapping(server.get("headers")).items():
        found += credentials.in_header(name, str(value))
    return [each.value for each in _likely(found) if len(each.value) >= _SHORTEST_TRACEABLE]


def _why_server_stays(release: Release, name: str, server: dict[str, Any]) -> str | None:
    if not as_text(server.get("url")):
        return "it has no `url`, and a package can hold only servers that are reached by HTTP"
    if _likely(credentials.in_address(server["url"])):
        return "its `url` holds a credential, and only a header can refer to the vault"
    if server.get("headers") not in (None, "") and not isinstance(server["headers"], dict):
        return "its `headers` is not an object"
    if name in release.default_mcp_servers and server.get("enabled") is False and not _secrets_of(server):
        return "every workspace starts with this server, and it is still switched off"
    return None


def _unused(name: str, separator: str, taken: Container[str]) -> str:
    numbered = (f"{name}{separator}{number}" for number in count(2))
    return next(each for each in numbered if each not in taken) if name in taken else name
