"""Fixtures for the suite and for the user's own tests. Each imports what it needs only when it is first used."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, cast

import pytest

from seraph_conformance.core import Evidence, HarnessError, Need, TargetUnavailable, skip
from seraph_conformance.core.requirements import requirement_of
from seraph_conformance.seraph_host import checks
from seraph_conformance.seraph_host.options import DISPOSABLE, HOST, LOOPBACK, MCP, PROCESS, WORKSPACE, options_of

if TYPE_CHECKING:
    from seraph_conformance.mcp.server import McpTestServer
    from seraph_conformance.seraph_host.client import HostClient
    from seraph_conformance.seraph_host.control import HostProcess, HostWorkspace
    from seraph_conformance.seraph_host.sample_packages import PackageBuilder
    from seraph_conformance.seraph_host.target import SeraphTarget


def _skip_for(need: Need) -> NoReturn:
    skip(f"needs {need.name}: {need.how}")


def pytest_report_header(config: pytest.Config) -> list[str]:
    options = options_of(config)
    if options.meets(HOST) and not options.meets(DISPOSABLE):
        return ["seraph: test packages are removed again; their audit events and update snapshots stay on the host"]
    return []


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """A check of this suite counts only if the host let it in, and has the features that it used."""
    if not isinstance(item, pytest.Function) or "seraph_host" not in item.funcargs:
        return (yield)
    requirement = requirement_of(item.obj)
    if requirement is None or not item.obj.__module__.startswith(checks.__name__):
        return (yield)
    target = cast("SeraphTarget", item.funcargs["_seraph_target"])
    host = cast("HostClient", item.funcargs["seraph_host"])
    with target.features.judging(requirement.id, item.obj, host):
        try:
            return (yield)
        finally:
            target.raise_if_locked_out(host)


@pytest.fixture(scope="session")
def seraph_packages(pytestconfig: pytest.Config) -> Iterator[PackageBuilder]:
    """Builds packages with unique ids, in a folder that the host can read. It works without a host too."""
    from seraph_conformance.seraph_host.sample_packages import PackageBuilder, new_run_prefix

    options, prefix = options_of(pytestconfig), new_run_prefix()
    root = (options.shared_dir or Path(tempfile.gettempdir()).resolve()) / prefix
    try:
        root.mkdir()
    except OSError as error:
        raise TargetUnavailable(f"Could not make {root}: {error.strerror}. See --seraph-shared-dir.") from None
    on_host = options.shared_dir_on_host
    yield PackageBuilder(root, f"{on_host.rstrip('/')}/{prefix}" if on_host else str(root), prefix)
    shutil.rmtree(root, ignore_errors=True)


@pytest.fixture(scope="session")
def _seraph_target(pytestconfig: pytest.Config, seraph_packages: PackageBuilder) -> Iterator[SeraphTarget]:
    from seraph_conformance.seraph_host.target import SeraphTarget

    if not options_of(pytestconfig).host:
        _skip_for(HOST)
    with closing(SeraphTarget(options_of(pytestconfig), seraph_packages)) as target:
        target.open()
        yield target


@pytest.fixture
def seraph_host(_seraph_target: SeraphTarget, evidence: Evidence) -> Iterator[HostClient]:
    """A typed client. What the test installs is removed afterwards, and the approvals that it left are denied."""
    from seraph_conformance.seraph_host.transcript import exchanges

    with _seraph_target.client() as host:
        evidence.add_source(lambda: exchanges(host))
        yield host


@pytest.fixture
def seraph_workspace(_seraph_target: SeraphTarget, seraph_packages: PackageBuilder) -> HostWorkspace:
    """The host's own folder. Needs --seraph-workspace."""
    from seraph_conformance.seraph_host.control import HostWorkspace

    if _seraph_target.options.workspace is None:
        _skip_for(WORKSPACE)
    return HostWorkspace(_seraph_target.options.workspace, seraph_packages.root)


@pytest.fixture
def seraph_process(_seraph_target: SeraphTarget) -> HostProcess:
    """Stops, kills and restarts the host. Needs --seraph-host-command."""
    if _seraph_target.process is None:
        _skip_for(PROCESS)
    return _seraph_target.process


@pytest.fixture(scope="session")
def _seraph_mcp_server(_seraph_target: SeraphTarget) -> Iterator[McpTestServer]:
    from seraph_conformance.mcp.server import McpTestServer

    options = _seraph_target.options
    if not options.mcp:
        _skip_for(MCP)
    try:
        server = McpTestServer(options.mcp_listen or ("127.0.0.1", 0), None if options.mcp == LOOPBACK else options.mcp)
    except OSError as error:
        raise HarnessError(f"The MCP test server cannot listen (--seraph-mcp-listen): {error.strerror}.") from None
    with closing(server):
        yield server


@pytest.fixture
def seraph_mcp_server(_seraph_mcp_server: McpTestServer, seraph_host: HostClient) -> Iterator[McpTestServer]:
    """An MCP server with one tool, which the host reaches at `.url`. Needs --seraph-mcp."""
    yield _seraph_mcp_server
    _seraph_mcp_server.reset()
