"""New settings and new versions for a package that is running."""

import secrets

import pytest

from seraph_conformance.amadeus_host import needs
from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.fixtures import started_host  # noqa: F401
from seraph_conformance.amadeus_host.probe.contributions import setting
from seraph_conformance.amadeus_host.probe.probe import Probe
from seraph_conformance.amadeus_host.probe.run import SOUND, ProbeRun
from seraph_conformance.core import Group

changes = Group("changes", needs=[needs.TTS])


@changes.must(
    "HOST-35",
    "A change to a `live` setting sends `config.changed` with all values, and restarts nothing.",
    basis="core §3.7, §6.4",
    needs=[needs.FULL],
)
def test_live_change(host: HostDriver) -> None:
    config = {"place": setting(), "volume": setting(type="integer", default=7), "key": setting(secret=True)}
    probe = host.probe(config=config)
    secret = secrets.token_hex(12)
    run = host.activate(probe, place="here", key=secret)
    host.configure(probe, place="there")
    sent = run.expect("config.changed").get("params", {})
    expected = {"place": "there", "volume": 7}
    assert sent.get("config") == expected, f"Expected config to be {expected}, but it is {sent.get('config')}."
    assert sent.get("secrets") == {"key": secret}, "config.changed does not hold the unchanged secret."
    host.assert_speaks(probe, "after a live change")
    host.assert_never(lambda: run.ended or len(probe.runs) > 1, "A live change restarted the Runner.")


def _begin_next_generation(host: HostDriver, cause: str) -> tuple[Probe, ProbeRun, Probe, ProbeRun]:
    """A serving Runner, and its successor, which has yet to answer `initialize`."""
    config = {"model": setting(apply="reactivate")}
    probe = host.probe(config=config)
    old = host.activate(probe)
    successor = host.probe(version="2.0.0", config=config) if cause == "update" else probe
    successor.hold("initialize")
    if cause == "update":
        host.call(host.adapter.update, successor.package.wheel())
    else:
        host.configure(probe, model="larger")
    new = successor.expect_run(1 if cause == "update" else 2)
    new.expect("initialize")
    is_stopped = old.ended or old.received("shutdown")
    assert not is_stopped, "The old Runner was stopped before the new one was ready."
    return probe, old, successor, new


@changes.must(
    "HOST-36",
    "An update or a `reactivate` change starts the next generation before the old one drains. "
    "If the new one fails, the old one serves on.",
    basis="core §4.4",
    needs=[needs.FULL],
)
@pytest.mark.parametrize("cause", ["update", "reactivate"])
def test_generations_overlap(host: HostDriver, cause: str) -> None:
    probe, old, successor, new = _begin_next_generation(host, cause)
    before, after = (run.setup.get("activation", {}).get("generation", 0) for run in (old, new))
    assert after == before + 1, f"Generation {before} was followed by {after}."
    running, request = host.begin_held_speech(probe, old)
    probe.reset_handlers()
    successor.handshake(new, new.expect("initialize"))
    new.catch_up()
    host.expect(
        lambda: host.speak(probe).error is None and new.received("tts.synthesize"), "new work to reach the new Runner"
    )
    old.speak(request)
    assert running.outcome().audio == SOUND, "The call that was running on the old generation did not get to finish."
    old.expect("shutdown", after=host.limits.drain)


@changes.also("HOST-36")
@pytest.mark.parametrize("cause", ["update", "reactivate"])
def test_old_generation_outlives_a_failed_one(host: HostDriver, cause: str) -> None:
    probe, old, _, new = _begin_next_generation(host, cause)
    new.register(new.expect("initialize"), [])
    new.expect_end(after=host.limits.exit_grace)
    host.assert_speaks(probe, "after the new generation had failed")
    assert old.received("tts.synthesize"), "The old Runner no longer serves, though the new one failed."


@changes.must("HOST-37", "Clearing a required setting is refused, or stops new work.", basis="core §3.7.1")
def test_clearing_a_required_setting(host: HostDriver) -> None:
    probe = host.probe(config={"key": setting(required=True, secret=True)})
    host.activate(probe, key="the-key")
    host.assert_speaks(probe, "while the setting had a value")
    if host.refusal(host.adapter.configure, probe.id, {"key": None}) is None:
        host.apply()
        host.assert_no_work(probe, "after a required setting was cleared")
        host.expect_state(probe, "needs_config", "inactive", after=host.limits.drain)
        return
    host.restart()
    kept = host.serving(probe, 2).setup.get("secrets")
    assert kept == {"key": "the-key"}, "The Host refused to clear the setting, but its value is gone."
    host.call(host.adapter.disable, probe.id)
    host.apply()
    if host.refusal(host.adapter.configure, probe.id, {"key": None}) is None:
        with host.held_back(probe, "needs_config", "a required setting was cleared"):
            host.configure(probe, key="another-key")
        host.serving(probe, 3)
