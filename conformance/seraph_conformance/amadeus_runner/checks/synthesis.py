"""Speech synthesis that runs to its end."""

from __future__ import annotations

import itertools
import statistics

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.connection import Call
from seraph_conformance.amadeus_protocol.constants import TTS_CONTRACT, ErrorCode
from seraph_conformance.amadeus_protocol.messages import duration_ms
from seraph_conformance.amadeus_protocol.wire import Response
from seraph_conformance.amadeus_runner import samples
from seraph_conformance.amadeus_runner.bench import Bench
from seraph_conformance.amadeus_runner.checks.support import (
    LONG_CALLS,
    assert_refused,
    assert_served,
    bench_fixture,  # noqa: F401
    let_slot_free,
    throughout,
)
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.amadeus_runner.session import Session, outcome
from seraph_conformance.amadeus_runner.work import Work, audio_of, chunks_of, works_of
from seraph_conformance.core import Group, skip, untestable

tts = Group("speech synthesis")

SYNTHESIZE = "tts.synthesize"
CONTRACT = "Voice §2.3"
every_stream = throughout("synthesis", "interruption")

_LONG_TEXT_SECONDS = 3.0
_NOTICEABLE_SECONDS = 0.15
_BURST_GAP_SECONDS = 0.004
_WORTH_STREAMING_MS = 2000


def speak(session: Session, params: samples.Params, what: str = "a valid request") -> Call:
    call = session.request(SYNTHESIZE, params)
    assert_served(session.wait(call), what)
    return call


def _assert_not_refused(response: Response | None, what: str) -> None:
    if response is not None and not response.ok:
        message = f"Expected audio or error -32010 for {what}, but got {outcome(response)}."
        assert response.code == ErrorCode.CONTRIBUTION_ERROR, message


@tts.must(
    "TTS-01", "A valid request in each declared language yields some audio, or fails with error -32010.", basis=CONTRACT
)
@every_stream
def test_each_language(bench: Bench) -> None:
    bench.declared(TTS_CONTRACT)
    for work in works_of(bench.manifest, TTS_CONTRACT):
        first, *others = work.contribution["languages"]
        _assert_not_refused(bench.first_answer(work), f"a request in `{first}`")
        for language in others:
            response = bench.serving().call(SYNTHESIZE, samples.synthesis(work.contribution, language=language))
            _assert_not_refused(response, f"a request in `{language}`")
        session = bench.serving()
        params = work.params(session) | {"deadline_ms": round(1000 * bench.limits.long_work)}
        _assert_not_refused(session.call(SYNTHESIZE, params), "a request with a generous `deadline_ms`")


@tts.must("TTS-02", "Chunks carry their request's id, and `seq` counts from 0 in each request.", basis=CONTRACT)
@every_stream
def test_chunk_ids_and_order(bench: Bench) -> None:
    work, session = bench.working(TTS_CONTRACT)[0], bench.serving()
    session.wait(work.begin(session, id=session.number()))


@tts.must("TTS-03", "`sample_rate` is an integer from 8000 to 48000, the same throughout a request.", basis=CONTRACT)
@every_stream
def test_sample_rate(bench: Bench) -> None:
    bench.working(TTS_CONTRACT)


@tts.must("TTS-04", "`pcm_s16le` is strict Base64 of whole samples, at most 1 MiB of them.", basis=CONTRACT)
@every_stream
def test_audio_encoding(bench: Bench) -> None:
    bench.working(TTS_CONTRACT)


@tts.should("TTS-05", "No chunk is empty.", basis="The experimental Host's behaviour")
@every_stream
def test_no_empty_chunk(bench: Bench) -> None:
    bench.working(TTS_CONTRACT)


@tts.must("TTS-06", "`chunks` in the result is the number of chunks sent.", basis=CONTRACT)
@every_stream
def test_chunk_count(bench: Bench) -> None:
    bench.working(TTS_CONTRACT)


@tts.must("TTS-07", "`duration_ms` is the length of the audio, to within 1 ms or 1%.", basis=CONTRACT)
@every_stream
def test_duration(bench: Bench) -> None:
    bench.working(TTS_CONTRACT)


@tts.must(
    "TTS-08",
    "Text of 1 or 2000 characters, a speed of 0.5, 2.0 or none, and an `utterance_id` of 128 characters are valid.",
    basis=CONTRACT,
)
def test_extremes_are_valid(bench: Bench) -> None:
    works = bench.working(TTS_CONTRACT)
    for work in works:
        session = bench.serving()
        cases = {
            "1 character of text": samples.synthesis(work.contribution, 1),
            "speed 0.5": work.params(session) | {"speed": 0.5},
            "speed 2, written as an integer": work.params(session) | {"speed": 2},
            "no speed, and an `utterance_id` of 128 characters": samples.without(work.params(session), "speed")
            | {"utterance_id": "u" * constants.MAX_CORRELATION_ID},
        }
        for what, params in cases.items():
            _assert_not_refused(session.call(SYNTHESIZE, params), what)
        if bench.allows_long(work):
            _assert_takes_the_longest_text(session, work)
    if not all(map(bench.allows_long, works)):
        skip(LONG_CALLS)


def _assert_takes_the_longest_text(session: Session, work: Work) -> None:
    """Its first audio shows that; all of it could take minutes."""
    call, patience = work.begin(session, constants.MAX_TEXT), session.limits.work
    session.await_answer(call, min(_LONG_TEXT_SECONDS, patience))
    is_silent = not session.await_activity(call, patience)
    assert not session.connection.ended, f"Given 2000 characters, the Runner {session.connection.ended}."
    if is_silent:
        session.cancel(call)  # one that is only slow answers this, and one that hangs does not
        if session.wait(call, 2 * patience).code == ErrorCode.CANCELLED:
            skip(f"2000 characters gave no audio within {patience:g} s: raise {PREFIX}-timeout")
    _assert_not_refused(call.response, "2000 characters of text, some of them outside ASCII")
    session.abandon(call)


@tts.must("TTS-09", "`contribution_id` chooses the backend, and may be left out if there is only one.", basis=CONTRACT)
def test_contribution_id(bench: Bench) -> None:
    backends = bench.declared(TTS_CONTRACT)
    for work in works_of(bench.manifest, TTS_CONTRACT):
        named = bench.some_answer(work)
        if named.code == ErrorCode.INVALID_PARAMS and (
            work.contribution != backends[0] or _speaks_unnamed(bench, work)
        ):
            assert_served(named, f"a request that names {work.name}")
    works, session = bench.working(TTS_CONTRACT), bench.serving()
    if len(backends) == 1:
        speak(session, samples.without(works[0].params(session), "contribution_id"), "a request that names no backend")
    elif len(works) > 1:
        params = works[0].params(session)
        session.audit.provoking = True
        first, second, unknown = (
            _audio_for(session, params | {"contribution_id": id})
            for id in (works[0].contribution["id"], works[1].contribution["id"], "no-such-backend")
        )
        assert not first == second == unknown, "Every `contribution_id`, even an unknown one, gives the same audio."
        if first == second:
            untestable("the backends sound alike, so there is no telling which one spoke")


def _audio_for(session: Session, params: samples.Params) -> bytes:
    call = session.request(SYNTHESIZE, params)
    session.wait(call)
    return audio_of(call)


def _speaks_unnamed(bench: Bench, work: Work) -> bool:
    session = bench.serving()
    return session.call(SYNTHESIZE, samples.without(work.params(session), "contribution_id")).ok


@tts.must("TTS-10", "A language is accepted if its primary subtag is declared, in any letter case.", basis=CONTRACT)
def test_language_matching(bench: Bench) -> None:
    for work in bench.working(TTS_CONTRACT):
        declared = work.contribution["languages"][0]
        primary = samples.primary_subtag(declared)
        for language in dict.fromkeys((primary, f"{primary}-CA", primary.upper())):
            if language != declared:
                params = samples.synthesis(work.contribution, language=language)
                speak(bench.serving(), params, f"`{language}`, since `{declared}` is declared,")


@tts.must("TTS-11", "Two requests at once are both answered, each with its own audio.", basis=CONTRACT)
def test_two_at_once(bench: Bench) -> None:
    work, session = bench.working(TTS_CONTRACT)[0], bench.serving()
    requests = [work.params(session, samples.MEDIUM // 2), work.params(session)]
    breaches = session.broken_streams
    alone = [speak(session, params) for params in requests]
    sound_alone = session.broken_streams == breaches
    let_slot_free(session)
    together = [session.request(SYNTHESIZE, params) for params in requests]
    for call in together:
        assert_served(session.wait(call), "each of two requests made at once")
    assert not sound_alone or session.broken_streams == breaches, (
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
def test_invalid_params(bench: Bench) -> None:
    work, session = bench.working(TTS_CONTRACT)[0], bench.serving()
    valid = work.params(session)
    cases = {
        f"a request without `{name}`": samples.without(valid, name) for name in ("text", "utterance_id", "language")
    }
    cases |= {
        "empty text": valid | {"text": ""},
        "speed 0.25": valid | {"speed": 0.25},
        "speed 2.5": valid | {"speed": 2.5},
        "an `utterance_id` of 129 characters": valid | {"utterance_id": "u" * (constants.MAX_CORRELATION_ID + 1)},
        "an unknown `contribution_id`": valid | {"contribution_id": "no-such-backend"},
    }
    if bench.allows_long(work):
        cases["2001 characters of text"] = work.params(session, constants.MAX_TEXT + 1)
    for what, params in cases.items():
        assert_refused(session, SYNTHESIZE, params, what)


@tts.should("TTS-18", "A streaming backend sends audio for a long text before it has finished.", basis="Voice §2.1")
def test_streaming(bench: Bench) -> None:
    works = [work for work in bench.working(TTS_CONTRACT) if work.contribution["streaming"]]
    for work in works or skip("no backend declares `streaming`"):
        # A busy machine, or a first use, can make one try look like a fault.
        for _ in range(3):
            if not (fault := _failure_to_stream(bench.serving(), work)):
                break
        assert not fault, f"{work.name} declares `streaming`, but {fault}."


def _failure_to_stream(session: Session, work: Work) -> str | None:
    call = work.begin(session, samples.LONG)
    session.wait_until(lambda: call.progress or call.response, session.limits.work)
    if not call.progress:
        skip("a long text gave no audio: see TTS-01")
    times = [entry.seconds for entry in call.progress]
    silence = times[0] - call.sent_at
    session.listen(max(silence / 4, _NOTICEABLE_SECONDS), lambda: call.response and len(call.progress) > 1)
    if call.response is None and len(call.progress) == 1:
        session.listen(_LONG_TEXT_SECONDS, lambda: call.response or len(call.progress) > 1)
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
