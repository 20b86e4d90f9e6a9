"""`validate --fix`, in memory: apply a package's safe fixes and judge it again, until none is left."""

import codecs
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from seraph_validator import dialects
from seraph_validator.commands.fix import edits
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Files, join
from seraph_validator.core.files.memory import MemoryFiles
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.dialects.scaffolding import FixedFiles
from seraph_validator.options import Options
from seraph_validator.pipeline import LoadedPackage, load_package
from seraph_validator.results import Declare, DropByteOrderMark, Finding, Fix, Replace

# A parser stops at its first error, so each of those takes a round.
_MOST_ROUNDS = 1000


class Draft(NamedTuple):
    """An edited file that is not yet on disk."""

    path: str
    """As findings show it."""
    saved: bytes
    edited: bytes
    name: str
    """Relative to the package."""


Drafts = dict[str, Draft]
"""By real path."""


class FileNote(NamedTuple):
    file: str
    text: str


class FixResult(NamedTuple):
    drafts: Drafts
    """Those that were given, and this package's."""
    fixed: list[FileNote]
    left: list[FileNote]
    """Fixes that were on offer and were not made, each with the reason."""
    notes: list[FileNote]
    """What the author must still do because of the fixes."""
    loaded: LoadedPackage
    """The fixed package, judged alone."""
    secrets: set[str]


def fix_package(location: PackageLocation, files: Files, options: Options, drafts: Drafts) -> FixResult:
    fixer = _Fixer(location, files, options, drafts)
    was_sound = not fixer.errors(fixer.loaded)
    for _ in range(_MOST_ROUNDS):
        if not fixer.advance():
            break
    if was_sound and fixer.errors(fixer.loaded):
        fixer = _Fixer(location, files, options, drafts)
    fixed = list(dict.fromkeys(fixer.fixed))
    return FixResult(fixer.drafts, fixed, fixer.left(), fixer.notes(), fixer.loaded, fixer.secrets)


def fix_finding(finding: Finding, location: PackageLocation, files: Files, options: Options) -> Drafts:
    """Only this finding's fix, if `fix_package` would think it harmless."""
    fixer = _Fixer(location, files, options, {})
    fixer.try_fixes([finding])
    return fixer.drafts


def fix_in_memory(dialect: str, contents: Mapping[str, bytes], detail: object = None) -> FixedFiles:
    """The manifest comes last among `contents`."""
    *_, manifest = contents
    files = MemoryFiles(contents)
    result = fix_package(PackageLocation(dialect, "", manifest, detail), files, Options(), {})
    return FixedFiles(_edited(files, result.drafts), result.fixed, result.loaded.report.findings, result.loaded.package)


def _edited(files: Files, drafts: Drafts) -> Files:
    return files.with_unsaved({path: draft.edited for path, draft in drafts.items()})


class _Fixer:
    def __init__(self, location: PackageLocation, files: Files, options: Options, drafts: Drafts) -> None:
        self._location = location
        self._dialect = dialects.load(location.dialect)
        self._files = files
        self._options = options
        self._root = location.root
        self.drafts = drafts
        self.fixed: list[FileNote] = []
        self.secrets: set[str] = set()
        self.loaded = self._load(drafts)

    def errors(self, loaded: LoadedPackage) -> list[Finding]:
        """A signature cannot survive any edit, so it is reported apart."""
        apart = self._dialect.rules_broken_by_any_edit
        return [each for each in loaded.report.findings if each.severity == "error" and each.rule not in apart]

    def notes(self) -> list[FileNote]:
        with suppress(ReadError):
            if self.fixed and self.loaded.package is not None:
                notes = self._dialect.notes_after_fix(self.loaded.package, _edited(self._files, self.drafts))
                return [FileNote(join(self._root, self._location.manifest), note) for note in notes]
        return []

    def advance(self) -> bool:
        """Make some fixes, if any can be made."""
        offered = [
            each for each in self.loaded.report.findings if each.fix and not self._files.why_not_editable(each.fix.file)
        ]
        # Permissions come last: they are derived from the text, and go under a key that may still be misspelt.
        textual = [each for each in offered if not isinstance(each.fix, Declare)]
        return self._try_some(textual) or self._try_some([each for each in offered if isinstance(each.fix, Declare)])

    def left(self) -> list[FileNote]:
        unsafe = "it would add an error or change another value"
        notes = (
            FileNote(join(self._root, fix.file), f"{self._files.why_not_editable(fix.file) or unsafe} ({finding.rule})")
            for finding in self.loaded.report.findings
            if (fix := finding.fix)
        )
        return list(dict.fromkeys(notes))

    def _try_some(self, findings: Sequence[Finding]) -> bool:
        """All at once, or else the first part of them that does no harm."""
        if len(findings) < 2:
            return bool(findings) and self.try_fixes(findings)
        half = len(findings) // 2
        return self.try_fixes(findings) or self._try_some(findings[:half]) or self._try_some(findings[half:])

    def try_fixes(self, findings: Sequence[Finding]) -> bool:
        drafts = dict(self.drafts)
        files = _edited(self._files, drafts)
        by_file: dict[str, list[Fix]] = {}
        for fix in filter(None, (finding.fix for finding in findings)):
            by_file.setdefault(files.real_path(fix.file), []).append(fix)
        fixed: list[FileNote] = []
        for real_path, fixes in by_file.items():
            path, current = join(self._root, fixes[0].file), files.read(fixes[0].file)
            try:
                edited, made = apply_fixes(current, fixes)
            except edits.UnsafeEdit:
                return False
            if edited != current:
                drafts[real_path] = drafts.get(real_path, Draft(path, current, current, fixes[0].file))._replace(
                    edited=edited
                )
                fixed += [FileNote(path, fix.summary) for fix in made]
        if not fixed:
            return False
        after = self._load(drafts)
        if any(_is_caused(error, findings) for error in _new_errors(self.errors(self.loaded), self.errors(after))):
            return False
        self.drafts, self.loaded = drafts, after
        self.fixed += fixed
        return True

    def _load(self, drafts: Drafts) -> LoadedPackage:
        loaded = load_package(self._location, _edited(self._files, drafts), self._options)
        self.secrets |= loaded.secrets
        return loaded


def apply_fixes(data: bytes, fixes: list[Fix]) -> tuple[bytes, list[Fix]]:
    """The edited file, and the fixes that changed it."""
    if replacements := [fix for fix in fixes if isinstance(fix, Replace)]:
        data = edits.replace(data, replacements)
    made: list[Fix] = []
    for fix in dict.fromkeys(fixes):
        before = data
        if isinstance(fix, Declare):
            data = edits.declare(data, fix)
        elif isinstance(fix, DropByteOrderMark):
            data = data.removeprefix(codecs.BOM_UTF8)
        if data != before or isinstance(fix, Replace):
            made.append(fix)
    return data, made


def _new_errors(before: Iterable[Finding], after: Iterable[Finding]) -> list[Finding]:
    """Those that no later round will fix. One whose wording merely moved with the text is not new."""
    old, new = ([error for error in errors if not error.fix] for errors in (before, after))
    grown = Counter((error.rule, error.file) for error in new) - Counter((error.rule, error.file) for error in old)
    known = {(error.file, error.message) for error in old}
    return [error for error in new if (error.rule, error.file) in grown and (error.file, error.message) not in known]


def _is_caused(error: Finding, fixed: Iterable[Finding]) -> bool:
    """Fixing an error may uncover others that it hid, such as those in a file that could not be read.

    It may not put another error in its own place, and fixing a warning may lead to none at all.
    """
    return any(
        finding.severity != "error"
        or (isinstance(finding.fix, Replace) and finding.pointer is not None and _place(finding) == _place(error))
        for finding in fixed
    )


def _place(finding: Finding) -> tuple[str, str | None]:
    """The items of a list count as one place: fixing one can make it repeat another."""
    parent, _, last = (finding.pointer or "").rpartition("/")
    return finding.file, parent if last.isdigit() else finding.pointer
