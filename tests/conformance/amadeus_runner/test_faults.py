"""Every requirement that can be tested catches a Runner that breaks it."""

import pytest

from seraph_conformance.amadeus_runner.suite import SUITE
from tests.conformance.amadeus_runner.faults import FAULTS
from tests.conformance.amadeus_runner.packages import puppet_options


def test_every_testable_requirement_has_a_fault():
    testable = {requirement.id for requirement in SUITE.requirements() if not requirement.untestable}
    assert {fault.requirement for fault in FAULTS.values()} == testable
    assert len(SUITE.requirements()) == 85


@pytest.mark.parametrize("name", FAULTS)
def test_fault_is_caught(name, run_conformance, tmp_path):
    fault = FAULTS[name]
    run = run_conformance(*puppet_options(tmp_path, name, fault.kinds), *fault.options, "-k", fault.requirement)
    assert run.outcome(fault.requirement) == "failed", run.output


@pytest.mark.parametrize(
    ("name", "selection", "failures"),
    [
        ("RPC-01-print-on-cancel", "RPC-01 or RPC-14 or RPC-15", ["RPC-01"]),
        ("TTS-04-odd", "TTS-01 or TTS-04 or TTS-06 or TTS-07 or TTS-11", ["TTS-04"]),
        ("RPC-26-dies", "RPC-26 or RPC-34 or RPC-10 or RPC-04", ["RPC-26"]),
    ],
)
def test_one_mistake_fails_one_requirement(name, selection, failures, run_conformance, tmp_path):
    run = run_conformance(*puppet_options(tmp_path, name), "-k", selection)
    assert run.ids("failed") == failures, run.output
    assert not run.ids("error")
