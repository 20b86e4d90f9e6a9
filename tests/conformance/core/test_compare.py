"""`python -m seraph_conformance compare`."""

import json

import jsonschema
import pytest
from markdown_it import MarkdownIt

import seraph_schema
from seraph_conformance.__main__ import main
from tests.conformance.core.toy.fixtures import MARKUP


@pytest.fixture(scope="module")
def reports(run_toy):
    return {"old": run_toy("disposable,archive,should").report, "new": run_toy("must,should").report}


@pytest.fixture
def compare(tmp_path, monkeypatch, capsys, reports):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **more):
        for name, report in (reports | more).items():
            (tmp_path / name).write_text(report if isinstance(report, str) else json.dumps(report))
        return main(["compare", *map(str, arguments)]), *capsys.readouterr()

    return run


def test_what_regressed_comes_first(compare):
    assert compare("old", "new")[:2] == (
        0,
        """\
1 regression, 1 no longer checked, 1 fixed, 1 still failing.

Run 1: old (Toy host: disposable,archive,should)
  2 failures: 1 MUST, 1 SHOULD. Not conformant: 5 of 6 requirements checked.
Run 2: new (Toy host: must,should)
  2 failures: 1 MUST, 1 SHOULD. Not conformant: 4 of 6 requirements checked.

Regressed          Run 1    Run 2
  MUST   APPR-01   passed   failed   Expected a pause, but the package was installed.

No longer checked  Run 1    Run 2
  MUST   APPR-04   passed   skipped  needs disposable: pass --toy=disposable

Fixed              Run 1    Run 2
  MUST   VAL-01    failed   passed   A clean package is ok.

Still failing      Run 1    Run 2
  SHOULD APPR-02   failed   failed   Expected a reason.

Not shown: 2 unchanged requirements. --all lists them.
""",
    )


def test_check_fails_only_a_last_run_that_is_worse(compare, reports):
    assert compare("--check", "old", "new", "new")[0] == 1
    assert compare("--check", "new", "new")[0] == 0
    status, output, _ = compare("--check", "new", "empty", empty=reports["new"] | {"requirements": []})
    assert (status, output.splitlines()[0]) == (1, "0 regressions, 4 no longer checked, 2 otherwise changed.")


def test_a_report_of_the_first_release_opens(compare, pytestconfig):
    stored = pytestconfig.rootpath / "tests/released/stored/report.json"
    jsonschema.validate(json.loads(stored.read_bytes()), seraph_schema.load("kit/conformance-report"))
    status, output, _ = compare(stored, "new", "--all", "--format=markdown")
    assert status == 0
    assert "| APPR-01 | MUST | failed | failed |" in output
    assert "| APPR-03 | MUST | passed | passed |" in output


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_text_from_a_report_stays_text(compare, reports, format):
    text = f"::error::x {MARKUP}\x1b[2J\u202e\n::error::forged ##[error]"
    entry = reports["new"]["requirements"][0] | {"id": text, "text": text, "reason": text}
    hostile = reports["new"] | {"requirements": [entry], "suites": [{"name": "toy", "title": text, "target": text}]}
    output = compare("old", "hostile", f"--format={format}", hostile=hostile)[1]
    assert "forged" in output
    assert [part for part in ("\x1b", "\u202e") if part in output] == []
    assert [line for line in output.splitlines() if line.lstrip().startswith("::")] == []
    if format != "html":
        assert "##[" not in output
    if format != "text":
        html = output if format == "html" else MarkdownIt("commonmark").enable("table").render(output)
        assert [tag for tag in ("<script", "<img", "<a ") if tag in html] == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<!doctype html>", "is not a JSON report"),
        ("[]", "is not a conformance report. Write one with"),
        ('{"schema_version": 1, "known_failures": {}}', "is a baseline, not a conformance report"),
        ('{"schema_version": 2, "requirements": []}', "has format version 2"),
        ('{"requirements": []}', "is not a conformance report: at `conformant`: Field required"),
    ],
)
def test_a_file_that_is_not_a_report(compare, content, message):
    status, output, error = compare("old", "other", other=content)
    assert (status, output) == (2, "")
    assert error.startswith(f"error: other {message}")


def test_a_missing_file_and_a_repeated_requirement(compare, reports):
    assert compare("absent", "new")[2].startswith("error: absent cannot be read")
    twice = reports["new"] | {"requirements": reports["new"]["requirements"] * 2}
    assert "lists `APPR-01` twice" in compare("old", "twice", twice=twice)[2]
