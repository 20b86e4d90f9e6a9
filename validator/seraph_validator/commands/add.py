"""One more contribution for a package. It is judged in memory, and then written whole or not at all."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path, PurePath
from typing import NamedTuple

from seraph_validator import dialects
from seraph_validator.commands.fix import Draft, FileNote, edits
from seraph_validator.commands.fix.harm import new_findings
from seraph_validator.commands.fix.yaml_edits import Edit
from seraph_validator.commands.new import create_file, require_room
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Files, join
from seraph_validator.core.files.writing import signal_deferred, write_atomically
from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.values import is_device_name, slug
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.dialects.migration import short_slug
from seraph_validator.dialects.scaffolding import Addition
from seraph_validator.options import Options, UsageError
from seraph_validator.pipeline import load_package, open_files
from seraph_validator.results import Declare, Replace
from seraph_validator.search import search

_LONGEST_NAME = 48


class Plan(NamedTuple):
    root: str
    files: dict[str, bytes]
    """The new ones, relative to `root`."""
    drafts: list[Draft]
    changes: list[FileNote]
    notes: list[str]


def find_package(folder: str | None) -> PackageLocation:
    """The one in a folder, or else the one that the current folder is a part of."""
    if folder is None:
        return _enclosing_package()
    found = _packages_in(folder)
    if len(found) != 1:
        held = f"{len(found)} packages: name one of them" if found else "no package's folder"
        raise UsageError(f"{quote(folder, 200)} holds {held}")
    return _with_its_project(found[0])


def _packages_in(folder: str) -> list[PackageLocation]:
    folder = (os.path.dirname(folder) or ".") if os.path.basename(folder) in dialects.manifest_names() else folder
    return [each for each in search(folder, Options()).packages if not each.is_archive]


def _enclosing_package() -> PackageLocation:
    for folder in _upwards("."):
        if any(os.path.isfile(join(folder, name)) for name in (*dialects.manifest_names(), "pyproject.toml")):
            for location in _packages_in(folder):
                if os.path.samefile(location.root, folder):
                    return _with_its_project(location)
    raise UsageError("the current folder is not in a package: name one with `--package DIR`, or run `seraph-kit new`")


def _with_its_project(location: PackageLocation) -> PackageLocation:
    """A manifest in `src/NAME` belongs to the project above, whose build decides what is installed."""
    manifest = os.path.realpath(join(location.root, location.manifest))
    for folder in list(_upwards(location.root))[1:3]:
        if os.path.isfile(join(folder, "pyproject.toml")):
            owners = (
                each for each in _packages_in(folder) if os.path.realpath(join(each.root, each.manifest)) == manifest
            )
            return next(owners, location)
    return location


def _upwards(folder: str) -> Iterator[str]:
    for level in range(len(Path(os.path.abspath(folder)).parts)):
        yield PurePath(os.path.normpath(os.path.join(folder, *[".."] * level))).as_posix()


def plan(location: PackageLocation, word: str, name: str) -> Plan:
    """Raises `UsageError` unless the package would have no finding that it does not have now."""
    dialect, files, options = dialects.load(location.dialect), open_files(location, Options()), Options()
    type_key = _type_key(word, location.dialect)
    _require_plain(name)
    before = load_package(location, files, options)
    if before.package is None:
        # A comment may hide the error.
        errors = [each.message for each in before.report.findings if each.severity == "error"]
        problem = ", beginning with this: ".join(["the manifest has errors", *errors[:1]])
        raise UsageError(f"{problem}\nrun `seraph-kit validate` on {quote(location.root, 200)}, and correct them first")
    try:
        addition = dialect.addition(before.package, files, type_key, name)
        require_room(Path(location.root), addition.files, "choose another name")
        drafts = list(_drafts(addition, files, location.root))
        ending = "\r\n" if b"\r\n" in files.read(location.manifest) else "\n"
        created = {path: text.replace("\n", ending).encode() for path, text in addition.files.items()}
        changed = created | {draft.name: draft.edited for draft in drafts}
        files = files.with_unsaved({files.real_path(path): content for path, content in changed.items()})
        after = load_package(location, files, options)
        for finding in new_findings(before.report.findings, after.report.findings):
            if finding.severity != "note" and finding.rule not in dialect.rules_broken_by_any_edit:
                raise UsageError(f"nothing was written, since with this addition {finding.message}\n{finding.hint}")
        notes = [*addition.notes, *(f"Note: {note}." for note in dialect.notes_after_fix(after.package, files))]
    except ReadError as error:
        raise UsageError(str(error)) from None
    changes = dict.fromkeys(FileNote(join(location.root, fix.file), fix.summary) for fix in addition.edits)
    return Plan(location.root, created, drafts, list(changes), notes)


def write(planned: Plan) -> None:
    with signal_deferred(), ExitStack() as undo:
        try:
            for name, content in planned.files.items():
                create_file(Path(planned.root, name), content, undo)
            for draft in planned.drafts:
                if Path(draft.path).read_bytes() != draft.saved:
                    raise UsageError(f"something else changed {quote(draft.path, 200)} meanwhile; nothing was written")
                write_atomically(draft.path, draft.edited)
                undo.callback(write_atomically, draft.path, draft.saved)
        except OSError as error:
            where = quote(error.filename or planned.root, 200)
            raise UsageError(f"{where} cannot be written: {error.strerror}; nothing was written") from None
        undo.pop_all()


def _type_key(word: str, dialect: str) -> str:
    """Singular or plural, and with hyphens or underscores."""
    known = dialects.load(dialect).starter_types
    stem = slug(word, "_").removesuffix("s")
    if key := next((key for key in known if key.removesuffix("s") == stem), None):
        return key
    hint = Vocabulary(known).hint(word, f"use {series(known, most=len(known))}")
    raise UsageError(f"{quote(word)} is not a contribution type of {dialects.DIALECTS[dialect].title}: {hint}")


def _require_plain(name: str) -> None:
    """The name becomes that of a file, and an id, in either format."""
    if is_device_name(name):
        raise UsageError(f"Windows allows no file named {quote(name)}: choose another name")
    if len(name) > _LONGEST_NAME:
        raise UsageError(f"the name has {len(name)} characters, and the limit is {_LONGEST_NAME}")
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name):
        plain = short_slug(name, "")[:_LONGEST_NAME]
        sample = plain if plain[:1].isalpha() else "meeting-notes"
        rule = "use lower-case letters, digits and single hyphens, and begin with a letter"
        raise UsageError(f"{quote(name)} cannot be a name: {rule}, as in {quote(sample)}")


def _drafts(addition: Addition, files: Files, root: str) -> Iterator[Draft]:
    for name in dict.fromkeys(fix.file for fix in addition.edits):
        path, own = join(root, name), [fix for fix in addition.edits if fix.file == name]
        if reason := files.why_not_editable(name):
            raise UsageError(f"{quote(path, 200)} cannot be edited: {reason}")
        saved = files.read(name)
        edited = edits.splice(saved, (Edit(fix.start, fix.end, fix.text) for fix in own if isinstance(fix, Replace)))
        for fix in (fix for fix in own if isinstance(fix, Declare)):
            try:
                edited = edits.declare(edited, fix)
            except edits.UnsafeEdit:
                message = (
                    f"`{'.'.join(fix.route)}` in {quote(path, 200)} cannot be edited without changing another value"
                )
                raise UsageError(f"{message}: write it out in full, with no anchor or alias") from None
        yield Draft(path, saved, edited, name)
