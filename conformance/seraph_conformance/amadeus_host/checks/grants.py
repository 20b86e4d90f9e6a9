"""Capabilities: calling the Host, revoking, and updates that ask for more."""

from seraph_conformance.amadeus_host import needs
from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.fixtures import started_host  # noqa: F401
from seraph_conformance.amadeus_host.probe.contributions import READ_WORK, observer, work_event
from seraph_conformance.amadeus_host.probe.run import ProbeRun, RawMessage
from seraph_conformance.amadeus_protocol.constants import NOTIFY_GRANT, WORK_TOPIC, ErrorCode
from seraph_conformance.core import Group

grants = Group("grants", needs=[needs.TTS])


def _notify(run: ProbeRun) -> RawMessage:
    return run.ask("host.presentation.notify", fact="The probe has something to say.", urgency="normal")


def _assert_denied(run: ProbeRun, when: str) -> None:
    response = _notify(run)
    error = response.get("error") or {}
    assert error.get("code") == ErrorCode.CAPABILITY_DENIED, f"Expected error -32001 {when}, but got {response}."
    assert (error.get("data") or {}).get("capability") == NOTIFY_GRANT, (
        f"data.capability is not {NOTIFY_GRANT}: {response}"
    )


def _assert_allowed(run: ProbeRun, when: str) -> None:
    response = _notify(run)
    is_limited = (response.get("error") or {}).get("code") == ErrorCode.RATE_LIMITED
    is_answered = (response.get("result") or {}).get("disposition") in ("queued", "suppressed", "rejected")
    assert is_answered or is_limited, f"Expected a disposition or error -32005 {when}, but got {response}."


@grants.must(
    "HOST-38",
    "`host.presentation.notify` without its grant gets -32001, with the capability in `data`.",
    basis="core §5.1, §6.6",
)
def test_notify_needs_its_grant(host: HostDriver) -> None:
    _assert_denied(host.activate(host.probe()), "when the capability was never requested")


@grants.also("HOST-38")
def test_notify_after_a_refusal(host: HostDriver) -> None:
    needs.require(host.claims, needs.GRANTS)
    granted, refused = (host.probe(name=name, requests=[NOTIFY_GRANT]) for name in "ab")
    _assert_allowed(host.activate(granted), "with the grant")
    _assert_denied(host.activate(refused, []), "when the capability was refused")


@grants.must(
    "HOST-39",
    "With its grant, the call gets a valid `disposition` or -32005.",
    basis="core §6.5",
    needs=[needs.GRANTS],
)
def test_notify_with_its_grant(host: HostDriver) -> None:
    run = host.activate(host.probe(requests=[NOTIFY_GRANT]))
    for _ in range(5):
        _assert_allowed(run, "with the grant")


@grants.must(
    "HOST-40",
    "Revoking sends `grants.changed`, stops the calls and events that depend on it at once, "
    "and touches no other package.",
    basis="core §5.1",
    needs=[needs.GRANTS],
)
def test_revoking_stops_calls(host: HostDriver) -> None:
    probe, other = (host.probe(name=name, requests=[NOTIFY_GRANT, READ_WORK]) for name in "ab")
    run, others_run = host.activate_all(probe, other)
    _assert_allowed(run, "before the grant was revoked")
    host.call(host.adapter.revoke, probe.id, NOTIFY_GRANT)
    _assert_denied(run, "once the grant was revoked")
    left = run.expect("grants.changed").get("params", {}).get("grants")
    assert left == [READ_WORK], f"Expected grants.changed to list only {READ_WORK}, but it lists {left}."
    _assert_allowed(others_run, "for another package, which kept its grant")
    assert not others_run.received("grants.changed"), "Another package was sent grants.changed."


@grants.also("HOST-40")
def test_revoking_stops_events(host: HostDriver) -> None:
    needs.require(host.claims, needs.OBSERVERS)
    probe, other = (host.probe(observer(WORK_TOPIC), name=name, requests=[READ_WORK]) for name in "ab")
    run, others_run = host.activate_all(probe, other)
    host.call(host.adapter.emit, WORK_TOPIC, work_event())
    for each in (run, others_run):
        each.expect("events.deliver")
    host.call(host.adapter.revoke, probe.id, READ_WORK)
    host.call(host.adapter.emit, WORK_TOPIC, work_event(state="completed"))
    others_run.expect("events.deliver", 2)
    complaint = "An event was delivered after its grant was revoked."
    host.assert_never(lambda: len(run.received("events.deliver")) > 1, complaint)


@grants.must(
    "HOST-41",
    "Decisions survive an update. A version that asks for more waits for a decision while the old one runs.",
    basis="core §5.1",
    needs=[needs.GRANTS],
)
def test_decisions_survive_an_update(host: HostDriver) -> None:
    old, new = (host.probe(version=version, requests=[NOTIFY_GRANT, READ_WORK]) for version in ("1.0.0", "2.0.0"))
    host.activate(old, [NOTIFY_GRANT])
    host.call(host.adapter.update, new.package.wheel())
    host.apply()
    kept = new.expect_run().setup.get("grants")
    assert kept == [NOTIFY_GRANT], f"Only {NOTIFY_GRANT} was granted before the update, but grants is now {kept}."


@grants.also("HOST-41")
def test_asking_for_more_waits(host: HostDriver) -> None:
    needs.require(host.claims, needs.FULL)
    old, new = host.probe(requests=[NOTIFY_GRANT]), host.probe(version="2.0.0", requests=[NOTIFY_GRANT, READ_WORK])
    host.activate(old)
    host.call(host.adapter.update, new.package.wheel())
    host.assert_no_runner(new, "The new version started before its new request was decided.")
    host.assert_speaks(old, "on the old version, while the new one waited for a decision")
    assert old.runs[0].received("tts.synthesize"), "The old version no longer serves."
    host.call(host.adapter.grant, new.id, READ_WORK)
    granted = sorted(new.expect_run().setup.get("grants", []))
    assert granted == sorted([NOTIFY_GRANT, READ_WORK]), f"Both capabilities are granted, but grants is {granted}."
