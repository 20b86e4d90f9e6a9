"""MCP's streamable HTTP transport: each message is a POST, answered with JSON or with server-sent events."""

import re
import ssl
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent import futures
from contextlib import suppress
from functools import cache

import httpx

from seraph_conformance.amadeus_protocol.connection import Transcript, TranscriptEntry
from seraph_conformance.amadeus_protocol.wire import Line, Message, Notification, Request, Response, encode, parse_line
from seraph_conformance.mcp.protocol import McpError, NoAnswer, TimedOut, answer_server

LARGEST_ANSWER = 4 * 1024 * 1024
_GOODBYE_SECONDS = 1


class HttpStatusError(McpError):
    def __init__(self, what: str, status: int) -> None:
        super().__init__(f"{what} was answered with HTTP {status}")
        self.status = status


class HttpTransport:
    """With `direct`, it uses no proxy from the environment and follows no redirect, so it reaches `url` alone."""

    def __init__(
        self,
        url: str,
        headers: Mapping[str, str],
        on_entry: Callable[[TranscriptEntry], None] = lambda entry: None,
        *,
        direct: bool = False,
    ) -> None:
        self._url = url
        self._headers = {**headers, "Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
        self._on_entry = on_entry
        self._transcript = Transcript()
        self._started = time.perf_counter()
        self._client = httpx.Client(verify=_tls(), trust_env=not direct, follow_redirects=not direct)

    @property
    def transcript(self) -> Iterable[TranscriptEntry]:
        return self._transcript

    def request(self, request: Request, timeout: float) -> Response:
        response = self._post_in_time(request, timeout)
        if response is None:
            raise McpError(f"the HTTP answer to `{request.method}` holds no response to it")
        return response

    def notify(self, notification: Notification, timeout: float) -> None:
        self._post_in_time(notification, timeout)

    def use_version(self, version: str) -> None:
        self._headers["MCP-Protocol-Version"] = version

    def close(self) -> None:
        if "Mcp-Session-Id" in self._headers and not self._client.is_closed:
            with (
                suppress(httpx.HTTPError, UnicodeError),
                self._client.stream("DELETE", self._url, headers=self._headers, timeout=_GOODBYE_SECONDS),
            ):
                pass
        self._client.close()

    def _post_in_time(self, message: Request | Notification, timeout: float) -> Response | None:
        """On a thread, since httpx limits each read and not the whole, and a name lookup not at all."""
        outcome: futures.Future[Response | None] = futures.Future()

        def post() -> None:
            try:
                outcome.set_result(self._post(message, time.perf_counter() + timeout))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=post, daemon=True).start()
        try:
            return outcome.result(timeout)
        except (futures.TimeoutError, httpx.TimeoutException):
            raise TimedOut(f"`{message.method}` was not answered within {timeout:g} s") from None
        except httpx.ConnectError as error:
            raise NoAnswer(f"the connection failed: {error}") from error
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            # The text of these may quote a header, and so a token.
            raise NoAnswer(f"the connection failed ({type(error).__name__})") from error

    def _post(self, message: Message, deadline: float) -> Response | None:
        body = encode(message)
        self._record(Line(body, message), sent=True)
        timeout = max(deadline - time.perf_counter(), 0.01)
        with self._client.stream("POST", self._url, content=body, headers=self._headers, timeout=timeout) as reply:
            if not reply.is_success:
                self._record(Line(b"HTTP %d " % reply.status_code + next(reply.iter_bytes(), b""), None))
                what = "a response" if isinstance(message, Response) else f"`{message.method}`"
                raise HttpStatusError(what, reply.status_code)
            if session_id := reply.headers.get("Mcp-Session-Id"):
                self._headers["Mcp-Session-Id"] = session_id
            if isinstance(message, Request):
                return self._read_response(message, _lines(reply, deadline), deadline)
            if _media_type(reply) == "application/json":
                # A body means nothing here, unless it answers what was not asked.
                for line in _lines(reply, deadline):
                    if isinstance(line.message, Response):
                        self._record(line)
        return None

    def _read_response(self, request: Request, lines: Iterable[Line], deadline: float) -> Response | None:
        for line in lines:
            self._record(line)
            if isinstance(line.message, Request):
                self._post(answer_server(line.message), deadline)
            elif isinstance(line.message, Response) and str(line.message.id) == str(request.id):
                return line.message
        return None

    def _record(self, line: Line, sent: bool = False) -> None:
        entry = TranscriptEntry(time.perf_counter() - self._started, sent, line)
        self._transcript.add(entry)
        self._on_entry(entry)


def _media_type(reply: httpx.Response) -> str:
    return str(reply.headers.get("Content-Type", "")).partition(";")[0].strip().lower()


def _lines(reply: httpx.Response, deadline: float) -> Iterator[Line]:
    """The one JSON document, or each server-sent event as soon as it is complete."""
    media_type = _media_type(reply)
    if media_type not in ("application/json", "text/event-stream"):
        raise McpError(f"the HTTP answer is {media_type or 'of no type'}, not application/json or text/event-stream")
    received, unread = 0, b""
    for chunk in reply.iter_bytes():
        received += len(chunk)
        if received > LARGEST_ANSWER:
            raise McpError(f"the HTTP answer is longer than {LARGEST_ANSWER:,} bytes")
        if time.perf_counter() > deadline:
            raise httpx.ReadTimeout("the answer does not end")
        unread += chunk
        if media_type == "text/event-stream":
            *events, unread = re.split(rb"\r\n\r\n|\n\n|\r\r", unread)
            yield from (parse_line(data + b"\n") for data in map(_message_of, events) if data.strip())
    if media_type == "application/json":
        yield parse_line(unread + b"\n")


def _message_of(event: bytes) -> bytes:
    """The data of an event, unless it is of another type than `message`, such as a keep-alive."""
    fields = [line.partition(b":") for line in event.splitlines()]
    if any(name == b"event" and value.strip() not in (b"", b"message") for name, _, value in fields):
        return b""
    return b"\n".join(value for name, _, value in fields if name == b"data")


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
