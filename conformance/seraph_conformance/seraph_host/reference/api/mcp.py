"""The raw MCP routes. They list every server, and change only those that the operator added."""

import json
from dataclasses import asdict, replace

from pydantic import Field

from seraph_conformance.seraph_host.reference import mcp_servers
from seraph_conformance.seraph_host.reference.api.wire import Body, CurrentHost, Json, new_router
from seraph_conformance.seraph_host.reference.errors import RequestRefused
from seraph_conformance.seraph_host.reference.host import HostSession, SeraphHost
from seraph_conformance.seraph_host.reference.mcp_servers import RegisteredServer, address_error

router = new_router("/api/mcp/servers", "MCP servers")


class NewServer(Body):
    name: str = Field(pattern=r"^[^/\s]([^/]*[^/\s])?$", max_length=200)
    url: str
    enabled: bool = True
    description: str = ""
    auth_hint: str = ""
    headers: dict[str, str] | None = None


class ServerChanges(Body):
    url: str | None = None
    enabled: bool | None = None
    description: str | None = None
    auth_hint: str | None = None
    headers: dict[str, str] | None = None


class Token(Body):
    token: str


@router.get("")
def list_servers(host: CurrentHost) -> Json:
    with host.session() as session:
        servers = mcp_servers.by_name(session).values()
    return {
        "servers": [
            {
                **server.describe(host.connections),
                "source": "extension" if server.extension_id else "manual",
                "extension_id": server.extension_id,
            }
            for server in servers
        ]
    }


@router.post("", status_code=201)
def add_server(host: CurrentHost, body: NewServer) -> Json:
    server = RegisteredServer(**body.model_dump(exclude_none=True))
    with host.session() as session:
        if server.name in mcp_servers.by_name(session):
            raise RequestRefused(409, f"the MCP server name '{server.name}' is already in use")
        _store(session, server)
    return _connected(host, server, "created")


@router.put("/{name}")
def update_server(host: CurrentHost, name: str, body: ServerChanges) -> Json:
    with host.session() as session:
        server = replace(_manual(session, name), **body.model_dump(exclude_none=True))
        _store(session, server)
    return _connected(host, server, "updated")


@router.post("/{name}/token")
def set_token(host: CurrentHost, name: str, body: Token) -> Json:
    """Send this bearer token from now on. It is never shown again."""
    with host.session() as session:
        server = _manual(session, name)
        others = {key: value for key, value in server.headers.items() if key.lower() != "authorization"}
        server = replace(server, headers={**others, "Authorization": f"Bearer {body.token}"})
        _store(session, server)
    return _connected(host, server, "updated")


@router.delete("/{name}")
def remove_server(host: CurrentHost, name: str) -> Json:
    with host.session() as session:
        session.db.execute("DELETE FROM mcp_servers WHERE name = ?", (_manual(session, name).name,))
    return {"status": "removed", "name": name}


@router.post("/{name}/test")
def test_server(host: CurrentHost, name: str) -> Json:
    with host.session() as session:
        server = _manual(session, name)
    return server.test(host.connections)


def _manual(session: HostSession, name: str) -> RegisteredServer:
    server = mcp_servers.by_name(session).get(name)
    if server is None:
        raise RequestRefused(404, f"MCP server '{name}' not found")
    if server.extension_id:
        raise RequestRefused(409, f"MCP server '{name}' belongs to {server.extension_id}; use that extension's routes")
    return server


def _store(session: HostSession, server: RegisteredServer) -> None:
    if error := address_error(server.url):
        raise RequestRefused(400, error)
    session.db.execute("INSERT OR REPLACE INTO mcp_servers VALUES (?, ?)", (server.name, json.dumps(asdict(server))))


def _connected(host: SeraphHost, server: RegisteredServer, status: str) -> Json:
    if server.enabled:
        host.connections.connect(server.endpoint)
    return {"status": status, "name": server.name, "server": server.describe(host.connections)}
