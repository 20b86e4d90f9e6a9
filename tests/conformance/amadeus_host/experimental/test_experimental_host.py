"""The suite against a Host that makes the experimental Amadeus Host's choices, with real environments and pip."""

import os

import pytest

from seraph_conformance.amadeus_host.probe.probe import Probe
from tests.conformance.amadeus_host.experimental.host import Experimental
from tests.conformance.amadeus_host.experimental.installer import CachedPip
from tests.conformance.amadeus_host.faults.common import short_waits
from tests.conformance.faults import after, applied

pytest.importorskip("pip")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="its faults are those seen on Linux")

HOSTS = "--amadeus-host=tests.conformance.amadeus_host.experimental.host"
ITS_OWN_FAULTS = {
    "HOST-02": "The manifest is not valid",
    "HOST-09": "left the package's files",
    "HOST-38": "Expected error -32001",
    "HOST-43": "stderr to reach the log",
    "HOST-45": "read as empty",
    "HOST-46": "files to be deleted",
}


@pytest.fixture(scope="module", autouse=True)
def pip(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Experimental, "pip", CachedPip(tmp_path_factory.mktemp("pip")))
        yield


@pytest.mark.slow
def test_only_its_own_faults_fail(run_conformance):
    with applied(short_waits("stderr to reach the log", "files to be deleted")):
        run = run_conformance(f"{HOSTS}:Experimental", "--conformance-strict")
    assert run.ids("failed") == list(ITS_OWN_FAULTS), run.output
    for requirement, reason in ITS_OWN_FAULTS.items():
        assert reason in run.requirements[requirement]["reason"]
    assert (len(run.ids("passed")), run.ids("error")) == (38, [])
    assert all(
        "the adapter's" in run.requirements[id]["reason"] or id in ("HOST-35", "HOST-36") for id in run.ids("skipped")
    )


@pytest.mark.slow
def test_it_passes_those_once_repaired(run_conformance):
    run = run_conformance(f"{HOSTS}:Repaired", "-k", " or ".join(ITS_OWN_FAULTS))
    assert run.ids("passed") == list(ITS_OWN_FAULTS), run.output


def test_probe_takes_over_from_the_sdk(run_conformance):
    """As where Python has a `sitecustomize` module of its own, which hides the probe's."""
    wanted = ["HOST-16", "HOST-17", "HOST-33", "HOST-34"]
    with after(Probe, "add_runner", Probe.drop_early_start).applied():
        run = run_conformance(f"{HOSTS}:Experimental", "-k", " or ".join(wanted))
    assert run.ids("passed") == wanted, run.output
    assert "the SDK read the first lines" in run.requirements["HOST-17"]["reason"]
