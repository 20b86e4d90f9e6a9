"""Proof that the Seraph host suite can fail: each requirement's check catches a host that breaks it."""

import re
import socket
import sys

import pytest

from seraph_conformance.core.command_lines import join_command
from seraph_conformance.seraph_host.checks import random_lifecycles, robustness
from seraph_conformance.seraph_host.options import PROCESS
from seraph_conformance.seraph_host.reference import create_app
from seraph_conformance.seraph_host.reference.serve import running
from seraph_conformance.seraph_host.suite import SUITE
from tests.conformance.faults import assert_caught, assert_every_requirement_has_a_fault
from tests.conformance.seraph_host.faults import faulty_host
from tests.conformance.seraph_host.faults.faulty_host import FAULTS

SEQUENCE_FAULT = "MODEL-01-configure-wakes-a-disabled-package"
NEED_A_PROCESS = {requirement.id for requirement in SUITE.requirements() if PROCESS in requirement.needs}


class SharedServer:
    """Passes requests to the current test's `app`, which saves starting and stopping a server for each."""

    async def __call__(self, scope, receive, send):
        if scope["type"] == "http":
            await self.app(scope, receive, send)


@pytest.fixture(scope="module")
def server():
    server = SharedServer()
    with running(server) as server.url:
        yield server


@pytest.fixture
def run_with(run_conformance, server, tmp_path, monkeypatch, pytestconfig):
    """Run one requirement's checks against the reference host with a fault."""
    workspace = tmp_path / "workspace"
    workspace.mkdir()
    monkeypatch.setattr(robustness, "PATIENCE_SECONDS", 0.5)
    needs = ["--seraph-disposable", "--seraph-mcp=loopback", f"--seraph-workspace={workspace}"]
    # Python 3.11 can crash when two threads format tracebacks at once, and a faulty host may be logging one.
    options = [*needs, "--tb=no"]

    def in_this_process(fault):
        server.app = create_app(workspace)
        with fault.applied():
            return run_conformance(f"--seraph-host={server.url}", *options, *fault.arguments)

    def in_its_own_process(fault):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
        command = [sys.executable, "-m", faulty_host.__name__, fault.id, f"--port={port}", f"--workspace={workspace}"]
        target = [f"--seraph-host=http://127.0.0.1:{port}", f"--seraph-host-command={join_command(command)}"]
        return run_conformance(*target, *options, *fault.arguments)

    return lambda fault: in_its_own_process(fault) if fault.requirement in NEED_A_PROCESS else in_this_process(fault)


@pytest.mark.parametrize("id", [id for id in FAULTS if id != SEQUENCE_FAULT])
@pytest.mark.slow
def test_fault_is_caught(run_with, id):
    assert_caught(FAULTS[id], run_with(FAULTS[id]))


def test_a_fault_that_takes_a_sequence_is_caught_and_shrunk(run_with, monkeypatch):
    for limit in "SEARCH_SECONDS", "SHRINK_SECONDS":
        monkeypatch.setattr(random_lifecycles, limit, 600)
    run = run_with(FAULTS[SEQUENCE_FAULT])
    assert_caught(FAULTS[SEQUENCE_FAULT], run)
    (check,) = run.requirements["MODEL-01"]["checks"]
    first, *rest = re.findall(r"\d+\. (\w+) the", check["detail"])
    assert (first, sorted(rest)) == ("install", ["configure", "disable"])


def test_every_testable_requirement_has_a_fault():
    assert_every_requirement_has_a_fault(SUITE, FAULTS.values())
