"""How a Runner serves under other grants, other settings, and a service that lets it down."""

from __future__ import annotations

import functools
import itertools
import socket
from collections.abc import Iterator
from typing import Any

from seraph_conformance.amadeus_protocol.connection import Call
from seraph_conformance.amadeus_protocol.constants import CONTEXT_CONTRACT, TTS_CONTRACT
from seraph_conformance.amadeus_runner import samples
from seraph_conformance.amadeus_runner.bench import Bench
from seraph_conformance.amadeus_runner.checks.recollection import items_of
from seraph_conformance.amadeus_runner.checks.support import assert_alive, assert_served, bench_fixture, some_work  # noqa: F401
from seraph_conformance.amadeus_runner.manifest import is_remote
from seraph_conformance.amadeus_runner.needs import ENDPOINT, FAILING
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.amadeus_runner.session import RunnerFailure, Session
from seraph_conformance.amadeus_runner.values import Values
from seraph_conformance.amadeus_runner.work import Work, audio_of
from seraph_conformance.core import Group, skip
from seraph_validator.dialects.amadeus.hosting import config as config_rules

settings = Group("grants and settings")

_MOST_GUESSES = 4


@settings.should(
    "RPC-32", "The Runner starts and serves with any subset of the grants it requests, even none.", basis="Core §5.1"
)
def test_any_grants(bench: Bench) -> None:
    bench.responsive()
    works, requested = bench.any_work(), bench.manifest.capabilities
    for size in range(len(requested)):
        for grants in itertools.combinations(requested, size):
            what = f"starting with {' and '.join(grants) or 'no grant'}{' alone' if grants else ''}"
            try:
                session = bench.started(grants=grants)
            except RunnerFailure as failure:
                raise AssertionError(f"On {what}: {failure}") from None
            for work in works:
                assert_served(bench.patiently(session, work), f"a {work.method} after {what}")
            for topic in bench.manifest.topics_under(grants):
                session.deliver(topic, samples.event(topic))
            assert_alive(session, what)


def _other_values(field: dict[str, Any], value: Any) -> list[Any]:
    if field["type"] == "boolean":
        return [not value]
    if field["type"] == "enum":
        return config_rules.option_values(field)
    if field["type"] in ("integer", "number") and value is not None:
        return [value * 2, value // 2, value + 1, value - 1, field.get("min"), field.get("max")]
    return []


def _changes(bench: Bench, work: Work) -> Iterator[Values]:
    """The user's change, or else guesses from the manifest. No guess is tried on a backend that may charge for it."""
    chosen = bench.target.settings
    if chosen.changed:
        yield chosen.changed
    elif not is_remote(work.contribution):
        current = chosen.to_wire({})["config"]
        for key, field in bench.manifest.fields.items():
            others = [each for each in _other_values(field, current.get(key)) if each not in (None, current.get(key))]
            lawful = [each for each in others if not config_rules.refusal(field, each)]
            if lawful and bench.manifest.is_live(key):
                yield {key: lawful[0]}


def _output(session: Session, work: Work, call: Call) -> object:
    response = session.wait(call)
    if not response.ok:
        return None
    if work.contract == CONTEXT_CONTRACT:
        return [item["text"] for item in items_of(response)]
    return audio_of(call) if work.contract == TTS_CONTRACT else response.result


def _first_output(bench: Bench, work: Work, params: samples.Params, values: Values) -> object:
    """What a new Runner makes of a request. Guessed values may suit it badly, so nothing else about it is judged."""
    try:
        session = bench.started(values=values, judged=False)
        return _output(session, work, session.request(work.method, params))
    except RunnerFailure:
        return None


@settings.must(
    "RPC-30",
    "After `config.changed`, new requests use the new values, and running ones keep the old.",
    basis="Core §3.7, §3.7.1",
)
def test_live_config(bench: Bench) -> None:
    for work in some_work(bench):
        params = work.params(bench.shared(), samples.MEDIUM // 2)
        for change in itertools.islice(_changes(bench, work), _MOST_GUESSES):
            old = bench.once(("output", work.name), functools.partial(_first_output, bench, work, params, {}))
            new = _first_output(bench, work, params, change)
            if None not in (old, new) and old != new and _applies_live(bench, work, params, change, old):
                return
    skip(f"no live setting was found that changes the output repeatably; name one with {PREFIX}-changed=KEY=VALUE")


def _applies_live(bench: Bench, work: Work, params: samples.Params, change: Values, old: object) -> bool:
    """False if the output is not the same from one request to the next, so that it proves nothing."""
    session = bench.started(judged=False)
    if any(_output(session, work, session.request(work.method, params)) != old for _ in range(2)):
        return False
    running = session.request(work.method, params)
    session.wait_until(lambda: running.progress or running.response, bench.limits.work)
    session.change_config(change)
    names = " and ".join(f"`{key}`" for key in change)
    assert _output(session, work, running) == old, f"A change of {names} altered a request that was already running."
    assert _output(session, work, session.request(work.method, params)) != old, (
        f"After `config.changed`, a request still uses the old {names}, which does alter the output when it is set at "
        'the start. Apply the change, or declare the setting `"apply": "reactivate"`.'
    )
    return True


@settings.must("TTS-19", "A backend's waits for the network are bounded.", basis="Voice §2.3", needs=[ENDPOINT])
def test_stalled_service(bench: Bench) -> None:
    backends = bench.declared(TTS_CONTRACT)
    work = Work(next(filter(is_remote, backends), backends[0]))
    # The system completes connections to a listening socket, and nothing ever answers them.
    with socket.create_server(("127.0.0.1", 0)) as server:
        session = bench.started(values={bench.target.endpoint: f"http://127.0.0.1:{server.getsockname()[1]}"})
        call = work.begin(session)
        session.await_answer(call, bench.limits.long_work)
        server.setblocking(False)
        try:
            server.accept()[0].close()
        except BlockingIOError:
            skip(f"the backend did not connect to the address in `{bench.target.endpoint}`")
        ending = session.connection.ended or f"was still waiting after {bench.limits.long_work:g} s"
        assert call.response, f"With a service that never answers, the Runner {ending}."


@settings.should(
    "TTS-20", "Rejected credentials lead to health `error`, with a `detail`.", basis="Voice §2.4", needs=[FAILING]
)
def test_rejected_credentials(bench: Bench) -> None:
    backends, failing = bench.declared(TTS_CONTRACT), bench.target.settings.failing
    if not failing.keys() & bench.manifest.secret_keys:
        skip(f"{PREFIX}-failing names no secret")
    session = bench.started(values=failing)

    def illness() -> dict[str, Any] | None:
        return next((report for report in map(session.health_of, backends) if report.get("health") == "error"), None)

    if not illness() and all(session.wait(Work(backend).begin(session)).ok for backend in backends):
        skip(f"the values of {PREFIX}-failing did not make a synthesis fail")
    session.listen(bench.limits.ping, illness)
    report = illness()
    assert report, "Expected health `error` once the credentials were rejected, but none was reported."
    assert str(report.get("detail") or "").strip(), "The health `error` has no `detail` to tell the user what to fix."
