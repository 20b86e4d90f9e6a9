"""Joins the protocol-free core to the suites. The only module that names them."""

import pytest

from seraph_conformance.amadeus_host.suite import SUITE as AMADEUS_HOST
from seraph_conformance.amadeus_mcp.suite import SUITE as AMADEUS_MCP
from seraph_conformance.amadeus_runner import handler_api
from seraph_conformance.amadeus_runner.suite import SUITE as AMADEUS_RUNNER
from seraph_conformance.core import hooks
from seraph_conformance.packages.suite import SUITE as PACKAGES
from seraph_conformance.seraph_host.suite import SUITE as SERAPH_HOST
from seraph_conformance.validator.suite import AMADEUS_VALIDATOR, SERAPH_VALIDATOR

SUITES = (SERAPH_HOST, PACKAGES, AMADEUS_RUNNER, AMADEUS_MCP, AMADEUS_HOST, SERAPH_VALIDATOR, AMADEUS_VALIDATOR)


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    handler_api.provide_if_absent()
    hooks.install(SUITES, parser, pluginmanager)
