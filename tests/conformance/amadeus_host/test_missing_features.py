"""A pass needs evidence, and one missing feature is one failure."""

from dataclasses import replace

import pytest

from seraph_conformance.amadeus_host import Refused, Speech, Status, Theme, Turn
from seraph_conformance.amadeus_host.adapter import METHODS, HostAdapter, McpServer
from seraph_conformance.amadeus_host.fixtures import HostUnderTest
from seraph_conformance.amadeus_host.reference.activation import Activation
from seraph_conformance.amadeus_host.reference.adapter import ReferenceAdapter
from seraph_conformance.amadeus_host.reference.installer import Installer
from tests.conformance.amadeus_host.faults.common import short_waits
from tests.conformance.faults import Patch, applied, before, instead, skips

HERE = f"--amadeus-host={__name__}"
PATIENT = "--amadeus-host=tests.conformance.amadeus_host.adapters:Patient"


def refuse(*arguments):
    raise Refused("Not here.")


class RefusesEverything(HostAdapter):
    claims = replace(ReferenceAdapter.claims, patience=0.01, settle=0.001)

    def start(self, workspace, limits):
        timers = dict.fromkeys(["ready", "ping_interval", "ping_timeout"], 0.001)
        # `drain` is part of the time that a call may take, which must not run out on a busy machine.
        return replace(limits, exit_grace=5, drain=0, restart_delays=(0.001,), **timers)

    def stop(self):
        pass

    def status(self, package_id):
        return None


for name in METHODS - {"start", "stop", "status"}:
    setattr(RefusesEverything, name, lambda *arguments: refuse())


class DoesNothing(RefusesEverything):
    """Accepts everything, and shows each package in the state that was asked for."""

    def __init__(self):
        self._states = {}

    def enable(self, package_id):
        self._states[package_id] = "active"

    def disable(self, package_id):
        self._states[package_id] = "inactive"

    def status(self, package_id):
        return Status(self._states.get(package_id, "inactive"))


RESULTS = {"logs": "", "export_memories": "", "list_memories": [], "record_files": [], "speak": Speech()}
RESULTS |= {"run_turn": Turn(), "mcp_server": McpServer(), "current_theme": Theme(None)}
for name in METHODS - {"start", "stop", "status", "enable", "disable"}:
    setattr(DoesNothing, name, lambda *arguments, name=name: RESULTS.get(name))


class AlwaysFailed(DoesNothing):
    def status(self, package_id):
        return Status("failed", reason="Out of order.")


# All that these two ask is that a package is accepted.
@pytest.mark.parametrize(
    ("host", "passes"),
    [("RefusesEverything", []), ("DoesNothing", ["HOST-02", "HOST-08"]), ("AlwaysFailed", ["HOST-02"])],
)
@pytest.mark.slow
def test_no_check_passes_without_evidence(run_conformance, host, passes):
    # Each check stands alone here: none is saved from a false pass by being skipped after another's failure.
    with applied([skips(HostUnderTest, "_try"), *short_waits("", seconds=0.01)]):
        run = run_conformance(f"{HERE}:{host}", "--conformance-strict")
    passed = [id for id, each in run.requirements.items() if any(one["outcome"] == "passed" for one in each["checks"])]
    assert passed == passes


def test_host_that_refuses_everything_fails_once_for_each_kind(run_conformance):
    run = run_conformance(f"{HERE}:RefusesEverything")
    assert run.ids("failed") == ["HOST-01", "HOST-08", "HOST-23", "HOST-52", "HOST-54", "HOST-62", "HOST-63"]
    assert len(run.ids("skipped")) == 63 - 7
    assert run.requirements["HOST-13"]["reason"].startswith("needs `tts`: see HOST-01. The Host refused install(")


@pytest.mark.parametrize(
    ("method", "failed", "skipped"),
    [
        ("configure", "HOST-11", "HOST-15"),
        ("update", "HOST-09", "HOST-41"),
        ("disable", "HOST-44", "HOST-63"),
        ("grant", "HOST-12", "HOST-39"),
        ("speak", "HOST-28", "HOST-48"),
        ("interrupt", "HOST-30", "HOST-51"),
        ("transcribe", "HOST-52", "HOST-53"),
        ("run_turn", "HOST-54", "HOST-56"),
        ("emit", "HOST-58", "HOST-59"),
    ],
)
def test_missing_feature_is_one_failure(run_conformance, method, failed, skipped):
    narrowed = {"HOST-63": "lost_theme", "HOST-30": "after_a_cancel"}
    selection = " or ".join(narrowed.get(id, id) for id in (failed, skipped, "HOST-02"))
    with instead(ReferenceAdapter, method, refuse).applied():
        run = run_conformance(PATIENT, "-k", selection)
    assert (run.ids("failed"), run.ids("passed")) == ([failed], ["HOST-02"]), run.output
    assert run.requirements[skipped]["reason"].startswith(f"needs `{method}`: see {failed}.")


def test_fault_in_a_working_feature_skips_nothing(run_conformance):
    def refuse_secrets(self, package_id, values):
        if "key" in values:
            refuse()

    with before(ReferenceAdapter, "configure", refuse_secrets).applied():
        run = run_conformance(PATIENT, "-k", "HOST-15 or HOST-16 or HOST-18")
    assert (run.ids("failed"), run.ids("passed")) == (["HOST-15", "HOST-18"], ["HOST-16"])


def launch_an_absent_module(original, self, command, data):
    return original(self, [command[0], "-I", "-m", "absent_sdk"], data)


class Impatient(ReferenceAdapter):
    claims = replace(ReferenceAdapter.claims, patience=2)


def test_probe_that_does_not_start_is_one_error(run_conformance):
    with applied([Patch(Activation, "_spawn", launch_an_absent_module), *short_waits("to start the Runner")]):
        run = run_conformance(f"{HERE}:Impatient", "-k", "HOST-02 or HOST-13 or HOST-22 or HOST-52 or HOST-62")
    assert (run.ids("error"), run.ids("failed"), run.ids("passed")) == (["HOST-13"], [], ["HOST-02", "HOST-62"])
    assert "its Runner ends at once" in run.requirements["HOST-13"]["reason"]
    assert "No module named absent_sdk" in run.output
    assert run.requirements["HOST-22"]["reason"].startswith("needs a probe that starts: see HOST-13.")
    assert run.status == 1


def test_host_may_refuse_a_module_that_runs_unasked(run_conformance):
    def refuse_sitecustomize(self, wheel, install):
        if b"sitecustomize" in wheel.read_bytes():
            refuse()

    wanted = ["HOST-07", "HOST-10", "HOST-16", "HOST-43"]
    with before(Installer, "_install_wheel", refuse_sitecustomize).applied():
        run = run_conformance(PATIENT, "-k", " or ".join(wanted))
    assert run.ids("passed") == wanted, run.output
