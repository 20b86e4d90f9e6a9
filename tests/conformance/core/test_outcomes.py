"""What a run concludes, and with which exit status."""

import jsonschema
import pytest

import seraph_schema
from seraph_conformance.core import Group


def test_a_sound_target_is_conformant(run_toy):
    run = run_toy("disposable")
    assert (run.status, run.report["conformant"], run.report["ok"]) == (0, True, True)
    assert run.ids("passed") == ["APPR-01", "APPR-02", "APPR-03", "APPR-04", "VAL-01"]
    assert run.requirements["APPR-05"]["outcome"] == "untestable"
    assert run.requirements["APPR-05"]["reason"] == "It takes a person."
    assert "Conformant: 5 of 6 requirements checked." in run.output


def test_an_unmet_need_names_what_would_enable_it(run_toy):
    run = run_toy("remembers")
    assert run.status == 0
    assert run.outcome("APPR-04") == "skipped"
    assert "skipped APPR-04: needs disposable: pass --toy=disposable" in run.output
    assert "Conformant as far as checked: 4 of 6" in run.output


def test_a_failed_must_fails_the_run(run_toy):
    run = run_toy("must")
    assert (run.status, run.report["conformant"], run.ids("failed")) == (1, False, ["APPR-01"])
    assert run.requirements["APPR-01"]["reason"] == "Expected a pause, but the package was installed."


@pytest.mark.parametrize(("options", "status"), [((), 0), (("--conformance-strict",), 1)])
def test_a_failed_should_fails_only_a_strict_run(run_toy, options, status):
    run = run_toy("should", *options)
    assert (run.status, run.report["conformant"], run.ids("failed")) == (status, not status, ["APPR-02"])
    assert "failed APPR-02 (SHOULD): Expected a reason." in run.output


@pytest.mark.parametrize(("fault", "reason"), [("offline", "The connection was reset."), ("bug", "KeyError: 'oops'")])
def test_an_error_is_not_a_verdict_on_the_requirement(run_toy, fault, reason):
    run = run_toy(fault)
    assert (run.status, run.report["conformant"], run.ids("error")) == (1, False, ["APPR-01"])
    assert run.requirements["APPR-01"]["reason"] == reason
    assert ('approvals.py", line' in run.output) == (fault == "bug")
    assert "No verdict" in run.output


def test_an_absent_target_is_one_failure(run_toy):
    run = run_toy("absent")
    assert (run.status, run.ids("error"), run.ids("passed")) == (1, ["APPR-01"], [])
    assert run.requirements["VAL-01"]["reason"] == "the target is unavailable: see APPR-01"
    assert "Toy host: the target is unavailable.\n  | Nothing answers" in run.output
    assert " 1 error in " in run.output


@pytest.mark.parametrize(("fault", "id"), [("add", "APPR-03"), ("archive", "VAL-01"), ("dirty", "APPR-01")])
def test_any_test_or_clean_up_of_a_requirement_can_fail_it(run_toy, fault, id):
    run = run_toy(fault, "-k", id)
    assert (run.status, run.ids("failed")) == (1, [id])


def test_a_case_that_does_not_apply_is_named(run_toy):
    entry = run_toy("no-add").requirements["APPR-03"]
    assert (entry["outcome"], entry["reason"]) == ("passed", "1 of its 2 tests did not apply: the toy cannot add")


def test_a_requirement_that_was_partly_selected_has_not_passed(run_toy):
    run = run_toy("archive", "-k", "folder")
    assert (run.status, run.report["conformant"]) == (0, False)
    assert (run.outcome("VAL-01"), run.requirements["VAL-01"]["reason"]) == ("skipped", "only 1 of its 2 tests ran")


@pytest.mark.parametrize(("keyword", "status"), [("APPR-04 or APPR-05", 1), ("nothing_has_this_name", 5)])
def test_a_run_that_checked_nothing_fails(run_toy, keyword, status):
    run = run_toy("sound", "-k", keyword)
    assert (run.status, run.report["conformant"]) == (status, False)
    assert run.report["problems"] == ["No requirement was checked."]


def test_an_interrupted_run_keeps_its_results_and_gives_no_verdict(run_toy):
    run = run_toy("interrupt")
    assert (run.status, run.report["conformant"]) == (2, False)
    assert run.requirements["APPR-01"]["reason"] == "the run was stopped during this test"


def test_the_report_obeys_its_published_schema(run_toy):
    report = run_toy("offline,should,add").report
    jsonschema.validate(report, seraph_schema.load("kit/conformance-report"))
    assert report["counts"] == {"passed": 1, "failed": 2, "known-failure": 0, "skipped": 1, "untestable": 1, "error": 1}


def test_a_requirement_is_declared_once_with_a_proper_id():
    group = Group("group")
    test = group.must("ABC-01", "One.", basis="x")(lambda: None)
    with pytest.raises(ValueError, match="declared twice"):
        group.should("ABC-01", "Another.", basis="x")
    with pytest.raises(ValueError, match="not a requirement id"):
        group.must("abc", "One.", basis="x")
    with pytest.raises(ValueError, match="cannot check both"):
        group.must("ABC-02", "Two.", basis="x")(test)
