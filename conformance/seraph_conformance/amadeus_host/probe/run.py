"""One life of the probe's Runner, seen and steered from the suite."""

import base64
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

from seraph_conformance.amadeus_host.claims import Claims
from seraph_conformance.amadeus_host.waiting import comes_true, expect

Message = dict[str, Any]

SAMPLE_RATE = 16000
SOUND = b"\x01\x02" * 160


@dataclass(frozen=True)
class Launch:
    argv: list[str]
    env: dict[str, str]
    cwd: str
    prefix: str


@dataclass(frozen=True)
class Line:
    time: float
    from_host: bool
    raw: bytes
    message: Message
    """Empty if the line is not a JSON object."""


class Run:
    def __init__(self, relay: socket.socket, launch: Launch, claims: Claims) -> None:
        self.launch = launch
        self.lines: list[Line] = []
        self.started_at = time.monotonic()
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
    def messages(self) -> list[Message]:
        return [line.message for line in self.lines if line.from_host]

    def received(self, method: str) -> list[Message]:
        return [message for message in self.messages if message.get("method") == method]

    def params(self, method: str) -> list[Message]:
        return [message.get("params", {}) for message in self.received(method)]

    def times(self, method: str) -> list[float]:
        return [line.time for line in self.lines if line.from_host and line.message.get("method") == method]

    @property
    def setup(self) -> Message:
        """The params of `initialize`."""
        params: Message = self.expect("initialize").get("params", {})
        return params

    def path(self, name: str) -> Path:
        paths = self.setup.get("paths", {})
        assert name in paths, f"initialize has no paths.{name}."
        return Path(paths[name])

    def expect(self, method: str, number: int = 1, after: float = 0) -> Message:
        """The `number`th message with this method, which is due `after` seconds from now at the latest."""
        what = f"the Host to send {method}" + (f" number {number}" if number > 1 else "")
        expect(lambda: len(self.received(method)) >= number or self.ended, what, after + self._claims.patience)
        assert len(self.received(method)) >= number, f"The Runner was ended while it waited for {what}."
        return self.received(method)[number - 1]

    def expect_at_most(self, method: str, limit: float, complaint: str) -> None:
        """With more calls under way than `limit`, see that the Host holds the rest back."""
        self.expect(method)
        comes_true(lambda: len(self.received(method)) >= limit, self._claims.patience)
        assert not comes_true(lambda: len(self.received(method)) > limit, self._claims.settle), complaint

    def expect_cancel(self, request: Message, after: float = 0) -> None:
        what = f"the Host to send $/cancel for its {request['method']} request"
        expect(lambda: self.is_cancelled(request) or self.ended, what, after + self._claims.patience)
        assert self.is_cancelled(request), f"The Runner was ended while it waited for {what}."

    def is_cancelled(self, request: Message) -> bool:
        return any(params.get("id") == request["id"] for params in self.params("$/cancel"))

    def expect_end(self, after: float = 0) -> None:
        expect(lambda: self.ended, "the Host to end the Runner's process", after + self._claims.patience)

    # What the probe does

    def send(self, **message: Any) -> None:
        message = {"jsonrpc": "2.0", **message}
        text = json.dumps(message)
        with self._writing:
            self.lines.append(Line(time.monotonic(), False, text.encode(), message))
            self._order("stdout", text)

    def notify(self, method: str, **params: Any) -> None:
        self.send(method=method, params=params)

    def reply(self, request: Message, **result: Any) -> None:
        self.send(id=request.get("id"), result=result)

    def reject(self, request: Message, code: int, text: str, **data: Any) -> None:
        self.send(id=request.get("id"), error={"code": code, "message": text} | ({"data": data} if data else {}))

    def ask(self, method: str, **params: Any) -> Message:
        """Send the Host a request and return its response."""
        response = self._try_asking(method, params)
        assert response is not None, f"The Host did not answer the Runner's {method} request."
        return response

    def catch_up(self) -> None:
        """Return once the Host has read all that the probe has written, shown by its answer to one more request."""
        self._try_asking("probe.catch_up", {})

    def _try_asking(self, method: str, params: Message) -> Message | None:
        own_id = f"probe-{next(self._ids)}"

        def response() -> Message | None:
            return next((seen for seen in self.messages if seen.get("id") == own_id and "method" not in seen), None)

        self.send(id=own_id, method=method, params=params)
        comes_true(lambda: response() or self.ended, self._claims.patience)
        return response()

    def send_chunk(self, request: Message, seq: int, pcm: bytes = SOUND, sample_rate: int = SAMPLE_RATE) -> None:
        audio = base64.b64encode(pcm).decode()
        self.notify("tts.chunk", request_id=request.get("id"), seq=seq, sample_rate=sample_rate, pcm_s16le=audio)

    def finish_speech(self, request: Message, chunks: int) -> None:
        self.reply(request, chunks=chunks, duration_ms=chunks * len(SOUND) / 2 / SAMPLE_RATE * 1000)

    def speak(self, request: Message) -> None:
        self.send_chunk(request, 0)
        self.finish_speech(request, chunks=1)

    def register(self, request: Message, contributions: Sequence[Message]) -> None:
        self.reply(request, sdk={"name": "seraph-kit-probe", "version": "0.1.0"}, contributions=list(contributions))

    def report_health(self, registration: Message, health: str = "ready", detail: str = "") -> None:
        self.notify(
            "contribution.health", kind=registration["kind"], id=registration["id"], health=health, detail=detail
        )

    def write_stderr(self, text: str) -> None:
        self._order("stderr", text)

    def set_reading(self, reading: bool) -> None:
        """Stop reading stdin after the next line, as a stuck Runner would, or go on."""
        self._order("read", reading)

    def dig_in(self) -> None:
        """Ignore SIGTERM from now on, and start a child process."""
        self._order("dig_in", None)

    def exit(self, status: int) -> float:
        """Returns a moment before the process ended."""
        moment = time.monotonic()
        self._order("exit", status)
        return moment

    def _order(self, order: str, value: object) -> None:
        # An order to a process that is gone has no effect, which is what the checks go on to observe.
        with self._writing, contextlib.suppress(OSError):
            self._relay.sendall(json.dumps([order, value]).encode() + b"\n")
