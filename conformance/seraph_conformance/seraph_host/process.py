"""Starts, kills and restarts a host. It signals only the process that it started, and that one's children."""

import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from seraph_conformance.core import TargetUnavailable
from seraph_conformance.seraph_host.connection import Connection

_GRACE_SECONDS = 10
_LOG_TAIL = 2000


class HostProcess:
    def __init__(self, command: Sequence[str], connection: Connection, log: Path) -> None:
        self._command = command
        self._connection = connection
        self._log = log
        self._process: subprocess.Popen[bytes] | None = None
        self._family: list[psutil.Process] = []

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> None:
        """Returns once the host answers."""
        if self._connection.why_absent() is None:
            raise TargetUnavailable(
                f"A server already answers at {self._connection.url}. Stop it, or leave out --seraph-host-command."
            )
        try:
            with self._log.open("wb") as log:
                self._process = subprocess.Popen(self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        except OSError as error:
            raise TargetUnavailable(f"Could not run {self._command[0]}: {error.strerror}.") from None
        deadline = time.monotonic() + self._connection.timeout
        while self._connection.why_absent():
            if (status := self._process.poll()) is not None:
                raise TargetUnavailable(f"The host's command ended with status {status}.{self._output()}")
            if time.monotonic() > deadline:
                self.kill()
                limit = f"{self._connection.timeout:g} s (--seraph-timeout)"
                raise TargetUnavailable(f"The host did not answer within {limit}.{self._output()}")
            time.sleep(0.05)
        self._family = self._members()

    def stop(self) -> None:
        """Ask the host to end, and kill it if it does not."""
        members = self._members()
        for member in members:
            with suppress(psutil.Error):
                member.terminate()
        _wait_for(members)
        self._family = members
        self.kill()

    def kill(self) -> None:
        """End the host with no warning, as a crash would."""
        # The known members go first: looking for new ones takes long enough for a host to finish a write.
        members = self._family or self._members()
        for member in members:
            with suppress(psutil.Error):
                member.suspend()
        members = self._members()
        for member in members:
            with suppress(psutil.Error):
                member.kill()
        _wait_for(members)
        if self._process:
            self._process.wait()
        self._process, self._family = None, []

    def restart(self) -> None:
        self.stop()
        self.start()

    def _members(self) -> list[psutil.Process]:
        members = set(self._family)
        if self._process and self.running:
            with suppress(psutil.Error):
                parent = psutil.Process(self._process.pid)
                members |= {parent, *parent.children(recursive=True)}
        return list(members)

    def _output(self) -> str:
        text = self._log.read_bytes()[-_LOG_TAIL:].decode(errors="replace").strip()
        return f" Its last output:\n{text}" if text else ""


def _wait_for(members: Sequence[psutil.Process]) -> None:
    """psutil's own wait counts a zombie as alive, and an orphan may stay one."""
    deadline = time.monotonic() + _GRACE_SECONDS
    for member in members:
        with suppress(psutil.Error):
            while member.is_running() and member.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.01)
