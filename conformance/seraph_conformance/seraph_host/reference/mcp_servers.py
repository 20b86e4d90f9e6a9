"""The host's MCP servers: those that the operator added, and those that packages contribute.

Packaged servers are read from their packages and never copied into a registry, so an update or a removal cannot leave
one behind or half changed.
"""

import json
from dataclasses import dataclass, field
from typing import Any

from seraph_conformance.seraph_host.reference.extension import Extension
from seraph_conformance.seraph_host.reference.host import Session
from seraph_conformance.seraph_host.reference.links import Endpoint, Link, Links
from seraph_conformance.seraph_host.reference.package import MCP, Part
from seraph_validator.core.credentials import mask

TEST_STATUS = {"connected": "ok", "auth_required": "auth_required", "error": "connection_failed"}


@dataclass(frozen=True)
class Server:
    name: str
    url: str
    enabled: bool
    description: str = ""
    auth_hint: str = ""
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    extension_id: str | None = None

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint(self.url, tuple(self.headers.items()))

    def link(self, links: Links) -> Link:
        return links.last(self.endpoint) if self.enabled else Link()

    def describe(self, links: Links) -> dict[str, Any]:
        link = self.link(links)
        return {
            "name": self.name,
            "url": mask(self.url),
            "enabled": self.enabled,
            "description": self.description,
            "auth_hint": self.auth_hint,
            "has_headers": bool(self.headers),
            "status": link.status,
            "status_message": link.message,
            "connected": link.status == "connected",
            "tool_count": len(link.tools),
        }

    def test(self, links: Links) -> dict[str, Any]:
        links.connect(self.endpoint)
        link = links.last(self.endpoint)
        return {
            "status": TEST_STATUS[link.status],
            "message": link.message,
            "tools": link.tools,
            "tool_count": len(link.tools),
            "missing_env_vars": link.missing_variables,
        }


def packaged(extension: Extension, part: Part) -> Server:
    headers = {name.strip(): value.strip() for name, value in (part.definition.get("headers") or {}).items()}
    description, hint = part.text("description"), part.text("auth_hint")
    return Server(part.name, part.text("url"), extension.in_use(part), description, hint, headers, extension.id)


def by_name(session: Session) -> dict[str, Server]:
    servers = {part.name: packaged(extension, part) for extension, part in session.parts(MCP)}
    for row in session.db.execute("SELECT name, settings FROM mcp_servers ORDER BY name"):
        servers[row["name"]] = Server(**json.loads(row["settings"]))
    return servers


def connect(links: Links, extension: Extension, parts: list[Part] | None = None) -> None:
    """Connect those of the extension's servers that are on. Call it after the session has ended."""
    parts = extension.switchable if parts is None else parts
    servers = [packaged(extension, part) for part in parts if part.type == MCP]
    links.connect(*(server.endpoint for server in servers if server.enabled))
