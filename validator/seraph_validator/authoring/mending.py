"""`validate --fix`, in memory: apply a package's safe fixes and judge it again, until none is left."""

from __future__ import annotations

import codecs
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from seraph_validator.authoring import editing
from seraph_validator.authoring.drafts import Draft, DraftFolder, Drafts
from seraph_validator.engine.files import join
from seraph_validator.engine.fixes import Declare, DropByteOrderMark, Fix, Replace
from seraph_validator.rules.seraph_packages import BAD_SIGNATURE
from seraph_validator.run import check_package, judge_alone

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from seraph_validator.options import Options
    from seraph_validator.results import Finding
    from seraph_validator.search import Located

# A parser stops at its first error, so each of those takes a round.
_MOST_ROUNDS = 1000


class Remark(NamedTuple):
    file: str
    text: str


class Mended(NamedTuple):
    drafts: Drafts
    """Those that were given, and this package's."""
    fixed: list[Remark]
    left: list[Remark]
    """Fixes that were on offer and were not made, each with the reason."""
    findings: Sequence[Finding]
    """On the mended package, judged alone."""
    secrets: set[str]


def mend(located: Located, options: Options, drafts: Drafts) -> Mended:
    mender = _Mender(located, options, drafts)
    was_sound = not _errors(mender.findings)
    for _ in range(_MOST_ROUNDS):
        if not mender.advance():
            break
    if was_sound and _errors(mender.findings):
        mender = _Mender(located, options, drafts)
    return Mended(mender.drafts, list(dict.fromkeys(mender.fixed)), mender.left(), mender.findings, mender.secrets)


class _Mender:
    def __init__(self, located: Located, options: Options, drafts: Drafts) -> None:
        self._located = located
        self._options = options
        self._root = located.candidate.root
        self.drafts = drafts
        self.fixed: list[Remark] = []
        self.secrets: set[str] = set()
        self.findings = self._judge(drafts)

    def advance(self) -> bool:
        """Make some fixes, if any can be made."""
        folder = DraftFolder(self._root, self.drafts)
        offered = [each for each in self.findings if each.fix and not folder.why_not_editable(each.fix.file)]
        # Permissions come last: they are derived from the text, and go under a key that may still be misspelt.
        textual = [each for each in offered if not isinstance(each.fix, Declare)]
        return self._try_some(textual) or self._try_some([each for each in offered if isinstance(each.fix, Declare)])

    def left(self) -> list[Remark]:
        folder, unsafe = DraftFolder(self._root, self.drafts), "it would add an error or change another value"
        remarks = (
            Remark(join(self._root, fix.file), f"{folder.why_not_editable(fix.file) or unsafe} ({finding.rule})")
            for finding in self.findings
            if (fix := finding.fix)
        )
        return list(dict.fromkeys(remarks))

    def _try_some(self, findings: Sequence[Finding]) -> bool:
        """All at once, or else the first part of them that does no harm."""
        if len(findings) < 2:
            return bool(findings) and self._try(findings)
        half = len(findings) // 2
        return self._try(findings) or self._try_some(findings[:half]) or self._try_some(findings[half:])

    def _try(self, findings: Sequence[Finding]) -> bool:
        drafts = dict(self.drafts)
        folder = DraftFolder(self._root, drafts)
        by_file: dict[str, list[Fix]] = {}
        for fix in filter(None, (finding.fix for finding in findings)):
            by_file.setdefault(folder.real_path(fix.file), []).append(fix)
        fixed: list[Remark] = []
        for real_path, fixes in by_file.items():
            path, current = join(self._root, fixes[0].file), folder.read(fixes[0].file)
            try:
                edited, made = _apply(current, fixes)
            except editing.UnsafeEdit:
                return False
            if edited != current:
                drafts[real_path] = drafts.get(real_path, Draft(path, current, current))._replace(edited=edited)
                fixed += [Remark(path, fix.summary) for fix in made]
        if not fixed:
            return False
        after = self._judge(drafts)
        if any(_is_caused(error, findings) for error in _new_errors(self.findings, after)):
            return False
        self.drafts, self.findings = drafts, after
        self.fixed += fixed
        return True

    def _judge(self, drafts: Drafts) -> Sequence[Finding]:
        options = self._options._replace(open_files=partial(DraftFolder, drafts=drafts))
        checked = check_package(self._located, options)
        self.secrets |= checked.secrets
        return judge_alone(checked, options).findings


def _apply(data: bytes, fixes: list[Fix]) -> tuple[bytes, list[Fix]]:
    """The edited file, and the fixes that changed it."""
    if replacements := [fix for fix in fixes if isinstance(fix, Replace)]:
        data = editing.replace(data, replacements)
    made: list[Fix] = []
    for fix in dict.fromkeys(fixes):
        before = data
        if isinstance(fix, Declare):
            data = editing.declare(data, fix)
        elif isinstance(fix, DropByteOrderMark):
            data = data.removeprefix(codecs.BOM_UTF8)
        if data != before or isinstance(fix, Replace):
            made.append(fix)
    return data, made


def _errors(findings: Iterable[Finding]) -> list[Finding]:
    """A signature cannot survive any edit, so it is reported apart."""
    return [each for each in findings if each.severity == "error" and each.rule != BAD_SIGNATURE.id]


def _new_errors(before: Iterable[Finding], after: Iterable[Finding]) -> list[Finding]:
    """Those that no later round will mend. One whose wording merely moved with the text is not new."""
    old, new = ([error for error in _errors(findings) if not error.fix] for findings in (before, after))
    grown = Counter((error.rule, error.file) for error in new) - Counter((error.rule, error.file) for error in old)
    known = {(error.file, error.message) for error in old}
    return [error for error in new if (error.rule, error.file) in grown and (error.file, error.message) not in known]


def _is_caused(error: Finding, mended: Iterable[Finding]) -> bool:
    """Mending an error may uncover others that it hid, such as those in a file that could not be read.

    It may not put another error in its own place, and mending a warning may lead to none at all.
    """
    return any(
        finding.severity != "error"
        or (isinstance(finding.fix, Replace) and finding.pointer is not None and _place(finding) == _place(error))
        for finding in mended
    )


def _place(finding: Finding) -> tuple[str, str | None]:
    """The items of a list count as one place: mending one can make it repeat another."""
    parent, _, last = (finding.pointer or "").rpartition("/")
    return finding.file, parent if last.isdigit() else finding.pointer
