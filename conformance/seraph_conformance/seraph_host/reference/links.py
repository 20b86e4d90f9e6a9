"""What the host knows about its connections to MCP servers."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Endpoint:
    url: str
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Link:
    """How the last attempt to connect went: `connected`, `auth_required`, `error`, or `disconnected` before any."""

    status: str = "disconnected"
    message: str = "Not connected."
    tools: tuple[str, ...] = ()
    missing_variables: tuple[str, ...] = ()


class Links:
    """The last result for each endpoint. It is not stored: after a restart the host connects again."""

    def __init__(self) -> None:
        self._known: dict[Endpoint, Link] = {}

    def last(self, endpoint: Endpoint) -> Link:
        return self._known.get(endpoint, Link())

    def connect(self, *endpoints: Endpoint) -> None:
        """Try them all at once, blocking only the calling thread."""
        if endpoints:
            from seraph_conformance.seraph_host.reference.mcp_client import attempt  # httpx is slow to import.

            self._known.update(zip(endpoints, attempt(endpoints), strict=True))
