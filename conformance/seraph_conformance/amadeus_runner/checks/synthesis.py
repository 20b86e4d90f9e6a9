"""Speech synthesis that runs to its end."""

import itertools
import statistics

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.connection import Call
from seraph_conformance.amadeus_protocol.constants import TTS_CONTRACT, ErrorCode
from seraph_conformance.amadeus_protocol.messages import duration_ms
from seraph_conformance.amadeus_protocol.wire import Response
from seraph_conformance.amadeus_runner.checks import wire_rule
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.assertions import (
    LONG_CALLS,
    assert_refused,
    assert_served,
    let_slot_free,
)
from seraph_conformance.amadeus_runner.harness.exercise import exercise_runner
from seraph_conformance.amadeus_runner.harness.experiments import LONG_TEXT_SECONDS, speak_longest_text
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool
from seraph_conformance.amadeus_runner.harness.providers import (
    Provider,
    audio_of,
    chunks_of,
    first_answer,
    first_call,
    providers_of,
    require_answer,
    require_declared,
    require_working,
)
from seraph_conformance.amadeus_runner.harness.session import RunnerSession, describe_response
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.core import Group, skip, untestable

tts = Group("speech synthesis")

SYNTHESIZE = "tts.synthesize"
CONTRACT = "Voice §2.3"

_NOTICEABLE_SECONDS = 0.15
_BURST_GAP_SECONDS = 0.004
_WORTH_STREAMING_MS = 2000


def speak(session: RunnerSession, params: samples.Params, what: str = "a valid request") -> Call:
    call = session.request(SYNTHESIZE, params)
    assert_served(session.wait(call), what)
    return call


def _assert_not_refused(response: Response | None, what: str) -> None:
    if response is not None and not response.ok:
        message = f"Expected audio or error -32010 for {what}, but got {describe_response(response)}."
        assert response.code == ErrorCode.CONTRIBUTION_ERROR, message


@tts.must(
    "TTS-01",
    "A plain request yields some audio. Any other valid one, in each declared language, does too or gets error -32010.",
    basis=CONTRACT,
)
@wire_rule
def test_each_language(runner_pool: RunnerPool) -> None:
    require_declared(runner_pool, TTS_CONTRACT)
    for provider in providers_of(runner_pool.manifest, TTS_CONTRACT):
        first, *others = provider.contribution["languages"]
        _assert_not_refused(first_answer(runner_pool, provider), f"a request in `{first}`")
        assert provider.did_work(first_call(runner_pool, provider)), f"{provider.name} never worked: it sent no audio."
        for language in others:
            response = runner_pool.serving().call(
                SYNTHESIZE, samples.synthesis(provider.contribution, language=language)
            )
            _assert_not_refused(response, f"a request in `{language}`")
        session = runner_pool.serving()
        params = provider.params(session) | {"deadline_ms": round(1000 * runner_pool.limits.long_work)}
        _assert_not_refused(session.call(SYNTHESIZE, params), "a request with a generous `deadline_ms`")
    exercise_runner(runner_pool)


@tts.must("TTS-02", "Chunks carry their request's id, and `seq` counts from 0 in each request.", basis=CONTRACT)
@wire_rule
def test_chunk_ids_and_order(runner_pool: RunnerPool) -> None:
    exercise_runner(runner_pool, TTS_CONTRACT)


@tts.must("TTS-03", "`sample_rate` is an integer from 8000 to 48000, the same throughout a request.", basis=CONTRACT)
@wire_rule
def test_sample_rate(runner_pool: RunnerPool) -> None:
    exercise_runner(runner_pool, TTS_CONTRACT)


@tts.must(
    "TTS-04", "`pcm_s16le` is strict Base64 of at most 1 MiB of whole samples, with no file header.", basis=CONTRACT
)
@wire_rule
def test_audio_encoding(runner_pool: RunnerPool) -> None:
    exercise_runner(runner_pool, TTS_CONTRACT)


@tts.should("TTS-05", "No chunk is empty.", basis="The experimental Host's behaviour")
@wire_rule
def test_no_empty_chunk(runner_pool: RunnerPool) -> None:
    exercise_runner(runner_pool, TTS_CONTRACT)


@tts.must("TTS-06", "`chunks` in the result is the number of chunks sent.", basis=CONTRACT)
@wire_rule
def test_chunk_count(runner_pool: RunnerPool) -> None:
    exercise_runner(runner_pool, TTS_CONTRACT)


@tts.must("TTS-07", "`duration_ms` is the length of the audio, to within 1 ms or 1%.", basis=CONTRACT)
@wire_rule
def test_duration(runner_pool: RunnerPool) -> None:
    exercise_runner(runner_pool, TTS_CONTRACT)


@tts.must(
    "TTS-08",
    "Text of 1 or 2000 characters, a speed of 0.5, 2.0 or none, and an `utterance_id` of 128 characters are valid.",
    basis=CONTRACT,
)
def test_extremes_are_valid(runner_pool: RunnerPool) -> None:
    providers = require_working(runner_pool, TTS_CONTRACT)
    for provider in providers:
        session = runner_pool.serving()
        cases = {
            "1 character of text": samples.synthesis(provider.contribution, 1),
            "speed 0.5": provider.params(session) | {"speed": 0.5},
            "speed 2, written as an integer": provider.params(session) | {"speed": 2},
            "no speed, and an `utterance_id` of 128 characters": samples.without(provider.params(session), "speed")
            | {"utterance_id": "u" * constants.MAX_CORRELATION_ID},
        }
        for what, params in cases.items():
            _assert_not_refused(session.call(SYNTHESIZE, params), what)
        if runner_pool.target.allows_long_requests(provider.contribution):
            is_slow, response = speak_longest_text(runner_pool, provider)
            if is_slow:
                skip(f"2000 characters gave no audio within {runner_pool.limits.work:g} s: raise {PREFIX}-timeout")
            _assert_not_refused(response, "2000 characters of text, some of them outside ASCII")
    if not all(runner_pool.target.allows_long_requests(provider.contribution) for provider in providers):
        skip(LONG_CALLS)


@tts.must("TTS-09", "`contribution_id` chooses the backend, and may be left out if there is only one.", basis=CONTRACT)
def test_contribution_id(runner_pool: RunnerPool) -> None:
    backends = require_declared(runner_pool, TTS_CONTRACT)
    for provider in providers_of(runner_pool.manifest, TTS_CONTRACT):
        named = require_answer(runner_pool, provider)
        if named.code == ErrorCode.INVALID_PARAMS and (
            provider.contribution != backends[0] or _speaks_unnamed(runner_pool, provider)
        ):
            assert_served(named, f"a request that names {provider.name}")
    providers, session = require_working(runner_pool, TTS_CONTRACT), runner_pool.serving()
    if len(backends) == 1:
        speak(
            session, samples.without(providers[0].params(session), "contribution_id"), "a request that names no backend"
        )
    elif len(providers) > 1:
        params = providers[0].params(session)
        session.checker.sending_invalid = True
        first, second, unknown = (
            _audio_for(session, params | {"contribution_id": id})
            for id in (providers[0].contribution["id"], providers[1].contribution["id"], "no-such-backend")
        )
        assert not first == second == unknown, "Every `contribution_id`, even an unknown one, gives the same audio."
        if first == second:
            untestable("the backends sound alike, so there is no telling which one spoke")


def _audio_for(session: RunnerSession, params: samples.Params) -> bytes:
    call = session.request(SYNTHESIZE, params)
    session.wait(call)
    return audio_of(call)


def _speaks_unnamed(pool: RunnerPool, provider: Provider) -> bool:
    session = pool.serving()
    return session.call(SYNTHESIZE, samples.without(provider.params(session), "contribution_id")).ok


@tts.must("TTS-10", "A language is accepted if its primary subtag is declared, in any letter case.", basis=CONTRACT)
def test_language_matching(runner_pool: RunnerPool) -> None:
    for provider in require_working(runner_pool, TTS_CONTRACT):
        declared = provider.contribution["languages"][0]
        primary = samples.primary_subtag(declared)
        for language in dict.fromkeys((primary, f"{primary}-CA", primary.upper())):
            if language != declared:
                params = samples.synthesis(provider.contribution, language=language)
                speak(runner_pool.serving(), params, f"`{language}`, since `{declared}` is declared,")


@tts.must("TTS-11", "Two requests at once are both answered, each with its own audio.", basis=CONTRACT)
def test_two_at_once(runner_pool: RunnerPool) -> None:
    provider, session = require_working(runner_pool, TTS_CONTRACT)[0], runner_pool.serving()
    requests = [provider.params(session, samples.MEDIUM // 2), provider.params(session)]
    violations = session.broken_streams
    alone = [speak(session, params) for params in requests]
    valid_alone = session.broken_streams == violations
    let_slot_free(session)
    together = [session.request(SYNTHESIZE, params) for params in requests]
    for call in together:
        assert_served(session.wait(call), "each of two requests made at once")
    assert not valid_alone or session.broken_streams == violations, (
        "Two requests made at once got broken streams, though each is sound alone. See TTS-02 to TTS-07."
    )
    for params, mine, other, call in zip(requests, alone, alone[::-1], together, strict=True):
        if _is_mixed_up(call, mine, other):
            repeats = audio_of(speak(session, params)) == audio_of(mine)
            assert not repeats, "A request that always gives the same audio alone gave other audio beside a second one."


def _is_mixed_up(call: Call, alone: Call, other: Call) -> bool:
    own, foreign, got = ({str(chunk.get("pcm_s16le")) for chunk in chunks_of(each)} for each in (alone, other, call))
    expected = len(audio_of(alone))
    return bool(got & (foreign - own)) or abs(len(audio_of(call)) - expected) > expected / 10


@tts.should(
    "TTS-16", "Missing or out-of-range params, or an unknown `contribution_id`, get error -32602.", basis="Core §6.6"
)
def test_invalid_params(runner_pool: RunnerPool) -> None:
    provider, session = require_working(runner_pool, TTS_CONTRACT)[0], runner_pool.serving()
    cases = samples.invalid_syntheses(provider.params(session))
    if runner_pool.target.allows_long_requests(provider.contribution):
        cases["2001 characters of text"] = provider.params(session, constants.MAX_TEXT + 1)
    for what, params in cases.items():
        assert_refused(session, SYNTHESIZE, params, what)


@tts.should("TTS-18", "A streaming backend sends audio for a long text before it has finished.", basis="Voice §2.1")
def test_streaming(runner_pool: RunnerPool) -> None:
    providers = [
        provider for provider in require_working(runner_pool, TTS_CONTRACT) if provider.contribution["streaming"]
    ]
    for provider in providers or skip("no backend declares `streaming`"):
        # A busy machine, or a first use, can make one try look like a fault.
        for _ in range(3):
            if not (reason := _failure_to_stream(runner_pool.serving(), provider)):
                break
        assert not reason, f"{provider.name} declares `streaming`, but {reason}."


def _failure_to_stream(session: RunnerSession, provider: Provider) -> str | None:
    call = provider.begin(session, samples.LONG)
    session.wait_until(lambda: call.progress or call.response, session.limits.work)
    if not call.progress:
        skip("a long text gave no audio: see TTS-01")
    times = [entry.seconds for entry in call.progress]
    silence = times[0] - call.sent_at
    session.listen(max(silence / 4, _NOTICEABLE_SECONDS), lambda: call.response and len(call.progress) > 1)
    if call.response is None and len(call.progress) == 1:
        session.listen(LONG_TEXT_SECONDS, lambda: call.response or len(call.progress) > 1)
    if call.response is None or call.answered_at is None:
        session.abandon(call)
        return None
    times = [entry.seconds for entry in call.progress]
    if len(times) == 1:
        rate = chunks_of(call)[0].get("sample_rate") if chunks_of(call) else None
        brief = not isinstance(rate, int) or duration_ms(len(audio_of(call)), rate or 1) < _WORTH_STREAMING_MS
        if brief and silence < _NOTICEABLE_SECONDS:
            untestable("even a long text gives one short chunk, at once")
        return f"all the audio for {samples.LONG} characters came in one chunk"
    in_a_burst = statistics.median(b - a for a, b in itertools.pairwise(times)) < _BURST_GAP_SECONDS
    if in_a_burst and silence > _NOTICEABLE_SECONDS and call.answered_at - times[0] < silence / 4:
        return f"it was silent for {silence:.2f} s, and then sent all its {len(times)} chunks at once"
    return None


tts.untestable(
    "TTS-21", "MUST", "A backend plays no sound itself.", basis=CONTRACT, reason="playback does not show on the wire"
)
