"""What a Runner does when the Host breaks the protocol."""

from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_protocol.wire import Response
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.assertions import (
    assert_alive,
    assert_refused,
    require_pings,
    undisturbed,
)
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool
from seraph_conformance.amadeus_runner.harness.providers import providers_of, require_providers
from seraph_conformance.amadeus_runner.harness.session import RunnerSession, describe_response
from seraph_conformance.core import Group

bad_input = Group("bad input")

_WRONG_TYPES = {"tts.synthesize": {"text": 5}, "asr.transcribe": {"pcm_s16le": 5}}


def _answer_to(session: RunnerSession, line: bytes, what: str) -> Response:
    session.checker.sending_invalid = True
    since = session.connection.now
    session.connection.send_raw(line)
    session.wait_until(lambda: session.responses(since), session.limits.ping)
    answers = session.responses(since)
    assert answers, f"Expected an error for {what}, but the Runner {session.connection.ended or 'sent none'}."
    assert_alive(session, what)
    return answers[0]


@bad_input.should(
    "RPC-24",
    "A line that cannot be parsed gets error -32700 with a null id, and the Runner carries on.",
    basis="Core §6.6",
)
def test_unparsable_line(runner_pool: RunnerPool) -> None:
    session = require_pings(runner_pool)
    for what, line in samples.UNPARSABLE_LINES.items():
        answer = _answer_to(session, line, f"a line of {what}")
        assert answer.code == ErrorCode.PARSE_ERROR, (
            f"Expected error -32700 for {what}, but got {describe_response(answer)}."
        )
        raw = next(entry.line.raw for entry in session.connection.transcript if entry.line.message is answer)
        assert answer.id is None, f"Expected a null id in the error for {what}, but it is {answer.id!r}."
        assert b'"id"' in raw, f"Expected a null id in the error for {what}, but it has no `id`."


@bad_input.should(
    "RPC-25", "JSON that is no request gets error -32600 or -32700, and the Runner carries on.", basis="Core §6.6"
)
def test_invalid_request(runner_pool: RunnerPool) -> None:
    session = require_pings(runner_pool)
    for what, line in samples.NOT_REQUESTS.items():
        answer = _answer_to(session, line, what)
        accepted = (ErrorCode.INVALID_REQUEST, ErrorCode.PARSE_ERROR)
        assert answer.code in accepted, f"Expected error -32600 for {what}, but got {describe_response(answer)}."


@bad_input.should("RPC-26", "Params of the wrong shape get error -32602, and the Runner carries on.", basis="Core §6.6")
def test_params_of_the_wrong_shape(runner_pool: RunnerPool) -> None:
    providers = require_providers(runner_pool) if any(providers_of(runner_pool.manifest)) else []
    session = require_pings(runner_pool)
    for provider in providers:
        assert_refused(session, provider.method, [], f"{provider.method} with an array as its params")
        if wrong := _WRONG_TYPES.get(provider.method):
            assert_refused(
                session, provider.method, provider.params(session) | wrong, f"a number as `{next(iter(wrong))}`"
            )
    if not providers:
        session = runner_pool.launch()
        assert_refused(session, "initialize", [], "`initialize` with an array as its params")
    assert_alive(session, "params of the wrong shape")


@bad_input.should("RPC-34", "A response to nothing that the Runner asked is ignored.", basis="JSON-RPC 2.0")
def test_stray_response(runner_pool: RunnerPool) -> None:
    session = require_pings(runner_pool)
    session.checker.sending_invalid = True
    with undisturbed(session, "a stray response"):
        for response in samples.STRAY_RESPONSES:
            session.connection.send(response)


@bad_input.should("RPC-27", "A contribution's request before `initialize` gets error -32002.", basis="Core §6.6")
def test_work_before_initialize(runner_pool: RunnerPool) -> None:
    providers = require_providers(runner_pool)
    session = runner_pool.launch()
    for provider in providers:
        what = f"{provider.method} before `initialize`"
        assert_refused(session, provider.method, provider.params(session), what, ErrorCode.NOT_READY)


@bad_input.should(
    "RPC-28", "An unknown `protocol`, or a second `initialize`, gets an error.", basis="The SDK's behaviour"
)
def test_wrong_initialize(runner_pool: RunnerPool) -> None:
    for what, session, change in (
        ("a second `initialize`", runner_pool.shared(), {}),
        ("an unknown `protocol`", runner_pool.launch(), {"protocol": "amadeus.extension-rpc/v999"}),
    ):
        session.checker.sending_invalid = True
        response = session.call("initialize", session.initialize_params() | change, runner_pool.limits.start)
        if response.ok:
            session.connection.close()  # its state is now anyone's guess
        assert not response.ok, f"Expected an error for {what}, but it was accepted."
