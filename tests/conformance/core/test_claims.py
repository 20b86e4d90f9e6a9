"""Claiming and selecting groups, and how every report tells a whole run from a part of one."""

from xml.etree import ElementTree

import pytest

from seraph_conformance.core.reports import render
from seraph_conformance.core.reports.badge import AMBER, GREEN, GREY, RED
from seraph_conformance.core.results import ConformanceReport


def verdicts(run):
    return {group["name"]: group["verdict"] for group in run.report["groups"]}


def test_a_claim_runs_only_its_groups_and_is_not_full_conformance(run_toy):
    run = run_toy("must", "--conformance-groups=Validation")
    assert (run.status, run.report["ok"], run.report["conformant"], run.report["complete"]) == (0, True, False, False)
    assert verdicts(run) == {"approvals": "not-claimed", "validation": "conformant"}
    entry = run.requirements["APPR-01"]
    assert (entry["outcome"], entry["claimed"], entry["checks"]) == ("skipped", False, [])
    assert "  not claimed: approvals\n" in run.output
    assert "Partial claim met: 1 of 2 groups claimed, 1 of 6 requirements checked." in run.output


def test_claiming_every_group_is_a_whole_run(run_toy):
    run = run_toy("disposable", "--conformance-groups=approvals,", "--conformance-groups=validation")
    assert (run.report["conformant"], run.report["complete"]) == (True, True)


@pytest.mark.parametrize(
    ("faults", "verdict"), [("sound", "incomplete"), ("should", "should-failed"), ("must,should", "not-conformant")]
)
def test_each_group_has_its_own_verdict(run_toy, faults, verdict):
    assert verdicts(run_toy(faults)) == {"approvals": verdict, "validation": "conformant"}


def test_a_claimed_group_that_could_not_be_checked_fails_the_run(run_toy):
    run = run_toy("sound", "--conformance-groups=approvals,validation", "-k", "VAL or APPR-04")
    assert (run.status, verdicts(run)["approvals"]) == (1, "not-checked")
    assert run.report["problems"] == ["Claimed, but nothing in it could be checked: approvals."]


def test_a_baseline_keeps_the_entries_of_unclaimed_groups(run_toy, tmp_path):
    baseline = tmp_path / "baseline.json"
    run_toy("must", f"--conformance-write-baseline={baseline}")
    options = [f"--conformance-baseline={baseline}", f"--conformance-write-baseline={baseline}"]
    assert run_toy("sound", "--conformance-groups=validation", *options).status == 0
    assert "APPR-01" in baseline.read_text()


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ("validation,aprovals", "no group `aprovals`. Did you mean `approvals`? The groups are: approvals, validation"),
        ("VAL", "Did you mean `validation`?"),
        ("zzz", "no group `zzz`. The groups are"),
        (",", "names no group"),
    ],
)
def test_an_unknown_group_is_refused(run_toy, groups, message):
    run = run_toy("sound", f"--conformance-groups={groups}")
    assert run.status == 4
    assert message in run.output


@pytest.mark.parametrize("option", ["-k", "-m"])
@pytest.mark.parametrize(
    ("words", "passed"),
    [("validation", ["VAL-01"]), ("SHOULD", ["APPR-02"]), ("approvals and must", ["APPR-01", "APPR-03"])],
)
def test_selection_by_group_and_level(run_toy, option, words, passed):
    run = run_toy("sound", "--strict-markers", option, words)
    assert (run.status, run.ids("passed")) == (0, passed)


@pytest.mark.parametrize(
    ("faults", "options", "headline", "gaps", "colour", "message"),
    [
        ("disposable", [], "0 failures", [], GREEN, "conformant"),
        ("disposable,should", [], "1 failure: 1 SHOULD", [], AMBER, "1 SHOULD failed"),
        ("disposable,should", ["--conformance-strict"], "1 failure: 1 SHOULD", [], RED, "1 SHOULD failed"),
        ("disposable,must,should", [], "2 failures: 1 MUST, 1 SHOULD", [], RED, "1 MUST + 1 SHOULD failed"),
        ("sound", [], "0 failures", ["1 requirement skipped"], AMBER, "incomplete: 4 of 6 checked"),
        ("disposable,no-add", [], "0 failures", ["1 requirement partly skipped"], AMBER, "incomplete: 5 of 6 checked"),
        ("disposable", ["-k", "not archive"], "0 failures", ["1 requirement partly run"], AMBER, "incomplete"),
        ("disposable", ["-k", "APPR"], "0 failures", ["1 requirement not run"], AMBER, "incomplete"),
        ("sound", ["--conformance-groups=validation"], "0 failures", ["5 requirements not claimed"], AMBER, "partial"),
        ("must", ["-x"], "1 failure: 1 MUST", ["it stopped at a failure", "4 requirements not run"], RED, "1 MUST"),
        ("disposable,offline", [], "0 failures; 1 error", ["1 requirement ended in an error"], GREY, "incomplete"),
        ("sound", ["-k", "none"], "Nothing checked", ["5 requirements not run"], GREY, "nothing checked"),
        (
            "interrupt",
            [],
            "Nothing checked",
            ["it was interrupted", "4 requirements not run", "1 requirement skipped"],
            GREY,
            "nothing checked",
        ),
    ],
)
def test_every_report_gives_the_failures_and_the_gaps(run_toy, faults, options, headline, gaps, colour, message):
    run = run_toy(faults, *options)
    assert (run.report["gaps"], run.report["complete"]) == (gaps, not gaps)
    report = ConformanceReport.model_validate(run.report)
    sentence = f"The run was not complete: {', '.join(gaps)}." if gaps else "The run was complete."
    for text, start in (
        (run.output, "=\n"),
        (render(report, ".md"), "report\n\n**"),
        (render(report, ".html"), "<h1>"),
    ):
        assert start + headline in text
        assert sentence in text
    badge = ElementTree.fromstring(render(report, ".svg"))
    assert badge.findall(".//{*}rect")[-1].get("fill") == colour
    assert badge.findall(".//{*}text")[-1].text.startswith(message)
