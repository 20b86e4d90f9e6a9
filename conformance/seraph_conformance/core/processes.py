"""Child processes and SIGTERM: all that it takes for a run to leave nothing running."""

import atexit
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from io import BufferedReader, BufferedWriter
from pathlib import Path
from typing import cast

import psutil

if sys.platform == "win32":
    from seraph_conformance.core.windows_processes import start_in_job

_SCAN_SECONDS = 0.5
_KILL_SECONDS = 10


@contextmanager
def termination_as_interrupt() -> Iterator[None]:
    """Treat SIGTERM like Ctrl-C, so that clean-up runs. A handler that somebody else has set stays."""
    is_free = (
        signal.getsignal(signal.SIGTERM) is signal.SIG_DFL and threading.current_thread() is threading.main_thread()
    )
    if is_free:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        if is_free:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


class ProcessTree:
    """A child process in a process group of its own, which can be ended together with everything that it started.

    It runs on the pipes `stdin`, `stdout` and `stderr`. With `log` there are no pipes: it gets no input, and its output
    replaces that file, with stderr in `error_log` if that is given. Raises OSError if it cannot be started.
    """

    def __init__(
        self,
        command: Sequence[str],
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        log: Path | None = None,
        error_log: Path | None = None,
    ) -> None:
        with ExitStack() as files:
            source = subprocess.DEVNULL if log else subprocess.PIPE
            sink = files.enter_context(log.open("wb")).fileno() if log else subprocess.PIPE
            errors = files.enter_context(error_log.open("wb")).fileno() if error_log else sink
            start = partial(subprocess.Popen, cwd=cwd, env=env, stdin=source, stdout=sink, stderr=errors)
            if sys.platform == "win32":
                child, self._kill_group = start_in_job(start, command, env or os.environ)
            else:
                child = start(command, start_new_session=True)
                self._kill_group = partial(os.killpg, child.pid, signal.SIGKILL)
        self._child = child
        self.pid = child.pid
        self.stdin = cast(BufferedWriter, child.stdin)
        self.stdout = cast(BufferedReader, child.stdout)
        self.stderr = cast(BufferedReader, child.stderr)
        pipes = filter(None, (child.stdin, child.stdout, child.stderr))
        self._pipes = {f"pipe:[{os.fstat(pipe.fileno()).st_ino}]" for pipe in pipes}
        # psutil remembers each one's start time, so a process id that has been reused is never signalled.
        self._members = {psutil.Process(self.pid)}
        self._lock = threading.RLock()
        self._exited = threading.Event()
        self._killed = threading.Event()
        atexit.register(self.kill)
        threading.Thread(target=self._reap, daemon=True).start()
        threading.Thread(target=self._track_descendants, daemon=True).start()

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

    def terminate(self, grace: float) -> None:
        """Ask the process and its descendants to end, and kill what is left after `grace` seconds."""
        self.note_descendants()
        for member in self._members:
            with suppress(psutil.Error):
                member.terminate()
        _wait_until_gone(self._members, grace)
        self.kill()

    def kill(self) -> None:
        """End the process and its descendants with no warning, as a crash would, and wait for it. Safe to repeat."""
        # Freeze the known members first: looking for new ones takes long enough for a process to finish a write.
        for member in self._members:
            with suppress(psutil.Error):
                member.suspend()
        with self._lock:
            if self._killed.is_set():
                return
            self._members = self._members | set(_holders_of(self._pipes))
            self.note_descendants()
            with suppress(ProcessLookupError, PermissionError):
                self._kill_group()
            for member in self._members:
                with suppress(psutil.Error):
                    member.kill()
            self._killed.set()
            self._exited.wait(_KILL_SECONDS)
            _wait_until_gone(self._members, _KILL_SECONDS)
        atexit.unregister(self.kill)

    def _reap(self) -> None:
        self._child.wait()
        self._exited.set()

    def _track_descendants(self) -> None:
        while self._members and not self._killed.wait(_SCAN_SECONDS):
            self.note_descendants()


def _holders_of(pipes: set[str]) -> Iterator[psutil.Process]:
    """Whoever has inherited one of these as a standard stream, such as a daemon that was orphaned at its birth."""
    if not pipes or sys.platform != "linux":
        return
    for pid in set(psutil.pids()) - {os.getpid()}:
        for descriptor in range(3):
            with suppress(OSError, psutil.Error):
                if os.readlink(f"/proc/{pid}/fd/{descriptor}") in pipes:
                    yield psutil.Process(pid)


def _wait_until_gone(processes: Iterable[psutil.Process], seconds: float) -> None:
    """psutil's own wait counts a zombie as alive, and an orphan may stay one."""
    deadline = time.perf_counter() + seconds
    for process in processes:
        with suppress(psutil.Error):
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE and time.perf_counter() < deadline:
                time.sleep(0.01)
