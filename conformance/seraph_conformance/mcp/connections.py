"""Just enough of an MCP client to list a server's tools over streamable HTTP, and the last result for each server."""

import asyncio
import json
import os
import re
import ssl
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import httpx

from seraph_validator import __version__

PROTOCOL_VERSION = "2025-06-18"
DEADLINE_SECONDS = 10.0
LARGEST_ANSWER = 4 * 1024 * 1024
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

        async def all_at_once() -> list[ConnectionResult]:
            return await asyncio.gather(*map(_attempt, endpoints))

        if endpoints:
            self._known.update(zip(endpoints, asyncio.run(all_at_once()), strict=True))


class _ProtocolError(Exception):
    pass


async def _attempt(endpoint: McpEndpoint) -> ConnectionResult:
    # The messages are our own: an exception's text or a server's answer may quote a credential.
    variables = {name for _, value in endpoint.headers for name in VARIABLE.findall(value)}
    if missing := tuple(sorted(variables - set(os.environ))):
        return ConnectionResult("auth_required", f"Missing environment variables: {', '.join(missing)}", (), missing)
    headers = {name: VARIABLE.sub(lambda match: os.environ[match[1]], value) for name, value in endpoint.headers}
    try:
        tools = await asyncio.wait_for(_list_tools(endpoint.url, headers), DEADLINE_SECONDS)
    except httpx.HTTPStatusError as error:
        code = error.response.status_code
        if code in (401, 403):
            return ConnectionResult("auth_required", f"The server rejected the credentials (HTTP {code}).")
        return ConnectionResult("error", f"The server answered HTTP {code}.")
    except asyncio.TimeoutError:
        return ConnectionResult("error", f"The server did not answer within {DEADLINE_SECONDS:g} seconds.")
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        return ConnectionResult("error", f"Could not connect ({type(error).__name__}).")
    except (_ProtocolError, ValueError, LookupError, TypeError, RecursionError):
        return ConnectionResult("error", "The server's answer is not a successful MCP response.")
    return ConnectionResult("connected", "Connected.", tools)


async def _list_tools(url: str, headers: dict[str, str]) -> tuple[str, ...]:
    async with httpx.AsyncClient(headers=headers, verify=_tls(), trust_env=False, timeout=None) as client:
        client.headers["Accept"] = "application/json, text/event-stream"
        about = {"name": "seraph-kit-reference-host", "version": __version__}
        hello = {"protocolVersion": PROTOCOL_VERSION, "capabilities": {}, "clientInfo": about}
        greeting = await _call(client, url, 0, "initialize", hello)
        client.headers["MCP-Protocol-Version"] = str(greeting["protocolVersion"])
        (await client.post(url, json={"jsonrpc": "2.0", "method": "notifications/initialized"})).raise_for_status()
        pages = [await _call(client, url, 1, "tools/list", {})]
        while "nextCursor" in pages[-1] and (cursor := pages[-1]["nextCursor"]):
            pages.append(await _call(client, url, len(pages) + 1, "tools/list", {"cursor": cursor}))
        if "Mcp-Session-Id" in client.headers:
            with suppress(httpx.HTTPError):
                await client.delete(url, timeout=1)
        return tuple(str(tool["name"]) for page in pages for tool in page["tools"])


async def _call(client: httpx.AsyncClient, url: str, number: int, method: str, params: dict[str, Any]) -> Any:
    request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
    async with client.stream("POST", url, json=request) as response:
        response.raise_for_status()
        if session_id := response.headers.get("Mcp-Session-Id"):
            client.headers["Mcp-Session-Id"] = session_id
        async with aclosing(_messages(response)) as messages:
            async for message in messages:
                if isinstance(message, dict) and message.get("id") == number and "method" not in message:
                    return message["result"]
    raise _ProtocolError


async def _messages(response: httpx.Response) -> AsyncGenerator[Any, None]:
    """Yield the one JSON document, or each server-sent event as soon as it is complete."""
    is_stream = response.headers.get("Content-Type", "").startswith("text/event-stream")
    received, unread = 0, b""
    async for chunk in response.aiter_bytes():
        received += len(chunk)
        if received > LARGEST_ANSWER:
            raise _ProtocolError
        unread += chunk
        if is_stream:
            *events, unread = re.split(rb"\r\n\r\n|\n\n|\r\r", unread)
            for event in events:
                data = b"\n".join(line[5:] for line in event.splitlines() if line.startswith(b"data:"))
                if data.strip():
                    yield json.loads(data)
    if not is_stream:
        yield json.loads(unread)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
