"""The host's MCP servers: those that the operator added, and those that packages contribute.

Packaged servers are read from their packages and never copied into a registry, so an update or a removal cannot leave
one behind or half changed.
"""

import json
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any

from seraph_conformance.mcp.connections import ConnectionResult, McpConnections, McpEndpoint
from seraph_conformance.seraph_host.reference.extension import HostExtension
from seraph_conformance.seraph_host.reference.host import HostSession
from seraph_conformance.seraph_host.reference.package import MCP, Part
from seraph_validator.core.addresses import http_host, is_private_host
from seraph_validator.core.credentials import mask

TEST_STATUS = {"connected": "ok", "auth_required": "auth_required", "error": "connection_failed"}


@dataclass(frozen=True)
class RegisteredServer:
    name: str
    url: str
    enabled: bool
    description: str = ""
    auth_hint: str = ""
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    extension_id: str | None = None

    @property
    def endpoint(self) -> McpEndpoint:
        return McpEndpoint(self.url, tuple(self.headers.items()))

    def connection(self, connections: McpConnections) -> ConnectionResult:
        return connections.last(self.endpoint) if self.enabled else ConnectionResult()

    def describe(self, connections: McpConnections) -> dict[str, Any]:
        connection = self.connection(connections)
        return {
            "name": self.name,
            "url": mask(self.url),
            "enabled": self.enabled,
            "description": self.description,
            "auth_hint": self.auth_hint,
            "has_headers": bool(self.headers),
            "status": connection.status,
            "status_message": connection.message,
            "connected": connection.status == "connected",
            "tool_count": len(connection.tools),
        }

    def test(self, connections: McpConnections) -> dict[str, Any]:
        connections.connect(self.endpoint)
        connection = connections.last(self.endpoint)
        return {
            "status": TEST_STATUS[connection.status],
            "message": connection.message,
            "tools": connection.tools,
            "tool_count": len(connection.tools),
            "missing_env_vars": connection.missing_variables,
        }


def packaged(extension: HostExtension, part: Part) -> RegisteredServer:
    headers = {name.strip(): value.strip() for name, value in (part.definition.get("headers") or {}).items()}
    description, hint = part.text("description"), part.text("auth_hint")
    return RegisteredServer(
        part.name, part.text("url"), extension.in_use(part), description, hint, headers, extension.id
    )


def by_name(session: HostSession) -> dict[str, RegisteredServer]:
    servers = {part.name: packaged(extension, part) for extension, part in session.parts(MCP)}
    for row in session.db.execute("SELECT name, settings FROM mcp_servers ORDER BY name"):
        servers[row["name"]] = RegisteredServer(**json.loads(row["settings"]))
    return servers


def connect(connections: McpConnections, extension: HostExtension, parts: list[Part] | None = None) -> None:
    """Connect those of the extension's servers that are on. Call it after the session has ended."""
    parts = extension.switchable if parts is None else parts
    servers = [packaged(extension, part) for part in parts if part.type == MCP]
    connections.connect(*(server.endpoint for server in servers if server.enabled))


def address_error(url: str) -> str | None:
    """The host accepts the addresses that Seraph does, and loopback, where a test server can listen.

    No name is looked up, and the address is not quoted: it may hold a token.
    """
    host = http_host(url)
    if not host:
        return "the address must be an http or https URL"
    if is_private_host(host) and not _is_loopback(host):
        return "the address is in a private network"
    return None


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
