"""A child process on pipes, which can be reclaimed together with everything that it started."""

from __future__ import annotations

import atexit
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from io import BufferedReader, BufferedWriter
from pathlib import Path
from typing import cast

import psutil

_CENSUS_SECONDS = 0.5
_KILL_SECONDS = 10


def _attached_to(pipes: set[str]) -> Iterator[psutil.Process]:
    """Whoever has inherited one of these as a standard stream, such as a daemon that was orphaned at its birth."""
    for pid in set(psutil.pids()) - {os.getpid()} if sys.platform == "linux" else ():
        for descriptor in range(3):
            with suppress(OSError, psutil.Error):
                if os.readlink(f"/proc/{pid}/fd/{descriptor}") in pipes:
                    yield psutil.Process(pid)


class ProcessTree:
    """Starts `command` in a process group of its own. Raises OSError if it cannot be started."""

    def __init__(self, command: Sequence[str], *, cwd: Path, env: Mapping[str, str]) -> None:
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        self.pid = self._child.pid
        self.stdin = cast(BufferedWriter, self._child.stdin)
        self.stdout = cast(BufferedReader, self._child.stdout)
        self.stderr = cast(BufferedReader, self._child.stderr)
        self._pipes = {f"pipe:[{os.fstat(each.fileno()).st_ino}]" for each in (self.stdin, self.stdout, self.stderr)}
        # psutil remembers each one's start time, so a process id that has been reused is never signalled.
        self._members = {psutil.Process(self.pid)}
        self._lock = threading.RLock()
        self._exited = threading.Event()
        self._reclaimed = threading.Event()
        atexit.register(self.kill)
        threading.Thread(target=self._reap, daemon=True).start()
        threading.Thread(target=self._keep_census, daemon=True).start()

    def wait(self, timeout: float | None) -> int | None:
        """The exit status, or None if the process still runs after `timeout` seconds."""
        return self._child.returncode if self._exited.wait(timeout) else None

    def note_descendants(self) -> None:
        """Remember who is in the tree now: one that left the group cannot be traced once its parent is gone."""
        with self._lock:
            living = {member for member in self._members if member.is_running()}
            found: set[psutil.Process] = set()
            for member in sorted(living, key=lambda each: each.pid):
                if member not in found:
                    with suppress(psutil.Error):
                        found.update(member.children(recursive=True))
            self._members = living | found

    def kill(self) -> None:
        """End the process and its descendants at once. Safe to repeat."""
        with self._lock:
            if self._reclaimed.is_set():
                return
            self._members.update(_attached_to(self._pipes))
            self.note_descendants()
            if sys.platform != "win32":
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self.pid, signal.SIGKILL)
            for member in self._members:
                with suppress(psutil.Error):
                    member.kill()
            self._reclaimed.set()
            self._exited.wait(_KILL_SECONDS)
        atexit.unregister(self.kill)

    def _reap(self) -> None:
        self._child.wait()
        self._exited.set()

    def _keep_census(self) -> None:
        while self._members and not self._reclaimed.wait(_CENSUS_SECONDS):
            self.note_descendants()
