"""Conversations of several steps that the checks and the exercise share: cancels, long speech, events, memories."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.connection import Call
from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_protocol.wire import Notification, Request, Response, as_array, as_object
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.assertions import assert_served
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool, judged_by, once_per_run
from seraph_conformance.amadeus_runner.harness.providers import Provider, working_providers
from seraph_conformance.amadeus_runner.harness.session import RunnerFailure, RunnerSession, describe_response
from seraph_conformance.core import Exchange, skip

ECHO_SECONDS = 0.15
"""How long to listen for chunks that were already on their way."""
REACTION_SECONDS = 0.5
LONG_TEXT_SECONDS = 3.0
_MOST_ECHOES = 8
# More chunks than this, for longer than this, cannot all have been on their way when the cancel was read.
_TOO_MUCH_AUDIO = ((4, 0.1), (2, 1.0))
_UNREAD_CANCEL_SECONDS = 1.5

Item = dict[str, Any]

# More than a query may return, all of them about one thing.
_TEA_NOTES = [f"Remember tea note {number}." for number in range(1, constants.MAX_ITEMS + 2)]
_NOTES = (*_TEA_NOTES, *samples.FACTS[:3], *samples.AWKWARD_FACTS, *samples.FACTS[3:])
_MOST_IDLE_PAGES = 20
_MOST_ITEMS = 100_000
_POLL_SECONDS = 0.05
_SETTLED_SECONDS = 0.3
_LEARNING_PAUSE_SECONDS = 1.0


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


def cancel_request(session: RunnerSession, provider: Provider, midway: bool) -> Cancellation:
    """Cancel a request in the middle of its work, or else right behind it."""

    def chunks() -> list[float]:
        lines = ((entry.seconds, entry.line.message) for entry in session.connection.transcript if not entry.sent)
        return [
            seconds - sent_at
            for seconds, message in lines
            if seconds > sent_at and isinstance(message, Notification) and message.method == "tts.chunk"
        ]

    call = provider.get_started(session) if midway else provider.begin(session, samples.LONG, id=session.number())
    sent_at = session.connection.now
    session.cancel(call)
    ping = session.request("$/ping", {})
    session.wait_until(lambda: call.response, max(session.limits.work, session.limits.cancel))
    if call.request.method == "tts.synthesize":
        for _ in range(_MOST_ECHOES):
            heard = len(chunks())
            session.listen(ECHO_SECONDS)
            if len(chunks()) == heard:
                break
    answered, read = (None if each.answered_at is None else each.answered_at - sent_at for each in (call, ping))
    result = Cancellation(call, answered, read, chunks(), session.exchanges(call.sent_at))
    if call.response is None or result.audio_overrun():
        session.connection.close()
    return result


@once_per_run
def cancellations_of(pool: RunnerPool, provider: Provider) -> list[Cancellation]:
    first = cancel_request(pool.serving(), provider, midway=True)
    return [first, cancel_request(pool.serving(), provider, midway=False)] if first.call.response else [first]


@once_per_run
def speak_longest_text(pool: RunnerPool, provider: Provider) -> tuple[bool, Response | None]:
    """Whether the backend was too slow to judge, and its answer if any: all the audio could take minutes."""
    session, timeout = pool.serving(), pool.limits.work
    call = provider.begin(session, constants.MAX_TEXT)
    session.await_answer(call, min(LONG_TEXT_SECONDS, timeout))
    is_silent = not session.await_activity(call, timeout)
    assert not session.connection.ended, f"Given 2000 characters, the Runner {session.connection.ended}."
    if is_silent:
        session.cancel(call)  # one that is only slow answers this, and one that hangs does not
        return session.wait(call, 2 * timeout).code == ErrorCode.CANCELLED, call.response
    response = call.response
    session.abandon(call)
    return False, response


def deliver_variants(session: RunnerSession) -> None:
    for topic in session.manifest.topics_under(session.grants):
        for event in samples.event_variants(topic):
            session.deliver(topic, event)


def next_host_request(session: RunnerSession, timeout: float) -> Request | None:
    """Deliver events, and return the first request that they make the Runner send."""
    seen = len(session.requests)
    deliver_variants(session)
    session.listen(timeout, lambda: len(session.requests) > seen)
    return next(iter(session.requests[seen:]), None)


@once_per_run
def calls_the_host(pool: RunnerPool) -> bool:
    session = pool.serving()
    return bool(session.requests or next_host_request(session, pool.limits.ping))


def items_of(result: object) -> list[Item]:
    """The items that have a `ref` and a `text`. Malformed ones are left to the wire checks."""
    items = map(as_object, as_array(as_object(result).get("items")))
    return [item for item in items if isinstance(item.get("ref"), str) and isinstance(item.get("text"), str)]


def call_memory(session: RunnerSession, method: str, params: samples.Params) -> dict[str, Any]:
    """The result of one of the three `memory.*` requests, which must succeed."""
    response = session.call(method, params)
    if response.code == ErrorCode.METHOD_NOT_FOUND:
        skip(f"the source does not implement {method}: see MEM-01")
    assert response.ok, f"Expected {method} to be served, but got {describe_response(response)}.{session.cause()}"
    return as_object(response.result)


class MemoryListing(NamedTuple):
    items: list[Item]
    ended: bool

    @property
    def refs(self) -> list[str]:
        return [item["ref"] for item in self.items]


def list_memories(session: RunnerSession, limit: int = constants.MAX_PAGE) -> MemoryListing:
    """Follow `next_cursor` until it ends, or until page after page brings nothing new."""
    items: list[Item] = []
    seen: set[str] = set()
    params: samples.Params = {"limit": limit}
    idle_pages = 0
    while idle_pages < _MOST_IDLE_PAGES and len(seen) < _MOST_ITEMS:
        result = call_memory(session, "memory.list", params)
        page = items_of(result)
        if len(page) > limit:
            session.report("MEM-02", f"Asked for at most {limit} items, memory.list gave {len(page)}.")
        idle_pages = 0 if any(item["ref"] not in seen for item in page) else idle_pages + 1
        seen.update(item["ref"] for item in page)
        items += page
        cursor = result.get("next_cursor")
        if cursor in (None, ""):
            return MemoryListing(items, ended=True)
        params = {"limit": limit, "cursor": cursor}
    return MemoryListing(items, ended=False)


def _count(session: RunnerSession) -> int:
    return len(items_of(session.call("memory.list", {"limit": constants.MAX_PAGE}).result))


@once_per_run
def plant_memories(pool: RunnerPool, session: RunnerSession, notes: tuple[str, ...] = _NOTES) -> None:
    """Tell the package's observers things worth remembering: nothing else lets a Host write a memory."""
    if not pool.manifest.topics:
        return
    before = _count(session) if pool.manifest.has_memory else 0
    for topic in pool.manifest.topics:
        for note in notes:
            words = note if topic == constants.TURN_TOPIC else f"To do: {note.lower()}"
            session.deliver(topic, samples.event(topic, words))
    if not pool.manifest.has_memory or before == constants.MAX_PAGE:
        session.listen(_SETTLED_SECONDS)
    elif pool.forms_memories is not False:
        learned = _await_learning(session, before, len(notes))
        pool.forms_memories = pool.forms_memories or learned


def _await_learning(session: RunnerSession, before: int, expected: int) -> bool:
    count, changed_at = before, session.connection.now
    while count < before + expected:
        if (now := _count(session)) > count:
            count, changed_at = now, session.connection.now
        elif session.connection.now - changed_at > (
            session.limits.ping if count == before else _LEARNING_PAUSE_SECONDS
        ):
            break
        else:
            session.listen(_POLL_SECONDS)
    return count > before


def restart(pool: RunnerPool, session: RunnerSession) -> RunnerSession:
    """Shut the Runner down, and start another on its data. The cache is emptied, as a Host may do at any time."""
    session.stop(pool.limits.exit)
    session.folders.clear_cache()
    return pool.started(data=session.folders.data)


@once_per_run
def serves_after_restart(pool: RunnerPool) -> None:
    providers, session = working_providers(pool), pool.started()
    for provider in providers:
        provider.ask(session)
    for topic in pool.manifest.topics:
        session.deliver(topic, samples.event(topic))
    session.listen(ECHO_SECONDS)
    try:
        session = restart(pool, session)
    except RunnerFailure as failure:
        raise AssertionError(f"On the data folder of an earlier run: {failure}") from None
    for provider in providers:
        assert_served(provider.ask(session), f"a {provider.method} after a restart")


def require_restarts(pool: RunnerPool) -> None:
    with judged_by("RPC-38", "the Runner does not serve after a restart"):
        serves_after_restart(pool)


def query_items(session: RunnerSession, user_text: str | None, **changes: Any) -> list[Item]:
    params = samples.query(session.manifest, session.grants, user_text) | changes
    source = Provider(session.manifest.serving(constants.CONTEXT_CONTRACT)[0])
    return items_of(source.ask(session, params).result)
