"""Speech to text."""

import base64

from seraph_conformance.amadeus_host import needs
from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.fixtures import started_host  # noqa: F401
from seraph_conformance.amadeus_host.probe.contributions import asr
from seraph_conformance.amadeus_host.probe.probe import HEARD
from seraph_conformance.amadeus_host.probe.run import SOUND, assert_shape
from seraph_conformance.amadeus_protocol.constants import ASR_RATE
from seraph_conformance.core import Group

recognition = Group("recognition", needs=[needs.ASR])

SECOND = SOUND * 100
LONGEST_SECONDS = 120


@recognition.must(
    "HOST-52",
    "Audio is sent at 16 kHz, at most 120 s of it, to the selected backend alone, and `speculative` only if declared.",
    basis="voice §3.3",
)
def test_recognition_requests(host: HostDriver) -> None:
    selected, other = host.probe(asr(speculative=False), name="a"), host.probe(asr(), name="b")
    run, others_run = host.activate_all(selected, other)
    backend = selected.qualified("ears")
    text = host.call(host.adapter.transcribe, "plain", backend, SECOND, ASR_RATE, "final")
    assert text == HEARD, f"The backend heard {HEARD!r}, but the Host made {text!r} of it."
    # The Host may refuse each of these, or make something valid of it.
    host.refusal(host.adapter.transcribe, "early", backend, SECOND, ASR_RATE, "speculative")
    host.refusal(host.adapter.transcribe, "48-khz", backend, SECOND * 3, 48000, "final")
    short = len(run.received("asr.transcribe"))
    host.refusal(host.adapter.transcribe, "long", backend, SECOND * (LONGEST_SECONDS + 1), ASR_RATE, "final")
    for number, request in enumerate(run.received("asr.transcribe")):
        params = request.get("params", {})
        seconds = len(base64.b64decode(params.get("pcm_s16le", ""))) / len(SECOND)
        assert seconds <= LONGEST_SECONDS, f"The Host sent {seconds:g} s of audio in one request."
        assert_shape(request)
        assert params["mode"] == "final", "A speculative request went to a backend that does not declare that mode."
        assert number >= short or seconds < 2, "Audio at 48 kHz was labelled as 16 kHz, not converted."
    assert not others_run.received("asr.transcribe"), "Audio went to a backend that the user had not selected."
    host.call(host.adapter.transcribe, "other", other.qualified("ears"), SECOND, ASR_RATE, "final")
    others_run.expect("asr.transcribe")


@recognition.must(
    "HOST-53",
    "A `final` request cancels its segment's speculative one, and only the final text becomes the turn.",
    basis="voice §3.3",
)
def test_final_supersedes_speculative(host: HostDriver) -> None:
    probe = host.probe(asr())
    probe.hold("asr.transcribe")
    run = host.activate(probe)
    backend = probe.qualified("ears")
    host.begin(host.adapter.transcribe, "segment", backend, SECOND, ASR_RATE, "speculative")
    speculative = run.expect("asr.transcribe")
    turn = host.begin(host.adapter.transcribe, "segment", backend, SECOND * 2, ASR_RATE, "final")
    run.expect_cancel(speculative)
    run.reply(speculative, text="an early guess")
    run.reply(run.expect("asr.transcribe", 2), text="the final text")
    text = turn.result()
    assert text == "the final text", f"The turn is {text!r}, not the final text."
