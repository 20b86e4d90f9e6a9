"""How a Runner serves under other grants, other settings, and a service that fails."""

import itertools
import socket
from typing import Any

from seraph_conformance.amadeus_protocol.connection import Call
from seraph_conformance.amadeus_protocol.constants import CONTEXT_CONTRACT, TTS_CONTRACT
from seraph_conformance.amadeus_protocol.package import is_remote
from seraph_conformance.amadeus_protocol.settings import Values
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.assertions import assert_alive, assert_served, require_pings
from seraph_conformance.amadeus_runner.harness.experiments import items_of
from seraph_conformance.amadeus_runner.harness.observers import observed, require_observing, require_work
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool
from seraph_conformance.amadeus_runner.harness.providers import (
    Provider,
    audio_of,
    require_declared,
    require_providers,
    require_working,
)
from seraph_conformance.amadeus_runner.harness.session import RunnerFailure, RunnerSession
from seraph_conformance.amadeus_runner.options import ENDPOINT, FAILING, PREFIX
from seraph_conformance.amadeus_runner.target.settings import RunnerSettings
from seraph_conformance.core import Group, skip

settings = Group("grants and settings")

_MOST_GUESSES = 4


@settings.should(
    "RPC-32", "The Runner starts and serves with any subset of the grants it requests, even none.", basis="Core §5.1"
)
def test_any_grants(runner_pool: RunnerPool) -> None:
    require_pings(runner_pool)
    providers, requested = require_work(runner_pool), runner_pool.manifest.capabilities
    if runner_pool.manifest.topics:
        require_observing(runner_pool)
    for size in range(len(requested)):
        for grants in itertools.combinations(requested, size):
            what = f"starting with {' and '.join(grants) or 'no grant'}{' alone' if grants else ''}"
            try:
                session = runner_pool.started(grants=grants)
            except RunnerFailure as failure:
                raise AssertionError(f"On {what}: {failure}") from None
            for provider in providers:
                assert_served(provider.ask(session), f"a {provider.method} after {what}")
            assert_alive(session, what)
            if topics := runner_pool.manifest.topics_under(grants):
                with observed(session, f"an event, on {what}"):
                    for topic in topics:
                        session.deliver(topic, samples.event(topic))


def _changes(values: RunnerSettings, provider: Provider) -> list[Values]:
    """The user's change, or else guesses from the manifest. No guess is tried on a backend that may charge for it."""
    if values.changed:
        return [values.changed]
    return [] if is_remote(provider.contribution) else list(values.live_changes())[:_MOST_GUESSES]


def _output(session: RunnerSession, provider: Provider, call: Call) -> object:
    response = session.wait(call)
    if not response.ok:
        return None
    if provider.contract == CONTEXT_CONTRACT:
        return [item["text"] for item in items_of(response.result)]
    return audio_of(call) if provider.contract == TTS_CONTRACT else response.result


def _first_output(pool: RunnerPool, provider: Provider, params: samples.Params, values: Values) -> object:
    """What a new Runner makes of a request. Guessed values may suit it badly, so nothing else about it is judged."""
    try:
        session = pool.started(values=values, judged=False)
        return _output(session, provider, session.request(provider.method, params))
    except RunnerFailure:
        return None


@settings.must(
    "RPC-30",
    "After `config.changed`, new requests use the new values, and running ones keep the old.",
    basis="Core §3.7, §3.7.1",
)
def test_live_config(runner_pool: RunnerPool) -> None:
    for provider in require_providers(runner_pool):
        params = provider.params(runner_pool.shared(), samples.MEDIUM // 2)
        changes = _changes(runner_pool.target.settings, provider)
        old = _first_output(runner_pool, provider, params, {}) if changes else None
        for change in changes:
            new = _first_output(runner_pool, provider, params, change)
            if None not in (old, new) and old != new and _applies_live(runner_pool, provider, params, change, old):
                return
    skip(f"no live setting was found that changes the output repeatably; name one with {PREFIX}-changed=KEY=VALUE")


def _applies_live(pool: RunnerPool, provider: Provider, params: samples.Params, change: Values, old: object) -> bool:
    """False if the output is not the same from one request to the next, so that it proves nothing."""
    session = pool.started(judged=False)
    if any(_output(session, provider, session.request(provider.method, params)) != old for _ in range(2)):
        return False
    running = session.request(provider.method, params)
    session.wait_until(lambda: running.progress or running.response, pool.limits.work)
    session.change_config(change)
    names = " and ".join(f"`{key}`" for key in change)
    assert _output(session, provider, running) == old, (
        f"A change of {names} altered a request that was already running."
    )
    assert _output(session, provider, session.request(provider.method, params)) != old, (
        f"After `config.changed`, a request still uses the old {names}, which does alter the output when it is set at "
        'the start. Apply the change, or declare the setting `"apply": "reactivate"`.'
    )
    return True


@settings.must("TTS-19", "A backend's waits for the network are bounded.", basis="Voice §2.3", needs=[ENDPOINT])
def test_stalled_service(runner_pool: RunnerPool) -> None:
    backends = require_declared(runner_pool, TTS_CONTRACT)
    provider = Provider(next(filter(is_remote, backends), backends[0]))
    # The system completes connections to a listening socket, and nothing ever answers them.
    with socket.create_server(("127.0.0.1", 0)) as server:
        session = runner_pool.started(
            values={runner_pool.target.endpoint: f"http://127.0.0.1:{server.getsockname()[1]}"}
        )
        call = provider.begin(session)
        session.await_answer(call, runner_pool.limits.long_work)
        server.setblocking(False)
        try:
            connection, _ = server.accept()
        except BlockingIOError:
            skip(f"the backend did not connect to the address in `{runner_pool.target.endpoint}`")
        # Closing the connection would end the backend's wait, so the verdict comes first.
        with connection:
            ending = session.connection.ended or f"was still waiting after {runner_pool.limits.long_work:g} s"
            assert call.response, f"With a service that never answers, the Runner {ending}."


@settings.should(
    "TTS-20", "Rejected credentials lead to health `error`, with a `detail`.", basis="Voice §2.4", needs=[FAILING]
)
def test_rejected_credentials(runner_pool: RunnerPool) -> None:
    backends, failing = require_declared(runner_pool, TTS_CONTRACT), runner_pool.target.settings.failing
    if not failing.keys() & runner_pool.manifest.secret_keys:
        skip(f"{PREFIX}-failing names no secret")
    require_working(runner_pool, TTS_CONTRACT)
    session = runner_pool.started(values=failing)

    def error_report() -> dict[str, Any] | None:
        return next((report for report in map(session.health_of, backends) if report.get("health") == "error"), None)

    if not error_report() and all(session.wait(Provider(backend).begin(session)).ok for backend in backends):
        skip(f"the values of {PREFIX}-failing did not make a synthesis fail")
    session.listen(runner_pool.limits.ping, error_report)
    report = error_report()
    assert report, "Expected health `error` once the credentials were rejected, but none was reported."
    assert str(report.get("detail") or "").strip(), "The health `error` has no `detail` to tell the user what to fix."
