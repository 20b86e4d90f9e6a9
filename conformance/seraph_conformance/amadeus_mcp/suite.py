"""The suite for the MCP servers of Amadeus packages, as the plugin sees it."""

import pytest

from seraph_conformance.amadeus_mcp import options
from seraph_conformance.amadeus_protocol.options import names_a_package
from seraph_conformance.core import Suite

# `handshake` is first, to report a server that cannot start.
_CHECKS = ("handshake", "messages", "tools", "calls", "conduct")


def _target(config: pytest.Config) -> str | None:
    if not names_a_package(config, options.PREFIX):
        return None
    from seraph_conformance.amadeus_mcp.target import describe_target

    return describe_target(config)


SUITE = Suite(
    name="amadeus-mcp",
    title="Amadeus MCP servers",
    usage=f"{options.PREFIX}=PACKAGE",
    checks=[f"seraph_conformance.amadeus_mcp.checks.{name}" for name in _CHECKS],
    target=_target,
    add_options=options.add_options,
    fixtures=["seraph_conformance.amadeus_mcp.fixtures"],
    is_met=options.is_met,
)
