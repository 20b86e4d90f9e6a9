"""The workspace: the installed folders, and the SQLite file that holds everything else."""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timezone
from pathlib import Path
from uuid import uuid4

from seraph_conformance.seraph_host.reference.errors import WorkspaceError
from seraph_conformance.seraph_host.reference.files import Files, write_files

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"SRPH", "big")

SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE extensions (id TEXT, location TEXT, state TEXT NOT NULL, PRIMARY KEY (id, location));
CREATE TABLE snapshots (id TEXT PRIMARY KEY, extension_id TEXT, version TEXT, digest TEXT, created_at TEXT);
CREATE TABLE snapshot_files (snapshot_id TEXT REFERENCES snapshots ON DELETE CASCADE, name BLOB, content BLOB);
CREATE INDEX files_by_snapshot ON snapshot_files (snapshot_id);
CREATE TABLE moves (folder BLOB NOT NULL, staged TEXT);
CREATE TABLE mcp_servers (name TEXT PRIMARY KEY, settings TEXT NOT NULL);
CREATE TABLE approvals (id TEXT PRIMARY KEY, fingerprint TEXT, status TEXT, request TEXT NOT NULL);
CREATE INDEX approvals_by_fingerprint ON approvals (fingerprint);
CREATE TABLE audit (event_type TEXT, event TEXT NOT NULL);
COMMIT;
"""


def now() -> str:
    return datetime.now(timezone.utc).isoformat()


def create_database(path: Path) -> None:
    """Build the file under another name first, so that an empty database can only be a damaged one."""
    draft = path.with_suffix(".new")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)  # It will hold connector secrets.
    with closing(sqlite3.connect(draft)) as db:
        db.executescript(SCHEMA)
    os.replace(draft, path)


@contextmanager
def transaction(path: Path) -> Iterator[sqlite3.Connection]:
    """Commit if the block ends normally. The file is opened anew each time, so damage is noticed at once."""
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, timeout=30)) as db, db:
            db.row_factory = sqlite3.Row
            _check_format(db, path)
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA secure_delete = ON")
            db.execute("BEGIN IMMEDIATE")
            yield db
    except sqlite3.OperationalError as error:
        raise WorkspaceError(f"cannot use the state database {path}: {error}") from error
    except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
        raise _damaged(path, str(error)) from error


def check_integrity(path: Path) -> None:
    with transaction(path) as db:
        (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise _damaged(path, "its integrity check failed")


def _check_format(db: sqlite3.Connection, path: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise _damaged(path, "it is empty, or another program wrote it")
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version != FORMAT_VERSION:
        raise WorkspaceError(
            f"the state database {path} has format {version} and this host reads format {FORMAT_VERSION}; "
            "upgrade seraph-kit or choose another workspace"
        )
    if path.stat().st_size % db.execute("PRAGMA page_size").fetchone()[0]:
        raise _damaged(path, "it is cut short")  # SQLite would pad the last page with zeros.


def _damaged(path: Path, cause: str) -> WorkspaceError:
    return WorkspaceError(f"the state database {path} is damaged ({cause}); restore it or choose another workspace")


class InstalledFolders:
    """Changes to the installed folders, made atomic by the database.

    New files are written to a staging folder, and a row in `moves` says where they belong. That row commits with
    the state, the used approval and the audit event. Only then are folders renamed. A host that is killed before the
    commit has changed nothing; one that is killed after it finishes the renames when it next starts.
    """

    def __init__(self, workspace: Path) -> None:
        self.installed = workspace / "extensions"
        self.staging = workspace / ".seraph-staging"
        self.installed.mkdir(parents=True, exist_ok=True)
        self.staging.mkdir(exist_ok=True)

    def replace(self, db: sqlite3.Connection, folder: str, files: Files) -> None:
        staged = uuid4().hex
        write_files(self.staging / staged, files)
        db.execute("INSERT INTO moves VALUES (?, ?)", (os.fsencode(folder), staged))

    def remove(self, db: sqlite3.Connection, folder: str) -> None:
        db.execute("INSERT INTO moves VALUES (?, NULL)", (os.fsencode(folder),))

    def finish_moves(self, db: sqlite3.Connection) -> None:
        """Carry out the committed moves and drop the leftovers. Safe to interrupt and to repeat."""
        for folder, staged in db.execute("SELECT folder, staged FROM moves ORDER BY rowid").fetchall():
            target = self.installed / os.fsdecode(folder)
            if staged is None:
                self._discard(target)
            elif (self.staging / staged).exists():
                self._discard(target)
                os.rename(self.staging / staged, target)
            db.execute("DELETE FROM moves WHERE folder = ? AND staged IS ?", (folder, staged))
        for leftover in self.staging.iterdir():
            if leftover.is_symlink() or leftover.is_file():
                leftover.unlink()
            else:
                shutil.rmtree(leftover)

    def _discard(self, target: Path) -> None:
        if os.path.lexists(target):
            os.rename(target, self.staging / uuid4().hex)
