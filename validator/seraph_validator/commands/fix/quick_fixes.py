"""The edits that an editor offers for a finding, and for a whole package. Nothing here writes a file."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Literal, NamedTuple

from seraph_validator import dialects
from seraph_validator.commands.fix import Drafts, fix_finding, fix_package
from seraph_validator.commands.fix.edits import UnsafeEdit, apply, differences, read_values, splice, yaml_span
from seraph_validator.commands.fix.line_diff import edits_between
from seraph_validator.commands.fix.respelling import respellings
from seraph_validator.commands.fix.yaml_edits import Edit
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Files, join
from seraph_validator.core.parsing.text import Text, decode
from seraph_validator.core.wording import quote
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.options import Options
from seraph_validator.pipeline import LoadedPackage, load_package
from seraph_validator.results import Finding, Respell
from seraph_validator.suppression import never_hidden
from seraph_validator.suppression.comments import COMMENT

__all__ = ["Edit", "QuickFix", "fix_all", "quick_fixes"]

# A fix's summary says what was done, and a title says what to do.
_IMPERATIVES = {
    "added": "Add",
    "allowed": "Allow",
    "changed": "Change",
    "listed": "List",
    "quoted": "Quote",
    "renamed": "Rename",
    "replaced": "Replace",
    "unquoted": "Unquote",
    "wrote": "Write",
}
_MOST_OCCURRENCES = 5


class QuickFix(NamedTuple):
    title: str
    """Plain text without secrets."""
    kind: Literal["fix", "guess", "ignore"]
    edits: dict[str, list[Edit]]
    """By file, relative to the package. They are in order and do not overlap, and their line ends are LF."""


def quick_fixes(finding: Finding, location: PackageLocation, files: Files, options: Options) -> list[QuickFix]:
    """The best first. `finding` must come from the text that `files` has now."""
    if location.is_archive:
        return []
    offers = _Offers(finding, location, files, options)
    found: list[QuickFix] = []
    for offer in (offers.fix, offers.guess, offers.ignore):
        with suppress(ReadError, UnsafeEdit):
            found += offer()
    # Where a did-you-mean is certain, it is the fix already.
    has_fix = any(each.kind == "fix" for each in found)
    return [each for each in found if not (has_fix and each.kind == "guess")]


def fix_all(location: PackageLocation, files: Files, options: Options) -> QuickFix | None:
    """What `--fix` would do to the package."""
    edits = {} if location.is_archive else _edits(fix_package(location, files, options, {}).drafts)
    return QuickFix("Make every safe fix in this package", "fix", edits) if edits else None


def _edits(drafts: Drafts) -> dict[str, list[Edit]]:
    """A byte-order mark is no part of `Text.content`, so dropping one is left to the editor."""
    edits = {draft.name: _between(draft.saved, draft.edited) for draft in drafts.values()}
    return {name: each for name, each in edits.items() if each}


def _between(before: bytes, after: bytes) -> list[Edit]:
    return edits_between(decode("", before).content, decode("", after).content)


class _Offers:
    def __init__(self, finding: Finding, location: PackageLocation, files: Files, options: Options) -> None:
        self._finding = finding
        self._location = location
        self._files = files
        self._options = options
        self._name = finding.file.removeprefix(join(location.root, "_")[:-1])

    def fix(self) -> Iterator[QuickFix]:
        fix = self._finding.fix
        if fix and (edits := _edits(fix_finding(self._finding, self._location, self._files, self._options))):
            yield QuickFix(_title(fix.summary), "fix", edits)

    def guess(self) -> Iterator[QuickFix]:
        guess = self._finding.guess
        if isinstance(guess, Respell):
            if edit := self._respelling(guess):
                yield QuickFix(f"Change {quote(guess.written)} to {quote(guess.meant)}", "guess", {self._name: [edit]})
        elif guess:
            data = self._files.read(guess.file)
            if edits := _between(data, apply(data, [guess])[0]):
                yield QuickFix(_title(guess.summary), "guess", {guess.file: edits})

    def ignore(self) -> Iterator[QuickFix]:
        rule, line, options = self._finding.rule, self._finding.line, self._options
        if line is None or rule in never_hidden() or options.reference or not options.ignore_comments:
            return
        data = self._files.read(self._name)
        before = read_values(data)
        # JSON with a mistake in it may still be YAML.
        if before is None or before.syntax != "yaml" or self._name.lower().endswith(".json"):
            return
        # A comment would spoil the `---` line that opens front matter.
        if before.text.line_span(line)[0] < yaml_span(before.text)[0]:
            return
        edit = _ignoring(before.text, line, rule)
        after = read_values(splice(data, [edit]))
        if after is None or differences(before.value, after.value):
            return
        # Only the package's own format knows which of its files are YAML, and where the YAML ends.
        loaded = self._load_with(edit)
        is_read = any(
            (each.file, each.line) == (self._name, line) and rule in each.rules for each in loaded.ignore_comments
        )
        if is_read and not self._errors(loaded) - self._errors(load_package(self._location, self._files, options)):
            yield QuickFix(f"Ignore `{rule}` on this line", "ignore", {self._name: [edit]})

    def _respelling(self, guess: Respell) -> Edit | None:
        finding = self._finding
        if not (finding.line and finding.column and finding.end_line and finding.end_column):
            return None
        data = self._files.read(self._name)
        text = decode(self._name, data)
        start = text.line_span(finding.line)[0] + finding.column - 1
        end = text.line_span(finding.end_line)[0] + finding.end_column - 1
        edits = list(islice(respellings(data, text.content, start, end, guess), _MOST_OCCURRENCES))
        if len(edits) < 2:
            return edits[0] if edits else None
        # In `steps.reslt.reslt`, only one of the two is wrong.
        return min(edits, key=lambda edit: len(self._load_with(edit).report.findings))

    def _load_with(self, edit: Edit) -> LoadedPackage:
        edited = splice(self._files.read(self._name), [edit])
        files = self._files.with_unsaved({self._files.real_path(self._name): edited})
        return load_package(self._location, files, self._options)

    def _errors(self, loaded: LoadedPackage) -> Counter[str]:
        apart = dialects.load(self._location.dialect).rules_broken_by_any_edit
        return Counter(f.rule for f in loaded.report.findings if f.severity == "error" and f.rule not in apart)


def _ignoring(text: Text, line: int, rule: str) -> Edit:
    start, end = text.line_span(line)
    for comment in COMMENT.finditer(text.content, start, end):
        if comment[1] is not None:
            names = comment[1].rstrip(", \t")
            return Edit(comment.start(1) + len(names), comment.end(1), f", {rule}" if names else rule)
    return Edit(start + len(text.content[start:end].rstrip(" ")), end, f"  # seraph-kit: ignore[{rule}]")


def _title(summary: str) -> str:
    verb, _, rest = summary.partition(" ")
    return f"{_IMPERATIVES.get(verb, verb.capitalize())} {rest}"
