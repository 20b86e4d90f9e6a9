"""Whether fixes made a package worse, and which of them did."""

from collections import Counter
from collections.abc import Iterable, Sequence

from seraph_validator.core.files import join
from seraph_validator.results import Declare, Finding, Replace


def lists_a_file(finding: Finding) -> bool:
    return isinstance(finding.fix, Declare) and finding.fix.adds_files


def harm_done(fixed: Sequence[Finding], before: Sequence[Finding], after: Sequence[Finding]) -> list[Finding]:
    """The findings among `after` that the fixes of `fixed` must not lead to.

    Fixing an error may uncover others that it hid, such as those in a file that could not be read, but may not put
    another error in its own place. Fixing a warning may lead to no error, and listing a file to no warning either.
    """
    if any(map(lists_a_file, fixed)):
        return new_findings(*([each for each in found if each.severity != "note"] for found in (before, after)))
    # An error that has a fix is left to a later round.
    errors = new_findings(
        *([each for each in found if each.severity == "error" and not each.fix] for found in (before, after))
    )
    if any(finding.severity != "error" for finding in fixed):
        return errors
    places = {_place(each) for each in fixed if isinstance(each.fix, Replace) and each.pointer is not None}
    return [error for error in errors if _place(error) in places]


def blameless(fixed: Sequence[Finding], harm: Iterable[Finding], root: str) -> list[Finding]:
    """Those whose fixes have no harm on their line, or else in their file."""
    lines = {(each.file, each.line) for each in harm}
    files = {file for file, _ in lines}

    def file_of(finding: Finding) -> str:
        fix = finding.fix
        return join(root, fix.value[0]) if isinstance(fix, Declare) and fix.adds_files else finding.file

    others = [each for each in fixed if (each.file, each.line) not in lines or lists_a_file(each)]
    return others if len(others) < len(fixed) else [each for each in fixed if file_of(each) not in files]


def new_findings(old: Sequence[Finding], new: Sequence[Finding]) -> list[Finding]:
    """One whose wording merely moved with the text is not new."""
    grown = Counter((each.rule, each.file) for each in new) - Counter((each.rule, each.file) for each in old)
    known = {(each.file, each.message) for each in old}
    return [each for each in new if (each.rule, each.file) in grown and (each.file, each.message) not in known]


def _place(finding: Finding) -> tuple[str, str | None]:
    """The items of a list count as one place: fixing one can make it repeat another."""
    parent, _, last = (finding.pointer or "").rpartition("/")
    return finding.file, parent if last.isdigit() else finding.pointer
