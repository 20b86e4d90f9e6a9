"""The loose files of a Seraph workspace, as the files of a package. The workspace is only read."""

import json
import os
from contextlib import suppress
from typing import Any

from seraph_validator.core import credentials
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Folder
from seraph_validator.core.limits import MIGRATED_ITEMS
from seraph_validator.core.parsing import yaml_writer
from seraph_validator.core.parsing.json_reader import read_json
from seraph_validator.core.parsing.text import decode, decode_for_display
from seraph_validator.core.values import as_mapping, as_text, slug
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.migration import (
    LooseFiles,
    Source,
    count_migrated,
    likely,
    line_with_credential,
    traceable,
)
from seraph_validator.dialects.seraph.migrate.contents import Contents, Item
from seraph_validator.dialects.seraph.releases import Release

LOOSE_FOLDERS = {"skills": (".md",), "workflows": (".md",), "runbooks": (".yaml", ".yml")}
STARTER_PACKS = "starter-packs.json"
MCP_SERVERS = "mcp-servers.json"
_SERVER_FIELDS = ("description", "url", "transport", "headers", "auth_hint", "enabled")


def loose_files(folder: Folder) -> LooseFiles:
    found = [each for key, ends in LOOSE_FOLDERS.items() for each in _paths_in(folder, key) if each.endswith(ends)]
    settings, packs = ([name] if os.path.lexists(folder.path(name)) else [] for name in (MCP_SERVERS, STARTER_PACKS))
    skills, others = ([path for path in found if path.startswith("skills/") is each] for each in (True, False))
    return LooseFiles(skills, settings, others + packs)


def _paths_in(folder: Folder, name: str) -> list[str]:
    with suppress(ReadError):
        return [f"{name}/{each}" for each in sorted(folder.listing(name)) if not each.startswith(".")]
    return []


class WorkspaceReader:
    def __init__(self, release: Release, source: Source, contents: Contents) -> None:
        self._release = release
        self._contents = contents
        self._left = contents.left
        self._meter = source.meter
        self._folder = Folder(source.workspace or "")
        # Folders of Agent Skills may lie among the loose skills.
        self._converted = {"/".join(path.split("/")[:2]) for path in source.listed}
        self._servers = self._collection(MCP_SERVERS, "mcpServers", dict)
        # Known first, so that they are recognised wherever else they stand.
        source.secrets.update(secret for each in self._servers.values() for secret in _secrets_of(as_mapping(each)))
        self._masker = credentials.Masker(traceable(source.secrets))

    def read(self) -> None:
        for type_key, suffixes in LOOSE_FOLDERS.items():
            self._add_folder(type_key, suffixes)
        for number, pack in enumerate(self._collection(STARTER_PACKS, "packs", list), 1):
            name = as_text(as_mapping(pack).get("name"))
            content = (json.dumps(pack, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")
            item = Item(f"{STARTER_PACKS}, {quote(name) if name else f'entry {number}'}", "starter_packs", content)
            if self._is_clean(item):
                self._contents.add_named(name, item)
        for name, server in self._servers.items():
            self._add_server(name, as_mapping(server))

    def _add_folder(self, type_key: str, suffixes: tuple[str, ...]) -> None:
        try:
            names = sorted(self._folder.listing(type_key))
        except ReadError as error:
            self._left.append((type_key, error.diagnostic.message))
            return
        for path in (f"{type_key}/{name}" for name in names if not name.startswith(".")):
            if path in self._converted:
                continue
            try:
                if not path.endswith(suffixes):
                    self._left.append((path, f"Seraph reads only {series(suffixes, 'and')} files here, and no folders"))
                elif any("\ud800" <= character <= "\udfff" for character in path):
                    self._left.append((path, "its name is not UTF-8, so a manifest cannot list it"))
                elif (content := self._read(path)) is not None and self._is_clean(
                    item := Item(path, type_key, content)
                ):
                    self._contents.add_at(path, item)
            except ReadError as error:
                self._left.append((path, error.diagnostic.message))

    def _add_server(self, name: str, server: dict[str, Any]) -> None:
        source = f"{MCP_SERVERS}, {quote(name)}"
        if reason := _why_server_stays(self._release, name, server):
            self._left.append((source, reason))
            return
        fields: dict[str, Any] = {"name": name}
        fields |= {key: server[key] for key in _SERVER_FIELDS if server.get(key) not in (None, "", {})}
        notes = [f"left out {quote(key)}, which Seraph does not read" for key in server if key not in _SERVER_FIELDS]
        for key in ("description", "auth_hint"):
            if line_with_credential(str(fields.get(key, "")), self._masker):
                del fields[key]
                notes.append(f"left out {quote(key)}, which holds a credential")
        for header, value in fields.get("headers", {}).items():
            if any(credentials.in_header(header, str(value))):
                key = self._contents.vault_keys.unused(slug(f"{name} {header}", "_") or "key")
                fields["headers"][header] = f"{credentials.auth_scheme(str(value))}${{vault:{key}}}"
                notes.append(f"the {quote(header)} header now reads the vault: store its credential as {quote(key)}")
        item = Item(source, "mcp_servers", yaml_writer.dump(fields).encode(), tuple(notes))
        if self._is_clean(item):
            self._contents.add_named(name, item)
            self._contents.server_names.unused(name)

    def _is_clean(self, item: Item) -> bool:
        if line := line_with_credential(decode_for_display("", item.content).content, self._masker):
            where = f"line {line}" if item.type in LOOSE_FOLDERS else "it"
            self._left.append((item.source, f"{where} holds what looks like a credential"))
        return not line

    def _collection(self, name: str, key: str, kind: type[Any]) -> Any:
        """The list or object at `key` of a JSON file; empty if there is none."""
        try:
            if os.path.lexists(self._folder.path(name)) and (content := self._read(name)) is not None:
                found = as_mapping(read_json(decode(name, content)).value).get(key)
                if isinstance(found, kind):
                    self._meter.add(MIGRATED_ITEMS, len(found), name)
                    return found
                self._left.append((name, f"it has no {quote(key)} {'list' if kind is list else 'object'}"))
        except ReadError as error:
            # A parser's message may quote the text, and this file is where credentials are.
            self._left.append((name, error.diagnostic.rule.summary.rstrip(".")))
        return kind()

    def _read(self, name: str) -> bytes | None:
        if self._folder.leads_outside(name):
            self._left.append((name, "a link puts it outside the workspace"))
            return None
        self._meter.add(MIGRATED_ITEMS, 1, name)
        content = self._folder.read(name)
        count_migrated(self._meter, name, content)
        return content


def _secrets_of(server: dict[str, Any]) -> list[str]:
    found = list(credentials.in_address(str(server.get("url", ""))))
    for name, value in as_mapping(server.get("headers")).items():
        found += credentials.in_header(name, str(value))
    return traceable(each.value for each in likely(found))


def _why_server_stays(release: Release, name: str, server: dict[str, Any]) -> str | None:
    if not as_text(server.get("url")):
        return "it has no `url`, and a package can hold only servers that are reached by HTTP"
    if likely(credentials.in_address(server["url"])):
        return "its `url` holds a credential, and only a header can refer to the vault"
    if server.get("headers") not in (None, "") and not isinstance(server["headers"], dict):
        return "its `headers` is not an object"
    if name in release.default_mcp_servers and server.get("enabled") is False and not _secrets_of(server):
        return "every workspace starts with this server, and it is still switched off"
    return None
