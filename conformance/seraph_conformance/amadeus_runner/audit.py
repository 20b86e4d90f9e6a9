"""Follows one Runner's wire, line by line, and judges the rules that hold on every exchange."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from seraph_conformance.amadeus_protocol import constants, messages
from seraph_conformance.amadeus_protocol.connection import TranscriptEntry
from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_protocol.messages import schema_errors
from seraph_conformance.amadeus_protocol.wire import Line, LineError, Message, Notification, Request, Response
from seraph_conformance.amadeus_runner.leaks import Secrets
from seraph_conformance.amadeus_runner.manifest import Manifest
from seraph_conformance.amadeus_runner.streams import Breach, Stream

STRAY_ID = "stray"
"""Begins the id of whatever the suite sends that is no request."""

_LINE_RULES = {LineError.FRAMING: "RPC-01", LineError.SIZE: "RPC-02"}


@dataclass
class _Open:
    request: Request
    grants: list[str]
    lawful: bool
    cancelled: bool = False
    stream: Stream = field(default_factory=Stream)


class Audit:
    """While `provoking`, the suite breaks the protocol itself, and only the form of the answers is judged."""

    def __init__(self, manifest: Manifest, secrets: Secrets) -> None:
        self.provoking = False
        self._manifest = manifest
        self._secrets = secrets
        self._open: dict[str, _Open] = {}
        self._answered: set[str] = set()
        self._own_ids: set[str] = set()
        self._known = {(each["kind"], each["id"]) for each in manifest.contributions}
        self._initialized = False
        self._sent_nonsense = False
        self._last_notification: str | None = None
        self._grants: list[str] = []
        # A revoked grant counts as gone only once the Runner has answered something sent after the revocation.
        self._may_notify = False

    def observe(self, entry: TranscriptEntry) -> list[Breach]:
        if entry.sent:
            self._note(entry.line.message)
            return []
        return list(self._judge(entry.line))

    def _note(self, message: Message | None) -> None:
        if message is None:
            self._sent_nonsense = True
        if not isinstance(message, Request | Notification):
            return
        params = message.params if isinstance(message.params, dict) else {}
        if message.method in ("initialize", "config.changed"):
            self._secrets.add(params.get("secrets", {}))
        if message.method in ("initialize", "grants.changed"):
            self._grants = params.get("grants", self._grants)
            self._may_notify |= constants.NOTIFY_GRANT in self._grants
        if isinstance(message, Request):
            self._open[str(message.id)] = _Open(message, self._grants, lawful=not self.provoking)
            return
        self._last_notification = message.method
        if message.method == "$/cancel" and (target := self._open.get(str(params.get("id")))):
            target.cancelled = True

    def _judge(self, line: Line) -> Iterator[Breach]:
        for kind, text in line.errors:
            if kind in _LINE_RULES:
                yield _LINE_RULES[kind], f"A line on stdout {text}."
        if isinstance(line.message, Response):
            yield from self._response(line.message, line)
        elif isinstance(line.message, Request):
            yield from self._request(line.message)
        elif isinstance(line.message, Notification):
            yield from self._notification(line.message)

    def _response(self, response: Response, line: Line) -> Iterator[Breach]:
        if response.error is not None:
            yield from self._error(response)
        asked = self._open.pop(str(response.id), None)
        if asked is None:
            yield from self._unasked(response)
            return
        self._answered.add(str(response.id))
        if asked.grants is self._grants:
            self._may_notify = constants.NOTIFY_GRANT in self._grants
        method = asked.request.method
        if type(response.id) is not type(asked.request.id):
            yield "RPC-03", f"The request with id {_shown(asked.request.id)} was answered as {_shown(response.id)}."
        shape = [text for kind, text in line.errors if kind is LineError.RESPONSE]
        yield from (("RPC-03", f"The response to `{method}` {text}.") for text in shape)
        self._initialized |= method == "initialize" and response.ok
        if response.ok and not shape:
            yield from self._result(asked, response.result)

    def _unasked(self, response: Response) -> Iterator[Breach]:
        if str(response.id) in self._answered:
            yield "RPC-03", f"The request with id {_shown(response.id)} was answered twice."
        elif response.id is not None:
            if not str(response.id).startswith(STRAY_ID) and _shown(response.id) not in self._own_ids:
                yield "RPC-03", f"A response has the id {_shown(response.id)}, which no request had."
        elif self.provoking or (
            self._sent_nonsense and response.code in (ErrorCode.PARSE_ERROR, ErrorCode.INVALID_REQUEST)
        ):
            return
        elif self._last_notification:
            yield "RPC-04", f"A response without an id followed the notification `{self._last_notification}`."
        else:
            yield "RPC-03", "A response lacks the id of its request."

    def _error(self, response: Response) -> Iterator[Breach]:
        if key := self._secrets.key_in(response.error):
            yield "RPC-21", f"An error holds the value of the secret `{key}`."
        if response.code == ErrorCode.CONTRIBUTION_ERROR:
            for _, sentence in schema_errors(messages.ContributionErrorData, (response.error or {}).get("data") or {})[
                :1
            ]:
                yield "RPC-31", f"In the `data` of a -32010 error, {sentence}."

    def _result(self, asked: _Open, result: Any) -> Iterator[Breach]:
        method = asked.request.method
        if method == "tts.synthesize":
            yield from asked.stream.finish(result, audio_is_owed=asked.lawful and not asked.cancelled)
        elif method in messages.RESULTS and asked.lawful:
            for route, sentence in schema_errors(messages.RESULTS[method], result):
                yield _result_rule(method, route), f"In the result of {method}, {sentence}."
        if method == "initialize":
            self._known |= {(each.get("kind"), each.get("id")) for each in registrations(result)}

    def _request(self, request: Request) -> Iterator[Breach]:
        if _shown(request.id) in self._own_ids:
            yield "RPC-17", f"The Runner used the id {_shown(request.id)} for two of its requests."
        self._own_ids.add(_shown(request.id))
        if request.method != constants.NOTIFY_METHOD:
            yield "RPC-33", f"The Runner sent the request {_shown(request.method)}, which Hosts do not offer."
            return
        for _, sentence in schema_errors(messages.NotifyParams, request.params):
            yield "RPC-33", f"In the params of {request.method}, {sentence}."
        if not self._may_notify:
            yield "EVT-05", f"The Runner called {request.method} while it did not hold {constants.NOTIFY_GRANT}."

    def _notification(self, notification: Notification) -> Iterator[Breach]:
        params = notification.params if isinstance(notification.params, dict) else {}
        request_id = params.get("request_id")
        if notification.method == "ready" and not self._initialized:
            yield "RPC-07", "`ready` came before the result of `initialize`."
        elif notification.method == "contribution.health":
            yield from self._health(params)
        elif str(request_id) in self._answered and str(request_id) not in self._open:
            yield "RPC-16", f"{_shown(notification.method)} for request {_shown(request_id)} came after its response."
        elif notification.method == "tts.chunk":
            yield from self._chunk(params)

    def _chunk(self, params: dict[str, Any]) -> Iterator[Breach]:
        request_id = params.get("request_id")
        asked = self._open.get(str(request_id))
        if asked is None or asked.request.method != "tts.synthesize":
            yield "TTS-02", f"A chunk has the `request_id` {_shown(request_id)}, which is no open synthesis."
            # It is counted for the only request that it can belong to, so that one mistake gives one finding.
            candidates = [each for each in self._open.values() if each.request.method == "tts.synthesize"]
            asked = candidates[0] if len(candidates) == 1 else None
        elif type(request_id) is not type(asked.request.id):
            yield "TTS-02", f"A chunk for request {_shown(asked.request.id)} names it as {_shown(request_id)}."
        if asked is not None:
            yield from asked.stream.add(params)

    def _health(self, params: dict[str, Any]) -> Iterator[Breach]:
        if key := self._secrets.key_in(params):
            yield "RPC-22", f"A health report holds the value of the secret `{key}`."
        errors = schema_errors(messages.HealthReport, params)
        yield from (("RPC-09", f"In a health report, {sentence}.") for _, sentence in errors)
        if not errors and (params["kind"], params["id"]) not in self._known:
            yield "RPC-09", f"A health report names {params['kind']} {_shown(params['id'])}, which is not registered."


def registrations(result: object) -> list[dict[str, str]]:
    """The entries of an `initialize` result, as far as they can be made out."""
    entries = result.get("contributions") if isinstance(result, dict) else None
    return [
        {name: value for name, value in entry.items() if isinstance(value, str)} if isinstance(entry, dict) else {}
        for entry in (entries if isinstance(entries, list) else [])
    ]


def _result_rule(method: str, route: tuple[int | str, ...]) -> str:
    if method == "context.query":
        return "CTX-01" if len(route) < 2 else "CTX-02" if route[2:3] in ((), ("text",), ("ref",)) else "CTX-03"
    if method == "initialize":
        return "RPC-06" if route[:1] == ("contributions",) and len(route) > 1 else "RPC-05"
    rules = {"asr.transcribe": "ASR-01", "memory.list": "MEM-02", "memory.forget": "MEM-04", "memory.export": "MEM-08"}
    return rules[method]


def _shown(value: object) -> str:
    return json.dumps(value)
