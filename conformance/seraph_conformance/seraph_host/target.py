"""The host for a whole run: started if need be, tried once, and swept at the end."""

import shutil
import socket
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from seraph_conformance.core import TargetUnavailable
from seraph_conformance.seraph_host.client import Host
from seraph_conformance.seraph_host.connection import Connection, ConnectionLost
from seraph_conformance.seraph_host.packages import PackageBuilder
from seraph_conformance.seraph_host.process import HostProcess
from seraph_conformance.seraph_host.settings import LOOPBACK, REFERENCE, Settings
from seraph_conformance.seraph_host.sweep import sweep


class Target:
    def __init__(self, settings: Settings, packages: PackageBuilder) -> None:
        self._exit = ExitStack()
        self._scratch = Path(tempfile.mkdtemp(prefix="seraph-host-"))
        self._exit.callback(shutil.rmtree, self._scratch, ignore_errors=True)
        self.settings = settings = _reference(settings, self._scratch) if settings.host == REFERENCE else settings
        self.connection = Connection(str(settings.host), settings.header, settings.timeout)
        self._exit.enter_context(closing(self.connection))
        self.process: HostProcess | None = None
        self._packages = packages
        self._in_doubt = False
        self._unremoved: set[str] = set()

    def open(self) -> None:
        if self.settings.host_command:
            self.process = HostProcess(self.settings.host_command, self.connection, self._scratch / "host.log")
            self._exit.callback(self.process.stop)
            self.process.start()
        elif reason := self.connection.why_absent():
            raise TargetUnavailable(f"No host answers at {self.connection.url}: {reason}.")
        self._try_one_validation()
        self._exit.callback(self._sweep)

    def close(self) -> None:
        self._exit.close()

    @contextmanager
    def client(self) -> Iterator[Host]:
        """A client that cleans up after itself."""
        self._recover()
        host = Host(self.connection, disposable=self.settings.disposable)
        try:
            yield host
        finally:
            self._in_doubt = bool(host.unanswered)
            with suppress(ConnectionLost, TargetUnavailable):  # the next test, or the last sweep, reports it
                self._recover()
                host.clean_up()
            self._in_doubt |= bool(host.unanswered)
            self._unremoved |= host.footprint.packages

    def _recover(self) -> None:
        """After a lost connection, find out at once whether the host is gone, and not by a time-out in every test."""
        if self.process and not self.process.running:
            self.process.restart()
        elif self._in_doubt and (reason := self.connection.why_absent()):
            raise TargetUnavailable(f"The host at {self.connection.url} has stopped answering: {reason}.")
        self._in_doubt = False

    def _try_one_validation(self) -> None:
        """Tell a wrong address, missing credentials or an unshared folder from a host that breaks a requirement."""
        package = self._packages.low_risk()
        try:
            reply = Host(self.connection).validate(package)
        except ConnectionLost as error:
            raise TargetUnavailable(f"The host at {self.connection.url} does not answer: {error}.") from None
        except AssertionError:
            return
        found = f"{reply.response.request} gave status {reply.status}"
        if reply.status in (401, 403, 407):
            raise TargetUnavailable(f"{found}. Pass the host's credentials with --seraph-header='Name: value'.")
        if reply.status in (404, 405, 501, 502, 503, 504) or 300 <= reply.status < 400:
            raise TargetUnavailable(f"{found}. Is {self.connection.url} the root of a running Seraph host?")
        if reply.refused or (reply.field("ok") is False and not reply.field("extension_id")):
            raise TargetUnavailable(
                f"The host could not read a sound package at {package.host_path}: {found}.\n"
                "Name a folder that it can read with --seraph-shared-dir=DIR, and if it knows that folder "
                "by another path, add --seraph-shared-dir-on-host=PATH.\n"
                f"It answered: {reply.response.text[:500]}"
            )

    def _sweep(self) -> None:
        """Catch what a host has kept or installed against its word."""
        host, prefix = Host(self.connection), self._packages.prefix
        left = [f"package {id}" for id in sorted(self._unremoved) if not id.startswith(prefix)]
        try:
            self._recover()
            left += [leftover.description for leftover, removed in sweep(host, prefix) if not removed]
        except (AssertionError, ConnectionLost, TargetUnavailable):
            left.append("whatever the last checks made")
        if left:
            advice = f"Try: python -m seraph_conformance sweep --seraph-host=URL --prefix={prefix}"
            warnings.warn(pytest.PytestWarning(f"The host may still hold {', '.join(left)}. {advice}"), stacklevel=1)


def _reference(settings: Settings, scratch: Path) -> Settings:
    """The embedded host is a process like any other, so that it can be killed."""
    workspace = scratch / "workspace"
    workspace.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    serve = [sys.executable, "-m", "seraph_conformance", "serve", f"--port={port}", f"--workspace={workspace}"]
    return replace(
        settings,
        host=f"http://127.0.0.1:{port}",
        host_command=serve,
        workspace=workspace,
        disposable=True,
        mcp=settings.mcp or LOOPBACK,
    )
