"""`migrate`: read what a user has into neutral values, and let a dialect make a package of them."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from seraph_validator import dialects
from seraph_validator.commands.fix import fix_in_memory
from seraph_validator.commands.migrate.source import SourceReader
from seraph_validator.commands.migrate.unread import unread
from seraph_validator.commands.new import require_own_options
from seraph_validator.core import credentials, limits
from seraph_validator.core.other_assistants import SKILL_FILE, Places, find_places
from seraph_validator.core.wording import quote
from seraph_validator.dialects import DIALECTS
from seraph_validator.dialects.base import Dialect
from seraph_validator.dialects.migration import Migration, Remark, traceable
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
    left = [*_add_loose_files(places, target), *unread(places)] if workspace else []
    reader = SourceReader(places)
    with _within_limits(reader.meter):
        found, fix = reader.read(workspace), partial(fix_in_memory, dialect)
        package, remarks, executables = target.migrate(found, folder, identity, options, fix)
    # A dialect's own reason for a path is the more exact one.
    own = {each.subject for each in remarks}
    left += [Remark("left", path, why) for path, why in places.skipped.items() if path not in own]
    mask = credentials.Masker(traceable(found.secrets)).mask
    not_moved = {each.subject for each in (*reader.left, *remarks) if each.kind == "left"}
    doubts = [each for each in reader.files.doubts if each.subject not in not_moved]
    remarks = [Remark(kind, mask(what), mask(text)) for kind, what, text in (*left, *reader.left, *remarks, *doubts)]
    return Migration(package, remarks, executables)


@contextmanager
def _within_limits(meter: limits.Meter) -> Iterator[None]:
    try:
        yield
    finally:
        if meter.excess:
            raise UsageError(f"{meter.excess.message}: {limits.MIGRATED_TEXT.hint}; nothing was written")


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
