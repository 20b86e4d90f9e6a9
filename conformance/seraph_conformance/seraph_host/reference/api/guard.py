"""Refuses requests that a web page could send, and bodies that are too large, before any route sees them.

The host has no login. A page on another site could otherwise post to it, which shows in `Origin`, or point its own
name at this machine (DNS rebinding), which shows in `Host`.
"""

import re
from collections.abc import Iterable
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seraph_conformance.seraph_host.reference.api.wire import AsciiJSONResponse
from seraph_conformance.seraph_host.reference.errors import RequestRefused

LARGEST_BODY = 16 * 2**20
"""Room for the longest file that can be saved, with every character escaped."""

_HOST_HEADER = re.compile(r"(?:\[(?P<address>[^\]]+)\]|(?P<name>[^:]+))(?::[0-9]*)?")


class RequestGuard:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, hosts: Iterable[str], origins: Iterable[str]) -> None:
        self._hosts = {"localhost", *(host.lower() for host in hosts)}
        self._origins = {origin.lower().rstrip("/") for origin in origins}
        # A browser lets a page of another origin send JSON, and read the answer, only if the host says so.
        self._app = CORSMiddleware(app, sorted(self._origins), allow_methods=["*"], allow_headers=["*"])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app: ASGIApp = self._app
        if scope["type"] == "http":
            try:
                self._check_headers(scope)
                receive = await _buffered(receive)
            except RequestRefused as refusal:
                app = AsciiJSONResponse({"detail": refusal.detail}, refusal.status)
        await app(scope, receive, send)

    def _check_headers(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_own(host, scope):
            message = "this host does not answer to that name; start it with --allow-host NAME"
            raise RequestRefused(403, message, {"code": "host_forbidden"})
        allowed = {f"http://{host}", f"https://{host}", *self._origins}
        if any(origin.lower() not in allowed for origin in headers.getlist("origin")):
            message = "this host takes no request from that origin; start it with --allow-origin ORIGIN"
            raise RequestRefused(403, message, {"code": "origin_forbidden"})
        length = headers.get("content-length", "")
        if length.isdecimal():
            _check_size(int(length))

    def _is_own(self, host: str, scope: Scope) -> bool:
        if not (match := _HOST_HEADER.fullmatch(host)):
            return False
        name = match["address"] or match["name"]
        # A real server gives its address here. A test client with no socket gives the name that it made up.
        server_name, _ = scope.get("server") or (None, None)
        return name in self._hosts or name == server_name or _is_address(name)


def _is_address(name: str) -> bool:
    """Only a name can be pointed at this machine by somebody else."""
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _check_size(size: int) -> None:
    if size > LARGEST_BODY:
        raise RequestRefused(413, f"a request's body may take at most {LARGEST_BODY >> 20} MiB")


async def _buffered(receive: Receive) -> Receive:
    """Read the whole body, whose length need not have been announced, and return the means to read it again."""
    body = bytearray()
    message: Message = {"more_body": True}
    while message.get("more_body"):
        message = await receive()
        body += message.get("body", b"")
        _check_size(len(body))
    unread = [{**message, "body": bytes(body)}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
