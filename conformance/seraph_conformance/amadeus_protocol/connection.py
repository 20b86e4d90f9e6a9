"""The Host's end of a Runner's stdio. Threads do the reading and writing, so no Runner can block the caller."""

import itertools
import queue
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from seraph_conformance.amadeus_protocol.constants import MAX_LINE_BYTES
from seraph_conformance.amadeus_protocol.wire import (
    Line,
    Message,
    Notification,
    Request,
    RequestId,
    Response,
    encode,
    is_request_id,
    parse_line,
)
from seraph_conformance.core.processes import ProcessTree

# A line somewhat over the limit is still read whole, so that its message can be judged apart from its size.
_MAX_READ_BYTES = 3 * MAX_LINE_BYTES
_STDERR_BYTES = 64 * 1024
_DRAIN_SECONDS = 1.0
_TRANSCRIPT_ENTRIES = 2000
_TRANSCRIPT_BYTES = 16 * 1024 * 1024
_AUDIO = re.compile(r'("pcm_s16le"\s*:\s*"[A-Za-z0-9+/]{16})([A-Za-z0-9+/=]{32,})"')


@dataclass(frozen=True)
class TranscriptEntry:
    """One line, `seconds` after the process started."""

    seconds: float
    sent: bool
    line: Line

    @property
    def text(self) -> str:
        """The line as it was written, with audio cut short."""
        text = self.line.raw.decode("utf-8", "backslashreplace").rstrip("\r\n")
        return _AUDIO.sub(lambda match: f'{match[1]}... ({len(match[2]):,} more)"', text)


class Transcript:
    """The latest entries. Older ones are let go, so that a flood cannot use up the memory."""

    def __init__(self) -> None:
        self._entries: deque[TranscriptEntry] = deque()
        self._bytes = 0

    def add(self, entry: TranscriptEntry) -> None:
        self._entries.append(entry)
        self._bytes += len(entry.line.raw)
        while len(self._entries) > _TRANSCRIPT_ENTRIES or (self._bytes > _TRANSCRIPT_BYTES and len(self._entries) > 1):
            self._bytes -= len(self._entries.popleft().line.raw)

    def __iter__(self) -> Iterator[TranscriptEntry]:
        return iter(self._entries.copy())


class NoAnswer(Exception):
    """A request was not answered: the time ran out, or the Runner is gone."""


@dataclass(eq=False)
class Call:
    """A request that was sent. `progress` holds the notifications that named it before its response came."""

    request: Request
    sent_at: float
    progress: list[TranscriptEntry] = field(default_factory=list)
    response: Response | None = None
    answered_at: float | None = None

    @property
    def id(self) -> RequestId | None:
        return self.request.id


class Connection:
    """JSON-RPC with one process, which the connection owns from now on.

    `on_entry` sees every line of both directions, in order, and `on_stderr` whole lines of text. `on_end` is told once
    why nothing more will come. They run on the connection's threads; they may send, and must not wait.
    """

    def __init__(
        self,
        process: ProcessTree,
        *,
        on_entry: Callable[[TranscriptEntry], None] = lambda entry: None,
        on_stderr: Callable[[str], None] = lambda text: None,
        on_end: Callable[[str], None] = lambda reason: None,
    ) -> None:
        self.process = process
        self.transcript = Transcript()
        self.ended: str | None = None
        self._on_entry, self._on_stderr, self._on_end = on_entry, on_stderr, on_end
        self._started = time.perf_counter()
        self._ids = itertools.count(1)
        self._pending: dict[str, Call] = {}
        self._stderr = b""
        self._changed = threading.Condition()
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._readers = [threading.Thread(target=job, daemon=True) for job in (self._read_stdout, self._read_stderr)]
        with self._changed:
            for thread in self._readers + [
                threading.Thread(target=job, daemon=True) for job in (self._write, self._watch)
            ]:
                thread.start()

    @property
    def now(self) -> float:
        """Seconds since the process started: the clock of entries and calls."""
        # Checks tell the order of messages by it. On Windows, `time.monotonic` stands still for 16 ms at a time.
        return time.perf_counter() - self._started

    @property
    def is_usable(self) -> bool:
        """False from the moment the process is gone. `ended` comes later, when the last of its output has been read."""
        return not self.ended and self.process.wait(0) is None

    @property
    def stderr(self) -> str:
        """The last 64 KiB of stderr."""
        return self._stderr.decode("utf-8", "replace")

    def request(self, method: str, params: Any = None, *, id: RequestId | None = None) -> Call:
        """Send a request without waiting. Raises ValueError if it would not fit on a line."""
        with self._changed:
            call = Call(Request(f"h{next(self._ids)}" if id is None else id, method, params), self.now)
            self.send(call.request)
            self._pending[str(call.id)] = call
        return call

    def notify(self, method: str, params: Any = None) -> None:
        self.send(Notification(method, params))

    def send(self, message: Message) -> None:
        raw = encode(message)
        if len(raw) > MAX_LINE_BYTES:
            raise ValueError(f"the message takes {len(raw):,} bytes, and a line holds {MAX_LINE_BYTES:,}")
        self._send(Line(raw, message))

    def send_raw(self, raw: bytes) -> None:
        """Send any bytes as a line. The transcript holds no message for them."""
        self._send(Line(raw + b"\n", None))

    def wait_until(self, condition: Callable[[], object], timeout: float) -> bool:
        """Whether `condition` came true in time. It is tried after each line; the wait ends when the Runner does."""
        with self._changed:
            self._changed.wait_for(lambda: condition() or self.ended, max(timeout, 0))
            return bool(condition())

    def wait(self, call: Call, timeout: float) -> Response:
        self.wait_until(lambda: call.response, timeout)
        if call.response is None:
            why = f": the Runner {self.ended}" if self.ended else f" within {timeout:g} s"
            raise NoAnswer(f"`{call.request.method}` was not answered{why}")
        return call.response

    def close_input(self) -> None:
        """Close the Runner's stdin, once what was sent has been written."""
        self.process.note_descendants()
        self._outbox.put(None)

    def close(self, reason: str = "was stopped") -> None:
        """Kill the process tree and end every wait. Safe to repeat, and to call from a callback."""
        if self.process.wait(0) is None:
            self._end(reason)
        self.process.kill()
        self._outbox.put(None)

    def _send(self, line: Line) -> None:
        with self._changed:
            self._outbox.put(line.raw)
            self._record(TranscriptEntry(self.now, True, line))

    def _record(self, entry: TranscriptEntry) -> None:
        self.transcript.add(entry)
        self._on_entry(entry)
        self._changed.notify_all()

    def _receive(self, line: Line) -> None:
        with self._changed:
            if self.ended:
                return
            entry, message = TranscriptEntry(self.now, False, line), line.message
            # Ids are matched by their spelling, so an answer with an id of the wrong type does not also look absent.
            if isinstance(message, Response) and (call := self._pending.pop(str(message.id), None)):
                call.answered_at, call.response = entry.seconds, message
            elif isinstance(message, Notification) and isinstance(message.params, dict):
                request_id = message.params.get("request_id")
                if is_request_id(request_id) and (call := self._pending.get(str(request_id))):
                    call.progress.append(entry)
            self._record(entry)

    def _end(self, reason: str) -> None:
        with self._changed:
            if self.ended:
                return
            self.ended = reason
            self._changed.notify_all()
        self._on_end(reason)

    def _write(self) -> None:
        with suppress(OSError), self.process.stdin as pipe:
            while (raw := self._outbox.get()) is not None:
                pipe.write(raw)
                pipe.flush()

    def _read_stdout(self) -> None:
        with self.process.stdout as pipe:
            while not self.ended and (raw := pipe.readline(_MAX_READ_BYTES)):
                self._receive(parse_line(raw))
                if len(raw) == _MAX_READ_BYTES:
                    self.close("was stopped for writing a line without end")
        if self.process.wait(_DRAIN_SECONDS) is None:
            self._end("closed its stdout")

    def _read_stderr(self) -> None:
        unfinished = b""
        with self.process.stderr as pipe:
            while block := pipe.read1(_STDERR_BYTES):
                self._stderr = (self._stderr + block)[-_STDERR_BYTES:]
                unfinished += block
                cut = unfinished.rfind(b"\n") + 1 or (len(unfinished) if len(unfinished) > MAX_LINE_BYTES else 0)
                if cut:
                    self._on_stderr(unfinished[:cut].decode("utf-8", "replace"))
                    unfinished = unfinished[cut:]
        if unfinished:
            self._on_stderr(unfinished.decode("utf-8", "replace"))

    def _watch(self) -> None:
        status = self.process.wait(None)
        # A descendant may hold the pipes open for ever, so their end is awaited only briefly.
        deadline = time.perf_counter() + _DRAIN_SECONDS
        for reader in self._readers:
            reader.join(max(deadline - time.perf_counter(), 0))
        self._end(f"exited with status {status}")
