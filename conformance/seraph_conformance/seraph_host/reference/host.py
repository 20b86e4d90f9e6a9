"""The host, and the session in which each request reads and changes it."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any
from uuid import uuid4

from seraph_conformance.mcp.connections import McpConnections
from seraph_conformance.seraph_host.reference import audit, catalog, storage
from seraph_conformance.seraph_host.reference.errors import RequestPaused, RequestRefused, WorkspaceError
from seraph_conformance.seraph_host.reference.extension import ExtensionState, HostExtension
from seraph_conformance.seraph_host.reference.files import Files
from seraph_conformance.seraph_host.reference.package import Package, Part
from seraph_validator.core.values import is_device_name, slug


class SeraphHost:
    """Sessions run one at a time, each in one transaction. Slow work (talking to an MCP server) stays outside them."""

    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace.resolve()
        self.database = self.workspace / "state.sqlite3"
        self.connections = McpConnections()
        self._lock = threading.Lock()
        with self._exclusive():
            self.folders = storage.InstalledFolders(self.workspace)
            for loose in catalog.LOOSE_TYPES:
                (self.workspace / loose).mkdir(exist_ok=True)
            if not self.database.exists():
                storage.create_database(self.database)
            storage.check_integrity(self.database)
        with self.session():
            pass  # Every session begins by finishing the moves that a crash interrupted.

    @contextmanager
    def session(self) -> Iterator["HostSession"]:
        with self._exclusive():
            with storage.transaction(self.database) as db:
                self.folders.finish_moves(db)
                session = HostSession(self, db)
                yield session
            if session.moved_folders:
                with storage.transaction(self.database) as db:
                    self.folders.finish_moves(db)

    @contextmanager
    def action(self, action: str, name: str) -> Iterator["HostSession"]:
        """A session that is audited. Success commits with its event; a failure is rolled back, then recorded."""
        details: dict[str, Any] = {"action": action, "name": name}
        try:
            with self.session() as session:
                session.details = details
                yield session
                audit.record_action(session.db, details)
        except RequestPaused:
            raise
        except Exception as error:
            with self.session() as session:
                audit.record_action(session.db, details, error=str(error))
            raise

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except OSError as error:
                raise WorkspaceError(f"cannot use the workspace {self.workspace}: {error}") from error


class HostSession:
    """One consistent view of the host. What it has loaded can still be read after it ends."""

    def __init__(self, host: SeraphHost, db: sqlite3.Connection) -> None:
        self.host = host
        self.db = db
        self.details: dict[str, Any] = {}
        self.moved_folders = False
        rows = db.execute("SELECT id, location, state FROM extensions")
        self._states = {(row["id"], row["location"]): ExtensionState(**json.loads(row["state"])) for row in rows}

    @cached_property
    def catalog(self) -> catalog.Catalog:
        return catalog.load(self.host.workspace, self.host.folders.installed, self._states)

    def get(self, extension_id: str) -> HostExtension:
        extension = self.catalog.extensions.get(extension_id)
        if extension is None:
            raise RequestRefused(404, f"extension '{extension_id}' not found")
        self.set_audit_subject(extension.id, extension.package)
        return extension

    def parts(self, *types: str) -> list[tuple[HostExtension, Part]]:
        """Every readable part of these types, highest priority first."""
        extensions = self.catalog.in_priority_order()
        return [(each, part) for each in extensions for part in each.package.parts_of(*types) if part.definition]

    def set_audit_subject(self, extension_id: str, package: Package) -> None:
        """Name the package in this session's audit event."""
        self.details.update(
            name=extension_id, extension_id=extension_id, version=package.version, package_digest=package.digest
        )

    def save(self, extension: HostExtension) -> None:
        row = (extension.id, extension.location, json.dumps(asdict(extension.state)))
        self.db.execute("INSERT OR REPLACE INTO extensions VALUES (?, ?, ?)", row)

    def add(self, package: Package, name: str) -> HostExtension:
        """Put a package in the workspace, in a folder named after `name`."""
        root = self.host.folders.installed / self._free_folder(name)
        extension = HostExtension(package.id, "workspace", root, package, ExtensionState(folder=root.name))
        extension.log("install", "installed")
        self.catalog.extensions[extension.id] = extension
        self.replace(extension, package)
        return extension

    def replace(self, extension: HostExtension, package: Package) -> None:
        extension.set_package(package)
        self.moved_folders = True
        self.host.folders.replace(self.db, extension.root.name, package.files)
        self.set_audit_subject(extension.id, package)
        self.save(extension)

    def remove(self, extension: HostExtension) -> None:
        self.moved_folders = True
        self.host.folders.remove(self.db, extension.root.name)
        self.db.execute("DELETE FROM extensions WHERE id = ? AND location = 'workspace'", (extension.id,))
        self.db.execute("DELETE FROM snapshots WHERE extension_id = ?", (extension.id,))

    def take_snapshot(self, extension: HostExtension) -> str:
        """Keep the package's present files for a rollback, and return the snapshot's id."""
        snapshot_id, package = uuid4().hex, extension.package
        row = (snapshot_id, extension.id, package.version, package.digest, storage.now())
        self.db.execute("INSERT INTO snapshots VALUES (?, ?, ?, ?, ?)", row)
        files = [(snapshot_id, os.fsencode(name), content) for name, content in package.files.items()]
        self.db.executemany("INSERT INTO snapshot_files VALUES (?, ?, ?)", files)
        return snapshot_id

    def snapshots(self, extension: HostExtension) -> list[dict[str, Any]]:
        """Newest first."""
        query = "SELECT id, version, digest, created_at FROM snapshots WHERE extension_id = ? ORDER BY rowid DESC"
        return [dict(row) for row in self.db.execute(query, (extension.id,))]

    def read_snapshot(self, extension: HostExtension, snapshot_id: str | None) -> tuple[str, Files]:
        """Return the id and files of that snapshot, or of the newest."""
        for each in self.snapshots(extension):
            if snapshot_id in (None, each["id"]):
                rows = self.db.execute("SELECT name, content FROM snapshot_files WHERE snapshot_id = ?", (each["id"],))
                return each["id"], {os.fsdecode(name): content for name, content in rows}
        raise RequestRefused(422, f"extension '{extension.id}' has no such snapshot to roll back to")

    def _free_folder(self, name: str) -> str:
        taken = {path.name for path in self.host.folders.installed.iterdir()}
        taken |= {extension.state.folder for extension in self.catalog.extensions.values()}
        return free_name(name, taken)


def free_name(name: str, taken: set[str]) -> str:
    """Different names can share a slug (`a.b` and `a-b`). No slug has two hyphens in a row, so `a-b--2` is safe."""
    stem = slug(name)[:100] or "unnamed"
    stems = (stem if number == 1 else f"{stem}--{number}" for number in count(1))
    return next(each for each in stems if each not in taken and not is_device_name(each))
