"""Earlier revisions of a package, kept for rollback."""

import os
import sqlite3
from typing import Any
from uuid import uuid4

from seraph_conformance.seraph_host.reference.database import now
from seraph_conformance.seraph_host.reference.errors import Refusal
from seraph_conformance.seraph_host.reference.extension import Extension
from seraph_conformance.seraph_host.reference.files import Files


def take(db: sqlite3.Connection, extension: Extension) -> str:
    snapshot_id, package = uuid4().hex, extension.package
    row = (snapshot_id, extension.id, package.version, package.digest, now())
    db.execute("INSERT INTO snapshots VALUES (?, ?, ?, ?, ?)", row)
    files = [(snapshot_id, os.fsencode(name), content) for name, content in package.files.items()]
    db.executemany("INSERT INTO snapshot_files VALUES (?, ?, ?)", files)
    return snapshot_id


def newest_first(db: sqlite3.Connection, extension: Extension) -> list[dict[str, Any]]:
    query = "SELECT id, version, digest, created_at FROM snapshots WHERE extension_id = ? ORDER BY rowid DESC"
    return [dict(row) for row in db.execute(query, (extension.id,))]


def read(db: sqlite3.Connection, extension: Extension, snapshot_id: str | None) -> tuple[str, Files]:
    """Return the id and files of that snapshot, or of the newest."""
    for snapshot in newest_first(db, extension):
        if snapshot_id in (None, snapshot["id"]):
            rows = db.execute("SELECT name, content FROM snapshot_files WHERE snapshot_id = ?", (snapshot["id"],))
            return snapshot["id"], {os.fsdecode(name): content for name, content in rows}
    raise Refusal(422, f"extension '{extension.id}' has no such snapshot to roll back to")
