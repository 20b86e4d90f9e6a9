"""The audit log. An event is written in the transaction of the change that it describes."""

import json
import sqlite3
from typing import Any
from uuid import uuid4

from seraph_conformance.seraph_host.reference.storage import now

LONGEST_TEXT = 1_000
SUCCEEDED, FAILED = "integration_succeeded", "integration_failed"
STATUS_ON_SUCCESS = {
    "validate": "validated",
    "install": "installed",
    "update": "updated",
    "enable": "enabled",
    "disable": "disabled",
    "configure": "configured",
    "remove": "removed",
    "save_source": "source_saved",
}


def record(db: sqlite3.Connection, event_type: str, tool_name: str, summary: str, details: dict[str, Any]) -> None:
    event = {
        "id": uuid4().hex,
        "event_type": event_type,
        "tool_name": _shortened(tool_name),
        "summary": _shortened(summary),
        "details": {key: _shortened(value) for key, value in details.items()},
        "created_at": now(),
    }
    db.execute("INSERT INTO audit VALUES (?, ?)", (event_type, json.dumps(event)))


def record_action(db: sqlite3.Connection, details: dict[str, Any], error: str | None = None) -> None:
    action, name = details["action"], details["name"]
    if error is None:
        event_type, outcome = SUCCEEDED, {"status": STATUS_ON_SUCCESS.get(action, action)}
    else:
        event_type, outcome = FAILED, {"status": f"{action}_failed", "error": error}
    summary = f"Extension {name}: {outcome['status']}"
    record(db, event_type, f"extension:{name}", summary, {"integration_type": "extension", **details, **outcome})


def newest(db: sqlite3.Connection, limit: int, *, actions_only: bool = False) -> list[dict[str, Any]]:
    rows = db.execute(
        "SELECT event FROM audit WHERE NOT ? OR event_type IN (?, ?) ORDER BY rowid DESC LIMIT ?",
        (actions_only, SUCCEEDED, FAILED, limit),
    )
    return [json.loads(row["event"]) for row in rows]


def _shortened(value: Any) -> Any:
    return value[:LONGEST_TEXT] if isinstance(value, str) else value
