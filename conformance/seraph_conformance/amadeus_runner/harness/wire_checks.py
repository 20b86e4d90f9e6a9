"""Judges the rules that hold on every line a Runner writes: transcript entries in, violations out, and no I/O."""

import base64
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from seraph_conformance.amadeus_protocol import constants, messages
from seraph_conformance.amadeus_protocol.connection import TranscriptEntry
from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_protocol.messages import SynthesizeResult, TtsChunk, duration_ms, schema_errors
from seraph_conformance.amadeus_protocol.package import RunnerManifest
from seraph_conformance.amadeus_protocol.settings import SentSecrets
from seraph_conformance.amadeus_protocol.wire import (
    Line,
    LineError,
    Message,
    Notification,
    Request,
    Response,
    as_array,
    as_object,
)
from seraph_conformance.amadeus_runner.harness.audio import file_format

Violation = tuple[str, str]
"""A requirement's id and what was wrong."""

STRAY_ID = "stray"
"""Begins the id of whatever the suite sends that is no request."""

_LINE_RULES = {LineError.FRAMING: "RPC-01", LineError.SIZE: "RPC-02"}
_CHUNK_RULES = {"request_id": "TTS-02", "seq": "TTS-02", "sample_rate": "TTS-03", "pcm_s16le": "TTS-04"}
_RESULT_RULES = {"chunks": "TTS-06", "duration_ms": "TTS-07"}


@dataclass
class AudioStream:
    """The audio of one synthesis so far. What follows from one error in it is not reported as another."""

    chunks: int = 0
    pcm_bytes: int = 0
    sample_rate: int | None = None
    in_order: bool = True
    measurable: bool = True

    def add(self, params: dict[str, Any]) -> Iterator[Violation]:
        invalid = {str(route[0]): sentence for route, sentence in schema_errors(TtsChunk, params)}
        for name, sentence in invalid.items():
            yield _CHUNK_RULES[name], f"In a tts.chunk, {sentence}."
        if "seq" not in invalid and params["seq"] != self.chunks and self.in_order:
            self.in_order = False
            yield "TTS-02", f"Expected the chunk with `seq` {self.chunks}, but got {params['seq']}."
        self.chunks += 1
        if "sample_rate" not in invalid and self.sample_rate not in (None, params["sample_rate"]):
            invalid["sample_rate"] = "changed"
            yield "TTS-03", f"`sample_rate` went from {self.sample_rate} to {params['sample_rate']} within a request."
        if invalid.keys() & {"sample_rate", "pcm_s16le"}:
            self.measurable = False
            return
        self.sample_rate = params["sample_rate"]
        size = len(params["pcm_s16le"].rstrip("=")) * 3 // 4
        self.pcm_bytes += size
        if kind := file_format(base64.b64decode(params["pcm_s16le"][:64])):
            yield "TTS-04", f"A chunk begins with the header of a {kind} file. Send the bare samples."
        if not size:
            yield "TTS-05", "A chunk holds no audio; the experimental Host fails the utterance for it."

    def finish(self, result: object, audio_is_owed: bool) -> Iterator[Violation]:
        invalid = set()
        for route, sentence in schema_errors(SynthesizeResult, as_object(result)):
            invalid.add(route[0])
            yield _RESULT_RULES[str(route[0])], f"In the result of tts.synthesize, {sentence}."
        if audio_is_owed and self.measurable and not self.pcm_bytes:
            yield "TTS-01", "A synthesis succeeded without any audio. A backend that has none must answer -32010."
        if not isinstance(result, dict):
            return
        if "chunks" not in invalid and result["chunks"] != self.chunks:
            yield "TTS-06", f"The result counts {result['chunks']} chunks, but {self.chunks} came before it."
        if "duration_ms" not in invalid and self.measurable:
            actual = duration_ms(self.pcm_bytes, self.sample_rate or 1)
            if abs(result["duration_ms"] - actual) > max(1, actual / 100):
                yield "TTS-07", f"`duration_ms` is {result['duration_ms']}, but the audio lasts {actual:.1f} ms."


@dataclass
class _OpenRequest:
    request: Request
    grants: list[str]
    valid: bool
    cancelled: bool = False
    stream: AudioStream = field(default_factory=AudioStream)


class WireChecker:
    """Checks one Runner's transcript, an entry at a time, since a transcript keeps only its latest entries.

    Set `sending_invalid` while the suite breaks the protocol itself. Then only the form of the answers is judged.
    """

    def __init__(self, manifest: RunnerManifest, secrets: SentSecrets) -> None:
        self.sending_invalid = False
        self._manifest = manifest
        self._secrets = secrets
        self._open: dict[str, _OpenRequest] = {}
        self._answered: set[str] = set()
        self._own_ids: set[str] = set()
        self._known = {(each["kind"], each["id"]) for each in manifest.contributions}
        self._initialized = False
        self._sent_junk = False
        self._last_notification: str | None = None
        self._grants: list[str] = []
        # A revoked grant counts as gone only once the Runner has answered something sent after the revocation.
        self._may_notify = False

    def observe(self, entry: TranscriptEntry) -> list[Violation]:
        if entry.sent:
            self._note_sent(entry.line.message)
            return []
        return list(self._judge(entry.line))

    def _note_sent(self, message: Message | None) -> None:
        if message is None:
            self._sent_junk = True
        if not isinstance(message, Request | Notification):
            return
        params = as_object(message.params)
        if message.method in ("initialize", "config.changed"):
            self._secrets.add(params.get("secrets", {}))
        if message.method in ("initialize", "grants.changed"):
            self._grants = params.get("grants", self._grants)
            self._may_notify |= constants.NOTIFY_GRANT in self._grants
        if isinstance(message, Request):
            self._open[str(message.id)] = _OpenRequest(message, self._grants, valid=not self.sending_invalid)
            return
        self._last_notification = message.method
        if message.method == "$/cancel" and (target := self._open.get(str(params.get("id")))):
            target.cancelled = True

    def _judge(self, line: Line) -> Iterator[Violation]:
        for kind, text in line.errors:
            if kind in _LINE_RULES:
                yield _LINE_RULES[kind], f"A line on stdout {text}."
        if key := self._secrets.key_in(_content(line.message)):
            yield "RPC-37", f"A result or a request of the Runner holds the value of the secret `{key}`."
        if isinstance(line.message, Response):
            yield from self._response(line.message, line)
        elif isinstance(line.message, Request):
            yield from self._request(line.message)
        elif isinstance(line.message, Notification):
            yield from self._notification(line.message)

    def _response(self, response: Response, line: Line) -> Iterator[Violation]:
        if response.error is not None:
            yield from self._error(response)
        asked = self._open.pop(str(response.id), None)
        if asked is None:
            yield from self._unrequested(response)
            return
        self._answered.add(str(response.id))
        if asked.grants is self._grants:
            self._may_notify = constants.NOTIFY_GRANT in self._grants
        method = asked.request.method
        if type(response.id) is not type(asked.request.id):
            yield "RPC-03", f"The request with id {_quoted(asked.request.id)} was answered as {_quoted(response.id)}."
        shape = [text for kind, text in line.errors if kind is LineError.RESPONSE]
        yield from (("RPC-03", f"The response to `{method}` {text}.") for text in shape)
        self._initialized |= method == "initialize" and response.ok
        if response.ok and not shape:
            yield from self._result(asked, response.result)

    def _unrequested(self, response: Response) -> Iterator[Violation]:
        if str(response.id) in self._answered:
            yield "RPC-03", f"The request with id {_quoted(response.id)} was answered twice."
        elif response.id is not None:
            if not str(response.id).startswith(STRAY_ID) and _quoted(response.id) not in self._own_ids:
                yield "RPC-03", f"A response has the id {_quoted(response.id)}, which no request had."
        elif self.sending_invalid or (
            self._sent_junk and response.code in (ErrorCode.PARSE_ERROR, ErrorCode.INVALID_REQUEST)
        ):
            return
        elif self._last_notification:
            yield "RPC-04", f"A response without an id followed the notification `{self._last_notification}`."
        else:
            yield "RPC-03", "A response lacks the id of its request."

    def _error(self, response: Response) -> Iterator[Violation]:
        if key := self._secrets.key_in(response.error):
            yield "RPC-21", f"An error holds the value of the secret `{key}`."
        if response.code == ErrorCode.CONTRIBUTION_ERROR:
            for _, sentence in schema_errors(messages.ContributionErrorData, (response.error or {}).get("data") or {})[
                :1
            ]:
                yield "RPC-31", f"In the `data` of a -32010 error, {sentence}."

    def _result(self, asked: _OpenRequest, result: Any) -> Iterator[Violation]:
        method = asked.request.method
        if method == "tts.synthesize":
            yield from asked.stream.finish(result, audio_is_owed=asked.valid and not asked.cancelled)
        elif method in messages.RESULTS and asked.valid:
            for route, sentence in schema_errors(messages.RESULTS[method], result):
                yield _result_rule(method, route), f"In the result of {method}, {sentence}."
        if method == "initialize":
            self._known |= {(each.get("kind"), each.get("id")) for each in registrations(result)}

    def _request(self, request: Request) -> Iterator[Violation]:
        if _quoted(request.id) in self._own_ids:
            yield "RPC-17", f"The Runner used the id {_quoted(request.id)} for two of its requests."
        self._own_ids.add(_quoted(request.id))
        if request.method != constants.NOTIFY_METHOD:
            yield "RPC-33", f"The Runner sent the request {_quoted(request.method)}, which Hosts do not offer."
            return
        for _, sentence in schema_errors(messages.NotifyParams, request.params):
            yield "RPC-33", f"In the params of {request.method}, {sentence}."
        if not self._may_notify:
            yield "EVT-05", f"The Runner called {request.method} while it did not hold {constants.NOTIFY_GRANT}."

    def _notification(self, notification: Notification) -> Iterator[Violation]:
        params = as_object(notification.params)
        request_id = params.get("request_id")
        if notification.method == "ready" and not self._initialized:
            yield "RPC-07", "`ready` came before the result of `initialize`."
        elif notification.method == "contribution.health":
            yield from self._health(params)
        elif str(request_id) in self._answered and str(request_id) not in self._open:
            yield "RPC-16", f"{_quoted(notification.method)} for request {_quoted(request_id)} came after its response."
        elif notification.method == "tts.chunk":
            yield from self._chunk(params)

    def _chunk(self, params: dict[str, Any]) -> Iterator[Violation]:
        request_id = params.get("request_id")
        asked = self._open.get(str(request_id))
        if asked is None or asked.request.method != "tts.synthesize":
            yield "TTS-02", f"A chunk has the `request_id` {_quoted(request_id)}, which is no open synthesis."
            # It is counted for the only request that it can belong to, so that one mistake gives one finding.
            candidates = [each for each in self._open.values() if each.request.method == "tts.synthesize"]
            asked = candidates[0] if len(candidates) == 1 else None
        elif type(request_id) is not type(asked.request.id):
            yield "TTS-02", f"A chunk for request {_quoted(asked.request.id)} names it as {_quoted(request_id)}."
        if asked is not None:
            yield from asked.stream.add(params)

    def _health(self, params: dict[str, Any]) -> Iterator[Violation]:
        if key := self._secrets.key_in(params):
            yield "RPC-22", f"A health report holds the value of the secret `{key}`."
        errors = schema_errors(messages.HealthReport, params)
        yield from (("RPC-09", f"In a health report, {sentence}.") for _, sentence in errors)
        if not errors and (params["kind"], params["id"]) not in self._known:
            yield "RPC-09", f"A health report names {params['kind']} {_quoted(params['id'])}, which is not registered."


def registrations(result: object) -> list[dict[str, str]]:
    """The entries of an `initialize` result, as far as they can be made out."""
    entries = map(as_object, as_array(as_object(result).get("contributions")))
    return [{name: value for name, value in entry.items() if isinstance(value, str)} for entry in entries]


def _content(message: Message | None) -> object:
    if isinstance(message, Response):
        return message.result
    return message.params if isinstance(message, Request) else None


def _result_rule(method: str, route: tuple[int | str, ...]) -> str:
    if method == "context.query":
        return "CTX-01" if len(route) < 2 else "CTX-02" if route[2:3] in ((), ("text",), ("ref",)) else "CTX-03"
    if method == "initialize":
        return "RPC-06" if route[:1] == ("contributions",) and len(route) > 1 else "RPC-05"
    rules = {"asr.transcribe": "ASR-01", "memory.list": "MEM-02", "memory.forget": "MEM-04", "memory.export": "MEM-08"}
    return rules[method]


def _quoted(value: object) -> str:
    return json.dumps(value)
