"""Cancellation and deadlines."""

from seraph_conformance.amadeus_protocol.connection import Call
from seraph_conformance.amadeus_protocol.constants import TTS_CONTRACT, ErrorCode
from seraph_conformance.amadeus_runner.checks import wire_rule
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.assertions import assert_served, let_slot_free
from seraph_conformance.amadeus_runner.harness.exercise import exercise_runner
from seraph_conformance.amadeus_runner.harness.experiments import (
    ECHO_SECONDS,
    Cancellation,
    cancel_request,
    cancellations_of,
)
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool, once_per_run
from seraph_conformance.amadeus_runner.harness.providers import Provider, audio_of, require_providers, require_working
from seraph_conformance.amadeus_runner.harness.session import RunnerSession, describe_response
from seraph_conformance.core import Group, skip

interruption = Group("cancellation")

CONTRACT = "Voice §2.3"
_DEADLINE_MS = 50
_COMPLETE = 0.7  # of the usual length: a voice need not take the same time twice


def _speech_cancellations(pool: RunnerPool) -> list[Cancellation]:
    return cancellations_of(pool, require_working(pool, TTS_CONTRACT)[0])


def _require_answers_to_cancels(pool: RunnerPool) -> None:
    """Skip a check that needs cancelled requests to end, rather than wait for the same fault again."""
    if any(each.call.response is None for each in _speech_cancellations(pool)):
        skip("a cancelled request is never answered: see RPC-14")


def _assert_ended_properly(pool: RunnerPool, provider: Provider, cancellation: Cancellation) -> None:
    call, response = cancellation.call, cancellation.call.response
    pool.show(cancellation.exchanges)
    expected = f"Expected error -32003 or a result for a cancelled {provider.method}"
    assert response is not None, f"{expected}, but got no answer."
    if cancellation.answered_after is not None and cancellation.answered_after <= 0:
        return  # it was over before the cancel
    if response.ok and provider.contract == TTS_CONTRACT:
        whole = _whole_size(pool, provider, samples.LONG)
        pool.show(cancellation.exchanges)
        got = len(audio_of(call))
        assert got >= whole * _COMPLETE, (
            f"A cancelled synthesis ended in a result with {got:,} of its {whole:,} bytes. Cut short, it needs -32003."
        )
    elif not response.ok and not (response.code == ErrorCode.DEADLINE_EXCEEDED and provider.has_deadline):
        assert response.code == ErrorCode.CANCELLED, f"{expected}, but got {describe_response(response)}."


@once_per_run
def _whole_size(pool: RunnerPool, provider: Provider, size: int) -> int:
    """How many bytes of audio a text of this size gives when it is not cancelled."""
    session = pool.serving()
    call = provider.begin(session, size)
    session.wait(call, session.limits.long_work)
    return len(audio_of(call))


def _two_under_way(pool: RunnerPool, size: int) -> tuple[Provider, RunnerSession, Call, Call]:
    provider, session = require_working(pool, TTS_CONTRACT)[0], pool.serving()
    let_slot_free(session)
    first, second = provider.begin(session, size), provider.begin(session, size)
    session.listen(ECHO_SECONDS, lambda: first.progress or first.response or second.response)
    if second.response and second.response.code == ErrorCode.RATE_LIMITED:
        session.abandon(first)
        skip("a second request is refused: see TTS-11")
    return provider, session, first, second


@interruption.should("TTS-15", "Once a cancelled request is answered, another may take its place.", basis=CONTRACT)
def test_slot_is_free(runner_pool: RunnerPool) -> None:
    for _ in range(2):
        provider, session, first, second = _two_under_way(runner_pool, samples.LONG)
        session.cancel(first)
        if not session.await_answer(first, runner_pool.limits.cancel):
            skip("a cancelled request is not answered in time: see TTS-13")
        let_slot_free(session)
        third = provider.begin(session)
        session.await_activity(third, ECHO_SECONDS)
        session.cancel(second)
        response = session.wait(third)
        session.abandon(second)
        runner_pool.frees_slots = response.ok or response.code == ErrorCode.CANCELLED  # the latter is for TTS-14
        if runner_pool.frees_slots:
            return
    assert_served(response, "a request sent just after a cancelled one was answered")


@interruption.must("RPC-14", "A cancelled request ends with error -32003 or with a complete result.", basis="Core §6.2")
def test_cancelled_request_ends(runner_pool: RunnerPool) -> None:
    for provider in require_providers(runner_pool):
        for cancellation in cancellations_of(runner_pool, provider):
            _assert_ended_properly(runner_pool, provider, cancellation)


@interruption.must("RPC-16", "No notification for a request comes after its response.", basis="Core §6.2")
@wire_rule
def test_nothing_after_the_response(runner_pool: RunnerPool) -> None:
    require_providers(runner_pool)
    exercise_runner(runner_pool)
    runner_pool.serving().listen(2 * ECHO_SECONDS)


@interruption.must(
    "TTS-12",
    "After a cancel the audio stops, apart from chunks already on their way, and the request ends.",
    basis=CONTRACT,
)
def test_audio_stops(runner_pool: RunnerPool) -> None:
    provider = require_working(runner_pool, TTS_CONTRACT)[0]
    for cancellation, midway in zip(_speech_cancellations(runner_pool), (True, False), strict=False):
        if cancellation.audio_overrun():
            again = cancel_request(runner_pool.serving(), provider, midway)  # once may be a stall of this machine
            runner_pool.show(again.exchanges)
            assert not again.audio_overrun(), f"Expected the audio to stop, but {again.audio_overrun()}."
        _assert_ended_properly(runner_pool, provider, cancellation)


@interruption.should(
    "TTS-13", "A cancelled synthesis is answered within 10 s.", basis="The experimental Host's behaviour"
)
def test_cancel_is_answered_promptly(runner_pool: RunnerPool) -> None:
    for cancellation in _speech_cancellations(runner_pool):
        runner_pool.show(cancellation.exchanges)
        took = cancellation.answered_after
        assert took is not None, "A cancelled synthesis was never answered."
        assert took <= runner_pool.limits.cancel, (
            f"The answer took {took:.1f} s; the limit is {runner_pool.limits.cancel:g} s."
        )


@interruption.must("TTS-14", "Cancelling one of two requests leaves the other running.", basis=CONTRACT)
def test_cancel_spares_the_other(runner_pool: RunnerPool) -> None:
    _require_answers_to_cancels(runner_pool)
    for cancel_the_first in (True, False):
        provider, session, first, second = _two_under_way(runner_pool, samples.MEDIUM // 2)
        cancelled, spared = (first, second) if cancel_the_first else (second, first)
        session.cancel(cancelled)
        assert_served(session.wait(spared), "the request that was not cancelled")
        session.wait(cancelled)
        whole = _whole_size(runner_pool, provider, samples.MEDIUM // 2)
        assert len(audio_of(spared)) >= whole * _COMPLETE, "The request that was not cancelled lost part of its audio."


@interruption.should(
    "TTS-17",
    "A request that passes its deadline ends with error -32003, -32004 or a result.",
    basis="The SDK's behaviour",
)
def test_deadline(runner_pool: RunnerPool) -> None:
    _require_answers_to_cancels(runner_pool)
    provider, session = require_working(runner_pool, TTS_CONTRACT)[0], runner_pool.serving()
    call = session.request(provider.method, provider.params(session, samples.LONG) | {"deadline_ms": _DEADLINE_MS})
    # The Runner gets a moment to notice the deadline itself; then it is cancelled, as a Host would.
    if not session.await_answer(call, _DEADLINE_MS / 1000 + ECHO_SECONDS):
        session.cancel(call)
    response = session.wait(call)
    accepted = response.ok or response.code in (ErrorCode.CANCELLED, ErrorCode.DEADLINE_EXCEEDED)
    assert accepted, (
        f"Expected error -32003, -32004 or a result after the deadline, but got {describe_response(response)}."
    )
