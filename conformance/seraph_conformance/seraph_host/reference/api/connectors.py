"""Listing, testing and switching connectors, and which observers and channel adapters are selected.

This host observes nothing and delivers nothing.
"""

from collections import Counter
from datetime import datetime

from seraph_conformance.seraph_host.reference import approvals, audit, mcp_servers
from seraph_conformance.seraph_host.reference.api import views
from seraph_conformance.seraph_host.reference.api.wire import Body, CurrentHost, Json, new_router
from seraph_conformance.seraph_host.reference.errors import RequestRefused
from seraph_conformance.seraph_host.reference.extension import HostExtension
from seraph_conformance.seraph_host.reference.host import HostSession
from seraph_conformance.seraph_host.reference.package import CHANNEL, CONNECTORS, MCP, OBSERVER, Part

QUARTERS_OF_THE_DAY = ("night", "morning", "afternoon", "evening")

router = new_router("/api", "connectors")


class ConnectorReference(Body):
    reference: str


class ConnectorSwitch(ConnectorReference):
    enabled: bool


@router.get("/extensions/{extension_id}/connectors")
def list_connectors(host: CurrentHost, extension_id: str) -> Json:
    with host.session() as session:
        extension = session.get(extension_id)
    connectors = [views.part(session, extension, part) for part in extension.package.parts_of(*CONNECTORS)]
    states = Counter(connector["health"]["state"] for connector in connectors)
    summary = {"total": len(connectors), "ready": states["ready"], "states": dict(states)}
    return {"extension_id": extension.id, "connectors": connectors, "summary": summary}


@router.post("/extensions/{extension_id}/connectors/test")
def test_connector(host: CurrentHost, extension_id: str, body: ConnectorReference) -> Json:
    """Connect to an MCP server that is on. Any other connector reports its health. A failed test is still a 200."""
    with host.session() as session:
        extension = session.get(extension_id)
    part = _connector(extension, body.reference)
    is_live = part.type == MCP and extension.in_use(part)
    outcome = mcp_servers.packaged(extension, part).test(host.connections) if is_live else {}
    health = views.part(session, extension, part)["health"]
    return {"status": health["state"], "message": health["summary"], "health": health, **outcome}


@router.post("/extensions/{extension_id}/connectors/enabled")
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
    mcp_servers.connect(host.connections, extension, [part])
    return {
        "status": f"{action}d",
        "extension": views.extension(session, extension),
        "connector": views.part(session, extension, part),
        "changed": views.change(extension, part),
    }


@router.get("/extensions/channel-routing")
def channel_routing(host: CurrentHost) -> Json:
    """The adapter that serves each transport."""
    with host.session() as session:
        winners = views.selected(session, CHANNEL)
    adapters = [
        {"extension_id": extension.id, "name": part.name, "transport": transport, "reference": part.reference}
        for transport, (extension, part) in winners.items()
    ]
    return {"active_transports": sorted(winners), "active_adapters": adapters}


@router.get("/observer/state")
def observer_state(host: CurrentHost) -> Json:
    with host.session() as session:
        return _observer_context(session)


@router.post("/observer/refresh")
def refresh_observers(host: CurrentHost) -> Json:
    """Record in the audit log which source types are active."""
    with host.session() as session:
        context = _observer_context(session)
        audit.record(session.db, "background_task_succeeded", "observer_context_refresh", "Context refreshed", context)
    return context


def _connector(extension: HostExtension, reference: str) -> Part:
    for part in extension.package.parts_of(*CONNECTORS):
        if part.reference == reference:
            return part
    raise RequestRefused(404, f"extension '{extension.id}' has no connector '{reference}'")


def _observer_context(session: HostSession) -> Json:
    active = sorted(views.selected(session, OBSERVER))
    time_of_day = QUARTERS_OF_THE_DAY[datetime.now().hour // 6] if "time" in active else "unknown"
    return {"active_source_types": active, "time_of_day": time_of_day}
