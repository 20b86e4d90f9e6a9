"""`--extension-packages`: static validation, and a round trip on a host."""

import re

import pytest

from seraph_conformance.seraph_host.sample_packages import PackageBuilder
from seraph_validator.cli import main
from tests.conformance.seraph_host.hosts import live_host


@pytest.fixture
def mine(tmp_path):
    root = tmp_path / "mine"
    root.mkdir()
    return PackageBuilder(root, str(root), "mine")


def checks(run, id):
    """The outcome and reason of each package's test."""
    return {re.search(r"\[(.*)\]", each["node_id"])[1]: each for each in run.requirements[id]["checks"]}


def test_without_a_host_each_package_is_validated(run_conformance, mine):
    mine.low_risk(id="acme.sound")
    mine.low_risk(id="acme.broken").declare("skills", "skills/absent.md")
    run = run_conformance(f"--extension-packages={mine.root}")
    results = checks(run, "PKG-01")
    assert {id: each["outcome"] for id, each in results.items()} == {"acme.sound": "passed", "acme.broken": "failed"}
    assert re.search(r"manifest\.yaml:\d+:\d+: .*skills/absent\.md", results["acme.broken"]["reason"])
    assert "--seraph-host" in run.requirements["PKG-02"]["reason"]
    assert run.status == 1


def test_a_folder_with_no_package_fails(run_conformance, mine):
    run = run_conformance(f"--extension-packages={mine.root}")
    assert (run.outcome("PKG-01"), run.status) == ("failed", 1)


def test_the_round_trip_spares_what_the_host_has(run_conformance, tmp_path, mine):
    with live_host(tmp_path) as host:
        resident = host.packages.low_risk(id="acme.installed")
        host.operator.install(resident).result()
        mine.high_risk(id="acme.risky")
        mine.empty(id="acme.unconfigured").add_managed_connector()
        mine.low_risk(id="acme.installed", version="2.0.0")
        mine.low_risk(id="seraph.core-capabilities")
        mine.empty(id="acme.namesake").add_skill(name=resident["skill"].name)
        mine.empty(id="acme.observer").add_observer()
        before = host.listings()
        run = run_conformance(host.option, f"--extension-packages={mine.root}", "-k", "PKG")
        assert host.listings() == before
        events = [event for event in host.operator.audit_events() if event.tool_name == "extension:acme.risky"]
    assert [event.details["action"] for event in reversed(events)] == ["install", "enable", "disable", "remove"]
    results = checks(run, "PKG-02")
    assert [id for id, each in results.items() if each["outcome"] == "passed"] == ["acme.risky", "acme.unconfigured"]
    assert "already has acme.installed" in results["acme.installed"]["reason"]
    assert "already has seraph.core-capabilities" in results["seraph.core-capabilities"]["reason"]
    assert all("--seraph-disposable" in results[id]["reason"] for id in ("acme.namesake", "acme.observer"))


def test_a_round_trip_that_the_host_spoils_fails(run_conformance, tmp_path, mine):
    def stay_on(answer):
        if answer.path.endswith("/disable"):
            answer.body["extension"]["enabled"] = True

    mine.low_risk()
    with live_host(tmp_path, stay_on) as host:
        before = host.listings()
        run = run_conformance(host.option, f"--extension-packages={mine.root}", "-k", "PKG")
        assert host.listings() == before
    assert run.outcome("PKG-02") == "failed"


def test_each_saved_case_is_a_test(run_conformance, mine):
    folder = mine.root / "notes"
    main(["new", str(folder), "--id=acme.notes", "--name=Notes", "--with=workflows"])
    case = (folder / "tests/notes.yaml").read_text()
    (folder / "tests/wrong.yaml").write_text(case.replace("result: Buy milk.", "result: Buy tea."))
    run = run_conformance(f"--extension-packages={mine.root}")
    results = run.requirements["PKG-03"]["checks"]
    assert [each["outcome"] for each in results] == ["passed", "failed"]
    assert results[1]["reason"].endswith("tests/wrong.yaml:4: returns the text of the file fails")


def test_options_take_wildcards(run_conformance, pytestconfig):
    examples = pytestconfig.rootpath / "examples"
    run = run_conformance(f"--extension-packages={examples}/seraph/*-pack", "--collect-only", report=False)
    assert [name in run.output for name in ("research-pack", "example.issue-tracker", "weekly")] == [True, True, False]
    nothing = run_conformance(f"--extension-packages={examples}/*.whl")
    assert (nothing.status, "does not exist" in nothing.output) == (4, True)
    several = run_conformance(f"--amadeus-runner={examples}/amadeus/*")
    assert (several.status, "must name one path" in several.output) == (4, True)
