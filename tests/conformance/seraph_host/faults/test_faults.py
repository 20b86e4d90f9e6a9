"""Proof that the Seraph suite can fail: each requirement's check catches a host that breaks it."""

import re
import shlex
import socket
import sys

import pytest

from seraph_conformance.seraph_host.checks import random_lifecycles
from seraph_conformance.seraph_host.reference import create_app
from seraph_conformance.seraph_host.reference.serve import running
from seraph_conformance.seraph_host.suite import SUITE
from tests.conformance.seraph_host.faults.faulty import BY_NAME
from tests.conformance.seraph_host.faults.rig import Rig

SEQUENCE_FAULT = "MODEL-01-configure_wakes_a_disabled_package"


class Stage:
    """Passes requests to the current test's host, which saves starting and stopping a server for each."""

    async def __call__(self, scope, receive, send):
        if scope["type"] == "http":
            await self.rig(scope, receive, send)


@pytest.fixture(scope="module")
def stage():
    stage = Stage()
    with running(stage) as stage.url:
        yield stage


@pytest.fixture
def check(run_conformance, stage, tmp_path, monkeypatch, pytestconfig):
    """Run one requirement's check against the host with a fault, see it fail, and return what it says."""
    workspace = tmp_path / "workspace"
    workspace.mkdir()

    def in_this_process(fault):
        stage.rig = Rig(monkeypatch, create_app(workspace))
        fault.apply(stage.rig)
        return [f"--seraph-host={stage.url}"]

    def in_its_own_process(fault):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
        command = [sys.executable, "-m", "tests.conformance.seraph_host.faults.faulty", fault.name]
        command += [f"--port={port}", f"--workspace={workspace}"]
        return [f"--seraph-host=http://127.0.0.1:{port}", f"--seraph-host-command={shlex.join(command)}"]

    def run(fault):
        needs = ["--seraph-disposable", "--seraph-mcp=loopback", f"--seraph-workspace={workspace}"]
        options = in_its_own_process(fault) if fault.own_process else in_this_process(fault)
        # Python 3.11 can crash when two threads format tracebacks at once, and a faulty host may be logging one.
        result = run_conformance(*options, *needs, "--conformance-strict", "--tb=no", "-k", fault.requirement)
        assert (result.outcome(fault.requirement), result.status) == ("failed", 1), result.output
        checks = result.requirements[fault.requirement]["checks"]
        return "\n".join(each["detail"] for each in checks if each["outcome"] == "failed")

    return run


@pytest.mark.parametrize("name", [name for name in BY_NAME if name != SEQUENCE_FAULT])
def test_fault_is_caught(check, name):
    assert BY_NAME[name].symptom in check(BY_NAME[name])


def test_a_fault_that_takes_a_sequence_is_caught_and_shrunk(check, monkeypatch):
    for limit in "SEARCH_SECONDS", "SHRINK_SECONDS":
        monkeypatch.setattr(random_lifecycles, limit, 600)
    reason = check(BY_NAME[SEQUENCE_FAULT])
    assert BY_NAME[SEQUENCE_FAULT].symptom in reason
    first, *rest = re.findall(r"\d+\. (\w+) the", reason)
    assert (first, sorted(rest)) == ("install", ["configure", "disable"])


def test_every_testable_requirement_has_a_fault():
    testable = {requirement.id for requirement in SUITE.requirements() if not requirement.untestable}
    assert {fault.requirement for fault in BY_NAME.values()} == testable
