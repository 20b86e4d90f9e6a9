"""Requests, notifications and pings, whatever the contract."""

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_runner.checks import wire_rule
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.assertions import (
    assert_refused,
    assert_served,
    first_ping,
    require_pings,
    undisturbed,
)
from seraph_conformance.amadeus_runner.harness.exercise import exercise_runner
from seraph_conformance.amadeus_runner.harness.observers import require_work
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool
from seraph_conformance.amadeus_runner.harness.providers import require_providers
from seraph_conformance.amadeus_runner.harness.session import RunnerFailure, describe_response
from seraph_conformance.core import Group

requests = Group("requests and notifications")

_IDS = (0, 1, -1, 2**53 - 1, "77", "9f8b6c2e41d04a7bb3c5d6e7f8091a2b", 'ünï "quoted"')


@requests.must("RPC-10", "`$/ping` is answered with `{}` within 5 s.", basis="Core §6.4")
def test_ping(runner_pool: RunnerPool) -> None:
    for response in (first_ping(runner_pool), runner_pool.shared().call("$/ping", None, runner_pool.limits.ping)):
        assert_served(response, "`$/ping`, with empty params or none,")
        assert response.result == {}, "Expected `{}` as the result of `$/ping`, but got something else."


@requests.must("RPC-11", "Pings are answered within 5 s while work is in flight.", basis="Core §6.4")
def test_ping_during_work(runner_pool: RunnerPool) -> None:
    require_pings(runner_pool)
    for provider in require_providers(runner_pool):
        session = runner_pool.serving()
        call = provider.begin(
            session,
            constants.MAX_TEXT if runner_pool.target.allows_long_requests(provider.contribution) else samples.LONG,
        )
        try:
            for pause in (0, 0.05, 0.25):
                session.await_answer(call, pause)
                session.ping()
        except RunnerFailure as failure:
            raise AssertionError(f"During {provider.method}, {failure}") from None
        session.abandon(call)


@requests.must(
    "RPC-03",
    "Every request gets one response with the same id, of the same type, "
    "and either a `result` or an `error` with an integer `code` and a string `message`.",
    basis="JSON-RPC 2.0",
)
@wire_rule
def test_every_request_gets_one_response(runner_pool: RunnerPool) -> None:
    session = require_pings(runner_pool)
    # All at once, so that several lines also arrive in one read.
    for call in [session.request("$/ping", {}, id=id) for id in _IDS]:
        session.await_answer(call, runner_pool.limits.ping)
        assert call.response, f"Expected a response to the ping with the id {call.id!r}, but none came."
    exercise_runner(runner_pool)


@requests.must("RPC-04", "A notification gets no response.", basis="JSON-RPC 2.0")
@wire_rule
def test_notifications_get_no_response(runner_pool: RunnerPool) -> None:
    session = require_pings(runner_pool)
    session.connection.notify("$/ping", {})
    ping = session.request("$/ping", {})
    session.await_answer(ping, runner_pool.limits.ping)  # whether the Runner survives is not judged here
    exercise_runner(runner_pool)


@requests.must("RPC-12", "A request for an unknown method gets error -32601.", basis="Core §6.2")
def test_unknown_request(runner_pool: RunnerPool) -> None:
    require_pings(runner_pool)
    # The last two are found by a dispatcher that looks methods up as properties of an object.
    for method in ("conformance.unknown", "$/unknown", "tts.unknown", "constructor", "__class__"):
        assert_refused(
            runner_pool.shared(), method, {}, f"the method `{method}`", ErrorCode.METHOD_NOT_FOUND, valid=True
        )


@requests.must("RPC-13", "An unknown notification is ignored.", basis="Core §6.2")
def test_unknown_notification(runner_pool: RunnerPool) -> None:
    session = require_pings(runner_pool)
    with undisturbed(session, "an unknown notification"):
        session.connection.notify("conformance.unknown", {"value": 1})
        session.connection.notify("$/unknown")


@requests.should("RPC-15", "Cancelling an unknown or finished request has no effect.", basis="The SDK's behaviour")
def test_needless_cancel(runner_pool: RunnerPool) -> None:
    providers = require_work(runner_pool)
    session = require_pings(runner_pool)
    finished = providers[0].begin(session) if providers else session.request("$/ping", {})
    session.wait(finished)
    with undisturbed(session, "a cancel of an unknown or finished request"):
        others = [provider.begin(session) for provider in providers if not provider.has_deadline]
        for id in (finished.id, finished.id, "never-sent", session.number()):
            session.connection.notify("$/cancel", {"id": id})
        for other in others:
            response = session.wait(other)
            assert response.ok, f"A cancel of another id ended a running request with {describe_response(response)}."
    answers = sum(response.id == finished.id for response in session.responses(finished.sent_at))
    assert answers <= 1, "A cancel of a finished request drew a second response to it."


@requests.must(
    "RPC-29", "`config.changed` and `grants.changed` do not disturb the Runner or its work.", basis="Core §6.4"
)
def test_changes_do_not_disturb(runner_pool: RunnerPool) -> None:
    providers = require_work(runner_pool)
    session = require_pings(runner_pool)
    with undisturbed(session, "`config.changed` and `grants.changed`"):
        running = [provider.begin(session) for provider in providers if not provider.has_deadline]
        session.change_config({})
        session.change_grants([])
        session.change_grants(runner_pool.manifest.capabilities)
        for call in running:
            assert_served(session.wait(call), f"a {call.request.method} that was running during the changes")
    for provider in providers:
        assert_served(provider.ask(session), f"a {provider.method} after the changes")
