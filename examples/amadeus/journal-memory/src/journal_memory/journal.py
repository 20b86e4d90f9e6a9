"""The journal's storage: one SQLite table in the package's data folder."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Sequence
from pathlib import Path

# A forgotten entry keeps its row without its text, so that the same turn cannot be learned again.
SCHEMA = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS entries (ref TEXT PRIMARY KEY, text TEXT, created_at TEXT NOT NULL);
"""


class Journal:
    def open(self, data: Path) -> None:
        self._export = data / "journal-export.json"
        self._lock = threading.Lock()
        self._database = sqlite3.connect(data / "journal.sqlite", check_same_thread=False)
        self._database.row_factory = sqlite3.Row
        self._database.executescript(SCHEMA)

    def _run(self, statement: str, *values: object) -> list[dict[str, str]]:
        with self._lock, self._database:
            return [dict(row) for row in self._database.execute(statement, values)]

    def add(self, turn_id: str, text: str, created_at: str) -> None:
        ref = hashlib.sha256(turn_id.encode()).hexdigest()[:16]
        self._run("INSERT OR IGNORE INTO entries VALUES (?, ?, ?)", ref, text, created_at)

    def entries(self) -> list[dict[str, str]]:
        """Oldest first."""
        return self._run("SELECT * FROM entries WHERE text IS NOT NULL ORDER BY rowid")

    def page(self, cursor: str | None, limit: int) -> tuple[list[dict[str, str]], str | None]:
        statement = "SELECT * FROM entries WHERE text IS NOT NULL AND ref > ? ORDER BY ref LIMIT ?"
        rows = self._run(statement, cursor or "", limit + 1)
        return rows[:limit], rows[limit - 1]["ref"] if len(rows) > limit else None

    def forget(self, refs: Sequence[str]) -> list[str]:
        known = {entry["ref"] for entry in self.entries()}
        forgotten = [ref for ref in dict.fromkeys(refs) if ref in known]
        self._run(f"UPDATE entries SET text = NULL WHERE ref IN ({','.join('?' * len(forgotten))})", *forgotten)
        self._export.unlink(missing_ok=True)  # an earlier export still holds the text
        return forgotten

    def export(self) -> Path:
        self._export.write_text(json.dumps({"entries": self.entries()}, indent=2), encoding="utf-8")
        return self._export
