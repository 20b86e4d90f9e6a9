"""The reference Host against Runners that go wrong in ways that the requirements leave open."""

import json

import pytest

from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.probe.contributions import READ_HISTORY, observer, setting, turn_event
from seraph_conformance.amadeus_host.reference import workspace
from seraph_conformance.amadeus_host.reference.adapter import ReferenceAdapter
from seraph_conformance.amadeus_protocol.constants import TURN_TOPIC


@pytest.fixture
def host(tmp_path):
    host = HostDriver(ReferenceAdapter(), tmp_path)
    host.start()
    yield host
    host.close()


def test_runner_that_breaks_the_framing_is_restarted(host):
    host.shorten(restart_delays=(0.01,))
    probe = host.probe()
    host.activate(probe).send(greeting="not JSON-RPC")
    host.serving(probe, 2)
    host.assert_speaks(probe, "after the restart")
    assert "wrote a line that is not a request" in host.adapter.logs(probe.id)


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (lambda run, request: (run.send_chunk(request, 0), run.finish_speech(request, 2)), "reported 2 chunks"),
        (lambda run, request: run.send_chunk(request, 0, b"odd"), "whole 16-bit samples"),
        (lambda run, request: run.send(id=request["id"], result=None), "should be an object"),
        (lambda run, request: run.send(id=request["id"], error={"code": 1, "message": "No.", "data": []}), "No."),
    ],
)
def test_malformed_speech_fails_only_that_utterance(host, answer, error):
    probe = host.probe()
    probe.handlers["tts.synthesize"] = answer
    host.activate(probe)
    assert error in host.speak(probe).error
    probe.reset_handlers()
    host.assert_speaks(probe, "afterwards")


def test_secrets_stay_out_of_the_log_in_every_spelling_and_after_a_change(host):
    old = 'first "line"\nsecond-liné'
    probe = host.probe(config={"key": setting(secret=True)})
    run = host.activate(probe, key=old)
    host.configure(probe, key="brand-new")
    for text in (old, json.dumps(old), "brand-new", "The end."):
        run.write_stderr(text)
    host.expect(lambda: "The end." in host.adapter.logs(probe.id), "the log")
    assert not [part for part in ("first", "second", "brand") if part in host.adapter.logs(probe.id)]


def test_log_keeps_only_its_latest_part(tmp_path, monkeypatch):
    monkeypatch.setattr(workspace, "MAX_LOG_BYTES", 100)
    package_log = workspace.PackageLog(tmp_path / "package.log")
    for number in range(200):
        package_log.write(f"line {number}")
    assert package_log.read().endswith("line 198\nline 199\n")
    assert len(package_log.read()) < 250


def test_event_too_long_for_a_line_is_counted_as_dropped(host):
    run = host.activate(host.probe(observer(TURN_TOPIC), requests=[READ_HISTORY]))
    host.adapter.emit(TURN_TOPIC, turn_event(user_text="x" * 9_000_000))
    host.adapter.emit(TURN_TOPIC, turn_event())
    delivery = run.expect("events.deliver")["params"]
    assert (delivery["seq"], delivery["dropped"]) == (1, 1)


def test_revoking_reaches_a_runner_that_is_draining(host):
    probe = host.probe(requests=["presentation:notify"])
    probe.hold("tts.synthesize")
    run = host.activate(probe)
    host.begin_speech(probe.qualified())
    run.expect("tts.synthesize")
    host.adapter.disable(probe.id)
    host.adapter.revoke(probe.id, "presentation:notify")
    assert run.ask("host.presentation.notify", fact="Still here.", urgency="low")["error"]["code"] == -32001
