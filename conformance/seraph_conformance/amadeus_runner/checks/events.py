"""Observers, and the requests that a Runner makes of its Host."""

from collections.abc import Callable

from seraph_conformance.amadeus_protocol.constants import NOTIFY_GRANT, OBSERVER_CONTRACT, ErrorCode
from seraph_conformance.amadeus_protocol.wire import Request, Response
from seraph_conformance.amadeus_runner.checks import wire_rule
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.assertions import assert_alive, assert_served, require_pings, undisturbed
from seraph_conformance.amadeus_runner.harness.exercise import exercise_runner
from seraph_conformance.amadeus_runner.harness.experiments import (
    REACTION_SECONDS,
    calls_the_host,
    next_host_request,
)
from seraph_conformance.amadeus_runner.harness.observers import observed, plain_events, require_observing, varied_events
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool
from seraph_conformance.amadeus_runner.harness.providers import require_declared, working_providers
from seraph_conformance.amadeus_runner.harness.session import RunnerSession, refusal
from seraph_conformance.core import Group, skip

events = Group("observers")

_BURST = 256
_ANSWERS: dict[str, Callable[[Request], Response]] = {
    "`suppressed`": lambda request: Response(request.id, {"disposition": "suppressed", "reason": "The user is busy."}),
    "`rejected`": lambda request: Response(request.id, {"disposition": "rejected"}),
    "error -32005": lambda request: refusal(request, ErrorCode.RATE_LIMITED, retry_after_ms=10),
    "error -32005 without `data`": lambda request: refusal(request, ErrorCode.RATE_LIMITED),
    "error -32601": lambda request: refusal(request, ErrorCode.METHOD_NOT_FOUND),
    "error -32001": lambda request: refusal(request, ErrorCode.CAPABILITY_DENIED, capability=NOTIFY_GRANT),
}


def _notifier(pool: RunnerPool) -> RunnerSession:
    """A Runner of its own, once it is known that events make it call the Host."""
    require_declared(pool, OBSERVER_CONTRACT)
    require_pings(pool)
    if NOTIFY_GRANT not in pool.manifest.capabilities:
        skip(f"the manifest does not request {NOTIFY_GRANT}")
    if not calls_the_host(pool):
        skip("no event made the Runner call the Host")
    return pool.started()


@events.must(
    "EVT-01",
    "An event on each declared topic draws no response, the observer handles it, and the Runner carries on.",
    basis="Observer §4",
)
def test_plain_event(runner_pool: RunnerPool) -> None:
    plain_events(runner_pool)


@events.must(
    "EVT-02",
    "Every `state`, an absent optional field, an interrupted turn, and any text, time and ref are tolerated.",
    basis="Observer §3",
)
def test_every_kind_of_event(runner_pool: RunnerPool) -> None:
    varied_events(runner_pool)


@events.must("EVT-03", "`dropped`, gaps in `seq` and any first `seq` are tolerated.", basis="Observer §4")
def test_lost_events(runner_pool: RunnerPool) -> None:
    require_observing(runner_pool)
    for first in (0, 4711):
        session = runner_pool.started()
        with observed(session, f"events that begin at `seq` {first} and report losses"):
            for topic in runner_pool.manifest.topics:
                session.deliver(topic, samples.event(topic), skip=first - 1)
                session.deliver(topic, samples.event(topic), dropped=3)
                session.deliver(topic, samples.event(topic), skip=40, dropped=40)
                session.deliver(topic, samples.event(topic), skip=2)


@events.should(
    "EVT-04", "After a burst of 256 events, a ping is still answered within 5 s.", basis="Observer §4, Core §6.4"
)
def test_burst(runner_pool: RunnerPool) -> None:
    require_observing(runner_pool)
    session, topics = runner_pool.started(), runner_pool.manifest.topics
    for number in range(_BURST):
        topic = topics[number % len(topics)]
        session.deliver(topic, samples.event(topic, f"Event {number} of a burst"))
    assert_alive(session, f"{_BURST} events")


@events.should(
    "EVT-05", "The Runner calls `host.presentation.notify` only while it holds that grant.", basis="Core §5.1"
)
@wire_rule
def test_notify_needs_its_grant(runner_pool: RunnerPool) -> None:
    require_observing(runner_pool)
    exercise_runner(runner_pool)
    others = [capability for capability in runner_pool.manifest.capabilities if capability != NOTIFY_GRANT]
    if others == runner_pool.manifest.capabilities:
        next_host_request(runner_pool.serving(), REACTION_SECONDS)
        skip(f"the manifest does not request {NOTIFY_GRANT}")
    next_host_request(runner_pool.started(grants=others), REACTION_SECONDS)
    session = runner_pool.started()
    session.change_grants(others)
    session.ping()
    next_host_request(session, REACTION_SECONDS)
    if not calls_the_host(runner_pool):
        skip("no event made the Runner call the Host")


@events.should(
    "EVT-06", "It survives -32001, -32005, -32601, `suppressed` and `rejected` as answers.", basis="Core §5.1, §6.5"
)
def test_unwelcome_answers(runner_pool: RunnerPool) -> None:
    require_observing(runner_pool)
    session = _notifier(runner_pool)
    for what, answer in _ANSWERS.items():
        # A Runner may rightly stop calling after a refusal; then a new one is asked.
        for timeout in (REACTION_SECONDS, runner_pool.limits.ping):
            session.answer_request = lambda request: None
            seen = len(session.requests)
            if request := next_host_request(session, timeout):
                break
            session = runner_pool.started()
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
def test_serves_while_waiting(runner_pool: RunnerPool) -> None:
    # Not skipped after EVT-01: a Runner that drops requests while it waits for an answer fails there too.
    providers = working_providers(runner_pool)
    session = _notifier(runner_pool)
    session.answer_request = lambda request: None
    request = next_host_request(session, runner_pool.limits.ping) or skip(
        "events stopped making the Runner call the Host"
    )
    assert_alive(session, "sending a request that the Host has yet to answer")
    twin = session.request("$/ping", {}, id=request.id)
    session.wait_until(lambda: twin.response, runner_pool.limits.ping)
    assert twin.response, "A ping with the same id as the Runner's own open request was not answered."
    assert_served(twin.response, "a ping with the same id as the Runner's own open request")
    for provider in providers:
        assert_served(provider.ask(session), f"a {provider.method} while the Runner's request is open")
    session.connection.send(session.answer_as_a_host(request))
    assert_alive(session, "the late answer to its request")
