"""One process of the probe's Runner: what the Host sent to it, and the means to make it answer."""

import contextlib
import itertools
import json
import socket
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seraph_conformance.amadeus_host.adapter import Claims
from seraph_conformance.amadeus_host.waiting import Condition, assert_never, expect, wait_until
from seraph_conformance.amadeus_protocol.messages import HOST_PARAMS, duration_ms, encode_pcm, schema_errors

RawMessage = dict[str, Any]

SAMPLE_RATE = 16000
SOUND = b"\x01\x02" * 160


@dataclass(frozen=True)
class Launch:
    argv: list[str]
    env: dict[str, str]
    cwd: str
    prefix: str
    has_sdk: bool
    """Whether the module that the Host launched exists."""
    sees_every_line: bool
    """False if the SDK ran first, and so kept to itself whatever came before `initialize`."""


@dataclass(frozen=True)
class ProbeLine:
    time: float
    from_host: bool
    raw: bytes
    message: RawMessage
    """Empty if the line is not a JSON object."""


class ProbeRun:
    def __init__(self, relay: socket.socket, launch: Launch, claims: Claims) -> None:
        self.launch = launch
        self.lines: list[ProbeLine] = []
        self.started_at = time.perf_counter()
        self.stdin_closed_at: float | None = None
        self.ended_at: float | None = None
        self._relay = relay
        self._claims = claims
        self._ids = itertools.count(1)
        self._writing = threading.RLock()

    # What the Host did

    @property
    def ended(self) -> bool:
        return self.ended_at is not None

    @property
    def messages(self) -> list[RawMessage]:
        return [line.message for line in self.lines if line.from_host]

    def received(self, method: str) -> list[RawMessage]:
        return [message for message in self.messages if message.get("method") == method]

    def params(self, method: str) -> list[RawMessage]:
        return [message.get("params", {}) for message in self.received(method)]

    def times(self, method: str) -> list[float]:
        return [line.time for line in self.lines if line.from_host and line.message.get("method") == method]

    @property
    def setup(self) -> RawMessage:
        """The params of `initialize`."""
        params: RawMessage = self.expect("initialize").get("params", {})
        return params

    def path(self, name: str) -> Path:
        paths = self.setup.get("paths", {})
        assert name in paths, f"initialize has no paths.{name}."
        return Path(paths[name])

    def expect(self, method: str, number: int = 1, after: float = 0) -> RawMessage:
        """The `number`th message with this method, which is due `after` seconds from now at the latest."""
        what = f"the Host to send {method}" + (f" number {number}" if number > 1 else "")
        self._expect_while_alive(lambda: len(self.received(method)) >= number, what, after)
        return self.received(method)[number - 1]

    def expect_at_most(self, method: str, limit: float, complaint: str) -> None:
        """With more calls under way than `limit`, see that the Host holds the rest back."""
        self.expect(method)
        wait_until(lambda: len(self.received(method)) >= limit, self._claims.patience)
        assert_never(lambda: len(self.received(method)) > limit, complaint, self._claims.settle)

    def expect_cancel(self, request: RawMessage, after: float = 0) -> None:
        what = f"the Host to send $/cancel for its {request['method']} request"
        self._expect_while_alive(lambda: self.is_cancelled(request), what, after)

    def is_cancelled(self, request: RawMessage) -> bool:
        return any(params.get("id") == request["id"] for params in self.params("$/cancel"))

    def expect_end(self, after: float = 0) -> None:
        expect(lambda: self.ended, "the Host to end the Runner's process", after + self._claims.patience)

    def _expect_while_alive(self, condition: Condition, what: str, after: float) -> None:
        expect(lambda: condition() or self.ended, what, after + self._claims.patience)
        assert condition(), f"The Runner was ended while it waited for {what}."

    # What the probe does

    def send(self, **message: Any) -> None:
        message = {"jsonrpc": "2.0", **message}
        text = json.dumps(message)
        with self._writing:
            self.lines.append(ProbeLine(time.perf_counter(), False, text.encode(), message))
            self._order("stdout", text)

    def notify(self, method: str, **params: Any) -> None:
        self.send(method=method, params=params)

    def reply(self, request: RawMessage, **result: Any) -> None:
        self.send(id=request.get("id"), result=result)

    def reject(self, request: RawMessage, code: int, text: str, **data: Any) -> None:
        self.send(id=request.get("id"), error={"code": code, "message": text} | ({"data": data} if data else {}))

    def ask(self, method: str, **params: Any) -> RawMessage:
        """Send the Host a request and return its response."""
        response = self._try_asking(method, params)
        assert response is not None, f"The Host did not answer the Runner's {method} request."
        return response

    def catch_up(self) -> None:
        """Return once the Host has read all that the probe has written, shown by its answer to one more request."""
        self._try_asking("probe.catch_up", {})

    def _try_asking(self, method: str, params: RawMessage) -> RawMessage | None:
        own_id = f"probe-{next(self._ids)}"

        def response() -> RawMessage | None:
            return next((seen for seen in self.messages if seen.get("id") == own_id and "method" not in seen), None)

        self.send(id=own_id, method=method, params=params)
        wait_until(lambda: response() or self.ended, self._claims.patience)
        return response()

    def send_chunk(self, request: RawMessage, seq: int, pcm: bytes = SOUND, sample_rate: int = SAMPLE_RATE) -> None:
        audio = encode_pcm(pcm)
        self.notify("tts.chunk", request_id=request.get("id"), seq=seq, sample_rate=sample_rate, pcm_s16le=audio)

    def finish_speech(self, request: RawMessage, chunks: int) -> None:
        self.reply(request, chunks=chunks, duration_ms=duration_ms(chunks * len(SOUND), SAMPLE_RATE))

    def speak(self, request: RawMessage) -> None:
        self.send_chunk(request, 0)
        self.finish_speech(request, chunks=1)

    def register(self, request: RawMessage, contributions: Sequence[RawMessage]) -> None:
        self.reply(request, sdk={"name": "seraph-kit-probe", "version": "0.1.0"}, contributions=list(contributions))

    def report_health(self, registration: RawMessage, health: str = "ready", detail: str = "") -> None:
        self.notify(
            "contribution.health", kind=registration["kind"], id=registration["id"], health=health, detail=detail
        )

    def write_stderr(self, text: str) -> None:
        self._order("stderr", text)

    def set_reading(self, reading: bool) -> None:
        """Stop reading stdin after the next line, as a stuck Runner would, or go on."""
        self._order("read", reading)

    def resist_stopping(self) -> None:
        """Ignore SIGTERM from now on, and start a child process."""
        self._order("resist_stopping", None)

    def exit(self, status: int) -> float:
        """Returns a moment before the process ended."""
        moment = time.perf_counter()
        self._order("exit", status)
        return moment

    def _order(self, order: str, value: object) -> None:
        # An order to a process that is gone has no effect, which is what the checks go on to observe.
        with self._writing, contextlib.suppress(OSError):
            self._relay.sendall(json.dumps([order, value]).encode() + b"\n")


def assert_shape(message: RawMessage) -> None:
    """Assert that a message from the Host fits the protocol's model of it."""
    method = message["method"]
    found = [sentence for _, sentence in schema_errors(HOST_PARAMS[method], message.get("params"))]
    assert not found, f"In {method}, {'; '.join(found[:3])}."
