"""Looks for secrets in what a Runner writes, and for changes to its package."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil

SHORTEST_SECRET = 6  # A shorter one turns up in innocent text.
TOOL_FOLDERS = frozenset({"__pycache__", ".git", ".venv", ".pytest_cache", ".hypothesis", ".mypy_cache", ".ruff_cache"})


class Secrets:
    """The secret values that a Runner has been sent."""

    def __init__(self) -> None:
        self._keys: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._keys)

    def add(self, secrets: Mapping[str, str]) -> None:
        spelt = {
            spelling: key
            for key, value in secrets.items()
            if len(value) >= SHORTEST_SECRET
            for spelling in (value, json.dumps(value)[1:-1], repr(value)[1:-1], quote(value, "", errors="replace"))
        }
        self._keys = self._keys | spelt  # replaced, not changed: other threads read it

    def key_in(self, value: object) -> str | None:
        """The key of a secret that occurs in this text or JSON value."""
        text = value if isinstance(value, str) else json.dumps(value)
        return next((key for spelling, key in self._keys.items() if spelling in text), None)


class FolderWatch:
    """Tells what has changed in a folder since the watch was made. The caches of Python and its tools do not count."""

    def __init__(self, folder: Path, ignored: Path) -> None:
        self.folder = folder
        self._ignored = ignored
        self._before = dict(self._survey(folder))

    def changes(self) -> list[Path]:
        now = dict(self._survey(self.folder))
        changed = {path for path in now.keys() | self._before.keys() if now.get(path) != self._before.get(path)}
        return sorted(changed - _own_logs()) if changed else []

    def _survey(self, folder: Path) -> Iterator[tuple[Path, tuple[int, ...]]]:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                path = Path(entry.path)
                if entry.name in TOOL_FOLDERS or path == self._ignored:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    yield path, ()
                    yield from self._survey(path)
                else:
                    status = entry.stat(follow_symlinks=False)
                    yield path, (status.st_size, status.st_mtime_ns, status.st_mode)


def _own_logs() -> set[Path]:
    """The files that this pytest run has open, as in `pytest > log` or `pytest | tee log`."""
    me = psutil.Process()
    parent = me.parent()
    paths: set[Path] = set()
    for process in {me, *([parent, *parent.children()] if parent else [])}:
        with suppress(psutil.Error):
            paths.update(Path(file.path) for file in process.open_files())
    return paths
