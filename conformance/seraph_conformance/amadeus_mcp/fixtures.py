"""The fixtures of the MCP suite. `amadeus_mcp` is the one for an author's own tests."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from seraph_conformance.amadeus_mcp.options import PREFIX
from seraph_conformance.core import Evidence

if TYPE_CHECKING:
    from seraph_conformance.amadeus_mcp.driver import McpServers
    from seraph_conformance.amadeus_mcp.installation import McpInstallation
    from seraph_conformance.amadeus_mcp.judging import Judge
    from seraph_conformance.amadeus_mcp.visit import Visit


@pytest.fixture(scope="session")
def _mcp_installation(
    pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[McpInstallation]:
    if pytestconfig.getoption(PREFIX) is None:
        pytest.fail(f"This test needs a package to run: pass {PREFIX}=PACKAGE", pytrace=False)
    from seraph_conformance.amadeus_mcp.installation import McpInstallation
    from seraph_conformance.amadeus_mcp.target import target_of

    workspace = tmp_path_factory.mktemp("amadeus-mcp")
    try:
        yield McpInstallation(target_of(pytestconfig), workspace)
    finally:
        shutil.rmtree(workspace, ignore_errors=True)  # A server may have written a secret there.


@pytest.fixture(scope="session")
def _mcp_visits(_mcp_installation: McpInstallation) -> list[Visit]:
    from seraph_conformance.amadeus_mcp.visit import Visitor

    target = _mcp_installation.target
    return [Visitor(_mcp_installation, each).run() for each in target.servers if not target.why_not_contacted(each)]


@pytest.fixture
def mcp_judge(_mcp_installation: McpInstallation, _mcp_visits: list[Visit], evidence: Evidence) -> Judge:
    """What the suite's own checks are written with."""
    from seraph_conformance.amadeus_mcp.judging import Judge

    return Judge(_mcp_installation.target, _mcp_visits, evidence)


@pytest.fixture
def amadeus_mcp(_mcp_installation: McpInstallation, evidence: Evidence) -> Iterator[McpServers]:
    """The MCP servers of the package named by --amadeus-mcp, for this test alone and on a data folder of its own."""
    from seraph_conformance.amadeus_mcp.driver import McpServers

    servers = McpServers(_mcp_installation, evidence)
    yield servers
    servers.stop()
