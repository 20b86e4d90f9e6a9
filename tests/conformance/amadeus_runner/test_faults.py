"""Every requirement that can be tested catches a Runner that breaks it."""

import pytest

from seraph_conformance.amadeus_runner.suite import SUITE
from tests.conformance.amadeus_runner.author_bugs import BUGS
from tests.conformance.amadeus_runner.faults import FAULTS
from tests.conformance.amadeus_runner.faults.common import kinds_for
from tests.conformance.amadeus_runner.packages import puppet_options
from tests.conformance.faults import assert_caught, assert_every_requirement_has_a_fault


def test_every_testable_requirement_has_a_fault():
    assert_every_requirement_has_a_fault(SUITE, [*FAULTS.values(), *BUGS])
    assert len(SUITE.requirements()) == 102


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
@pytest.mark.slow
def test_fault_is_caught(fault, run_conformance, tmp_path):
    assert_caught(fault, run_conformance(*puppet_options(tmp_path, fault.id, kinds_for(fault)), *fault.arguments))


@pytest.mark.parametrize("workers", [(), ("-p", "xdist", "-n", "2")], ids=["one process", "xdist"])
def test_violation_that_only_another_check_provokes_fails_its_own_requirement(workers, run_conformance, tmp_path):
    options = puppet_options(tmp_path, "prints-for-an-unknown-tts-method")
    run = run_conformance(*options, *workers, "-k", "RPC-01 or RPC-12")
    assert (run.ids("failed"), run.ids("passed")) == (["RPC-01"], ["RPC-12"]), run.output
    assert "tts.unknown" in run.output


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
