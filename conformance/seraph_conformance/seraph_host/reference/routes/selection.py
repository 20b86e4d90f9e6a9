"""Which observers and channel adapters are selected. This host observes nothing and delivers nothing."""

from datetime import datetime

from seraph_conformance.seraph_host.reference import audit, connectors
from seraph_conformance.seraph_host.reference.host import Session
from seraph_conformance.seraph_host.reference.package import CHANNEL, OBSERVER
from seraph_conformance.seraph_host.reference.routes.wire import CurrentHost, Json, new_router

QUARTERS_OF_THE_DAY = ("night", "morning", "afternoon", "evening")

router = new_router("/api", "selection")


@router.get("/extensions/channel-routing")
def channel_routing(host: CurrentHost) -> Json:
    """The adapter that serves each transport."""
    with host.session() as session:
        winners = connectors.selected(session, CHANNEL)
    adapters = [
        {"extension_id": extension.id, "name": part.name, "transport": transport, "reference": part.reference}
        for transport, (extension, part) in winners.items()
    ]
    return {"active_transports": sorted(winners), "active_adapters": adapters}


@router.get("/observer/state")
def observer_state(host: CurrentHost) -> Json:
    with host.session() as session:
        return _context(session)


@router.post("/observer/refresh")
def refresh_observers(host: CurrentHost) -> Json:
    """Record in the audit log which source types are active."""
    with host.session() as session:
        context = _context(session)
        audit.record(session.db, "background_task_succeeded", "observer_context_refresh", "Context refreshed", context)
    return context


def _context(session: Session) -> Json:
    active = sorted(connectors.selected(session, OBSERVER))
    time_of_day = QUARTERS_OF_THE_DAY[datetime.now().hour // 6] if "time" in active else "unknown"
    return {"active_source_types": active, "time_of_day": time_of_day}
