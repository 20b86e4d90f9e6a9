"""Each requirement catches a server that breaks it, and no other requirement blames that server."""

import json

import pytest

from seraph_conformance.amadeus_mcp.suite import SUITE
from tests.conformance.amadeus_mcp.faults import FAULTS
from tests.conformance.amadeus_mcp.packages import SHOUT, TOKEN, WITH_TOKEN, puppet_server, write_package
from tests.conformance.faults import assert_caught, assert_every_requirement_has_a_fault, by_id


def test_every_requirement_has_a_fault():
    assert_every_requirement_has_a_fault(SUITE, FAULTS)


@pytest.mark.parametrize("fault", FAULTS, ids=by_id(FAULTS))
def test_fault_is_caught_once(run_conformance, tmp_path, fault):
    package = write_package(tmp_path, puppet_server(fault.id))
    run = run_conformance(package, WITH_TOKEN, SHOUT, "--conformance-strict", *fault.options)
    assert_caught(fault, run)
    # A traceback that quotes the token is a second fault, in a server that gets far enough to be judged on it.
    leaks = "RuntimeError" in json.dumps(run.requirements[fault.requirement]) and fault.requirement != "MCPS-01"
    assert set(run.ids("failed")) == {fault.requirement, "MCPS-21" if leaks else fault.requirement}, run.output
    assert TOKEN not in run.output + json.dumps(run.report)
    if fault.requirement == "MCPS-01":
        assert len(run.ids("skipped")) == len(run.requirements) - 1
