"""The exercise: one pass over everything that a Host can send, to give the wire checks lines to judge.

It asserts nothing. If a new check sends a new kind of message, send that kind here too.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import pytest

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.constants import ASR_CONTRACT, CONTEXT_CONTRACT, NOTIFY_GRANT, TTS_CONTRACT
from seraph_conformance.amadeus_protocol.settings import Values
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.experiments import (
    REACTION_SECONDS,
    calls_the_host,
    cancellations_of,
    deliver_variants,
    items_of,
    list_memories,
    next_host_request,
    plant_memories,
    query_items,
    speak_longest_text,
)
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool, once_per_run
from seraph_conformance.amadeus_runner.harness.providers import (
    Provider,
    providers_of,
    require_working,
    working_providers,
)
from seraph_conformance.amadeus_runner.harness.session import RunnerFailure, RunnerSession
from seraph_conformance.amadeus_runner.target.settings import rotated

_LAST_LINES_SECONDS = 0.1


def exercise_runner(pool: RunnerPool, contract: str | None = None) -> None:
    """Exercise the Runner, unless this run already has. Skips the test if no contribution of `contract` works."""
    if contract is not None:
        require_working(pool, contract)
    _send_valid_requests(pool)
    _provoke_errors(pool)


@contextmanager
def _step(pool: RunnerPool) -> Iterator[None]:
    """A step may fail or be impossible. Other checks report that, and the next step gets a fresh Runner if need be."""
    with suppress(AssertionError, pytest.skip.Exception):
        yield
    pool.reset()


@once_per_run
def _send_valid_requests(pool: RunnerPool) -> None:
    pool.shared()
    for contract, send in ((TTS_CONTRACT, _speak), (ASR_CONTRACT, _transcribe), (CONTEXT_CONTRACT, _query)):
        for provider in providers_of(pool.manifest, contract):
            with _step(pool):
                if provider in require_working(pool, contract):
                    send(pool, provider)
    for provider in working_providers(pool):
        with _step(pool):
            cancellations_of(pool, provider)
    with _step(pool):
        _notify(pool.serving())
        if pool.manifest.topics and NOTIFY_GRANT in pool.manifest.capabilities and calls_the_host(pool):
            next_host_request(pool.serving(), REACTION_SECONDS)


def _speak(pool: RunnerPool, provider: Provider) -> None:
    session = pool.serving()
    for language in provider.contribution["languages"][1:]:
        session.call(provider.method, samples.synthesis(provider.contribution, language=language))
    slow = session.request(provider.method, provider.params(session, 1) | {"speed": 0.5}, id=session.number())
    fast = session.request(provider.method, provider.params(session) | {"speed": 2})
    session.wait(slow)
    session.wait(fast)
    if pool.target.allows_long_requests(provider.contribution):
        speak_longest_text(pool, provider)


def _transcribe(pool: RunnerPool, provider: Provider) -> None:
    session = pool.serving()
    session.call(provider.method, samples.transcription(bytes(constants.ASR_RATE)) | {"hotwords": "café,station"})
    if provider.contribution["speculative"]:
        session.call(provider.method, provider.params(session) | {"mode": "speculative"})


def _query(pool: RunnerPool, provider: Provider) -> None:
    session = pool.serving()
    plant_memories(pool, session)
    for question in (*samples.QUESTIONS, None):
        query_items(session, question)
    if pool.manifest.has_memory:
        list_memories(session)
        session.call("memory.forget", {"refs": ["no-such-memory"]})
        session.call("memory.export", {})


def _notify(session: RunnerSession) -> None:
    session.change_config({})
    session.change_grants(session.grants)
    session.connection.notify("$/cancel", {"id": "never-sent"})
    session.connection.notify("conformance.unknown", {})
    session.ping()


@once_per_run
def _provoke_errors(pool: RunnerPool) -> None:
    """Draw errors and log lines from Runners that have a value in every secret, or the user's failing settings."""
    settings = pool.target.settings
    pool.shared()
    _provoke_errors_with(pool, settings.made_up)
    if settings.failing:
        _provoke_errors_with(pool, settings.failing)
    session = pool.launch(values=settings.made_up)
    session.checker.sending_invalid = True
    for provider in providers_of(pool.manifest):
        provider.begin(session)
    with suppress(RunnerFailure):
        session.call("initialize", session.initialize_params() | {"protocol": "unknown"}, pool.limits.start)
    pool.stop_own()


def _provoke_errors_with(pool: RunnerPool, values: Values) -> None:
    with suppress(RunnerFailure):
        session = pool.started(values=values)
        with suppress(RunnerFailure):
            _send_invalid_requests(session)
        if not session.connection.is_usable:
            pool.started(values=values)  # so that a shutdown is seen too


def _send_invalid_requests(session: RunnerSession) -> None:
    providers, made_up = list(providers_of(session.manifest)), session.target.settings.made_up
    for change in ({key: rotated(value) for key, value in made_up.items() if session.manifest.is_live(key)}, None):
        session.checker.sending_invalid = False
        deliver_variants(session)
        session.call("conformance.unknown", {}, session.limits.ping)
        session.checker.sending_invalid = True  # these settings may be ones under which no request can succeed
        for provider in providers:
            session.call(provider.method, provider.params(session))
        if change is not None:
            session.change_config(change)
    if session.manifest.has_memory:
        listed = items_of(session.call("memory.list", {"limit": 2}).result)
        session.call("memory.forget", {"refs": [item["ref"] for item in listed]})
    for provider in providers:
        for params in _invalid_params(provider, provider.params(session)):
            session.call(provider.method, params)
        session.abandon(provider.begin(session, samples.MEDIUM))
    session.call("initialize", session.initialize_params(), session.limits.ping)
    # Nothing waits for the answers to the rest, since a Runner may well not survive it.
    for response in samples.STRAY_RESPONSES:
        session.connection.send(response)
    for line in (samples.UNPARSABLE_LINES | samples.NOT_REQUESTS).values():
        session.connection.send_raw(line)
    for provider in providers:
        session.request(provider.method, [])
    session.listen(_LAST_LINES_SECONDS)


def _invalid_params(provider: Provider, valid: samples.Params) -> list[samples.Params]:
    if provider.contract == TTS_CONTRACT:
        odd = [valid | {"text": " "}, valid | {"language": "zxx"}, valid | {"deadline_ms": 1}]
        return [*odd, {}, *samples.invalid_syntheses(valid).values()]
    if provider.contract == ASR_CONTRACT:
        return [{}, *samples.invalid_transcriptions(valid).values()]
    return [{}]
