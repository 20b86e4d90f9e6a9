"""An MCP client, on either transport: the handshake, the list of tools, and calls."""

import itertools
import time
from typing import Any

from seraph_conformance.amadeus_protocol.wire import Notification, Request, RequestId, as_object
from seraph_conformance.mcp.protocol import LATEST_VERSION, ErrorResponse, McpError, Transport
from seraph_validator import __version__

Json = dict[str, Any]

_MOST_PAGES = 1000


class McpClient:
    """Each method waits for its answer, and raises `McpError`. It judges an answer only as far as it needs it."""

    def __init__(self, transport: Transport, timeout: float) -> None:
        self.transport = transport
        self.timeout = timeout
        self.greeting: Json = {}
        """The result of `initialize`."""
        self._ids = itertools.count(1)

    def initialize(self, version: str = LATEST_VERSION) -> None:
        about = {"name": "seraph-kit", "version": __version__}
        params = {"protocolVersion": version, "capabilities": {}, "clientInfo": about}
        self.greeting = self._object("initialize", params)
        if isinstance(agreed := self.greeting.get("protocolVersion"), str):
            self.transport.use_version(agreed)
        self.notify("notifications/initialized")

    @property
    def offers_tools(self) -> bool:
        return as_object(self.greeting.get("capabilities")).get("tools") is not None

    def tools(self) -> list[Json]:
        """What an agent gets: no tools from a server that does not declare that capability."""
        return self.list_tools() if self.offers_tools else []

    def list_tools(self) -> list[Json]:
        """Every page of `tools/list`, within one time limit. Each tool is an object with a `name`."""
        deadline = time.perf_counter() + self.timeout
        tools: list[Json] = []
        cursors: list[str] = []
        while len(cursors) < _MOST_PAGES and time.perf_counter() < deadline:
            page = self._object("tools/list", {"cursor": cursors[-1]} if cursors else {})
            tools += _tools_of(page)
            cursor = page.get("nextCursor")
            if cursor is None:  # An empty string is a cursor like any other.
                return tools
            if not isinstance(cursor, str):
                raise McpError("`nextCursor` is not a string")
            if cursor in cursors:
                raise McpError(f"`tools/list` repeats the cursor {cursor!r}: leave `nextCursor` out of the last page")
            cursors.append(cursor)
        raise McpError(f"`tools/list` has not ended after {len(cursors):,} pages")

    def call_tool(self, name: str, arguments: Json) -> Json:
        return self._object("tools/call", {"name": name, "arguments": arguments})

    def request(
        self, method: str, params: Any = None, *, id: RequestId | None = None, timeout: float | None = None
    ) -> Any:
        """Send any request, and return its result."""
        request = Request(next(self._ids) if id is None else id, method, params)
        response = self.transport.request(request, timeout or self.timeout)
        if not response.ok:
            raise ErrorResponse(method, response)
        return response.result

    def notify(self, method: str, params: Any = None) -> None:
        self.transport.notify(Notification(method, params), self.timeout)

    def _object(self, method: str, params: Json) -> Json:
        result = self.request(method, params)
        if not isinstance(result, dict):
            raise McpError(f"the result of `{method}` is not an object")
        return result


def _tools_of(page: Json) -> list[Json]:
    tools = page.get("tools")
    if not isinstance(tools, list):
        raise McpError("the result of `tools/list` has no array `tools`")
    if not all(isinstance(as_object(tool).get("name"), str) for tool in tools):
        raise McpError("an entry of `tools` is not an object with a string `name`")
    return tools
