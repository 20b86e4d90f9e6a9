"""Changes to the installed folders, made atomic by the database.

New files are written to a staging folder, and a row in `moves` says where they belong. That row commits with the
state, the used approval and the audit event. Only then are folders renamed. A host that is killed before the commit
has changed nothing; one that is killed after it finishes the renames when it next starts.
"""

import os
import shutil
import sqlite3
from pathlib import Path
from uuid import uuid4

from seraph_conformance.seraph_host.reference.files import Files, write_files


class Folders:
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

    def settle(self, db: sqlite3.Connection) -> None:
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
