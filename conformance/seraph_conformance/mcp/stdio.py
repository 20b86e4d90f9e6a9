"""MCP's stdio transport: a child process, with one message on each line."""

import threading
from collections.abc import Callable, Iterable

from seraph_conformance.amadeus_protocol.connection import Connection, TranscriptEntry
from seraph_conformance.amadeus_protocol.wire import Notification, Request, Response
from seraph_conformance.core.processes import ProcessTree
from seraph_conformance.mcp.protocol import McpError, NoAnswer, TimedOut, answer_server

# No honest server comes near this between two requests.
_FLOOD_LINES = 100_000


class StdioTransport:
    """Owns the process. `on_entry` and `on_stderr` see all of its output, of which the connection keeps the end."""

    def __init__(
        self,
        process: ProcessTree,
        on_entry: Callable[[TranscriptEntry], None] = lambda entry: None,
        on_stderr: Callable[[str], None] = lambda text: None,
    ) -> None:
        self._on_entry = on_entry
        self._lines = 0
        self._connected = threading.Event()  # The connection's threads may call back before it is assigned.
        self.connection = Connection(process, on_entry=self._receive, on_stderr=on_stderr)
        self._connected.set()

    @property
    def transcript(self) -> Iterable[TranscriptEntry]:
        return self.connection.transcript

    def request(self, request: Request, timeout: float) -> Response:
        self._lines = 0
        try:
            call = self.connection.request(request.method, request.params, id=request.id)
        except ValueError as error:
            raise McpError(f"`{request.method}` cannot be sent: {error}") from None
        self.connection.wait_until(lambda: call.response, timeout)
        if call.response:
            return call.response
        if self.connection.ended:
            raise NoAnswer(f"`{request.method}` was not answered: the server {self.connection.ended}")
        raise TimedOut(f"`{request.method}` was not answered within {timeout:g} s")

    def notify(self, notification: Notification, timeout: float) -> None:
        self.connection.send(notification)

    def use_version(self, version: str) -> None:
        """Only HTTP repeats the version."""

    def wait_for_exit(self, timeout: float) -> int | None:
        """Close stdin, which is how a client says goodbye. The exit status, or None if the server stays."""
        self.connection.close_input()
        status = self.connection.process.wait(timeout)
        if status is not None:
            self.connection.wait_until(lambda: False, timeout)  # for the last of its output
        return status

    def close(self) -> None:
        self.connection.close()

    def _receive(self, entry: TranscriptEntry) -> None:
        self._connected.wait()
        self._on_entry(entry)
        if entry.sent:
            return
        self._lines += 1
        if self._lines > _FLOOD_LINES:
            self.connection.close("was stopped for flooding its output")
        elif isinstance(entry.line.message, Request):
            self.connection.send(answer_server(entry.line.message))
