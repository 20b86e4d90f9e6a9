"""Cancellation and deadlines."""

from __future__ import annotations

from dataclasses import dataclass

from seraph_conformance.amadeus_protocol.connection import Call
from seraph_conformance.amadeus_protocol.constants import TTS_CONTRACT, ErrorCode
from seraph_conformance.amadeus_protocol.wire import Notification
from seraph_conformance.amadeus_runner import samples
from seraph_conformance.amadeus_runner.bench import Bench
from seraph_conformance.amadeus_runner.checks.support import (  # noqa: F401
    assert_served,
    bench_fixture,
    let_slot_free,
    some_work,
    throughout,
)
from seraph_conformance.amadeus_runner.session import Session, outcome
from seraph_conformance.amadeus_runner.work import Work, audio_of
from seraph_conformance.core import Exchange, Group, skip

interruption = Group("cancellation")

CONTRACT = "Voice §2.3"
_ECHO_SECONDS = 0.15
_MOST_ECHOES = 8
_DEADLINE_MS = 50
_COMPLETE = 0.7  # of the usual length: a voice need not take the same time twice
# More chunks than this, for longer than this, cannot all have been on their way when the cancel was read.
_TOO_MUCH_AUDIO = ((4, 0.1), (2, 1.0))
_UNREAD_CANCEL_SECONDS = 1.5


@dataclass(frozen=True)
class Cancellation:
    """How one cancelled request went. Times are seconds after the cancel was sent."""

    call: Call
    answered_after: float | None
    read_after: float | None
    """When a ping sent behind the cancel was answered."""
    chunks_after: list[float]
    exchanges: list[Exchange]

    def audio_overrun(self) -> str | None:
        late = [] if self.read_after is None else [each - self.read_after for each in self.chunks_after]
        late = [seconds for seconds in late if seconds > 0]
        if any(len(late) > chunks and late[-1] > seconds for chunks, seconds in _TOO_MUCH_AUDIO):
            return f"{len(late)} more chunks came in the {late[-1]:.2f} s after the Runner had read the cancel"
        if sum(seconds > _UNREAD_CANCEL_SECONDS for seconds in self.chunks_after) > 2:
            return f"chunks were still coming {self.chunks_after[-1]:.1f} s after the cancel"
        return None


def _cancel(session: Session, work: Work, midway: bool) -> Cancellation:
    """Cancel a request in the middle of its work, or else right behind it."""

    def chunks() -> list[float]:
        lines = ((entry.seconds, entry.line.message) for entry in session.connection.transcript if not entry.sent)
        return [
            seconds - sent_at
            for seconds, message in lines
            if seconds > sent_at and isinstance(message, Notification) and message.method == "tts.chunk"
        ]

    call = work.get_under_way(session) if midway else work.begin(session, samples.LONG, id=session.number())
    sent_at = session.connection.now
    session.cancel(call)
    ping = session.request("$/ping", {})
    session.wait_until(lambda: call.response, max(session.limits.work, session.limits.cancel))
    for _ in range(_MOST_ECHOES if call.request.method == "tts.synthesize" else 0):
        heard = len(chunks())
        session.listen(_ECHO_SECONDS)
        if len(chunks()) == heard:
            break
    answered, read = (None if each.answered_at is None else each.answered_at - sent_at for each in (call, ping))
    result = Cancellation(call, answered, read, chunks(), session.exchanges(call.sent_at))
    if call.response is None or result.audio_overrun():
        session.connection.close()
    return result


def _cancellations(bench: Bench, work: Work) -> list[Cancellation]:
    def experiment() -> list[Cancellation]:
        first = _cancel(bench.serving(), work, midway=True)
        return [first, _cancel(bench.serving(), work, midway=False)] if first.call.response else [first]

    return bench.once(("cancel", work.name), experiment)


def _speech_cancellations(bench: Bench) -> list[Cancellation]:
    return _cancellations(bench, bench.working(TTS_CONTRACT)[0])


def _require_answers_to_cancels(bench: Bench) -> None:
    """Skip a check that needs cancelled requests to end, rather than wait for the same fault again."""
    if any(each.call.response is None for each in _speech_cancellations(bench)):
        skip("a cancelled request is never answered: see RPC-14")


def _assert_ended_properly(bench: Bench, work: Work, cancellation: Cancellation) -> None:
    call, response = cancellation.call, cancellation.call.response
    bench.show(cancellation.exchanges)
    assert response is not None, f"Expected error -32003 or a result for a cancelled {work.method}, but got no answer."
    if cancellation.answered_after is not None and cancellation.answered_after <= 0:
        return  # it was over before the cancel
    if response.ok and work.contract == TTS_CONTRACT:
        whole = _whole_size(bench, call)
        bench.show(cancellation.exchanges)
        got = len(audio_of(call))
        assert got >= whole * _COMPLETE, (
            f"A cancelled synthesis ended in a result with {got:,} of its {whole:,} bytes. Cut short, it needs -32003."
        )
    elif not response.ok and not (response.code == ErrorCode.DEADLINE_EXCEEDED and not work.is_steady):
        message = f"Expected error -32003 or a result for a cancelled {work.method}, but got {outcome(response)}."
        assert response.code == ErrorCode.CANCELLED, message


def _whole_size(bench: Bench, call: Call) -> int:
    """How many bytes of audio the same request gives when it is left in peace."""

    def measure() -> int:
        session = bench.serving()
        again = session.request(call.request.method, call.request.params)
        session.wait(again, session.limits.long_work)
        return len(audio_of(again))

    return bench.once(("whole", call.request.params["text"]), measure)


def _two_under_way(bench: Bench, size: int) -> tuple[Work, Session, Call, Call]:
    work, session = bench.working(TTS_CONTRACT)[0], bench.serving()
    let_slot_free(session)
    first, second = work.begin(session, size), work.begin(session, size)
    session.listen(_ECHO_SECONDS, lambda: first.progress or first.response or second.response)
    if second.response and second.response.code == ErrorCode.RATE_LIMITED:
        session.abandon(first)
        skip("a second request is refused: see TTS-11")
    return work, session, first, second


@interruption.should("TTS-15", "Once a cancelled request is answered, another may take its place.", basis=CONTRACT)
def test_slot_is_free(bench: Bench) -> None:
    for _ in range(2):
        work, session, first, second = _two_under_way(bench, samples.LONG)
        session.cancel(first)
        if not session.await_answer(first, bench.limits.cancel):
            skip("a cancelled request is not answered in time: see TTS-13")
        let_slot_free(session)
        third = work.begin(session)
        session.await_activity(third, _ECHO_SECONDS)
        session.cancel(second)
        response = session.wait(third)
        session.abandon(second)
        bench.frees_slots = response.ok or response.code == ErrorCode.CANCELLED  # the latter is for TTS-14
        if bench.frees_slots:
            return
    assert_served(response, "a request sent just after a cancelled one was answered")


@interruption.must("RPC-14", "A cancelled request ends with error -32003 or with a complete result.", basis="Core §6.2")
def test_cancelled_request_ends(bench: Bench) -> None:
    for work in some_work(bench):
        for cancellation in _cancellations(bench, work):
            _assert_ended_properly(bench, work, cancellation)


@interruption.must("RPC-16", "No notification for a request comes after its response.", basis="Core §6.2")
@throughout("interruption", "synthesis")
def test_nothing_after_the_response(bench: Bench) -> None:
    some_work(bench)
    bench.serving().listen(2 * _ECHO_SECONDS)


@interruption.must(
    "TTS-12",
    "After a cancel the audio stops, apart from chunks already on their way, and the request ends.",
    basis=CONTRACT,
)
def test_audio_stops(bench: Bench) -> None:
    work = bench.working(TTS_CONTRACT)[0]
    for cancellation, midway in zip(_speech_cancellations(bench), (True, False), strict=False):
        if cancellation.audio_overrun():
            again = _cancel(bench.serving(), work, midway)  # once may be a stall of this machine
            bench.show(again.exchanges)
            assert not again.audio_overrun(), f"Expected the audio to stop, but {again.audio_overrun()}."
        _assert_ended_properly(bench, work, cancellation)


@interruption.should(
    "TTS-13", "A cancelled synthesis is answered within 10 s.", basis="The experimental Host's behaviour"
)
def test_cancel_is_answered_promptly(bench: Bench) -> None:
    for cancellation in _speech_cancellations(bench):
        bench.show(cancellation.exchanges)
        took = cancellation.answered_after
        assert took is not None, "A cancelled synthesis was never answered."
        assert took <= bench.limits.cancel, f"The answer took {took:.1f} s; the limit is {bench.limits.cancel:g} s."


@interruption.must("TTS-14", "Cancelling one of two requests leaves the other running.", basis=CONTRACT)
def test_cancel_spares_the_other(bench: Bench) -> None:
    _require_answers_to_cancels(bench)
    for cancel_the_first in (True, False):
        _, session, first, second = _two_under_way(bench, samples.MEDIUM // 2)
        cancelled, spared = (first, second) if cancel_the_first else (second, first)
        session.cancel(cancelled)
        assert_served(session.wait(spared), "the request that was not cancelled")
        session.wait(cancelled)
        whole = _whole_size(bench, spared)
        assert len(audio_of(spared)) >= whole * _COMPLETE, "The request that was not cancelled lost part of its audio."


@interruption.should(
    "TTS-17",
    "A request that passes its deadline ends with error -32003, -32004 or a result.",
    basis="The SDK's behaviour",
)
def test_deadline(bench: Bench) -> None:
    _require_answers_to_cancels(bench)
    work, session = bench.working(TTS_CONTRACT)[0], bench.serving()
    call = session.request(work.method, work.params(session, samples.LONG) | {"deadline_ms": _DEADLINE_MS})
    # The Runner gets a moment to notice the deadline itself; then it is cancelled, as a Host would.
    if not session.await_answer(call, _DEADLINE_MS / 1000 + _ECHO_SECONDS):
        session.cancel(call)
    response = session.wait(call)
    accepted = response.ok or response.code in (ErrorCode.CANCELLED, ErrorCode.DEADLINE_EXCEEDED)
    assert accepted, f"Expected error -32003, -32004 or a result after the deadline, but got {outcome(response)}."
