"""Review, quarantine, re-entry and rollback."""

from pydantic import Field

from seraph_conformance.seraph_host.reference import approvals, mcp_servers, plan
from seraph_conformance.seraph_host.reference.api import views
from seraph_conformance.seraph_host.reference.api.wire import Body, CurrentHost, Json, new_router
from seraph_conformance.seraph_host.reference.errors import RequestRefused
from seraph_conformance.seraph_host.reference.extension import HostExtension
from seraph_conformance.seraph_host.reference.host import HostSession
from seraph_conformance.seraph_host.reference.judge import judge
from seraph_conformance.seraph_host.reference.storage import now

router = new_router("/api/extensions/{extension_id}", "governance")


class Reason(Body):
    reason: str | None = Field(default=None, max_length=2_000)


class Rollback(Body):
    snapshot_id: str | None = None


@router.get("/lifecycle")
def lifecycle(host: CurrentHost, extension_id: str) -> Json:
    """The package's history, snapshots and quarantine."""
    with host.session() as session:
        return _lifecycle(session, session.get(extension_id))


@router.post("/review")
def review(host: CurrentHost, extension_id: str, body: Reason) -> Json:
    """Record that the operator has looked at this revision."""
    with host.action("review", extension_id) as session:
        extension = session.get(extension_id)
        receipt = extension.log("review", "reviewed", reason=body.reason)
        session.save(extension)
        verdict = {"review_status": "approved", "reviewed_digest": extension.package.digest, "reviewed_at": now()}
        return {"status": "reviewed", "review": verdict, "receipt": receipt, **_lifecycle(session, extension)}


@router.post("/quarantine")
def quarantine(host: CurrentHost, extension_id: str, body: Reason) -> Json:
    """Switch everything off, and keep it off until re-entry."""
    with host.action("quarantine", extension_id) as session:
        extension = session.get(extension_id)
        approvals.require_for(session.db, "quarantine", extension)
        extension.switch_all(False)
        extension.state.quarantine = {"active": True, "state": "quarantined", "reason": body.reason}
        receipt = extension.log("quarantine", "quarantined", reason=body.reason)
        session.save(extension)
        effects = [views.change(extension, part) for part in extension.switchable]
        view = _lifecycle(session, extension)
        return {"status": "quarantined", "receipt": receipt, "runtime_effects": effects, **view}


@router.post("/reentry")
def reentry(host: CurrentHost, extension_id: str, body: Reason) -> Json:
    """Lift the quarantine. Nothing is switched on."""
    with host.action("reentry", extension_id) as session:
        extension = session.get(extension_id)
        extension.state.quarantine = {"active": False, "state": "cleared", "reason": body.reason}
        receipt = extension.log("reentry", "cleared", reason=body.reason)
        session.save(extension)
        return {"status": "reentry_cleared", "receipt": receipt, **_lifecycle(session, extension)}


@router.post("/rollback")
def rollback(host: CurrentHost, extension_id: str, body: Rollback) -> Json:
    """Restore a snapshot, the newest by default. The restored revision is judged and gated like an update."""
    with host.action("rollback", extension_id) as session:
        extension = session.get(extension_id)
        snapshot_id, files = session.read_snapshot(extension, body.snapshot_id)
        package = judge(files)
        plan.raise_if_refused(package, plan.conflicts(session, package))
        if package.id != extension.id:
            raise RequestRefused(422, f"that snapshot's manifest has the id '{package.id}'")
        approvals.require(session.db, "rollback", package, extension.root)
        session.replace(extension, package)
        receipt = extension.log("rollback", "rolled_back", snapshot_id=snapshot_id)
        session.save(extension)
        view = _lifecycle(session, extension)
    mcp_servers.connect(host.connections, extension)
    return {"status": "rolled_back", "receipt": receipt, **view, "extension": views.extension(session, extension)}


def _lifecycle(session: HostSession, extension: HostExtension) -> Json:
    earlier = session.snapshots(extension)
    return {
        "extension": views.extension(session, extension),
        "lifecycle": {"events": extension.state.events},
        "rollback": {"available": bool(earlier), "snapshots": earlier},
        "quarantine": extension.state.quarantine,
        "diagnostics": {"faults": extension.package.faults},
    }
