"""Pings, crashes and restarts."""

import itertools

from seraph_conformance.amadeus_host import needs
from seraph_conformance.amadeus_host.adapter import DRAFT
from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.fixtures import started_host  # noqa: F401
from seraph_conformance.amadeus_host.probe.probe import Probe
from seraph_conformance.amadeus_host.probe.run import SOUND
from seraph_conformance.amadeus_host.waiting import EARLY
from seraph_conformance.core import Group

supervision = Group("supervision", needs=[needs.TTS])


@supervision.should("HOST-24", "An idle Runner is pinged about every 15 s.", basis="core §6.4")
def test_idle_runner_is_pinged(host: HostDriver) -> None:
    host.shorten(ping_interval=0.15)
    interval = host.within_draft("ping_interval")
    run = host.activate(host.probe())
    for number in (1, 2, 3, 4):
        ping = run.expect("$/ping", number, after=interval)
        assert "id" in ping, "$/ping has no id, so it cannot be answered."
    # A busy machine can delay the first ping, and so bring the next one closer, but not all of them.
    gaps = [later - earlier for earlier, later in itertools.pairwise(run.times("$/ping"))]
    assert max(gaps) >= interval / 2, f"Pings come every {max(gaps):.3f} s, not every {interval:g} s."
    assert host.state(host.probes[0]) == "active", "The Runner answered each ping, but is no longer active."


@supervision.must(
    "HOST-25",
    "When a Runner exits or misses two pings in a row, its calls in flight fail and it gets no new ones.",
    basis="core §4.5",
)
def test_exit_fails_calls_in_flight(host: HostDriver) -> None:
    probe = host.probe()
    run = host.activate(probe)
    probe.hold("initialize")
    utterance, _ = host.begin_held_speech(probe, run)
    run.exit(3)
    assert utterance.outcome().error is not None, "The Runner exited, but its utterance counts as spoken."
    host.expect_state(probe, "degraded", "activating")
    host.assert_no_work(probe, "before a new Runner was ready")


@supervision.also("HOST-25")
def test_missed_pings_take_a_runner_down(host: HostDriver) -> None:
    # On a busy machine the Runner can be ended before it has read a ping, which would show nothing.
    for name, scale in (("a", 1), ("b", 4), ("c", 16)):
        host.shorten(ping_interval=0.3 * scale, ping_timeout=0.15 * scale)
        if missed := _pings_missed_until_down(host, host.probe(name=name)):
            break
    assert missed, "The Runner was ended before it had missed a ping."
    if host.limits.ping_timeout < host.limits.ping_interval:  # Otherwise a third may be sent before the second is due.
        assert missed <= 2, f"The Runner was ended only after {missed} unanswered pings."


def _pings_missed_until_down(host: HostDriver, probe: Probe) -> int:
    two_misses = 2 * (host.within_draft("ping_interval") + host.within_draft("ping_timeout"))
    probe.hold("$/ping", "tts.synthesize")
    probe.handlers["initialize"] = lambda run, request: probe.handshake(run, request) if run is probe.runs[0] else None
    host.launch(probe)
    run = probe.expect_run()
    host.expect(lambda: run.ended or host.state(probe) == "active", "the package to become active")
    run.catch_up()
    # The restart-based profile does not ping while a synthesis is pending.
    utterance = host.begin_speech(probe.qualified()) if host.applies_at_once else None
    run.expect_end(after=two_misses + host.limits.exit_grace)
    assert utterance is None or utterance.outcome().error is not None, "The hung Runner's utterance counts as spoken."
    host.expect_state(probe, "degraded", "activating")
    return len(run.received("$/ping"))


@supervision.must(
    "HOST-26",
    "Restarts wait 1, 5 and 30 s. After three in ten minutes the state is `failed`, until the user enables it again.",
    basis="core §4.5",
)
def test_restart_budget(host: HostDriver) -> None:
    host.shorten(restart_delays=(0.1, 0.25, 0.6))
    delays = host.limits.restart_delays
    assert len(delays) <= len(DRAFT.restart_delays), f"The Host restarts {len(delays)} times; the draft allows three."
    probe = host.probe()
    run = host.activate(probe)
    for number, delay in enumerate(delays, 1):
        crashed_at = run.exit(3)
        run = host.serving(probe, number + 1, after=delay)
        waited = run.started_at - crashed_at
        assert waited >= delay * EARLY, f"Restart {number} came after {waited:.2f} s, not {delay:g} s."
    run.exit(3)
    host.expect_state(probe, "failed")
    allowed = len(delays) + 1
    host.assert_no_runner(probe, "A failed Runner was restarted.", besides=allowed, after=sum(delays[:1]))
    host.call(host.adapter.enable, probe.id)
    host.apply()
    host.serving(probe, allowed + 1)


@supervision.must("HOST-27", "A restart repeats no request and no audio.", basis="core §4.5")
def test_restart_replays_nothing(host: HostDriver) -> None:
    host.shorten(restart_delays=(0.05, 0.05, 0.05))
    probe = host.probe()
    first = host.activate(probe)
    probe.hold("tts.synthesize")
    utterance = host.begin_speech(probe.qualified(), "Before the crash.")
    first.send_chunk(first.expect("tts.synthesize"), 0)
    first.catch_up()
    probe.reset_handlers()
    first.exit(3)
    second = host.serving(probe, 2, after=sum(host.limits.restart_delays[:1]))
    assert utterance.outcome().audio in (b"", SOUND), "The interrupted utterance's audio was played twice."
    host.assert_speaks(probe, "after the restart")
    host.assert_never(lambda: len(second.received("tts.synthesize")) > 1, "The new Runner was sent the old request.")
