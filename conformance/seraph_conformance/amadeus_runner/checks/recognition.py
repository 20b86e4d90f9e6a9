"""Speech recognition."""

from __future__ import annotations

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.constants import ASR_CONTRACT
from seraph_conformance.amadeus_protocol.wire import Response
from seraph_conformance.amadeus_runner import samples
from seraph_conformance.amadeus_runner.bench import Bench
from seraph_conformance.amadeus_runner.checks.support import (
    LONG_CALLS,
    assert_first_request_served,
    assert_refused,
    assert_served,
    bench_fixture,  # noqa: F401
    throughout,
)
from seraph_conformance.amadeus_runner.session import Session
from seraph_conformance.amadeus_runner.work import Work
from seraph_conformance.core import Group, skip

asr = Group("speech recognition")

TRANSCRIBE = "asr.transcribe"
CONTRACT = "Voice §3.3"


def _recogniser(bench: Bench) -> Session:
    bench.working(ASR_CONTRACT)
    return bench.serving()


def _speculating(bench: Bench) -> Session:
    if not all(backend["speculative"] for backend in bench.declared(ASR_CONTRACT)):
        skip("the backend does not declare `speculative`")
    return _recogniser(bench)


def _text(response: Response) -> object:
    """What was recognised. Anything but a sound result gives `...`."""
    return response.result.get("text", ...) if isinstance(response.result, dict) else ...


@asr.must("ASR-01", "A `final` request at 16 kHz returns `text`, a string or null.", basis=CONTRACT)
@throughout("recognition")
def test_final_request(bench: Bench) -> None:
    assert_first_request_served(bench, Work(bench.declared(ASR_CONTRACT)[0]))


@asr.should("ASR-02", "Silence returns null.", basis=CONTRACT)
def test_silence(bench: Bench) -> None:
    response = _recogniser(bench).call(TRANSCRIBE, samples.transcription(bytes(2 * constants.ASR_RATE)))
    assert_served(response, "a second of silence")
    assert not isinstance(_text(response), str), f"Expected null for silence, but got {_text(response)!r}."


@asr.must("ASR-03", "A failure is an error, never null.", basis=CONTRACT)
def test_failure_is_not_null(bench: Bench) -> None:
    session = _recogniser(bench)
    sound = samples.transcription(samples.tone(1))
    recognised = isinstance(_text(session.call(TRANSCRIBE, sound)), str)
    broken = {"a request whose audio is a number": sound | {"pcm_s16le": 5}}
    if recognised:
        # A lenient Runner hears the same sound in these, and a strict one fails. Neither has reason to say null.
        broken["a sample rate that it does not take"] = sound | {"sample_rate": 8000}
        broken["audio that cannot be decoded"] = sound | {"pcm_s16le": f"!!!!{sound['pcm_s16le']}"}
    session.audit.provoking = True
    for what, params in broken.items():
        call = session.request(TRANSCRIBE, params)
        session.await_answer(call, bench.limits.work)
        assert not call.response or _text(call.response) is not None, f"Expected an error for {what}, but got null."
    if failing := bench.target.settings.failing:
        response = bench.started(values=failing).call(TRANSCRIBE, sound)
        assert _text(response) is not None, "Expected an error under the failing settings, but got null."


@asr.must("ASR-04", "120 s of audio is accepted, and so are 1000 characters of `hotwords` or none.", basis=CONTRACT)
def test_extremes_are_valid(bench: Bench) -> None:
    backend = Work(bench.declared(ASR_CONTRACT)[0])
    plain, session = bench.some_answer(backend), bench.serving()
    hotwords = ("café,station," * 100)[: constants.MAX_HOTWORDS]
    with_hotwords = session.call(TRANSCRIBE, backend.params(session) | {"hotwords": hotwords})
    if not (plain.ok or with_hotwords.ok):
        bench.working(ASR_CONTRACT)
    assert_served(plain, "a request without `hotwords`")
    assert_served(with_hotwords, "a request with 1000 characters of `hotwords`")
    if not bench.allows_long(backend):
        skip(LONG_CALLS)
    longest = samples.transcription(samples.tone(120)) | {"segment_id": "s" * constants.MAX_CORRELATION_ID}
    assert_served(session.call(TRANSCRIBE, longest, bench.limits.long_work), "a request with 120 s of audio")


@asr.must("ASR-05", "A backend that declares `speculative` serves that mode.", basis="Voice §3.1")
def test_speculative_request(bench: Bench) -> None:
    response = _speculating(bench).call(TRANSCRIBE, samples.transcription(samples.tone(1)) | {"mode": "speculative"})
    assert_served(response, "a speculative request")


@asr.must("ASR-06", "Cancelling a speculative request does not harm the final one for its segment.", basis=CONTRACT)
def test_final_survives_cancel(bench: Bench) -> None:
    session = _speculating(bench)
    audio = samples.tone(3)
    alone = _text(session.call(TRANSCRIBE, samples.transcription(audio)))
    for cancel_first in (True, False):
        segment = samples.transcription(audio)
        guess = session.request(TRANSCRIBE, segment | {"mode": "speculative"})
        if cancel_first:
            session.cancel(guess)
        final = session.request(TRANSCRIBE, segment)
        if not cancel_first:
            session.cancel(guess)
        response = session.wait(final)
        assert_served(response, "the final request for a segment whose speculative one was cancelled")
        assert _text(response) or not alone, "The final request gave no text, though the same audio gives some alone."
        session.abandon(guess)
        session = bench.serving()


@asr.should("ASR-07", "Bad Base64, another sample rate or an unknown mode gets error -32602.", basis="Core §6.6")
def test_invalid_params(bench: Bench) -> None:
    session = _recogniser(bench)
    cases: dict[str, samples.Params] = {
        "bad Base64": {"pcm_s16le": "!!! not Base64 !!!"},
        "a sample rate of 8000": {"sample_rate": 8000},
        "a sample rate of 44100": {"sample_rate": 44100},
        "an unknown mode": {"mode": "partial"},
    }
    for what, change in cases.items():
        assert_refused(session, TRANSCRIBE, samples.transcription(samples.tone(0.5)) | change, what)
