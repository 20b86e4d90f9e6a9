"""A package's MCP servers as an author's own tests see them, through the fixture `amadeus_mcp`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from seraph_conformance.amadeus_mcp.installation import McpInstallation
from seraph_conformance.amadeus_mcp.results import ToolResult, result_error
from seraph_conformance.amadeus_mcp.session import McpSession, StartFailure
from seraph_conformance.amadeus_mcp.target import DeclaredServer
from seraph_conformance.amadeus_protocol.settings import Values
from seraph_conformance.core import Evidence, skip
from seraph_conformance.mcp.client import Json
from seraph_conformance.mcp.protocol import ErrorResponse, McpError

__all__ = ["ErrorResponse", "McpServers", "ServerFailure", "ToolResult"]


class ServerFailure(AssertionError):
    """The server did not start, did not answer, or answered with something malformed."""


class McpServer:
    """One server. It is started, or contacted, when it is first needed."""

    def __init__(self, installation: McpInstallation, declared: DeclaredServer, owner: "McpServers") -> None:
        self.id = declared.id
        self._installation, self._declared, self._owner = installation, declared, owner
        self._session: McpSession | None = None
        self._latest: McpSession | None = None

    @property
    def stderr(self) -> str:
        """The last 64 KiB of what the latest process has written there."""
        return self._latest.stderr if self._latest else ""

    def tools(self) -> dict[str, Json]:
        """By name, as the server lists them."""
        session = self._started()
        with self._explaining(session):
            return {tool["name"]: tool for tool in session.client.tools()}

    def call(self, tool: str, /, **arguments: Any) -> ToolResult:
        """A failure that the tool reports is in `is_error`. One of the protocol raises `ErrorResponse`."""
        session = self._started()
        with self._explaining(session):
            result = session.client.call_tool(tool, arguments)
            if error := result_error(result):
                raise McpError(f"the result of `{tool}` {error}")
        return ToolResult.of(result)

    def request(self, method: str, params: Any = None) -> Any:
        """Send any request, and return its result."""
        session = self._started()
        with self._explaining(session):
            return session.client.request(method, params)

    def stop(self) -> None:
        if self._session:
            self._session.close(self._installation.target.short_timeout)
        self._session = None

    def _started(self) -> McpSession:
        if self._session:
            return self._session
        if reason := self._installation.target.why_not_contacted(self._declared, self._owner.changes):
            skip(reason)
        try:
            session = self._installation.open(self._declared, self._owner.data, self._owner.changes)
        except StartFailure as error:
            raise ServerFailure(f"`{self.id}` did not start: {error}.") from None
        self._session = self._latest = session
        self._owner.evidence.add_source(session.exchanges)
        try:
            session.client.initialize()
        except McpError as error:
            self.stop()
            advice = self._installation.target.made_up_advice(self._declared)
            raise ServerFailure(f"`{self.id}` did not start: {session.explain(error)}{advice}") from None
        return session

    @contextmanager
    def _explaining(self, session: McpSession) -> Iterator[None]:
        try:
            yield
        except ErrorResponse:
            raise
        except McpError as error:
            raise ServerFailure(f"`{self.id}`: {session.explain(error)}") from None


class McpServers:
    """All of the package's servers, on one data folder."""

    def __init__(self, installation: McpInstallation, evidence: Evidence, data: Path | None = None) -> None:
        self.data = data or installation.new_data_folder()
        self.evidence = evidence
        self.changes: Values = {}
        self._target = installation.target
        self.servers = {each.id: McpServer(installation, each, self) for each in self._target.servers}

    def tools(self) -> dict[str, Json]:
        return {name: tool for server in self.servers.values() for name, tool in server.tools().items()}

    def call(self, tool: str, /, **arguments: Any) -> ToolResult:
        """Call the tool on the server that has it. One that may not be contacted matters only if no other has it."""
        allowed = [each.id for each in self._target.servers if not self._target.why_not_contacted(each, self.changes)]
        owners = [self.servers[id] for id in allowed if tool in self.servers[id].tools()]
        if not owners:
            raise ServerFailure(f"No server has the tool `{tool}`. The tools are: {', '.join(self.tools()) or 'none'}.")
        if len(owners) > 1:
            raise ServerFailure(f"Choose a server: `{tool}` is on {' and '.join(server.id for server in owners)}.")
        return owners[0].call(tool, **arguments)

    def configure(self, **values: Any) -> None:
        """Change config or secret values. As with a Host, they apply from the next start, so this restarts."""
        for key in values.keys() & self._target.package.manifest.secret_keys:
            self.evidence.conceal(str(values[key]))
        self._target.values(self.changes | values)  # refuses what a Host would
        self.changes |= values
        self.restart()

    def restart(self) -> None:
        """The next request begins a new session, on the same data and settings."""
        self.stop()

    def stop(self) -> None:
        for server in self.servers.values():
            server.stop()
