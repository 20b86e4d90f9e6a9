import re
from pathlib import Path

import pytest

from seraph_validator import catalogue
from seraph_validator.commands.fix.quick_fixes import quick_fixes
from seraph_validator.core.parsing.text import decode
from seraph_validator.options import Options
from seraph_validator.pipeline import load_package, open_files
from seraph_validator.search import search
from tests import test_cases
from tests.test_vectors import VECTORS, name_of
from tests.validator.packages import amadeus_package, seraph_package

ROOT = Path(__file__).resolve().parents[3]
PROPOSES_A_WORD = re.compile(r"did you mean|the nearest `|tool for that|^write `[^`:]*`$")


class Editor:
    """One package, whose edits are never saved."""

    def __init__(self, location, options=Options(), files=None):  # noqa: B008
        self.location, self.options = location, options
        self.files = files or open_files(location, options)
        self.findings = load_package(location, self.files, options).report.findings

    @classmethod
    def of(cls, folder, **options):
        return cls(search(str(folder), Options()).packages[0], Options(**options))

    def text(self, name):
        return decode(name, self.files.read(name)).content

    def offers(self, finding, kind=None):
        offers = quick_fixes(finding, self.location, self.files, self.options)
        return [offer for offer in offers if kind in (None, offer.kind)]

    def finding(self, rule):
        return next(finding for finding in self.findings if finding.rule == rule)

    def after(self, offer):
        unsaved = {}
        for name, edits in offer.edits.items():
            text = self.text(name)
            for edit in reversed(edits):
                text = text[: edit.start] + edit.text + text[edit.end :]
            unsaved[self.files.real_path(name)] = text.encode()
        return Editor(self.location, self.options, self.files.with_unsaved(unsaved))


def same(editor, finding):
    return [each for each in editor.findings if (each.rule, each.message) == (finding.rule, finding.message)]


def assert_offers_work(folder, profile="runtime"):
    for location in search(str(folder), Options()).packages:
        if location.is_archive:
            continue
        editor = Editor(location, Options(profile))
        for finding in editor.findings:
            offers = editor.offers(finding)
            if PROPOSES_A_WORD.search(finding.hint) and finding.rule not in ("yaml-syntax", "json-syntax"):
                assert finding.guess, finding
                assert {"fix", "guess"} & {offer.kind for offer in offers}, finding
            for offer in offers:
                left = same(editor.after(offer), finding)
                # A mistake that is made twice is reported once, so the next one may take its turn.
                places = [(each.file, each.line, each.column) for each in left]
                assert (finding.file, finding.line, finding.column) not in places or len(left) < len(
                    same(editor, finding)
                ), offer


RULES = [
    pytest.param(dialect, rule, id=rule.id)
    for dialect, group in catalogue.by_dialect().items()
    for rule in group
    if not isinstance(rule.example, str)
]


@pytest.mark.parametrize(("dialect", "rule"), RULES)
def test_quick_fixes_remove_the_findings_of_a_rules_example(tmp_path, dialect, rule):
    is_amadeus = dialect == "amadeus" or "amadeus-extension.json" in rule.example
    assert_offers_work(
        (amadeus_package if is_amadeus else seraph_package)(tmp_path / "notes", rule.example), rule.profile
    )


@pytest.mark.parametrize("folder", sorted(ROOT.glob("examples/broken/*/*/")), ids=lambda folder: folder.name)
def test_quick_fixes_remove_the_findings_of_a_broken_example(folder):
    assert_offers_work(folder)


@pytest.mark.slow
@pytest.mark.parametrize("case", list(test_cases.cases()))
def test_quick_fixes_remove_the_findings_of_a_case(tmp_path, case):
    test_cases.write(tmp_path, case["files"])
    assert_offers_work(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("vector", [each for each in VECTORS if not each.symlinks], ids=name_of)
def test_quick_fixes_remove_the_findings_of_a_vector(tmp_path, vector):
    vector.write(tmp_path / "package")
    assert_offers_work(tmp_path)
