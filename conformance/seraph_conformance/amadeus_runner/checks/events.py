"""Observers, and the requests that a Runner makes of its Host."""

from __future__ import annotations

import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from seraph_conformance.amadeus_protocol.constants import NOTIFY_GRANT, OBSERVER_CONTRACT, WORK_TOPIC, ErrorCode
from seraph_conformance.amadeus_protocol.messages import WorkState
from seraph_conformance.amadeus_protocol.wire import Request, Response
from seraph_conformance.amadeus_runner import samples
from seraph_conformance.amadeus_runner.bench import Bench
from seraph_conformance.amadeus_runner.checks.support import (  # noqa: F401
    assert_alive,
    assert_served,
    bench_fixture,
    throughout,
    undisturbed,
)
from seraph_conformance.amadeus_runner.session import Session, refusal
from seraph_conformance.core import Group, skip

events = Group("observers")

_BURST = 256
_REACTION_SECONDS = 0.5
_ANSWERS: dict[str, Callable[[Request], Response]] = {
    "`suppressed`": lambda request: Response(request.id, {"disposition": "suppressed", "reason": "The user is busy."}),
    "`rejected`": lambda request: Response(request.id, {"disposition": "rejected"}),
    "error -32005": lambda request: refusal(request, ErrorCode.RATE_LIMITED, retry_after_ms=10),
    "error -32005 without `data`": lambda request: refusal(request, ErrorCode.RATE_LIMITED),
    "error -32601": lambda request: refusal(request, ErrorCode.METHOD_NOT_FOUND),
    "error -32001": lambda request: refusal(request, ErrorCode.CAPABILITY_DENIED, capability=NOTIFY_GRANT),
}


def _variants(topic: str) -> list[samples.Params]:
    """Every lawful kind of event on a topic."""
    if topic == WORK_TOPIC:
        states = [samples.event(topic) | {"state": state} for state in typing.get_args(WorkState)]
        return [
            *states,
            samples.without(samples.event(topic), "project_title"),
            samples.event(topic, samples.text(200)),
        ]
    japanese = samples.event(topic, samples.text(40, "ja")) | {"language": "ja"}
    interrupted = samples.event(topic) | {"interrupted": True, "assistant_text": ""}
    long = samples.event(topic, samples.STORY) | {"assistant_text": samples.STORY}
    return [samples.event(topic), interrupted, japanese, long]


def deliver_variants(session: Session) -> None:
    for topic in session.manifest.topics_under(session.grants):
        for event in _variants(topic):
            session.deliver(topic, event)


@contextmanager
def _tolerated(session: Session, what: str) -> Iterator[None]:
    well = [each for each in session.manifest.contributions if not session.is_ill(each)]
    with undisturbed(session, what):
        yield
    for each in filter(session.is_ill, well):
        detail = session.health_of(each).get("detail")
        raise AssertionError(f"After {what}, {each['kind']} `{each['id']}` reported health `error`: {detail}")


def _plain_events(bench: Bench) -> None:
    bench.declared(OBSERVER_CONTRACT)
    bench.responsive()
    session = bench.serving()
    with _tolerated(session, "an event"):
        for topic in bench.manifest.topics:
            session.deliver(topic, samples.event(topic))


def _observing(bench: Bench) -> Session:
    try:
        bench.once("events", lambda: _plain_events(bench))
    except AssertionError:
        skip("a plain event disturbs the Runner: see EVT-01")
    return bench.serving()


def _next_request(session: Session, patience: float) -> Request | None:
    seen = len(session.requests)
    deliver_variants(session)
    session.listen(patience, lambda: len(session.requests) > seen)
    return next(iter(session.requests[seen:]), None)


def _notifier(bench: Bench) -> Session:
    """A Runner of its own, once it is known that events make it call the Host."""
    bench.declared(OBSERVER_CONTRACT)
    bench.responsive()
    session = bench.serving()
    if NOTIFY_GRANT not in bench.manifest.capabilities:
        skip(f"the manifest does not request {NOTIFY_GRANT}")
    if not bench.once("notifies", lambda: session.requests or _next_request(session, bench.limits.ping)):
        skip("no event made the Runner call the Host")
    return bench.started()


@events.must(
    "EVT-01", "An event on each declared topic draws no response, and the Runner carries on.", basis="Observer §4"
)
def test_plain_event(bench: Bench) -> None:
    bench.once("events", lambda: _plain_events(bench))


@events.must(
    "EVT-02", "Every `state`, an absent optional field and an interrupted turn are tolerated.", basis="Observer §3"
)
def test_every_kind_of_event(bench: Bench) -> None:
    session = _observing(bench)
    with _tolerated(session, "events of every lawful kind"):
        deliver_variants(session)


@events.must("EVT-03", "`dropped`, gaps in `seq` and any first `seq` are tolerated.", basis="Observer §4")
def test_lost_events(bench: Bench) -> None:
    _observing(bench)
    for first in (0, 4711):
        session = bench.started()
        with _tolerated(session, f"events that begin at `seq` {first} and report losses"):
            for topic in bench.manifest.topics:
                session.deliver(topic, samples.event(topic), skip=first - 1)
                session.deliver(topic, samples.event(topic), dropped=3)
                session.deliver(topic, samples.event(topic), skip=40, dropped=40)
                session.deliver(topic, samples.event(topic), skip=2)


@events.should(
    "EVT-04", "After a burst of 256 events, a ping is still answered within 5 s.", basis="Observer §4, Core §6.4"
)
def test_burst(bench: Bench) -> None:
    _observing(bench)
    session, topics = bench.started(), bench.manifest.topics
    for number in range(_BURST):
        topic = topics[number % len(topics)]
        session.deliver(topic, samples.event(topic, f"Event {number} of a burst"))
    assert_alive(session, f"{_BURST} events")


@events.should(
    "EVT-05", "The Runner calls `host.presentation.notify` only while it holds that grant.", basis="Core §5.1"
)
@throughout("events", "settings")
def test_notify_needs_its_grant(bench: Bench) -> None:
    session = _observing(bench)
    others = [capability for capability in bench.manifest.capabilities if capability != NOTIFY_GRANT]
    if others == bench.manifest.capabilities:
        _next_request(session, _REACTION_SECONDS)
        return
    _next_request(bench.started(grants=others), _REACTION_SECONDS)
    session = bench.started()
    session.change_grants(others)
    session.ping()
    _next_request(session, _REACTION_SECONDS)


@events.should(
    "EVT-06", "It survives -32001, -32005, -32601, `suppressed` and `rejected` as answers.", basis="Core §5.1, §6.5"
)
def test_unwelcome_answers(bench: Bench) -> None:
    _observing(bench)
    session = _notifier(bench)
    for what, answer in _ANSWERS.items():
        # A Runner may rightly stop calling after a refusal; then a new one is asked.
        for patience in (_REACTION_SECONDS, bench.limits.ping):
            session.answer_request = lambda request: None
            seen = len(session.requests)
            if request := _next_request(session, patience):
                break
            session = bench.started()
        else:
            skip("events stopped making the Runner call the Host")
        with undisturbed(session, f"{what} as the answer to its request"):
            session.answer_request = session.answer_as_a_host
            held = session.requests[seen:]
            session.connection.send(answer(request))
            for other in held[1:]:
                session.connection.send(session.answer_as_a_host(other))


@events.must(
    "EVT-07",
    "It keeps serving while its own request is unanswered, even if a request of the Host has the same id.",
    basis="Core §6.2, §6.4",
)
def test_serves_while_waiting(bench: Bench) -> None:
    # Not skipped after EVT-01: a Runner that drops requests while it waits for an answer fails there too.
    works = bench.any_work()
    session = _notifier(bench)
    session.answer_request = lambda request: None
    request = _next_request(session, bench.limits.ping) or skip("events stopped making the Runner call the Host")
    assert_alive(session, "sending a request that the Host has yet to answer")
    twin = session.request("$/ping", {}, id=request.id)
    session.wait_until(lambda: twin.response, bench.limits.ping)
    assert twin.response, "A ping with the same id as the Runner's own open request was not answered."
    assert_served(twin.response, "a ping with the same id as the Runner's own open request")
    for work in works:
        assert_served(bench.patiently(session, work), f"a {work.method} while the Runner's request is open")
    session.connection.send(session.answer_as_a_host(request))
    assert_alive(session, "the late answer to its request")
