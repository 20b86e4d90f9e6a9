"""What a Runner does when the Host breaks the protocol."""

from __future__ import annotations

import json

from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_protocol.wire import Response
from seraph_conformance.amadeus_runner.audit import STRAY_ID
from seraph_conformance.amadeus_runner.bench import Bench
from seraph_conformance.amadeus_runner.checks.support import assert_alive, assert_refused, bench_fixture, undisturbed  # noqa: F401
from seraph_conformance.amadeus_runner.session import Session, outcome
from seraph_conformance.amadeus_runner.work import works_of
from seraph_conformance.core import Group, skip

bad_input = Group("bad input")

_WRONG_TYPES = {
    "tts.synthesize": {"text": 5},
    "asr.transcribe": {"pcm_s16le": 5},
}


def _answer_to(session: Session, line: bytes, what: str) -> Response:
    session.audit.provoking = True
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
def test_unparsable_line(bench: Bench) -> None:
    session = bench.responsive()
    lines = {
        "plain text": b"not json",
        "unfinished JSON": b'{"jsonrpc":"2.0","method"',
        "bytes that are not UTF-8": b"{\xff\xfe",
    }
    for what, line in lines.items():
        answer = _answer_to(session, line, f"a line of {what}")
        assert answer.code == ErrorCode.PARSE_ERROR, f"Expected error -32700 for {what}, but got {outcome(answer)}."
        raw = next(entry.line.raw for entry in session.connection.transcript if entry.line.message is answer)
        assert answer.id is None, f"Expected a null id in the error for {what}, but it is {answer.id!r}."
        assert b'"id"' in raw, f"Expected a null id in the error for {what}, but it has no `id`."


@bad_input.should(
    "RPC-25", "JSON that is no request gets error -32600 or -32700, and the Runner carries on.", basis="Core §6.6"
)
def test_invalid_request(bench: Bench) -> None:
    session = bench.responsive()
    values = {
        "an empty array": [],
        "a number": 42,
        "null": None,
        "a request without `jsonrpc`": {"id": f"{STRAY_ID}-1", "method": "$/ping"},
        "a JSON-RPC 1.0 request": {"jsonrpc": "1.0", "id": f"{STRAY_ID}-2", "method": "$/ping"},
    }
    for what, value in values.items():
        answer = _answer_to(session, json.dumps(value).encode(), what)
        accepted = (ErrorCode.INVALID_REQUEST, ErrorCode.PARSE_ERROR)
        assert answer.code in accepted, f"Expected error -32600 for {what}, but got {outcome(answer)}."


@bad_input.should("RPC-26", "Params of the wrong shape get error -32602, and the Runner carries on.", basis="Core §6.6")
def test_params_of_the_wrong_shape(bench: Bench) -> None:
    works = bench.any_work()
    session = bench.responsive()
    for work in works:
        assert_refused(session, work.method, [], f"{work.method} with an array as its params")
        if wrong := _WRONG_TYPES.get(work.method):
            assert_refused(session, work.method, work.params(session) | wrong, f"a number as `{next(iter(wrong))}`")
    if not works:
        session = bench.launch()
        assert_refused(session, "initialize", [], "`initialize` with an array as its params")
    assert_alive(session, "params of the wrong shape")


@bad_input.should("RPC-34", "A response to nothing that the Runner asked is ignored.", basis="JSON-RPC 2.0")
def test_stray_response(bench: Bench) -> None:
    session = bench.responsive()
    session.audit.provoking = True
    with undisturbed(session, "a stray response"):
        session.connection.send(Response(f"{STRAY_ID}-3", {}))
        session.connection.send(Response(f"{STRAY_ID}-4", error={"code": ErrorCode.INTERNAL_ERROR, "message": "stray"}))


@bad_input.should("RPC-27", "A contribution's request before `initialize` gets error -32002.", basis="Core §6.6")
def test_work_before_initialize(bench: Bench) -> None:
    works = list(works_of(bench.manifest)) or skip("no contribution of this package takes requests")
    bench.shared()
    session = bench.launch()
    for work in works:
        what = f"{work.method} before `initialize`"
        assert_refused(session, work.method, work.params(session), what, ErrorCode.NOT_READY)


@bad_input.should(
    "RPC-28", "An unknown `protocol`, or a second `initialize`, gets an error.", basis="The SDK's behaviour"
)
def test_wrong_initialize(bench: Bench) -> None:
    for what, session, change in (
        ("a second `initialize`", bench.shared(), {}),
        ("an unknown `protocol`", bench.launch(), {"protocol": "amadeus.extension-rpc/v999"}),
    ):
        session.audit.provoking = True
        response = session.call("initialize", session.initialize_params() | change, bench.limits.start)
        if response.ok:
            session.connection.close()  # its state is now anyone's guess
        assert not response.ok, f"Expected an error for {what}, but it was accepted."
