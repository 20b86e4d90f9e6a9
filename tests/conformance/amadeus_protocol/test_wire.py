"""Reading lines, and the models against the recorded wire of the Amadeus SDK."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seraph_conformance.amadeus_protocol import messages
from seraph_conformance.amadeus_protocol.connection import TranscriptEntry
from seraph_conformance.amadeus_protocol.constants import MAX_LINE_BYTES
from seraph_conformance.amadeus_protocol.package import RunnerManifest
from seraph_conformance.amadeus_protocol.settings import SentSecrets
from seraph_conformance.amadeus_protocol.wire import LineError, Notification, Request, Response, encode, parse_line
from seraph_conformance.amadeus_runner.harness.wire_checks import WireChecker

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)

NAMES = st.sampled_from(
    [*messages.TtsChunk.model_fields, "jsonrpc", "id", "method", "result", "error", "kind", "items", "contributions"]
)
SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=6)
)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner), max_leaves=8)
IDS = st.integers() | st.text(max_size=6)


@seeded
@given(
    st.builds(Request, IDS, st.text(), VALUES)
    | st.builds(Notification, st.text(), VALUES)
    | st.builds(Response, IDS, VALUES)
)
def test_what_is_written_is_read_back(message):
    line = parse_line(encode(message))
    assert (line.message, line.errors) == (message, ())


@seeded
@given(st.binary(max_size=40) | VALUES.map(lambda value: json.dumps(value).encode() + b"\n"))
def test_any_line_gives_a_message_or_a_flaw(raw):
    line = parse_line(raw)
    assert line.message or line.errors


@seeded
@given(st.sampled_from(sorted(messages.RESULTS.keys() - messages.RUNNER_PARAMS.keys())), VALUES)
def test_any_answer_is_judged_without_a_crash(method, value):
    checker = WireChecker(RunnerManifest({"contributes": {}}), SentSecrets())
    checker.observe(TranscriptEntry(0, True, parse_line(encode(Request(1, method, {})))))
    chunk = {"request_id": 1, **value} if isinstance(value, dict) else value
    answers = [Notification("tts.chunk", chunk), Notification("contribution.health", value), Response(1, value)]
    violations = [
        violation
        for answer in answers
        for violation in checker.observe(TranscriptEntry(0, False, parse_line(encode(answer))))
    ]
    assert "RPC-09" in dict(violations)


@pytest.mark.parametrize(
    ("raw", "kind", "is_salvaged"),
    [
        (b"\n", LineError.FRAMING, False),
        (b"[]\n", LineError.FRAMING, False),
        (b"[" * 100_000 + b"\n", LineError.FRAMING, False),
        (b'{"jsonrpc":"2.0"}\n', LineError.FRAMING, False),
        (b'{"jsonrpc":"2.0","id":true,"result":1}\n', LineError.FRAMING, False),
        (b'{"jsonrpc":"2.0","id":1,"result":NaN}\n', LineError.FRAMING, True),
        (b'{"jsonrpc":"2.0","id":1,"result":"\xe9"}\n', LineError.FRAMING, True),
        (b'\xef\xbb\xbf{"jsonrpc":"2.0","method":"ready"}\n', LineError.FRAMING, True),
        (b'Loading...{"jsonrpc":"2.0","method":"ready"}\n', LineError.FRAMING, True),
        (b'{"jsonrpc":2.0,"method":"ready"}\n', LineError.FRAMING, True),
        (b'{"jsonrpc":"2.0","id":1}\n', LineError.RESPONSE, True),
        (b'{"jsonrpc":"2.0","id":1,"error":{"code":"1","message":""}}\n', LineError.RESPONSE, True),
    ],
    ids=lambda value: repr(value)[:50],
)
def test_spoilt_line_has_one_flaw(raw, kind, is_salvaged):
    line = parse_line(raw)
    assert ([found for found, _ in line.errors], line.message is not None) == ([kind], is_salvaged)


def test_the_newline_counts_towards_the_limit():
    padded = encode(Notification("ready"))[:-1].ljust(MAX_LINE_BYTES - 1)
    assert parse_line(padded + b"\n").errors == ()
    assert [kind for kind, _ in parse_line(padded + b" \n").errors] == [LineError.SIZE]


def test_recorded_wire_fits_the_models(shared):
    checked, methods = 0, {}
    for record in map(json.loads, (shared / "protocol/amadeus-runner-transcript.jsonl").read_text().splitlines()):
        if "message" not in record:
            continue
        line = parse_line(json.dumps(record["message"]).encode() + b"\n")
        message = line.message
        assert not line.errors
        if isinstance(message, Request):
            methods[record["scenario"], message.id] = message.method
        if isinstance(message, Response):
            method = methods.get((record["scenario"], message.id)) if message.ok else None
            model, value = messages.RESULTS.get(method), message.result
        else:
            valid = messages.HOST_PARAMS if record["scenario"] in ("happy-path", "cancel") else {}
            model, value = (messages.RUNNER_PARAMS | valid).get(message.method), message.params
        if model:
            assert not messages.schema_errors(model, value), record
            checked += 1
    assert checked > 80
