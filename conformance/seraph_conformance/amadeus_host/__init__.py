"""Conformance for Amadeus Hosts. The names here are what a Host's author needs to write an adapter."""

from seraph_conformance.amadeus_host.adapter import (
    Claims,
    ContextItem,
    HostAdapter,
    Limits,
    McpServer,
    Refused,
    Speech,
    Status,
    Theme,
    Turn,
)

__all__ = [
    "Claims",
    "ContextItem",
    "HostAdapter",
    "Limits",
    "McpServer",
    "Refused",
    "Speech",
    "Status",
    "Theme",
    "Turn",
]
