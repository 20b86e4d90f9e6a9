"""Turns an MCP server's manifest entry into what would be started or connected to."""

import functools

from seraph_conformance.amadeus_host.reference.layout import Layout
from seraph_conformance.amadeus_host.reference.offers import Offer
from seraph_conformance.amadeus_host.results import McpServer, Refused
from seraph_validator.amadeus import templates
from seraph_validator.amadeus.config import url_fault


def expand_server(offer: Offer, layout: Layout) -> McpServer:
    """Validation has already kept secrets out of the command, the arguments and the URL."""
    install, declared = offer.plan.install, offer.declared
    paths = layout.folders(install).create()
    expand = functools.partial(
        templates.expand,
        package=paths["package"],
        data=paths["data"],
        python=str(layout.environment(install).python),
        config=offer.plan.values,
    )
    if declared["transport"] == "stdio":
        env = {name: expand(value) for name, value in declared.get("env", {}).items()}
        arguments = [expand(argument) for argument in declared.get("args", [])]
        return McpServer(expand(declared["command"]), arguments, {name: value for name, value in env.items() if value})
    server = McpServer(url=expand(declared["url"]), bearer_token=expand(declared.get("bearer_token", "")))
    if fault := url_fault(server.url, credentials_allowed=True):
        raise Refused(f"The URL of {offer.qualified_id} {fault}.")
    if "bearer_token" in declared and not server.bearer_token:
        raise Refused(f"The bearer token of {offer.qualified_id} has no value.")
    return server
