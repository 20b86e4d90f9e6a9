"""The approval gate: pause, let the operator decide, and let the same request through once."""

import hashlib
import json
import sqlite3
from pathlib import Path
from typing import Any
from uuid import uuid4

from seraph_conformance.seraph_host.reference import audit
from seraph_conformance.seraph_host.reference.errors import RequestPaused, RequestRefused
from seraph_conformance.seraph_host.reference.extension import HostExtension
from seraph_conformance.seraph_host.reference.package import Package
from seraph_conformance.seraph_host.reference.storage import now


def require(db: sqlite3.Connection, action: str, package: Package, path: Path, scope: Any = None) -> None:
    """Return if the package is low-risk, or by using up an approval for exactly this. Otherwise pause.

    Call it after every other check and before any change: pausing commits the session, to keep the new request.
    `scope` is whatever else the approval must be tied to. It is hashed and never shown, since it may hold secrets.
    """
    if not package.approval_boundaries:
        return
    fingerprint = fingerprint_of(action, path, package.digest, scope)
    query = "SELECT id, status FROM approvals WHERE fingerprint = ? AND status IN ('pending', 'approved')"
    standing = db.execute(query, (fingerprint,)).fetchone()
    if standing and standing["status"] == "approved":
        db.execute("UPDATE approvals SET status = 'consumed' WHERE id = ?", (standing["id"],))
        return
    approval_id = standing["id"] if standing else uuid4().hex
    summary = f"{action} extension '{package.id}', which has access to {', '.join(package.approval_boundaries)}"
    subject = {
        "action": action,
        "extension_id": package.id,
        "package_digest": package.digest,
        "lifecycle_boundaries": package.approval_boundaries,
    }
    common = {"tool_name": f"extension_{action}", "risk_level": package.risk, "approval_scope": subject}
    if not standing:
        request = {**subject, **common, "package_path": str(path), "summary": summary, "created_at": now()}
        db.execute("INSERT INTO approvals VALUES (?, ?, 'pending', ?)", (approval_id, fingerprint, json.dumps(request)))
        db.commit()
    message = f"Approval is needed to {summary}. Approve it, then send this request again."
    raise RequestPaused(409, message, {"type": "approval_required", "approval_id": approval_id, **common})


def require_for(db: sqlite3.Connection, action: str, extension: HostExtension, scope: Any = None) -> None:
    """The gate for an action on a package that the host already holds."""
    if action == "enable" and extension.package.approval_boundaries == ("secret_management",):
        return  # The secret was approved when it was stored.
    require(db, action, extension.package, extension.root, scope)


def fingerprint_of(action: str, path: Path, digest: str, scope: Any) -> str:
    return hashlib.sha256(json.dumps([action, str(path), digest, scope], sort_keys=True).encode()).hexdigest()


def decide(db: sqlite3.Connection, approval_id: str, decision: str) -> str:
    """Record the first decision, and return the status that stands."""
    row = db.execute("SELECT status, request FROM approvals WHERE id = ?", (approval_id,)).fetchone()
    if row is None:
        raise RequestRefused(404, "approval request not found")
    if row["status"] != "pending":
        return str(row["status"])
    db.execute("UPDATE approvals SET status = ? WHERE id = ?", (decision, approval_id))
    request = json.loads(row["request"])
    details = {"approval_id": approval_id, "extension_id": request["extension_id"]}
    audit.record(db, f"approval_{decision}", request["tool_name"], f"{decision}: {request['summary']}", details)
    return decision


def pending(db: sqlite3.Connection, limit: int) -> list[dict[str, Any]]:
    query = "SELECT id, request FROM approvals WHERE status = 'pending' ORDER BY rowid DESC LIMIT ?"
    return [{"id": row["id"], "status": "pending", **json.loads(row["request"])} for row in db.execute(query, (limit,))]
