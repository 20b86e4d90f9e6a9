"""A Runner that does nothing passes only the requirements that it truly meets."""

import pytest

from tests.conformance.amadeus_runner.packages import EVERY_KIND, puppet_options

HANDSHAKE = {"RPC-05", "RPC-06", "RPC-07", "RPC-08", "RPC-09", "RPC-20", "RPC-28"}
# An event has no answer, so nothing tells an observer that ignores it from one that has no more to do.
UNSEEN = {"EVT-01", "EVT-02", "EVT-03", "EVT-04"}
PLAIN_JSON_RPC = {"RPC-03", "RPC-04", "RPC-10", "RPC-13", "RPC-24", "RPC-25", "RPC-34"}


@pytest.mark.parametrize(
    ("oddity", "may_pass"),
    [("refuses-everything", HANDSHAKE), ("does-nothing", HANDSHAKE | UNSEEN | PLAIN_JSON_RPC)],
)
@pytest.mark.slow
def test_only_a_listed_few_pass(oddity, may_pass, run_conformance, tmp_path):
    run = run_conformance(*puppet_options(tmp_path, oddity, EVERY_KIND))
    assert set(run.ids("passed")) == may_pass
    assert {"TTS-01", "ASR-01", "CTX-01"} <= set(run.ids("failed"))
    assert (run.status, run.ids("error")) == (1, [])
