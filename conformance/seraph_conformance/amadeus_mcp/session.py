"""One conversation with one server, and what was wrong with the messages that came."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

import psutil

from seraph_conformance.amadeus_protocol.connection import TranscriptEntry
from seraph_conformance.amadeus_protocol.settings import SentSecrets
from seraph_conformance.amadeus_protocol.wire import LineError, Request, RequestId, Response
from seraph_conformance.core import Exchange
from seraph_conformance.core.processes import ProcessTree
from seraph_conformance.mcp.client import McpClient
from seraph_conformance.mcp.http import HttpTransport
from seraph_conformance.mcp.protocol import McpError, Transport
from seraph_conformance.mcp.stdio import StdioTransport

_STDERR_LINES = 40


class StartFailure(McpError):
    """The server could not be started, or did not complete the handshake."""


class WireRule(Enum):
    """What must hold for all of a server's output."""

    WELL_FORMED = auto()
    ANSWERS_A_REQUEST = auto()
    NO_SECRET_IN_MESSAGES = auto()
    NO_SECRET_ON_STDERR = auto()


class Violation(NamedTuple):
    message: str
    output: str


class McpSession:
    def __init__(self, connect: Callable[["McpSession"], Transport], secrets: SentSecrets, timeout: float) -> None:
        self.secrets = secrets
        self.violations: dict[WireRule, Violation] = {}
        """The first of each kind."""
        self._open: dict[str, RequestId | None] = {}
        self._transport = connect(self)
        self.client = McpClient(self._transport, timeout)
        self.stdio = self._transport if isinstance(self._transport, StdioTransport) else None

    @classmethod
    def over_stdio(cls, process: ProcessTree, secrets: SentSecrets, timeout: float) -> "McpSession":
        return cls(lambda session: StdioTransport(process, session._on_entry, session._on_stderr), secrets, timeout)

    @classmethod
    def over_http(cls, url: str, token: str, secrets: SentSecrets, timeout: float) -> "McpSession":
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return cls(lambda session: HttpTransport(url, headers, session._on_entry), secrets, timeout)

    @property
    def stderr(self) -> str:
        """The last 64 KiB."""
        return self.stdio.connection.stderr if self.stdio else ""

    @property
    def end_of_stderr(self) -> str:
        """With a heading, unless it is empty."""
        tail = self.stderr.splitlines()[-_STDERR_LINES:]
        return "\n".join(["The end of its stderr:", *tail]) if tail else ""

    def explain(self, error: McpError) -> str:
        """The error, and then the end of stderr, which is where a traceback is."""
        lines = [f"{error}."]
        if malformed := self.violations.get(WireRule.WELL_FORMED):
            lines.append(f"Before that, {malformed.message}")
        return "\n".join([*lines, self.end_of_stderr]).strip()

    def children(self) -> list[psutil.Process]:
        try:
            return psutil.Process(self.stdio.connection.process.pid).children(recursive=True) if self.stdio else []
        except psutil.Error:
            return []

    def close(self, grace: float) -> None:
        """Give the server that long to leave by itself, and then end it with all that it started."""
        try:
            if self.stdio and grace:
                self.stdio.wait_for_exit(grace)
        finally:
            self._transport.close()

    def exchanges(self) -> list[Exchange]:
        return [
            Exchange("Client", sent=entry.text, time=entry.seconds)
            if entry.sent
            else Exchange("Server", received=entry.text or "(a blank line)", time=entry.seconds)
            for entry in self._transport.transcript
        ]

    def _on_entry(self, entry: TranscriptEntry) -> None:
        message = entry.line.message
        if entry.sent:
            if isinstance(message, Request):
                self._open[str(message.id)] = message.id
            return
        # The limit on a line's size is the Runner protocol's. MCP has none.
        if errors := [text for kind, text in entry.line.errors if kind is not LineError.SIZE]:
            self._report(WireRule.WELL_FORMED, f"a piece of its output {errors[0]}.", entry)
        if key := self.secrets.key_in(entry.text):
            self._report(WireRule.NO_SECRET_IN_MESSAGES, f"its output holds the value of the secret `{key}`.", entry)
        if isinstance(message, Response):
            self._check_id(message, entry)

    def _check_id(self, response: Response, entry: TranscriptEntry) -> None:
        asked = self._open.pop(str(response.id), None)
        if response.id is None:
            error = "it sent a response without an id. A notification gets no answer, not even an error."
        elif asked is None:
            error = f"it sent a response with the id {response.id!r}, which no open request has."
        elif asked != response.id:
            error = f"it answered the id {asked!r} with the id {response.id!r}. Keep its type."
        else:
            return
        self._report(WireRule.ANSWERS_A_REQUEST, error, entry)

    def _on_stderr(self, text: str) -> None:
        if key := self.secrets.key_in(text):
            line = next((line for line in text.splitlines() if self.secrets.key_in(line)), text)
            violation = Violation(f"its stderr holds the value of the secret `{key}`.", line)
            self.violations.setdefault(WireRule.NO_SECRET_ON_STDERR, violation)

    def _report(self, rule: WireRule, message: str, entry: TranscriptEntry) -> None:
        self.violations.setdefault(rule, Violation(message, entry.text or "(a blank line)"))
