"""One life of a package's Runner: handshake, calls, pings, drain and shutdown."""

import threading
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from seraph_conformance.amadeus_host.adapter import Limits, Refused
from seraph_conformance.amadeus_host.reference.plan import RunPlan
from seraph_conformance.amadeus_host.reference.request import RunnerRequest, parse
from seraph_conformance.amadeus_host.reference.workspace import PackageLog, WorkspaceLayout
from seraph_conformance.amadeus_protocol import constants, messages
from seraph_conformance.amadeus_protocol.connection import Connection, TranscriptEntry
from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_protocol.launch import runner_command, runner_variables
from seraph_conformance.amadeus_protocol.wire import Notification, Request, Response
from seraph_conformance.core.processes import ProcessTree
from seraph_validator import __version__
from seraph_validator.dialects.amadeus.hosting import RUNNER_KINDS

MISSED_PINGS = 2


class Activation:
    """Starts the process. Its owner's thread then calls `handshake`, `watch` and `stop`; any thread may do the rest."""

    def __init__(
        self, plan: RunPlan, generation: int, layout: WorkspaceLayout, limits: Limits, log: PackageLog
    ) -> None:
        self.plan = plan
        self.limits = limits
        self.log = log
        self.health: dict[tuple[str, str], messages.HealthReport] = {}
        self.is_ready = False
        self.is_retiring = False
        self._requests: list[RunnerRequest] = []
        self._heard_at = 0.0
        self._admission = threading.Lock()
        self._changed = threading.Condition()
        self._connected = threading.Event()
        folders = layout.folders(plan.install)
        paths = folders.create()
        command = runner_command(layout.environment(plan.install).python, plan.install.manifest["runtime"]["entry"])
        process = self._spawn(command, folders.data)
        self.connection = Connection(process, on_entry=self._on_line, on_stderr=log.write, on_end=self._wake)
        self._connected.set()
        self._initialize = self.connection.request("initialize", self._initialize_params(generation, paths))

    # The owner's thread

    def handshake(self) -> None:
        """Raises `Refused` if the handshake is bad or late."""
        call = self._initialize
        self.wait_until(lambda: call.response or self.is_retiring, self.limits.ready)
        if call.response is not None:
            if call.response.error is not None:
                raise Refused(f"The Runner could not start: {call.response.error.get('message')}")
            self._check_registration(parse(messages.InitializeResult, call.response.result))
            self.wait_until(lambda: self.is_ready or self.is_retiring, self.limits.ready - self.connection.now)
        if call.response is None or not self.is_ready:
            raise Refused(f"The Runner {self.connection.ended or 'was not ready in time'}.")

    def watch(self) -> None:
        """Ping when all is quiet. Returns when the Runner is down or is to retire."""
        missed = 0
        while not self.is_retiring and not self.connection.ended:
            quiet = self.connection.now - self._heard_at
            if quiet < self.limits.ping_interval and not missed:
                self.wait_until(lambda: self.is_retiring, self.limits.ping_interval - quiet)
            elif missed < MISSED_PINGS:
                missed = 0 if self.ping() else missed + 1
            else:
                self.connection.close("stopped answering pings")

    def stop(self) -> None:
        self._drain()
        goodbye = self.connection.request("shutdown", {})
        self.wait_until(lambda: goodbye.response, self.limits.exit_grace)
        self.connection.close_input()
        self.wait_until(lambda: False, self.limits.exit_grace)
        self.connection.close()

    # Any thread

    def ping(self) -> bool:
        call = self.connection.request("$/ping", {})
        return self.wait_until(lambda: call.response or self.is_retiring, self.limits.ping_timeout)

    def retire(self) -> None:
        """Admit no more calls, and let `watch` return."""
        with self._admission:
            self.is_retiring = True
        self._wake()

    def apply_plan(self, plan: RunPlan) -> None:
        """Pass on what changed in the live settings and the grants."""
        before, self.plan = self.plan, plan
        if plan.values != before.values:
            self.connection.notify("config.changed", plan.settings)
        if plan.grants != before.grants:
            self.connection.notify("grants.changed", {"grants": list(plan.grants)})

    @property
    def has_reported(self) -> bool:
        """Whether the health of every contribution is known."""
        return all((kind, contribution_id) in self.health for kind, contribution_id, _ in self._declared())

    def takes_work(self, kind: str, contribution_id: str) -> bool:
        report = self.health.get((kind, contribution_id))
        is_up = self.is_ready and not self.is_retiring and not self.connection.ended
        return is_up and report is not None and report.health != "error"

    def begin(
        self, kind: str, contribution_id: str, method: str, params: dict[str, Any], seconds: float
    ) -> RunnerRequest:
        """Send a request for one contribution, or raise `Refused`. Nothing is queued, so nothing can be replayed."""
        self._check_params(method, params)
        with self._admission:
            if not self.takes_work(kind, contribution_id):
                raise Refused(f"{contribution_id} is not ready for work.")
            self._requests = [request for request in self._requests if request.is_open]
            if not self._has_room(method, contribution_id):
                raise Refused(f"{contribution_id} is busy.")
            call = self.connection.request(method, params)
            self._requests.append(RunnerRequest(self.connection, self.log, call, contribution_id, seconds))
            return self._requests[-1]

    def wait_until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Whether the condition came true in time. The Runner's end ends the wait."""
        with self._changed:
            self._changed.wait_for(lambda: condition() or self.connection.ended, seconds)
        return bool(condition())

    def _spawn(self, command: list[str], data: Path) -> ProcessTree:
        return ProcessTree(command, cwd=data, env=runner_variables())

    def _initialize_params(self, generation: int, paths: dict[str, str]) -> dict[str, Any]:
        return {
            "protocol": constants.PROTOCOL,
            "host": {"name": "seraph-kit-reference-host", "version": __version__, "host_api": constants.HOST_API},
            "package": {"id": self.plan.install.id, "version": self.plan.install.version},
            "activation": {"id": uuid.uuid4().hex, "generation": generation},
            **self.plan.settings,
            "grants": list(self.plan.grants),
            "paths": paths,
            "locale": "en",
        }

    def _declared(self) -> list[tuple[str, str, str]]:
        install = self.plan.install
        return [(kind, each["id"], each["contract"]) for kind in RUNNER_KINDS for each in install.contributions(kind)]

    def _check_registration(self, result: messages.InitializeResult) -> None:
        registered = [(each.kind, each.id, each.contract) for each in result.contributions]
        if sorted(registered) != sorted(self._declared()):
            raise Refused("registration_mismatch: the Runner's contributions are not those of the manifest.")

    def _check_params(self, method: str, params: dict[str, Any]) -> None:
        if method in messages.HOST_PARAMS:
            parse(messages.HOST_PARAMS[method], params)

    def _has_room(self, method: str, contribution_id: str) -> bool:
        own = sum(request.contribution_id == contribution_id for request in self._requests)
        return len(self._requests) < self.limits.in_flight and (
            method != "tts.synthesize" or own < constants.MAX_SYNTHESES
        )

    def _drain(self) -> None:
        self.wait_until(lambda: all(request.is_over for request in self._requests), self.limits.drain)
        for request in self._requests:
            request.cancel("The package was stopped.")

    def _wake(self, reason: str = "") -> None:
        with self._changed:
            self._changed.notify_all()

    def _on_line(self, entry: TranscriptEntry) -> None:
        self._connected.wait()
        message = entry.line.message
        if not entry.sent:
            self._heard_at = entry.seconds
            if entry.line.errors:
                self.connection.close(f"wrote a line that {entry.line.errors[0][1]}")
            elif isinstance(message, Request):
                self.connection.send(self._answer(message))
            elif isinstance(message, Notification):
                self._on_notification(message)
        self._wake()

    def _on_notification(self, note: Notification) -> None:
        if note.method == "ready":
            self.is_ready = True
        elif note.method == "contribution.health" and not messages.schema_errors(messages.HealthReport, note.params):
            report = messages.HealthReport.model_validate(note.params)
            self.health = {**self.health, (report.kind, report.id): report}

    def _answer(self, request: Request) -> Response:
        def error(code: ErrorCode, **more: Any) -> Response:
            return Response(request.id, error={"code": code.value, "message": code.name.lower(), **more})

        if request.method != constants.NOTIFY_METHOD:
            return error(ErrorCode.METHOD_NOT_FOUND)
        if constants.NOTIFY_GRANT not in self.plan.grants:
            return error(ErrorCode.CAPABILITY_DENIED, data={"capability": constants.NOTIFY_GRANT})
        if messages.schema_errors(messages.NotifyParams, request.params):
            return error(ErrorCode.INVALID_PARAMS)
        self.log.write(f"Notice: {request.params['fact']}")
        return Response(request.id, {"disposition": "suppressed", "reason": "This Host has no user interface."})
