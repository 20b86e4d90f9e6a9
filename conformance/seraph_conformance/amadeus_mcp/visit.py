"""Puts one server through everything that the suite asks of it, and records what happened. The checks judge that."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

import psutil

from seraph_conformance.amadeus_mcp.installation import McpInstallation
from seraph_conformance.amadeus_mcp.schemas import CannotCompare, misfit
from seraph_conformance.amadeus_mcp.session import McpSession, StartFailure
from seraph_conformance.amadeus_mcp.target import DeclaredServer, ToolCall
from seraph_conformance.amadeus_protocol.installing import FolderWatch
from seraph_conformance.amadeus_protocol.wire import as_array
from seraph_conformance.mcp.client import Json, McpClient
from seraph_conformance.mcp.http import HttpStatusError
from seraph_conformance.mcp.protocol import McpError, NoAnswer

T = TypeVar("T")

UNKNOWN_NAME = "seraph_kit_no_such_name"
UNKNOWN_VERSION = "2999-01-01"


@dataclass(frozen=True)
class Step(Generic[T]):
    """How one step ended: with a value, or with an error. Without a session it was never tried."""

    session: McpSession | None
    value: T | None = None
    error: McpError | None = None
    explanation: str = ""

    @property
    def was_answered(self) -> bool:
        return self.session is not None and not isinstance(self.error, NoAnswer)


class CallRecord(NamedTuple):
    call: ToolCall
    tool: Json
    step: Step[Json]


class Exit(NamedTuple):
    status: int | None
    left_running: list[str]


@dataclass
class Visit:
    """A step that the visit did not reach keeps its default, which was never tried."""

    server: DeclaredServer
    sessions: list[McpSession] = field(default_factory=list)
    start_failure: str = ""
    greeting: Json = field(default_factory=dict)
    declares_tools: bool = False
    ping: Step[Any] = field(default=Step(None))
    listing: Step[list[Json]] = field(default=Step(None))
    calls: list[CallRecord] = field(default_factory=list)
    unfit_calls: list[str] = field(default_factory=list)
    """Why a call that the user asked for was not made."""
    exit: Step[Exit] = field(default=Step(None))
    restart: Step[None] = field(default=Step(None))
    unknown_method: Step[Any] = field(default=Step(None))
    unknown_tool: Step[Json] = field(default=Step(None))
    incomplete_calls: list[CallRecord] = field(default_factory=list)
    unknown_version: Step[None] = field(default=Step(None))
    package_changes: list[str] = field(default_factory=list)

    @property
    def tools(self) -> list[Json]:
        return self.listing.value or []


class Visitor:
    """A step that ends the server, or hangs it, costs only that step: the next one gets a new session."""

    def __init__(self, installation: McpInstallation, server: DeclaredServer) -> None:
        self._installation, self._target = installation, installation.target
        self._visit = Visit(server)
        self._data = installation.new_data_folder()
        self._session: McpSession | None = None
        self._can_start = True

    def run(self) -> Visit:
        visit, folder = self._visit, self._installation.package_folder
        watch = FolderWatch(folder, ignored=self._data)
        try:
            self._work_as_an_agent()
            if not visit.start_failure:
                self._send_the_unexpected()
                self._start_with_every_secret()
        finally:
            for session in visit.sessions:
                session.close(grace=0)
        visit.package_changes = [path.relative_to(folder).as_posix() for path in watch.changes()]
        return visit

    def _work_as_an_agent(self) -> None:
        visit = self._visit
        start = self._start()
        if start.error or not start.session:
            visit.start_failure = start.explanation
            return
        visit.greeting, visit.declares_tools = start.session.client.greeting, start.session.client.offers_tools
        visit.listing = self._step(lambda session: session.client.list_tools())
        visit.ping = self._step(lambda session: self._ask(session.client, "ping"))
        if not (visit.listing.was_answered or visit.ping.was_answered):
            visit.start_failure = f"after the handshake, {visit.listing.explanation}"
            return
        for call in self._target.calls:
            self._call(call)
        if not visit.server.is_remote:
            visit.exit = self._step(self._leave)
        self._end_session()
        if self._can_start:
            visit.restart = self._start()

    def _send_the_unexpected(self) -> None:
        visit = self._visit

        def unknown_method(session: McpSession) -> Any:
            with suppress(HttpStatusError):  # Over HTTP, a notification may be refused.
                session.client.notify(f"notifications/{UNKNOWN_NAME}")
            return self._ask(session.client, f"{UNKNOWN_NAME}/list", id="a string")

        visit.unknown_method = self._step(unknown_method)
        if visit.calls:  # A careless server might run its tool whatever the name, so this too needs consent.
            visit.unknown_tool = self._step(lambda session: session.client.call_tool(UNKNOWN_NAME, {}))
        for name, tool in {record.call.tool: record.tool for record in visit.calls}.items():
            if isinstance(schema := tool.get("inputSchema"), dict) and as_array(schema.get("required")):
                visit.incomplete_calls.append(self._record_call(ToolCall(name, {}), tool))
        self._end_session()
        if self._can_start:
            visit.unknown_version = self._offer_unknown_version()

    def _offer_unknown_version(self) -> Step[None]:
        self._session = self._open({})
        step = self._step(lambda session: session.client.initialize(UNKNOWN_VERSION))
        self._end_session()
        return step

    def _start_with_every_secret(self) -> None:
        """Optional secrets were left unset so far, since a made-up one may be refused. Here that does no harm."""
        target, server = self._target, self._visit.server
        if self._can_start and server.setting_keys() & target.made_up.keys() - target.required_made_up.keys():
            self._session = self._open(target.made_up)
            with suppress(McpError):
                self._session.client.initialize()
                self._session.client.tools()
            self._end_session()

    def _call(self, call: ToolCall) -> None:
        tool = next((tool for tool in self._visit.tools if tool["name"] == call.tool), None)
        if tool is None:
            return
        with suppress(CannotCompare):
            if error := misfit(tool.get("inputSchema"), call.arguments):
                self._visit.unfit_calls.append(f"The arguments for `{call.tool}` do not fit its schema: {error}.")
                return
        self._visit.calls.append(self._record_call(call, tool))

    def _record_call(self, call: ToolCall, tool: Json) -> CallRecord:
        return CallRecord(call, tool, self._step(lambda session: session.client.call_tool(*call)))

    def _ask(self, client: McpClient, method: str, id: str | None = None) -> Any:
        """A request that takes no work. The way to a remote server may still be slow."""
        return client.request(
            method, id=id, timeout=None if self._visit.server.is_remote else self._target.short_timeout
        )

    def _leave(self, session: McpSession) -> Exit:
        assert session.stdio
        children = session.children()
        status = session.stdio.wait_for_exit(self._target.short_timeout)
        deadline = time.perf_counter() + self._target.short_timeout
        while status is not None and _names_of_running(children) and time.perf_counter() < deadline:
            time.sleep(0.02)
        return Exit(status, _names_of_running(children))

    def _open(self, changes: Json) -> McpSession:
        session = self._installation.open(self._visit.server, self._data, changes)
        self._visit.sessions.append(session)
        return session

    def _start(self) -> Step[None]:
        try:
            self._session = self._open({})
        except StartFailure as error:
            step: Step[None] = Step(None, None, error, f"{error}.")
        else:
            step = self._step(lambda session: session.client.initialize())
        self._can_start = step.error is None
        if not self._can_start:
            self._end_session()
            self._visit.restart = step
        return step

    def _step(self, action: Callable[[McpSession], T]) -> Step[T]:
        if self._session is None and self._can_start:
            self._start()
        if (session := self._session) is None:
            return Step(None)
        try:
            return Step(session, action(session))
        except McpError as error:
            step: Step[T] = Step(session, None, error, session.explain(error))
            if isinstance(error, NoAnswer):
                self._end_session()
            return step

    def _end_session(self) -> None:
        """Output that a server holds in a buffer shows only when it exits, so it gets the time to."""
        if self._session:
            stays = self._visit.exit.value is not None and self._visit.exit.value.status is None
            self._session.close(grace=0 if stays else self._target.short_timeout)
        self._session = None


def _names_of_running(processes: list[psutil.Process]) -> list[str]:
    names = []
    for process in processes:
        with suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                names.append(process.name())
    return names
