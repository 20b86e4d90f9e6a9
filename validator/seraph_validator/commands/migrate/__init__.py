"""`migrate`: read what a user has into neutral values, and let a dialect make a package of them."""

import os
import posixpath
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from seraph_validator import dialects
from seraph_validator.commands.fix import fix_in_memory
from seraph_validator.commands.migrate.servers import ServerReader
from seraph_validator.commands.migrate.settings_files import SettingsFile, read_settings
from seraph_validator.commands.migrate.skills import SkillFolder, list_folder, read_skill
from seraph_validator.commands.migrate.source_files import SourceFiles
from seraph_validator.commands.migrate.values import ValueReader
from seraph_validator.commands.new import require_own_options
from seraph_validator.core import credentials
from seraph_validator.core.other_assistants import SKILL_FILE, Places, find_places
from seraph_validator.core.wording import quote
from seraph_validator.dialects import DIALECTS
from seraph_validator.dialects.base import Dialect
from seraph_validator.dialects.migration import CannotMove, Migration, Remark, Server, Skill, Source, traceable
from seraph_validator.dialects.scaffolding import Identity
from seraph_validator.options import UsageError


def migrate(source: str, folder: str, dialect: str, identity: Identity, **options: object) -> Migration:
    """A package that is meant for `folder`. Nothing is written. Raises `UsageError`."""
    require_own_options(dialect, options)
    if not os.path.exists(source):
        raise UsageError(f"the source {quote(source, 200)} does not exist")
    target, places = dialects.load(dialect), find_places(source)
    _require_apart(places, source, folder)
    is_one_skill = any(not posixpath.dirname(path) for path in places.skills)
    workspace = source if os.path.isdir(source) and not is_one_skill else None
    left = list(_add_loose_files(places, target)) if workspace else []
    reader = _Reader(places)
    found = reader.read(workspace)
    package, remarks, executables = target.migrate(found, folder, identity, options, partial(fix_in_memory, dialect))
    # A dialect's own reason for a path is the more exact one.
    own = {each.subject for each in remarks}
    left += [Remark("left", path, why) for path, why in places.skipped.items() if path not in own]
    mask = credentials.Masker(traceable(found.secrets)).mask
    not_moved = {each.subject for each in (*reader.left, *remarks) if each.kind == "left"}
    doubts = [each for each in reader.files.doubts if each.subject not in not_moved]
    remarks = [Remark(kind, mask(what), mask(text)) for kind, what, text in (*left, *reader.left, *remarks, *doubts)]
    return Migration(package, remarks, executables)


def _require_apart(places: Places, source: str, folder: str) -> None:
    target = Path(os.path.realpath(folder))
    skills = (posixpath.dirname(path) for path in places.skills if path.lower().endswith(SKILL_FILE.lower()))
    read = {Path(places.folder.real_path(each)) for each in skills}
    if target == Path(os.path.realpath(source)) or not read.isdisjoint((target, *target.parents)):
        raise UsageError(f"{quote(folder, 200)} is among the files to be moved: choose another folder for the package")


def _add_loose_files(places: Places, target: Dialect[Any]) -> Iterator[Remark]:
    """A host reads its own workspace itself. Of another host's, skills and servers can be moved."""
    for name, registration in DIALECTS.items():
        if (other := dialects.load(name)) is not target and (loose := other.loose_files(places.folder)):
            skills, settings, others = loose
            places.skills.extend(path for path in skills if posixpath.basename(path).lower() != SKILL_FILE.lower())
            places.settings.extend(settings)
            yield from (Remark("left", path, f"only {registration.title} has such a thing") for path in others)


class _Reader:
    def __init__(self, places: Places) -> None:
        self.left: list[Remark] = []
        self._places = places
        self.files = SourceFiles(places.folder)
        self._secrets: set[str] = set()

    def read(self, workspace: str | None) -> Source:
        settings, folders = dict(self._settings()), dict(self._skill_folders())
        # A first reading finds the credentials, so that each is recognised wherever else it stands.
        self._servers(settings, [])
        self.files.known = credentials.Masker(traceable(self._secrets))
        servers, skills = self._servers(settings, self.left), list(self._skills(folders))
        return Source(workspace, skills, servers, frozenset(self._places.skills), self._secrets)

    def _settings(self) -> Iterator[tuple[str, SettingsFile]]:
        for path in self._places.settings:
            try:
                found = read_settings(path, self.files.read(path))
            except CannotMove as reason:
                self.left.append(Remark("left", path, str(reason)))
                continue
            self.left += [Remark("left", path, f"the first {key}, which a second one hides") for key in found.repeated]
            yield path, found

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
                _require_new(first, (skill.name, skill.description, skill.body, *skill.files), path)
                yield skill
            except CannotMove as reason:
                self.left.append(Remark("left", path, str(reason)))

    def _servers(self, settings: dict[str, SettingsFile], left: list[Remark]) -> list[Server]:
        servers: list[Server] = []
        first: dict[object, str] = {}
        for path, file in settings.items():
            values = ValueReader(file.inputs, self.files.known, self._secrets)
            reader = ServerReader(self.files, values, self._project_of(path))
            for name, fields in file.servers:
                source = f"{path}, {quote(name)}"
                try:
                    server = reader.read(source, name, fields)
                    _require_new(first, repr(server._replace(source="", remote=None, read=None, remarks=())), source)
                    servers.append(server)
                except CannotMove as reason:
                    left.append(Remark("left", source, str(reason)))
        return servers

    def _project_of(self, path: str) -> str:
        """Settings lie in the project's folder, or in a hidden one such as `.vscode` directly below it."""
        is_hidden = os.path.basename(self._places.folder.real_path("")).startswith(".")
        return ".." if is_hidden and "/" not in path else ""


def _require_new(first: dict[object, str], content: object, source: str) -> None:
    """A project often has the same thing once for each assistant."""
    if (earlier := first.setdefault(content, source)) is not source:
        raise CannotMove(f"it repeats {earlier}")
