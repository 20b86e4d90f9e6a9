"""Control of a host from outside its API: its process and its workspace."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from seraph_conformance.core import HarnessError, TargetUnavailable
from seraph_conformance.core.processes import ProcessTree
from seraph_conformance.seraph_host.connection import HttpConnection
from seraph_conformance.seraph_host.sample_packages import MANIFEST, SamplePackage

_GRACE_SECONDS = 10
_LOG_TAIL = 2000
_LARGEST_SEARCHED = 64 * 2**20


class HostProcess:
    """Starts, kills and restarts a host. It signals only the process that it started, and that one's descendants."""

    def __init__(self, command: Sequence[str], connection: HttpConnection, log: Path) -> None:
        self._command = command
        self._connection = connection
        self._log = log
        self._tree: ProcessTree | None = None

    @property
    def running(self) -> bool:
        return self._tree is not None and self._tree.wait(0) is None

    def start(self) -> None:
        """Returns once the host answers."""
        if self._connection.unreachable_reason() is None:
            raise TargetUnavailable(
                f"A server already answers at {self._connection.url}. Stop it, or leave out --seraph-host-command."
            )
        try:
            self._tree = ProcessTree(self._command, log=self._log)
        except OSError as error:
            raise TargetUnavailable(f"Could not run {self._command[0]}: {error.strerror}.") from None
        deadline = time.perf_counter() + self._connection.timeout
        while self._connection.unreachable_reason():
            if (status := self._tree.wait(0.05)) is not None:
                raise TargetUnavailable(f"The host's command ended with status {status}.{self._output()}")
            if time.perf_counter() > deadline:
                self.kill()
                limit = f"{self._connection.timeout:g} s (--seraph-timeout)"
                raise TargetUnavailable(f"The host did not answer within {limit}.{self._output()}")
        self._tree.note_descendants()

    def stop(self) -> None:
        """Ask the host to end, and kill it if it does not."""
        if self._tree:
            self._tree.terminate(_GRACE_SECONDS)

    def kill(self) -> None:
        """End the host with no warning, as a crash would."""
        if self._tree:
            self._tree.kill()

    def restart(self) -> None:
        self.stop()
        self.start()

    def _output(self) -> str:
        text = self._log.read_bytes()[-_LOG_TAIL:].decode(errors="replace").strip()
        return f" Its last output:\n{text}" if text else ""


class HostWorkspace:
    """The host's own folder, for checks that change files behind its back. No layout is assumed."""

    def __init__(self, root: Path, shared: Path) -> None:
        self.root = root
        self._shared = shared

    def installed_copy(self, package: SamplePackage) -> Path:
        """The folder into which the host has copied a package."""
        mark = package.manifest["display_name"].encode()
        copies = [path.parent for path in self._files() if path.name == MANIFEST and file_holds(path, mark)]
        if not copies:
            raise HarnessError(f"No copy of {package.id} is in {self.root}. Is --seraph-workspace this host's?")
        return min(copies, key=lambda copy: (copy.parent != self.root / "extensions", len(copy.parts)))

    def files_holding(self, content: bytes) -> list[Path]:
        return [path for path in self._files() if file_holds(path, content)]

    @contextmanager
    def changed(self, files: Mapping[Path, bytes]) -> Iterator[None]:
        """Give files other content for the length of a `with` block. One that the host has removed stays removed."""
        before = {path: path.read_bytes() if path.exists() else None for path in files}
        try:
            for path, content in files.items():
                path.write_bytes(content)
            yield
        finally:
            for path, original in before.items():
                if original is None:
                    path.unlink(missing_ok=True)
                elif path.parent.exists():
                    path.write_bytes(original)

    def _files(self) -> Iterator[Path]:
        for folder, subfolders, names in os.walk(self.root):
            subfolders[:] = [name for name in subfolders if Path(folder, name) != self._shared]
            yield from (Path(folder, name) for name in names)


def file_holds(path: Path, content: bytes) -> bool:
    """False too for a file that cannot be read."""
    with suppress(OSError):
        if path.is_file() and not path.is_symlink() and path.stat().st_size <= _LARGEST_SEARCHED:
            return content in path.read_bytes()
    return False
