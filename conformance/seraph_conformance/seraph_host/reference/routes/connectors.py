"""Listing, testing and switching one package's connectors."""

from collections import Counter

from seraph_conformance.seraph_host.reference import approvals, mcp_servers, views
from seraph_conformance.seraph_host.reference.errors import Refusal
from seraph_conformance.seraph_host.reference.extension import Extension
from seraph_conformance.seraph_host.reference.package import CONNECTORS, MCP, Part
from seraph_conformance.seraph_host.reference.routes.wire import Body, CurrentHost, Json, new_router

router = new_router("/api/extensions/{extension_id}/connectors", "connectors")


class ConnectorReference(Body):
    reference: str


class ConnectorSwitch(ConnectorReference):
    enabled: bool


@router.get("")
def list_connectors(host: CurrentHost, extension_id: str) -> Json:
    with host.session() as session:
        extension = session.get(extension_id)
    connectors = [views.part(session, extension, part) for part in extension.package.parts_of(*CONNECTORS)]
    states = Counter(connector["health"]["state"] for connector in connectors)
    summary = {"total": len(connectors), "ready": states["ready"], "states": dict(states)}
    return {"extension_id": extension.id, "connectors": connectors, "summary": summary}


@router.post("/test")
def test_connector(host: CurrentHost, extension_id: str, body: ConnectorReference) -> Json:
    """Connect to an MCP server that is on. Any other connector reports its health. A failed test is still a 200."""
    with host.session() as session:
        extension = session.get(extension_id)
    part = _connector(extension, body.reference)
    is_live = part.type == MCP and extension.in_use(part)
    outcome = mcp_servers.packaged(extension, part).test(host.links) if is_live else {}
    health = views.part(session, extension, part)["health"]
    return {"status": health["state"], "message": health["summary"], "health": health, **outcome}


@router.post("/enabled")
def switch_connector(host: CurrentHost, extension_id: str, body: ConnectorSwitch) -> Json:
    action = "enable" if body.enabled else "disable"
    with host.action(action, extension_id) as session:
        session.details["reference"] = body.reference
        extension = session.get(extension_id)
        part = _connector(extension, body.reference)
        if body.enabled:
            extension.check_can_enable([part])
        approvals.require_for(session.db, action, extension, scope=part.reference)
        extension.switch(part, body.enabled)
        session.save(extension)
    mcp_servers.connect(host.links, extension, [part])
    return {
        "status": f"{action}d",
        "extension": views.extension(session, extension),
        "connector": views.part(session, extension, part),
        "changed": views.change(extension, part),
    }


def _connector(extension: Extension, reference: str) -> Part:
    for part in extension.package.parts_of(*CONNECTORS):
        if part.reference == reference:
            return part
    raise Refusal(404, f"extension '{extension.id}' has no connector '{reference}'")
