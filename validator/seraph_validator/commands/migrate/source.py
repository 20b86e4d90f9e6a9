"""All the skills and servers of a source, each once."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from seraph_validator.commands.migrate.servers import ServerReader
from seraph_validator.commands.migrate.settings_files import read_settings, switched_off
from seraph_validator.commands.migrate.skills import SkillFolder, list_folder, read_skill
from seraph_validator.commands.migrate.source_files import SourceFiles
from seraph_validator.commands.migrate.values import ValueReader
from seraph_validator.core import credentials, limits
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import join
from seraph_validator.core.other_assistants import Places
from seraph_validator.core.wording import quote
from seraph_validator.dialects.migration import CannotMove, Remark, Server, Skill, Source, traceable

_SWITCHES = {
    ".mcp.json": (".claude/settings.json", ".claude/settings.local.json"),
    ".gemini/settings.json": (".gemini/settings.json",),
}
"""For a list of servers, the files that may turn some of them off."""


class _Entry(NamedTuple):
    """A server, as its file has it."""

    path: str
    name: str
    fields: Any
    inputs: dict[str, dict[str, Any]]


class SourceReader:
    def __init__(self, places: Places) -> None:
        self.left: list[Remark] = []
        self._places = places
        self.meter = limits.Meter("the source")
        self.files = SourceFiles(places.folder, self.meter)
        self._secrets: set[str] = set()

    def read(self, workspace: str | None) -> Source:
        self.meter.add(limits.MIGRATED_ITEMS, len(self._places.skills), "")
        # These two find the credentials, so that each is recognised wherever else it stands.
        first_reading = [(entry, self._read_server(entry)) for entry in self._entries()]
        folders = dict(self._skill_folders())
        self.files.known = credentials.Masker(traceable(self._secrets))
        servers, skills = list(self._servers(first_reading)), list(self._skills(folders))
        return Source(workspace, skills, servers, frozenset(self._places.skills), self._secrets, self.meter)

    def _entries(self) -> Iterator[_Entry]:
        for path in self._places.settings:
            try:
                found = read_settings(path, self.files.read(path))
            except CannotMove as reason:
                self.left.append(Remark("left", path, str(reason)))
                continue
            self.left += [Remark("left", path, f"the first {key}, which a second one hides") for key in found.repeated]
            self.meter.add(limits.MIGRATED_ITEMS, len(found.servers), path)
            off = set(self._switched_off(path))
            for name, fields in found.servers:
                is_off = name in off and isinstance(fields, dict)
                yield _Entry(path, name, fields | {"disabled": True} if is_off else fields, found.inputs)

    def _switched_off(self, path: str) -> Iterator[str]:
        for name in _SWITCHES.get(path, ()):
            # The assistant, too, does without settings that are absent or broken.
            with suppress(CannotMove, ReadError):
                yield from switched_off(name, self.files.read(name))

    def _skill_folders(self) -> Iterator[tuple[str, SkillFolder]]:
        values = ValueReader({}, self.files.known, self._secrets)
        for path in self._places.skills:
            try:
                yield path, list_folder(self.files, values, path, self._places.settings)
            except CannotMove as reason:
                self.left.append(Remark("left", path, str(reason)))

    def _skills(self, folders: dict[str, SkillFolder]) -> Iterator[Skill]:
        first: dict[object, str] = {}
        for path, beside in folders.items():
            try:
                skill = read_skill(self.files, path, beside)
                sizes = [(name, self.files.folder.size(join(posixpath.dirname(path), name))) for name in skill.files]
                content = skill.name, skill.description, skill.body, *sizes
                # A project often has the same skill or server once for each assistant.
                if (original := first.setdefault(content, path)) != path:
                    raise CannotMove(f"it repeats {original}")
                yield skill
            except CannotMove as reason:
                self.left.append(Remark("left", path, str(reason)))

    def _read_server(self, entry: _Entry) -> Server | Remark:
        values = ValueReader(entry.inputs, self.files.known, self._secrets)
        source = f"{entry.path}, {quote(entry.name)}"
        try:
            return ServerReader(self.files, values, self._project_of(entry.path)).read(source, entry.name, entry.fields)
        except CannotMove as reason:
            return Remark("left", source, str(reason))

    def _servers(self, first_reading: list[tuple[_Entry, Server | Remark]]) -> Iterator[Server]:
        first: dict[object, str] = {}
        for entry, earlier in first_reading:
            # A credential that was found in one place may stand unlabelled in another.
            server = self._read_server(entry) if any(map(self._has_known, _texts(earlier))) else earlier
            if isinstance(server, Remark):
                self.left.append(server)
                continue
            content = repr(server._replace(source="", remote=None, read=None, remarks=()))
            if (original := first.setdefault(content, server.source)) is server.source:
                yield server
            else:
                self.left.append(Remark("left", server.source, f"it repeats {original}"))

    def _has_known(self, text: str) -> bool:
        return any(self.files.known.spans(text))

    def _project_of(self, path: str) -> str:
        """Settings lie in the project's folder, or in a hidden one such as `.vscode` directly below it."""
        is_hidden = os.path.basename(self._places.folder.real_path("")).startswith(".")
        return ".." if is_hidden and "/" not in path else ""


def _texts(value: object) -> Iterator[str]:
    """All the text in a neutral value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.items() if isinstance(value, dict) else value:
            yield from _texts(each)
