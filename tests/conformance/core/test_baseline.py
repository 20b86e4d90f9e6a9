import json

import jsonschema
import pytest

import seraph_schema


@pytest.fixture
def baseline(tmp_path):
    def write(known_failures):
        path = tmp_path / "baseline.json"
        path.write_text(json.dumps({"schema_version": 1, "known_failures": known_failures}))
        return path

    return write


def test_a_known_failure_passes_the_run_but_is_not_conformant(run_toy, baseline):
    run = run_toy("must", f"--conformance-baseline={baseline({'APPR-01': 'Planned for 2.0.'})}")
    assert (run.status, run.report["ok"], run.report["conformant"]) == (0, True, False)
    assert (run.outcome("APPR-01"), run.requirements["APPR-01"]["reason"]) == ("known-failure", "Planned for 2.0.")


@pytest.mark.parametrize(
    ("faults", "problem"),
    [
        ("must,folder", "Failed: VAL-01."),
        ("offline", "The kit or the connection failed at: APPR-01."),
        ("sound", "Passing now, so remove from the baseline: APPR-01."),
    ],
)
def test_a_baseline_excuses_nothing_else(run_toy, baseline, faults, problem):
    run = run_toy(faults, f"--conformance-baseline={baseline({'APPR-01': 'Known.'})}")
    assert (run.status, run.report["problems"]) == (1, [problem])
    assert problem in run.output


@pytest.mark.parametrize(
    ("faults", "keyword"), [("add", "APPR"), ("add", "not add"), ("no-add", "APPR"), ("add", "VAL")]
)
def test_an_entry_stands_until_every_case_passes(run_toy, baseline, faults, keyword):
    assert run_toy(faults, "-k", keyword, f"--conformance-baseline={baseline({'APPR-03': 'Known.'})}").status == 0


def test_an_entry_that_matches_nothing_is_reported(run_toy, baseline):
    run = run_toy("sound", f"--conformance-baseline={baseline({'APPR-99': 'A typing slip.'})}")
    assert run.status == 0
    assert "These baseline entries match no requirement: 'APPR-99'." in run.output


def test_writing_keeps_reasons_and_what_was_not_checked(run_toy, baseline):
    path = baseline({"APPR-01": "Mine, é.", "APPR-04": "Not run today.", "VAL-01": "Mended since."})
    run_toy("must,should", f"--conformance-write-baseline={path}")
    written = json.loads(path.read_bytes())
    jsonschema.validate(written, seraph_schema.load("kit/conformance-baseline"))
    expected = {"APPR-01": "Mine, é.", "APPR-02": "Expected a reason.", "APPR-04": "Not run today."}
    assert written["known_failures"] == expected
    assert run_toy("must,should", "--conformance-strict", f"--conformance-baseline={path}").status == 0


@pytest.mark.parametrize("option", ["--conformance-baseline", "--conformance-write-baseline"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"schema_version": 1, "known_fa', "is not valid JSON"),
        (b"\xff\xfe\xfd", "is not valid JSON"),
        (b'{"schema_version": 1, "known_failures": {"A-1": "x", "A-1": "y"}}', "'A-1' is repeated"),
        (b'{"schema_version": 2, "known_failures": []}', "has format version 2"),
        (b'{"schema_version": 1, "known_failures": {"A-1": " "}}', "is wrong at 'known_failures/A-1'"),
        (b'{"known_failures": {}}', "is wrong at 'schema_version'"),
        (b"[]", "is wrong at the top level"),
    ],
)
def test_a_bad_baseline_is_refused_and_left_alone(run_toy, tmp_path, option, content, message):
    path = tmp_path / "baseline.json"
    path.write_bytes(content)
    run = run_toy("must", f"{option}={path}")
    assert (run.status, path.read_bytes()) == (4, content)
    assert message in run.output
