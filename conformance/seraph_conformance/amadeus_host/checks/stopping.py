"""Draining, shutdown, and reclaiming a Runner that will not go."""

from seraph_conformance.amadeus_host import needs
from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.fixtures import started_host  # noqa: F401
from seraph_conformance.amadeus_host.probe.probe import Probe
from seraph_conformance.amadeus_host.waiting import BackgroundCall
from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.core import Group

stopping = Group("stopping", needs=[needs.TTS])


def _begin_disabling(host: HostDriver, probe: Probe) -> BackgroundCall[None]:
    host.use("disable")  # Here, since only the check's own thread can skip it.

    def disable() -> None:
        host.call(host.adapter.disable, probe.id)
        host.apply()

    return BackgroundCall(disable, "disabling the package", host.longest_call)


@stopping.must(
    "HOST-32",
    "Disabling admits no new call. Running calls get at most the drain time and are cancelled; `shutdown` follows.",
    basis="core §4.3",
)
def test_disabling_drains(host: HostDriver) -> None:
    host.shorten(drain=0.5)
    drain = host.within_draft("drain")
    probe = host.probe()
    run = host.activate(probe)
    utterance, request = host.begin_held_speech(probe, run)
    disabling = _begin_disabling(host, probe)
    if host.applies_at_once:
        host.expect_state(probe, "draining", "inactive")
        host.assert_no_work(probe, "after the package was disabled")
        run.expect_cancel(request, after=drain)
        run.reject(request, ErrorCode.CANCELLED, "cancelled")
    run.expect("shutdown", after=drain)
    assert utterance.outcome().error is not None, "The utterance that was cut short counts as spoken."
    disabling.result()
    host.expect_state(probe, "inactive")
    host.assert_no_work(probe, "to an inactive package")
    assert len(probe.runs) == 1, "The Host started another Runner for the disabled package."


@stopping.also("HOST-32")
def test_disabling_ends_a_starting_runner(host: HostDriver) -> None:
    needs.require(host.claims, needs.FULL)
    host.shorten(drain=0.1, exit_grace=0.3)
    probe = host.probe()
    probe.hold("initialize")
    host.launch(probe)
    run = probe.expect_run()
    run.expect("initialize")
    disabling = _begin_disabling(host, probe)
    run.expect_end(after=host.limits.drain + 2 * host.limits.exit_grace)
    disabling.result()
    host.expect_state(probe, "inactive")


@stopping.must(
    "HOST-33",
    "After `shutdown` the Host closes stdin, and ends a Runner that outstays the grace time.",
    basis="core §6.4",
)
def test_stdin_is_closed_after_shutdown(host: HostDriver) -> None:
    probe = host.probe()
    run = host.activate(probe)
    disabling = _begin_disabling(host, probe)
    run.expect("shutdown")
    run.expect_end(after=host.limits.exit_grace)
    disabling.result()
    # Ending the process at once closes its stdin too. Sitting out the grace time with stdin open does not.
    waited = (run.ended_at or 0) - run.times("shutdown")[0]
    is_prompt = run.stdin_closed_at is not None or waited < host.limits.exit_grace * 0.8
    assert is_prompt, f"The Runner answered shutdown, but its stdin was still open {waited:.1f} s later."


@stopping.also("HOST-33")
def test_lingering_runner_is_ended(host: HostDriver) -> None:
    host.shorten(exit_grace=0.3)
    grace = host.within_draft("exit_grace")
    probe = host.probe()
    probe.lingers = True
    run = host.activate(probe)
    disabling = _begin_disabling(host, probe)
    run.expect_end(after=2 * grace)
    disabling.result()


@stopping.must(
    "HOST-34",
    "A Runner that ignores `shutdown`, the end of stdin and SIGTERM is still ended, and so are its children.",
    basis="core §2.2",
)
def test_stubborn_runner_is_reclaimed(host: HostDriver) -> None:
    host.shorten(exit_grace=0.3)
    probe = host.probe()
    probe.lingers = True
    probe.hold("shutdown")
    run = host.activate(probe)
    run.resist_stopping()
    host.expect(lambda: probe.children, "the probe to start its child process")
    disabling = _begin_disabling(host, probe)
    run.expect_end(after=3 * host.limits.exit_grace)
    host.expect(lambda: probe.children[0].ended, "the Host to end the Runner's child process")
    disabling.result()
