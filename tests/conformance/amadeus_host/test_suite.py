"""The suite against Hosts that are sound, in each profile and each way of reaching them."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys

import psutil
import pytest

from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.reference.adapter import ReferenceAdapter
from seraph_conformance.amadeus_protocol.launch import PrivateEnvironment
from tests.conformance.amadeus_host.experimental.host import LEGAL_HABITS
from tests.conformance.faults import applied

ADAPTERS = "--amadeus-host=tests.conformance.amadeus_host.adapters"


def test_reference_host_passes_everything_and_leaves_nothing(tmp_path):
    folder, temporary = tmp_path / "empty", tmp_path / "temporary"
    folder.mkdir()
    temporary.mkdir()
    options = ["--amadeus-host=reference", "--conformance-strict", "--conformance-report=report.json"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "seraph_conformance", *options],
        cwd=folder,
        env={**os.environ, "TMPDIR": str(temporary)},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    report = json.loads((folder / "report.json").read_text())
    assert [entry["outcome"] for entry in report["requirements"]] == ["passed"] * 63
    # A Python with a `sitecustomize` module of its own hides the probe's, which one test of HOST-17 needs.
    partly_checked = ["HOST-17"] if importlib.util.find_spec("sitecustomize") else []
    assert [entry["id"] for entry in report["requirements"] if entry["reason"]] in ([], partly_checked)
    commands = [" ".join(process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"])]
    assert not [command for command in commands if str(temporary) in command]
    assert not list(temporary.glob("amadeus-host-*"))


@pytest.mark.slow
def test_restart_based_host_passes_all_but_the_two_waived(run_conformance):
    # The rest of this profile is run against the experimental Host, which lacks these kinds and features.
    wanted = (
        "HOST-04 or HOST-08 or HOST-12 or HOST-19 or changes or grants or recognition or context or events or HOST-62"
    )
    with applied(LEGAL_HABITS):
        run = run_conformance(f"{ADAPTERS}:RestartBased", "--conformance-strict", "-k", wanted)
    assert run.status == 0, run.output
    assert len(run.ids("passed")) == 20
    for waived in ("HOST-35", "HOST-36"):
        assert "restart-based profile" in run.requirements[waived]["reason"]


def test_restart_based_host_that_claims_the_full_profile_is_told_so(run_conformance):
    run = run_conformance(f"{ADAPTERS}:RestartBasedClaimingFull", "-k", "HOST-35 or HOST-37")
    assert (run.status, run.ids("error"), run.ids("passed")) == (1, ["HOST-35"], [])
    assert 'claim profile="restart"' in run.requirements["HOST-35"]["reason"]


def test_what_is_not_claimed_is_skipped_with_advice(run_conformance):
    run = run_conformance(f"{ADAPTERS}:SpeechOnly", "-k", "HOST-04 or HOST-13 or HOST-19 or HOST-52 or HOST-58")
    assert run.status == 0
    assert run.ids("passed") == ["HOST-13", "HOST-19"]
    assert 'add "digest" to the adapter\'s features' in run.requirements["HOST-04"]["reason"]
    assert 'add "asr" to the adapter\'s kinds' in run.requirements["HOST-52"]["reason"]
    assert "1 of its 2 tests did not apply" in run.requirements["HOST-19"]["reason"]


def test_checks_keep_to_the_limits_that_the_adapter_reports(run_conformance):
    run = run_conformance(f"{ADAPTERS}:FixedTimers", "--conformance-strict", "-k", "HOST-24 or HOST-26 or HOST-32")
    assert run.ids("passed") == ["HOST-24", "HOST-26", "HOST-32"], run.output


def test_probe_can_be_launched_directly(tmp_path):
    host = HostDriver(ReferenceAdapter(), tmp_path)
    probe = host.probe()
    environment = PrivateEnvironment.create(tmp_path / "environment")
    shutil.unpack_archive(probe.package.wheel(), environment.site_packages, "zip")
    command = [environment.python, "-I", "-m", f"{probe.package.root}.relay"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as runner:
        answer, _ = runner.communicate(b'{"jsonrpc": "2.0", "id": 1, "method": "$/ping"}\n', timeout=60)
    host.close()
    assert json.loads(answer) == {"jsonrpc": "2.0", "id": 1, "result": {}}


@pytest.mark.slow
def test_host_in_another_process(run_conformance):
    # Between them, these use every method of the adapter.
    whole = ["HOST-43", "HOST-45", "HOST-53", "HOST-56", "HOST-57", "HOST-62"]
    parts = ["after_a_cancel", "asking_for_more", "delete-data", "revoking_stops_events", "lost_theme"]
    run = run_conformance(f"{ADAPTERS}:PipedWithEverything", "-k", " or ".join(whole + parts))
    assert run.ids("passed") == whole, run.output
    assert "12 passed" in run.output
    assert run.status == 0


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_host_in_another_language(run_conformance):
    run = run_conformance(f"{ADAPTERS}:InNode")
    assert run.ids("passed") == ["HOST-08"], run.output
    assert len(run.ids("skipped")) == 62

    overclaiming = run_conformance(f"{ADAPTERS}:InNodeClaimingZip")
    assert overclaiming.ids("failed") == ["HOST-08"]
    assert "Only folders can be installed." in overclaiming.requirements["HOST-08"]["reason"]
