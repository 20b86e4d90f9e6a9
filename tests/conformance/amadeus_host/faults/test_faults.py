"""Proof that the Host suite can fail: each requirement's check catches a Host that breaks it."""

import pytest

from seraph_conformance.amadeus_host.suite import SUITE
from tests.conformance.amadeus_host.faults import contracts, lifecycle, packages, requests, starting
from tests.conformance.amadeus_host.faults.common import LONG, retimed, short_waits
from tests.conformance.faults import applied, assert_caught, assert_every_requirement_has_a_fault, by_id

FAULTS = by_id([*packages.FAULTS, *starting.FAULTS, *requests.FAULTS, *lifecycle.FAULTS, *contracts.FAULTS])
TARGET = "--amadeus-host=tests.conformance.amadeus_host.adapters:Patient"


def waits_for(fault):
    """Retime only the wait whose message holds the fault's reason, so that the machine's speed decides nothing.

    What the fault causes is sure to come, so the watch for it is long.
    """
    return [*short_waits(fault.reason), retimed("assert_never", LONG, [fault.reason])]


@pytest.mark.parametrize("id", sorted(FAULTS))
@pytest.mark.slow
def test_fault_is_caught(id, run_conformance):
    fault = FAULTS[id]
    with fault.applied(), applied(waits_for(fault)):
        run = run_conformance(TARGET, "-x", *fault.arguments)
    assert_caught(fault, run)


def test_every_requirement_has_a_fault():
    assert_every_requirement_has_a_fault(SUITE, FAULTS.values())
    assert len(SUITE.requirements()) == 63
