from dataclasses import replace

import pytest

from seraph_conformance.amadeus_host.checks import context
from seraph_conformance.amadeus_host.suite import SUITE
from tests.conformance.amadeus_host.adapters import Brisk
from tests.conformance.amadeus_host.faults import FAULTS

# Many faults show as a wait that runs out, so waits are short at first. A busy machine can then fail a check
# for the wrong reason, or miss a fault, and gets the usual waits.
WAITS = [{"patience": 0.6, "settle": 0.1}, {"patience": 4, "settle": 1}, {"patience": 15, "settle": 3}]


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.requirement}-{fault.name}")
def test_fault_is_caught_by_its_requirement(fault, run_conformance, monkeypatch):
    fault.apply(monkeypatch)
    for attempts, waits in enumerate(WAITS, 1):
        monkeypatch.setattr(Brisk, "claims", replace(Brisk.claims, **waits))
        monkeypatch.setattr(context, "ATTEMPTS", attempts)
        selection = f"{fault.requirement} and {fault.test}"
        run = run_conformance(f"--amadeus-host={Brisk.__module__}:Brisk", "--conformance-strict", "-xk", selection)
        entry = run.requirements[fault.requirement]
        if entry["outcome"] == "failed" and fault.complaint in entry["reason"]:
            break
    assert entry["outcome"] == "failed", run.output
    assert fault.complaint in entry["reason"], run.output
    assert run.status == 1


def test_every_requirement_has_a_fault():
    expected = {f"HOST-{number:02}" for number in range(1, 64)}
    assert {requirement.id for requirement in SUITE.requirements() if not requirement.untestable} == expected
    assert {fault.requirement for fault in FAULTS} == expected
