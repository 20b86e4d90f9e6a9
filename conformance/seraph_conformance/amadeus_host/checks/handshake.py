"""The start of a connection: `initialize`, registration, `ready` and health."""

import secrets
from collections.abc import Callable

import pytest

from seraph_conformance.amadeus_host import needs
from seraph_conformance.amadeus_host.adapter import DRAFT
from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.fixtures import started_host  # noqa: F401
from seraph_conformance.amadeus_host.probe.contributions import (
    READ_HISTORY,
    READ_WORK,
    observer,
    setting,
    tts,
    work_event,
)
from seraph_conformance.amadeus_host.probe.probe import Probe
from seraph_conformance.amadeus_host.probe.run import ProbeRun, RawMessage, assert_shape
from seraph_conformance.amadeus_protocol.constants import NOTIFY_GRANT, WORK_TOPIC
from seraph_conformance.core import Group, skip
from seraph_validator.dialects.amadeus.hosting import MANIFEST

handshake = Group("handshake", needs=[needs.TTS])


@handshake.must(
    "HOST-17",
    "The first message is `initialize`, with all its fields and the manifest's id and version.",
    basis="core §6.3",
)
def test_initialize_comes_first(host: HostDriver) -> None:
    probe = host.probe(version="1.2.3")
    run = host.activate(probe)
    request = run.expect("initialize")
    assert "id" in request, "initialize has no id, so it cannot be answered."
    assert_shape(request)
    named = {key: run.setup["package"][key] for key in ("id", "version")}
    assert named == {"id": probe.id, "version": "1.2.3"}, f"initialize names the package {named}."
    generation = run.setup["activation"]["generation"]
    assert generation == 1, f"The first Activation has generation {generation}, not 1."
    assert (run.path("package") / MANIFEST).is_file(), "paths.package is not the folder that holds the manifest."


@handshake.also("HOST-17")
def test_nothing_precedes_initialize(host: HostDriver) -> None:
    run = host.activate(host.probe())
    if not run.launch.sees_every_line:
        skip("the SDK read the first lines: have the Host launch `python -m MODULE.relay` for the suite")
    first = run.messages[0].get("method")
    assert first == "initialize", f"The first message is {first}, not initialize."


@handshake.must(
    "HOST-18",
    "Secret values are sent under `secrets`; the other values, defaults included, under `config`.",
    basis="core §6.3",
)
def test_settings_are_split(host: HostDriver) -> None:
    config = {
        "key": setting(secret=True),
        "place": setting(default="nowhere"),
        "volume": setting(type="integer", default=7),
        "loud": setting(type="boolean", default=True),
    }
    secret = secrets.token_hex(12)
    setup = host.activate(host.probe(config=config), key=secret, place="Tōkyō 東京", loud=False).setup
    expected = {"place": "Tōkyō 東京", "volume": 7, "loud": False}
    assert setup.get("config") == expected, f"Expected config to be {expected}, but it is {setup.get('config')}."
    assert setup.get("secrets") == {"key": secret}, "`secrets` does not hold exactly the secret setting."


@handshake.must("HOST-19", "`grants` holds just what was both requested and approved.", basis="core §5.1")
def test_nothing_is_granted_unasked(host: HostDriver) -> None:
    grants = host.activate(host.probe()).setup.get("grants")
    assert grants == [], f"The package requested nothing, but grants is {grants}."


@handshake.also("HOST-19")
def test_grants_are_the_approved_requests(host: HostDriver) -> None:
    needs.require(host.claims, needs.GRANTS)
    probe = host.probe(requests=[NOTIFY_GRANT, READ_WORK])
    host.install(probe)
    host.refusal(host.adapter.grant, probe.id, READ_HISTORY)
    host.call(host.adapter.grant, probe.id, NOTIFY_GRANT)
    host.call(host.adapter.revoke, probe.id, READ_WORK)
    host.enable(probe)
    host.apply()
    grants = host.serving(probe).setup.get("grants")
    assert grants == [NOTIFY_GRANT], f"Only {NOTIFY_GRANT} was both requested and approved, but grants is {grants}."


MISMATCHES: dict[str, Callable[[list[RawMessage]], list[RawMessage]]] = {
    "extra": lambda declared: [*declared, tts("undeclared").registration],
    "missing": lambda declared: declared[:1],
    "altered": lambda declared: [declared[0], {**declared[1], "contract": "amadeus.voice.asr/v0"}],
}


@handshake.must(
    "HOST-20",
    "A Runner that registers anything but its manifest's contributions is `failed`, and is not restarted.",
    basis="core §4.5, §6.3",
)
@pytest.mark.parametrize("mismatch", MISMATCHES)
def test_registration_must_match(host: HostDriver, mismatch: str) -> None:
    host.shorten(restart_delays=(0.05, 0.05, 0.05))
    host.activate(host.probe(tts(), tts("second"), name="sound"))
    probe = host.probe(tts(), tts("second"))
    probe.registrations = MISMATCHES[mismatch](probe.registrations)
    host.launch(probe)
    probe.expect_run()
    host.expect_state(probe, "failed")
    delay = sum(host.limits.restart_delays[:1])
    host.assert_no_runner(probe, "The Runner was restarted after a mismatch.", besides=1, after=delay)


@handshake.must("HOST-21", "No work is sent before `ready`.", basis="core §6.3")
def test_no_work_before_ready(host: HostDriver) -> None:
    probe = host.probe()
    run = host.launch_without_ready(probe)
    run.report_health(probe.registrations[0])
    host.assert_never(lambda: host.state(probe) == "active", "The state is active before ready.")
    host.assert_no_work(probe, "before ready")
    run.notify("ready")
    run.report_health(probe.registrations[0])
    host.serving(probe)
    host.assert_speaks(probe, "after ready")


@handshake.must(
    "HOST-22",
    "An Activation fails if `ready` does not come within 30 s. The Host may then retry.",
    basis="core §6.3",
)
def test_late_ready_fails(host: HostDriver) -> None:
    host.activate(host.probe(name="sound"))
    # On a busy machine a short limit can run out before Python has started, which would show nothing.
    for name, seconds in (("a", 0.5), ("b", 2), ("c", 8), ("d", DRAFT.ready)):
        host.shorten(ready=seconds)
        if run := _given_up_runner(host, host.probe(name=name)):
            run.expect_end(after=host.limits.exit_grace)
            return
    raise AssertionError("The Host gave up on each Runner before it had sent initialize.")


def _given_up_runner(host: HostDriver, probe: Probe) -> ProbeRun | None:
    """The first Runner of a probe that never sends `ready`, if it got as far as `initialize`."""
    limit = host.within_draft("ready")
    probe.handlers["initialize"] = lambda run, request: run.register(request, probe.registrations)
    host.launch(probe)
    host.expect(
        lambda: host.state(probe) in ("failed", "degraded") or len(probe.runs) > 1,
        "the Host to give up on a Runner that never sends ready",
        after=limit + host.limits.exit_grace,
    )
    return next((run for run in probe.runs if run.received("initialize")), None)


@handshake.must(
    "HOST-23",
    "Work goes only to a contribution whose health is `ready` or `degraded`.",
    basis="core §4.3",
)
def test_health_decides_admission(host: HostDriver) -> None:
    probe = host.probe(tts(), tts("second"))
    voice, second = probe.registrations
    run = host.launch_without_ready(probe)
    run.notify("ready")
    run.report_health(second)
    run.catch_up()
    host.assert_no_work(probe, "before the backend's first health report")
    run.report_health(voice, "degraded", "Slower than usual.")
    host.serving(probe)
    host.assert_speaks(probe, "while the backend's health is degraded")
    run.report_health(voice, "error", "Out of order.")
    run.catch_up()
    host.assert_no_work(probe, "while the backend's health is error")
    run.report_health(voice)
    run.catch_up()
    host.assert_speaks(probe, "once the backend's health is ready again")


@handshake.also("HOST-23")
def test_health_decides_deliveries(host: HostDriver) -> None:
    needs.require(host.claims, needs.OBSERVERS, needs.GRANTS)
    probe = host.probe(observer(WORK_TOPIC), requests=[READ_WORK])
    run = host.activate(probe)
    host.call(host.adapter.emit, WORK_TOPIC, work_event())
    run.expect("events.deliver")
    run.report_health(probe.registrations[0], "error", "Out of order.")
    run.catch_up()
    host.call(host.adapter.emit, WORK_TOPIC, work_event(state="completed"))
    complaint = "An event was sent while the observer's health is error."
    host.assert_never(lambda: len(run.received("events.deliver")) > 1, complaint)
