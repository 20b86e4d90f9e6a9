"""Approvals, the audit log and the activity ledger."""

from collections import Counter
from typing import Annotated

from fastapi import Query

from seraph_conformance.seraph_host.reference import approvals, audit
from seraph_conformance.seraph_host.reference.api.wire import CurrentHost, Json, new_router

router = new_router("/api", "approvals and audit")


@router.get("/approvals/pending")
def pending_approvals(host: CurrentHost, limit: Annotated[int, Query(ge=1, le=100)] = 20) -> list[Json]:
    with host.session() as session:
        return approvals.pending(session.db, limit)


@router.post("/approvals/{approval_id}/approve")
def approve(host: CurrentHost, approval_id: str) -> Json:
    """Let the paused request through once, when it is sent again. The first decision is final."""
    with host.session() as session:
        return {"id": approval_id, "status": approvals.decide(session.db, approval_id, "approved")}


@router.post("/approvals/{approval_id}/deny")
def deny(host: CurrentHost, approval_id: str) -> Json:
    with host.session() as session:
        return {"id": approval_id, "status": approvals.decide(session.db, approval_id, "denied")}


@router.get("/audit/events")
def audit_events(host: CurrentHost, limit: Annotated[int, Query(ge=1, le=100)] = 20) -> list[Json]:
    """Newest first."""
    with host.session() as session:
        return audit.newest(session.db, limit)


@router.get("/activity/ledger")
def activity_ledger(host: CurrentHost, limit: Annotated[int, Query(ge=1, le=200)] = 40) -> Json:
    """Extension actions and pending approvals, newest first."""
    with host.session() as session:
        items = [_action_item(event) for event in audit.newest(session.db, limit, actions_only=True)]
        items += [_approval_item(request) for request in approvals.pending(session.db, limit)]
    items = sorted(items, key=lambda item: item["created_at"], reverse=True)[:limit]
    return {"items": items, "summary": {"total_items": len(items), **Counter(item["status"] for item in items)}}


def _action_item(event: Json) -> Json:
    status = "succeeded" if event["event_type"] == audit.SUCCEEDED else "failed"
    return {**_item("extension", event, event["details"]["name"], event["details"]), "status": status}


def _approval_item(request: Json) -> Json:
    return {**_item("approval", request, request["extension_id"], request["approval_scope"]), "status": "pending"}


def _item(kind: str, record: Json, title: str, metadata: Json) -> Json:
    shared = {key: record[key] for key in ("id", "summary", "created_at")}
    return {"kind": kind, "title": title, **shared, "metadata": metadata}
