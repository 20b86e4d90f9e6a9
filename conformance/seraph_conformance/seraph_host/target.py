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
from seraph_conformance.seraph_host.access import access_advice
from seraph_conformance.seraph_host.checks.features.tracker import FeatureTracker
from seraph_conformance.seraph_host.client import EXTENSIONS, NO_ROUTE, HostClient
from seraph_conformance.seraph_host.connection import ConnectionLost, HttpConnection
from seraph_conformance.seraph_host.control import HostProcess
from seraph_conformance.seraph_host.models import Validation
from seraph_conformance.seraph_host.options import LOOPBACK, REFERENCE, SeraphOptions
from seraph_conformance.seraph_host.reply import Reply
from seraph_conformance.seraph_host.sample_packages import PackageBuilder
from seraph_conformance.seraph_host.sweep import sweep


class SeraphTarget:
    def __init__(self, options: SeraphOptions, packages: PackageBuilder) -> None:
        self._exit = ExitStack()
        self._scratch = Path(tempfile.mkdtemp(prefix="seraph-host-"))
        self._exit.callback(shutil.rmtree, self._scratch, ignore_errors=True)
        self.options = options = _with_reference_host(options, self._scratch) if options.host == REFERENCE else options
        self.connection = HttpConnection(str(options.host), options.header, options.timeout)
        self._exit.enter_context(closing(self.connection))
        self.process: HostProcess | None = None
        self.features = FeatureTracker(self.client, packages)
        self._packages = packages
        self._lost_connection = False
        self._unremoved: set[str] = set()

    def open(self) -> None:
        if self.options.host_command:
            self.process = HostProcess(self.options.host_command, self.connection, self._scratch / "host.log")
            self._exit.callback(self.process.stop)
            self.process.start()
        elif reason := self.connection.unreachable_reason():
            raise TargetUnavailable(f"No host answers at {self.connection.url}: {reason}.")
        self._try_one_validation()
        self._exit.callback(self._sweep)

    def close(self) -> None:
        self._exit.close()

    @contextmanager
    def client(self) -> Iterator[HostClient]:
        """A client that cleans up after itself."""
        self._recover()
        host = HostClient(self.connection, disposable=self.options.disposable)
        try:
            yield host
        finally:
            self._lost_connection = bool(host.unanswered)
            with suppress(ConnectionLost, TargetUnavailable):  # the next test, or the last sweep, reports it
                self._recover()
                host.clean_up()
            self._lost_connection |= bool(host.unanswered)
            self._unremoved |= host.created_packages

    def raise_if_locked_out(self, host: HostClient) -> None:
        """A login can expire during a run. The 401 that follows is neither a refusal nor a failure."""
        if any(map(access_advice, host.history)):
            with suppress(AssertionError):
                response = HostClient(self.connection).validate(self._packages.low_risk()).response
                if response.status != 503 and (advice := access_advice(response)):
                    raise TargetUnavailable(f"{response.request} now gives status {response.status}. {advice}")

    def _recover(self) -> None:
        """After a lost connection, find out at once whether the host is gone, and not by a time-out in every test."""
        if self.process and not self.process.running:
            self.process.restart()
        elif self._lost_connection and (reason := self.connection.unreachable_reason()):
            raise TargetUnavailable(f"The host at {self.connection.url} has stopped answering: {reason}.")
        self._lost_connection = False

    def _try_one_validation(self) -> None:
        """Tell a wrong address, missing credentials or an unshared folder from a host that breaks a requirement."""
        package = self._packages.low_risk()
        try:
            reply = HostClient(self.connection).validate(package)
        except ConnectionLost as error:
            raise TargetUnavailable(f"The host at {self.connection.url} does not answer: {error}.") from None
        except AssertionError:
            return
        found = f"{reply.response.request} gave status {reply.status}"
        if advice := access_advice(reply.response):
            raise TargetUnavailable(f"{found}. {advice}")
        if reply.status in NO_ROUTE and self._lacks_validation(reply):
            return
        if reply.status in (*NO_ROUTE, 502, 504) or 300 <= reply.status < 400:
            raise TargetUnavailable(f"{found}. Is {self.connection.url} the root of a running Seraph host?")
        if reply.refused or (reply.field("ok") is False and not reply.field("extension_id")):
            raise TargetUnavailable(
                f"The host could not read a sound package at {package.host_path}: {found}.\n"
                "Name a folder that it can read with --seraph-shared-dir=DIR, and if it knows that folder "
                "by another path, add --seraph-shared-dir-on-host=PATH.\n"
                f"It answered: {reply.response.text[:500]}"
            )

    def _lacks_validation(self, refusal: Reply[Validation]) -> bool:
        """Whether a Seraph host is there, and answers so whatever it is asked to validate."""
        host = HostClient(self.connection)
        is_host = host.request("GET", EXTENSIONS).field("extensions") is not None
        return is_host and host.request("POST", f"{EXTENSIONS}/validate", {}).status == refusal.status

    def _sweep(self) -> None:
        """Catch what a host has kept or installed against its word."""
        host, prefix = HostClient(self.connection), self._packages.prefix
        left = [f"package {id}" for id in sorted(self._unremoved) if not id.startswith(prefix)]
        try:
            self._recover()
            left += [leftover for leftover, removed in sweep(host, prefix) if not removed]
        except (AssertionError, ConnectionLost, TargetUnavailable):
            left.append("whatever the last checks made")
        if left:
            advice = f"Try: python -m seraph_conformance sweep --seraph-host=URL --prefix={prefix}"
            warnings.warn(pytest.PytestWarning(f"The host may still hold {', '.join(left)}. {advice}"), stacklevel=1)


def _with_reference_host(options: SeraphOptions, scratch: Path) -> SeraphOptions:
    """The embedded host is a process like any other, so that it can be killed."""
    workspace = scratch / "workspace"
    workspace.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    serve = [sys.executable, "-m", "seraph_conformance", "serve", f"--port={port}", f"--workspace={workspace}"]
    return replace(
        options,
        host=f"http://127.0.0.1:{port}",
        host_command=serve,
        workspace=workspace,
        disposable=True,
        mcp=options.mcp or LOOPBACK,
    )
