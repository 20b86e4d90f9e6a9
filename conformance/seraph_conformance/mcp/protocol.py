"""The revisions of MCP that the kit speaks, its errors, and what a transport must do."""

from collections.abc import Iterable
from typing import Protocol

from seraph_conformance.amadeus_protocol.connection import TranscriptEntry
from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_protocol.wire import Notification, Request, Response

VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
"""The revisions that begin with `initialize`, oldest first."""
LATEST_VERSION = VERSIONS[-1]


class McpError(Exception):
    """A server did not do what was asked. The message may quote the server, and so a secret."""


class NoAnswer(McpError):
    """The server is gone, or cannot be reached."""


class TimedOut(NoAnswer):
    """The server may still be working."""


class ErrorResponse(McpError):
    """The server answered with a JSON-RPC error."""

    def __init__(self, method: str, response: Response) -> None:
        error = response.error or {}
        super().__init__(f"`{method}` was answered with error {error.get('code')} ({error.get('message')})")
        self.code = response.code
        self.data = error.get("data")


class Transport(Protocol):
    """Carries messages to one server, and answers the server's own requests with `answer_server`."""

    @property
    def transcript(self) -> Iterable[TranscriptEntry]: ...

    def request(self, request: Request, timeout: float) -> Response:
        """Raises `McpError` if no response comes."""

    def notify(self, notification: Notification, timeout: float) -> None: ...

    def use_version(self, version: str) -> None:
        """Take note of the revision that the handshake settled on."""

    def close(self) -> None:
        """Safe to repeat."""


def answer_server(request: Request) -> Response:
    """The client declares no capability, so `ping` is all that a server may ask of it."""
    if request.method == "ping":
        return Response(request.id, {})
    return Response(request.id, error={"code": ErrorCode.METHOD_NOT_FOUND, "message": "Method not found"})
