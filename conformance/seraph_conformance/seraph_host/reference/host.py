"""The host, and the session in which each request reads and changes it."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from seraph_conformance.seraph_host.reference import audit, catalog, database
from seraph_conformance.seraph_host.reference.errors import ApprovalRequired, Refusal, WorkspaceError
from seraph_conformance.seraph_host.reference.extension import Extension, State
from seraph_conformance.seraph_host.reference.folders import Folders
from seraph_conformance.seraph_host.reference.links import Links
from seraph_conformance.seraph_host.reference.package import Package, Part
from seraph_validator.core.values import slug


class Host:
    """Sessions run one at a time, each in one transaction. Slow work (talking to an MCP server) stays outside them."""

    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace.resolve()
        self.database = self.workspace / "state.sqlite3"
        self.links = Links()
        self._lock = threading.Lock()
        with self._exclusive():
            self.folders = Folders(self.workspace)
            for loose in catalog.LOOSE_TYPES:
                (self.workspace / loose).mkdir(exist_ok=True)
            if not self.database.exists():
                database.create(self.database)
            database.check_integrity(self.database)
        with self.session():
            pass  # Every session begins by finishing the moves that a crash interrupted.

    @contextmanager
    def session(self) -> Iterator["Session"]:
        with self._exclusive():
            with database.transaction(self.database) as db:
                self.folders.settle(db)
                session = Session(self, db)
                yield session
            if session.moved_folders:
                with database.transaction(self.database) as db:
                    self.folders.settle(db)

    @contextmanager
    def action(self, action: str, name: str) -> Iterator["Session"]:
        """A session that is audited. Success commits with its event; a failure is rolled back, then recorded."""
        details: dict[str, Any] = {"action": action, "name": name}
        try:
            with self.session() as session:
                session.details = details
                yield session
                audit.record_action(session.db, details)
        except ApprovalRequired:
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


class Session:
    """One consistent view of the host. What it has loaded can still be read after it ends."""

    def __init__(self, host: Host, db: sqlite3.Connection) -> None:
        self.host = host
        self.db = db
        self.details: dict[str, Any] = {}
        self.moved_folders = False
        rows = db.execute("SELECT id, location, state FROM extensions")
        self._states = {(row["id"], row["location"]): State(**json.loads(row["state"])) for row in rows}

    @cached_property
    def catalog(self) -> catalog.Catalog:
        return catalog.load(self.host.workspace, self.host.folders.installed, self._states)

    def get(self, extension_id: str) -> Extension:
        extension = self.catalog.extensions.get(extension_id)
        if extension is None:
            raise Refusal(404, f"extension '{extension_id}' not found")
        self.concerns(extension.id, extension.package)
        return extension

    def parts(self, *types: str) -> list[tuple[Extension, Part]]:
        """Every readable part of these types, highest priority first."""
        extensions = self.catalog.in_priority_order()
        return [(each, part) for each in extensions for part in each.package.parts_of(*types) if part.definition]

    def concerns(self, extension_id: str, package: Package) -> None:
        """Name the package in this session's audit event."""
        self.details.update(
            name=extension_id, extension_id=extension_id, version=package.version, package_digest=package.digest
        )

    def save(self, extension: Extension) -> None:
        row = (extension.id, extension.location, json.dumps(asdict(extension.state)))
        self.db.execute("INSERT OR REPLACE INTO extensions VALUES (?, ?, ?)", row)

    def add(self, package: Package, name: str) -> Extension:
        """Put a package in the workspace, in a folder named after `name`."""
        root = self.host.folders.installed / self._free_folder(name)
        extension = Extension(package.id, "workspace", root, package, State(folder=root.name))
        extension.log("install", "installed")
        self.catalog.extensions[extension.id] = extension
        self.replace(extension, package)
        return extension

    def replace(self, extension: Extension, package: Package) -> None:
        extension.adopt(package)
        self.moved_folders = True
        self.host.folders.replace(self.db, extension.root.name, package.files)
        self.concerns(extension.id, package)
        self.save(extension)

    def remove(self, extension: Extension) -> None:
        self.moved_folders = True
        self.host.folders.remove(self.db, extension.root.name)
        self.db.execute("DELETE FROM extensions WHERE id = ? AND location = 'workspace'", (extension.id,))
        self.db.execute("DELETE FROM snapshots WHERE extension_id = ?", (extension.id,))

    def _free_folder(self, name: str) -> str:
        taken = {path.name for path in self.host.folders.installed.iterdir()}
        taken |= {extension.state.folder for extension in self.catalog.extensions.values()}
        return free_name(name, taken)


def free_name(name: str, taken: set[str]) -> str:
    """Different names can share a slug (`a.b` and `a-b`). No slug has two hyphens in a row, so `a-b--2` is safe."""
    stem = slug(name)[:100] or "unnamed"
    stems = (stem if number == 1 else f"{stem}--{number}" for number in count(1))
    return next(each for each in stems if each not in taken)
