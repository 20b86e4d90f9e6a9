"""Each requirement catches a server that breaks it, and no other requirement blames that server."""

import functools
import json
import re

import pytest

from seraph_conformance.amadeus_mcp.suite import SUITE
from tests.conformance.amadeus_mcp.faults import FAULTS
from tests.conformance.amadeus_mcp.packages import SHOUT, TOKEN, WITH_TOKEN, puppet_server, write_package
from tests.conformance.faults import assert_caught, assert_every_requirement_has_a_fault, by_id

MOST_SERVERS = 16


def batch_of(fault):
    """Faults with the same options share a run, as the servers of one package."""
    alike = [each for each in FAULTS if each.options == fault.options]
    start = alike.index(fault) // MOST_SERVERS * MOST_SERVERS
    return tuple(each.id for each in alike[start : start + MOST_SERVERS])


@pytest.fixture(scope="module")
def run_batch(run_conformance, tmp_path_factory):
    @functools.cache
    def run(ids):
        servers = [puppet_server(id, id.lower()) for id in ids]
        package = write_package(tmp_path_factory.mktemp("package"), *servers)
        return run_conformance(package, WITH_TOKEN, SHOUT, "--conformance-strict", *by_id(FAULTS)[ids[0]].options)

    return run


def complaints(run, server):
    """What each requirement holds against this server."""
    details = {id: entry["checks"][0]["detail"] for id, entry in run.requirements.items()}
    pattern = re.compile(rf"^`{server}`: (.*?)(?=^`mcps-|\Z)", re.MULTILINE | re.DOTALL)
    return {id: found[1] for id, detail in details.items() if (found := pattern.search(detail))}


def test_every_requirement_has_a_fault():
    assert_every_requirement_has_a_fault(SUITE, FAULTS)


@pytest.mark.parametrize("fault", FAULTS, ids=by_id(FAULTS))
def test_fault_is_caught_once(run_batch, fault):
    run = run_batch(batch_of(fault))
    assert_caught(fault, run)
    found = complaints(run, fault.id.lower())
    assert list(found) == [fault.requirement]
    assert fault.reason in found[fault.requirement]
    assert TOKEN not in run.output + json.dumps(run.report)
