"""Speech recognition."""

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.constants import ASR_CONTRACT, ErrorCode
from seraph_conformance.amadeus_protocol.wire import Response, as_object
from seraph_conformance.amadeus_runner.checks import KIT, wire_rule
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.assertions import (
    LONG_CALLS,
    assert_all_served,
    assert_first_request_served,
    assert_refused,
    assert_served,
    let_slot_free,
)
from seraph_conformance.amadeus_runner.harness.exercise import exercise_runner
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool, once_per_run
from seraph_conformance.amadeus_runner.harness.providers import (
    Provider,
    require_answer,
    require_declared,
    require_working,
)
from seraph_conformance.amadeus_runner.harness.session import RunnerSession
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.core import Group, skip

asr = Group("speech recognition")

TRANSCRIBE = "asr.transcribe"
CONTRACT = "Voice §3.3"


def _recogniser(pool: RunnerPool) -> RunnerSession:
    require_working(pool, ASR_CONTRACT)
    return pool.serving()


def _speculating(pool: RunnerPool) -> RunnerSession:
    if not all(backend["speculative"] for backend in require_declared(pool, ASR_CONTRACT)):
        skip("the backend does not declare `speculative`")
    return _recogniser(pool)


def _text(response: Response) -> object:
    """What was recognised. Anything but a well-formed result gives `...`."""
    return as_object(response.result).get("text", ...)


def _sound(pool: RunnerPool) -> bytes:
    return pool.target.speech or samples.tone(1)


@once_per_run
def _hears(pool: RunnerPool) -> bool:
    return isinstance(_text(_recogniser(pool).call(TRANSCRIBE, samples.transcription(_sound(pool)))), str)


def _require_text(pool: RunnerPool) -> None:
    """Null proves nothing from a recogniser that has never said anything else."""
    if not _hears(pool):
        advice = "see ASR-01" if pool.target.speech else f"pass a recording with {PREFIX}-speech=FILE"
        skip(f"the recogniser never returned any text: {advice}")


@asr.must("ASR-01", "A `final` request at 16 kHz returns `text`, a string or null.", basis=CONTRACT)
@wire_rule
def test_final_request(runner_pool: RunnerPool) -> None:
    assert_first_request_served(runner_pool, Provider(require_declared(runner_pool, ASR_CONTRACT)[0]))
    if runner_pool.target.speech:
        assert _hears(runner_pool), (
            f"The recogniser never worked: it found no text in the recording of {PREFIX}-speech."
        )
    exercise_runner(runner_pool)


@asr.should("ASR-02", "Silence returns null.", basis=CONTRACT)
def test_silence(runner_pool: RunnerPool) -> None:
    response = _recogniser(runner_pool).call(TRANSCRIBE, samples.transcription(bytes(2 * constants.ASR_RATE)))
    assert_served(response, "a second of silence")
    assert not isinstance(_text(response), str), f"Expected null for silence, but got {_text(response)!r}."
    _require_text(runner_pool)


@asr.must("ASR-03", "A failure is an error, never null.", basis=CONTRACT)
def test_failure_is_not_null(runner_pool: RunnerPool) -> None:
    session = _recogniser(runner_pool)
    sound = samples.transcription(_sound(runner_pool))
    broken = {"a request whose audio is a number": sound | {"pcm_s16le": 5}}
    if _hears(runner_pool):
        # A lenient Runner hears the same sound in these, and a strict one fails. Neither has reason to say null.
        broken["a sample rate that it does not take"] = sound | {"sample_rate": 8000}
        broken["audio that cannot be decoded"] = sound | {"pcm_s16le": f"!!!!{sound['pcm_s16le']}"}
    session.checker.sending_invalid = True
    for what, params in broken.items():
        call = session.request(TRANSCRIBE, params)
        session.await_answer(call, runner_pool.limits.work)
        assert not call.response or _text(call.response) is not None, f"Expected an error for {what}, but got null."
    if failing := runner_pool.target.settings.failing:
        response = runner_pool.started(values=failing).call(TRANSCRIBE, sound)
        assert _text(response) is not None, "Expected an error under the failing settings, but got null."
    _require_text(runner_pool)


@asr.must("ASR-04", "120 s of audio is accepted, and so are 1000 characters of `hotwords` or none.", basis=CONTRACT)
def test_extremes_are_valid(runner_pool: RunnerPool) -> None:
    backend = Provider(require_declared(runner_pool, ASR_CONTRACT)[0])
    plain, session = require_answer(runner_pool, backend), runner_pool.serving()
    hotwords = ("café,station," * 100)[: constants.MAX_HOTWORDS]
    with_hotwords = session.call(TRANSCRIBE, backend.params(session) | {"hotwords": hotwords})
    if not (plain.ok or with_hotwords.ok):
        require_working(runner_pool, ASR_CONTRACT)
    assert_served(plain, "a request without `hotwords`")
    assert_served(with_hotwords, "a request with 1000 characters of `hotwords`")
    require_working(runner_pool, ASR_CONTRACT)
    if not runner_pool.target.allows_long_requests(backend.contribution):
        skip(LONG_CALLS)
    longest = samples.transcription(samples.tone(120)) | {"segment_id": "s" * constants.MAX_CORRELATION_ID}
    assert_served(session.call(TRANSCRIBE, longest, runner_pool.limits.long_work), "a request with 120 s of audio")


@asr.must("ASR-05", "A backend that declares `speculative` serves that mode.", basis="Voice §3.1")
def test_speculative_request(runner_pool: RunnerPool) -> None:
    response = _speculating(runner_pool).call(
        TRANSCRIBE, samples.transcription(samples.tone(1)) | {"mode": "speculative"}
    )
    assert_served(response, "a speculative request")


@asr.must("ASR-06", "Cancelling a speculative request does not harm the final one for its segment.", basis=CONTRACT)
def test_final_survives_cancel(runner_pool: RunnerPool) -> None:
    session = _speculating(runner_pool)
    audio = runner_pool.target.speech or samples.tone(3)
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
        session = runner_pool.serving()


@asr.should("ASR-07", "Bad Base64, another sample rate or an unknown mode gets error -32602.", basis="Core §6.6")
def test_invalid_params(runner_pool: RunnerPool) -> None:
    session = _recogniser(runner_pool)
    for what, params in samples.invalid_transcriptions(samples.transcription(samples.tone(0.5))).items():
        assert_refused(session, TRANSCRIBE, params, what)


@asr.should("ASR-08", "Short, loud and faint segments are served, and so are hotwords of any spelling.", basis=KIT)
def test_ordinary_audio(runner_pool: RunnerPool) -> None:
    provider, session = require_working(runner_pool, ASR_CONTRACT)[0], runner_pool.serving()
    cases = {what: samples.transcription(pcm) for what, pcm in samples.awkward_audio().items()}
    for hotwords in ("", "Amadeus", "O'Brien, C++ (beta,東京,*,"):
        cases[f"the hotwords {hotwords!r}"] = provider.params(session) | {"hotwords": hotwords}
    cases["an opaque `segment_id`"] = provider.params(session) | {"segment_id": "mic:7/part 2"}
    assert_all_served(session, provider, cases)


@asr.should("ASR-09", "A segment's text does not come from the segments before it or beside it.", basis=KIT)
def test_segments_are_apart(runner_pool: RunnerPool) -> None:
    _require_text(runner_pool)
    session, sound = runner_pool.started(), _sound(runner_pool)
    silence = bytes(len(sound))
    if _text(session.call(TRANSCRIBE, samples.transcription(silence))) is not None:
        skip("silence does not return null: see ASR-02")
    for order in ((sound, silence), (silence, sound)):
        let_slot_free(session)
        calls = [session.request(TRANSCRIBE, samples.transcription(pcm)) for pcm in order]
        for pcm, response in zip(order, [session.wait(call) for call in calls], strict=True):
            if response.code != ErrorCode.RATE_LIMITED:
                assert_served(response, "each of two segments sent at once")
                assert pcm is sound or _text(response) is None, (
                    f"Sent beside another segment, silence gave {_text(response)!r}, though alone it gives null."
                )
