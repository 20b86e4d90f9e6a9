"""`validate --fix`, in memory: apply a package's safe fixes and judge it again, until none is left."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from seraph_validator import dialects
from seraph_validator.commands.fix import edits
from seraph_validator.commands.fix.harm import blameless, harm_done, lists_a_file
from seraph_validator.commands.fix.syntax_errors import syntax_fixes
from seraph_validator.core.credentials import Masker, mask_source
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.diagnostics.rules import YAML_SYNTAX
from seraph_validator.core.files import Files, join
from seraph_validator.core.files.memory import MemoryFiles
from seraph_validator.core.parsing.text import decode
from seraph_validator.core.wording import printable
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.dialects.scaffolding import FixedFiles
from seraph_validator.options import Options
from seraph_validator.pipeline import LoadedPackage, load_package
from seraph_validator.results import Declare, Finding, Fix, Replace

# Each try checks the whole package again. A few suffice unless fixes do harm, and these bounds keep that case linear.
_SURE_TRIES, _MOST_TRIES = 24, 200
_MOST_WORK = 256 * 1024
"""Bytes of edited files."""
_MOST_SHARES = 1.5
"""All the tries together may cost as much as checking so many packages that are at a limit."""
_FEW_FIXES = 16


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
    was_sound = not fixer.has_errors
    while fixer.advance():
        pass
    if was_sound and fixer.has_errors:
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
        self._why_not_editable = cache(files.why_not_editable)
        self.drafts = drafts
        self.fixed: list[FileNote] = []
        self.secrets: set[str] = set()
        self._shares = 0.0
        self.loaded = self._load(drafts)
        self._tries = self._work = 0

    @property
    def has_errors(self) -> bool:
        return any(each.severity == "error" for each in self._findings(self.loaded))

    def notes(self) -> list[FileNote]:
        with suppress(ReadError):
            if self.fixed and self.loaded.package is not None:
                notes = self._dialect.notes_after_fix(self.loaded.package, _edited(self._files, self.drafts))
                return [FileNote(join(self._root, self._location.manifest), note) for note in notes]
        return []

    def advance(self) -> bool:
        """Make some fixes, if any can be made."""
        stages: dict[tuple[bool, ...], list[Finding]] = {}
        for each in self.loaded.report.findings:
            if each.fix and not self._why_not_editable(each.fix.file):
                # Permissions come late: they are derived from the text, and go under a key that may still be misspelt.
                stage = lists_a_file(each), isinstance(each.fix, Declare), each.severity != "error"
                stages.setdefault(stage, []).append(each)
        return any(self._try_some(stages[stage]) for stage in sorted(stages))

    def left(self) -> list[FileNote]:
        notes = (
            FileNote(join(self._root, finding.fix.file), f"{self._why_left(finding, finding.fix)} ({finding.rule})")
            for finding in self.loaded.report.findings
            if finding.fix
        )
        return list(dict.fromkeys(notes))

    def try_fixes(self, findings: Sequence[Finding], *, whole_files: bool = False) -> list[Finding] | None:
        """Make all of these fixes and return None, or make none and return the harm that they would do.

        With `whole_files`, the fix of a syntax error comes with those of the errors that it would reveal.
        """
        self._tries += 1
        drafts, files = dict(self.drafts), _edited(self._files, self.drafts)
        real_path = cache(files.real_path)
        by_file: dict[str, list[Finding]] = {}
        for finding in findings:
            if finding.fix:
                by_file.setdefault(real_path(finding.fix.file), []).append(finding)
        fixed: list[FileNote] = []
        for key, group in by_file.items():
            fixes = [each.fix for each in group if each.fix]
            name = fixes[0].file
            path, current = join(self._root, name), files.read(name)
            self._work += len(current)
            if whole_files and group[0].rule == YAML_SYNTAX.id:
                fixes = self._with_later_errors(current, fixes)
            try:
                edited, made = edits.apply(current, fixes)
            except edits.UnsafeEdit:
                return []
            if edited != current:
                drafts[key] = Draft(path, drafts[key].saved if key in drafts else current, edited, name)
                fixed += [FileNote(path, fix.summary) for fix in made]
        if not fixed:
            return []
        after = self._load(drafts)
        harm = harm_done(findings, self._findings(self.loaded), self._findings(after))
        if harm or (lists_a_file(findings[0]) and after.report.suppressed > self.loaded.report.suppressed):
            return harm
        self.drafts, self.loaded = drafts, after
        self.fixed += fixed
        return None

    @property
    def _is_spent(self) -> bool:
        if self._shares > _MOST_SHARES:
            return True
        return self._tries >= _MOST_TRIES or (self._tries >= _SURE_TRIES and self._work > _MOST_WORK)

    def _try_some(self, findings: Sequence[Finding]) -> bool:
        """All at once, or else a part of them that does no harm."""
        if not findings or self._is_spent:
            return False
        harm = self.try_fixes(findings, whole_files=True)
        if harm is None or len(findings) == 1:
            return harm is None
        others = blameless(findings, harm, self._root)
        if len(others) < len(findings) and self._try_some(others):
            return True
        if not others and len(findings) > _FEW_FIXES:
            return False
        half = len(findings) // 2
        return self._try_some(findings[:half]) or self._try_some(findings[half:])

    def _with_later_errors(self, data: bytes, fixes: list[Fix]) -> list[Fix]:
        text = decode(fixes[0].file, data)
        found = syntax_fixes(text, *edits.yaml_span(text))
        if not isinstance(first := fixes[0], Replace) or first[:-1] not in {each[:-1] for each in found}:
            return fixes
        # These summaries have not been through the masking that a finding gets.
        masker = Masker(self.secrets | mask_source(text.content, self.secrets)[1])
        return [each._replace(summary=printable(masker.mask(each.summary))) for each in found]

    def _why_left(self, finding: Finding, fix: Fix) -> str:
        if reason := self._why_not_editable(fix.file):
            return reason
        if self._is_spent:
            return "there are too many fixes that must be tried one by one; run this again"
        if lists_a_file(finding):
            return "listing a file would add a warning or an error"
        return "it would add an error or change another value"

    def _findings(self, loaded: LoadedPackage) -> list[Finding]:
        """A signature cannot survive any edit, so it is reported apart."""
        return [each for each in loaded.report.findings if each.rule not in self._dialect.rules_broken_by_any_edit]

    def _load(self, drafts: Drafts) -> LoadedPackage:
        loaded = load_package(self._location, _edited(self._files, drafts), self._options)
        self.secrets |= loaded.secrets
        self._shares += min(loaded.share, 1)
        return loaded
