"""Connects to several servers over HTTP to list their tools, and keeps the last result for each."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field

from seraph_conformance.mcp.client import McpClient
from seraph_conformance.mcp.http import HttpStatusError, HttpTransport
from seraph_conformance.mcp.protocol import VERSIONS, McpError, NoAnswer, TimedOut

DEADLINE_SECONDS = 10.0
VARIABLE = re.compile(r"\$\{([^${}]+)\}")


@dataclass(frozen=True)
class McpEndpoint:
    url: str
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class ConnectionResult:
    """How the last attempt to connect went: `connected`, `auth_required`, `error`, or `disconnected` before any."""

    status: str = "disconnected"
    message: str = "Not connected."
    tools: tuple[str, ...] = ()
    missing_variables: tuple[str, ...] = ()


class McpConnections:
    """The last result for each endpoint. It is not stored: after a restart the host connects again."""

    def __init__(self) -> None:
        self._known: dict[McpEndpoint, ConnectionResult] = {}

    def last(self, endpoint: McpEndpoint) -> ConnectionResult:
        return self._known.get(endpoint, ConnectionResult())

    def connect(self, *endpoints: McpEndpoint) -> None:
        """Try them all at once, blocking only the calling thread."""
        if endpoints:
            with ThreadPoolExecutor(len(endpoints)) as threads:
                self._known.update(zip(endpoints, threads.map(_attempt, endpoints), strict=True))


def _attempt(endpoint: McpEndpoint) -> ConnectionResult:
    # The messages are our own: an exception's text or a server's answer may quote a credential.
    variables = {name for _, value in endpoint.headers for name in VARIABLE.findall(value)}
    if missing := tuple(sorted(variables - set(os.environ))):
        return ConnectionResult("auth_required", f"Missing environment variables: {', '.join(missing)}", (), missing)
    headers = {name: VARIABLE.sub(lambda match: os.environ[match[1]], value) for name, value in endpoint.headers}
    try:
        with closing(HttpTransport(endpoint.url, headers, direct=True)) as transport:
            client = McpClient(transport, DEADLINE_SECONDS)
            client.initialize()
            if client.greeting.get("protocolVersion") not in VERSIONS:
                return ConnectionResult("error", "The server speaks an unknown version of MCP.")
            return ConnectionResult("connected", "Connected.", tuple(tool["name"] for tool in client.tools()))
    except HttpStatusError as error:
        if error.status in (401, 403):
            return ConnectionResult("auth_required", f"The server rejected the credentials (HTTP {error.status}).")
        return ConnectionResult("error", f"The server answered HTTP {error.status}.")
    except TimedOut:
        return ConnectionResult("error", f"The server did not answer within {DEADLINE_SECONDS:g} seconds.")
    except NoAnswer as error:
        return ConnectionResult("error", f"Could not connect ({type(error.__cause__).__name__}).")
    except McpError:
        return ConnectionResult("error", "The server's answer is not a successful MCP response.")
