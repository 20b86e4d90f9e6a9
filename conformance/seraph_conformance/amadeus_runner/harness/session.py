"""One Runner process, with the suite as its Host, and the log of the violations seen in such processes."""

import itertools
import threading
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.connection import Call, Connection, NoAnswer, TranscriptEntry
from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_protocol.launch import Folders
from seraph_conformance.amadeus_protocol.package import Contribution
from seraph_conformance.amadeus_protocol.wire import Notification, Request, RequestId, Response, as_object
from seraph_conformance.amadeus_runner.harness.tracebacks import last_trace
from seraph_conformance.amadeus_runner.harness.wire_checks import WireChecker
from seraph_conformance.amadeus_runner.target.installation import RunnerInstallation
from seraph_conformance.core import Exchange
from seraph_validator import __version__

# No honest answer comes near these, counted from the Host's latest request.
_FLOOD_LINES, _FLOOD_BYTES = 100_000, 128 * 1024 * 1024
_STDERR_LINES = 30
_KEPT_OF_A_RUN = 3
_STDERR_LAG_SECONDS = 0.2
_MOST_RETRIES, _RETRY_SECONDS = 6, 0.5


class RunnerFailure(AssertionError):
    """The Runner did not answer, or did not start."""


@dataclass
class LoggedViolation:
    message: str
    exchanges: list[Exchange]
    count: int = 1


class ViolationLog:
    """The first violation of each requirement, kept until that requirement's own test asks for it."""

    def __init__(self) -> None:
        self.first: dict[str, LoggedViolation] = {}
        self.error_codes: set[int | None] = set()
        """The codes that the Runner has answered with, which tell whether a rule on one of them was put to the test."""
        self.retries = 0
        """How many failed requests were made again. A remote backend may charge for them, so a run has only a few."""
        self.most_requests = 0
        """The most requests that one process has sent."""

    def add(self, requirement: str, message: str, exchanges: Callable[[], list[Exchange]] = list) -> None:
        if requirement in self.first:
            self.first[requirement].count += 1
        else:
            self.first[requirement] = LoggedViolation(message, exchanges())


def refusal(request: Request, code: ErrorCode, **data: object) -> Response:
    error: dict[str, Any] = {"code": code, "message": code.name.lower()}
    return Response(request.id, error={**error, "data": data} if data else error)


class RunnerSession:
    """Launches the process; `start` then makes the handshake. What the wire checks find goes to `violations`."""

    def __init__(
        self,
        installation: RunnerInstallation,
        violations: ViolationLog,
        *,
        values: Mapping[str, Any] | None = None,
        grants: Sequence[str] | None = None,
        data: Path | None = None,
        entry: str | None = None,
    ) -> None:
        self.target = installation.target
        self.manifest, self.limits = self.target.manifest, self.target.limits
        self.values = dict(values or {})
        self.grants = list(self.manifest.capabilities if grants is None else grants)
        self.folders = Folders(installation.package_folder, data or installation.new_data_folder())
        self.checker = WireChecker(self.manifest, installation.secrets)
        self.answer_request: Callable[[Request], Response | None] = self.answer_as_a_host
        self.registration: Any = None
        self.ready = False
        self.health: dict[tuple[str, str], dict[str, Any]] = {}
        self.complaints: list[dict[str, Any]] = []
        """Each health report that said anything but `ready`."""
        self.requests: list[Request] = []
        """What the Runner has asked of the Host."""
        self.broken_streams = 0
        self.cancelled_speech = False
        self.seconds_hung = 0.0
        self._installation, self._violations = installation, violations
        self._paths = self.folders.create()
        self._calls: list[Call] = []
        self._seq: Counter[str] = Counter()
        self._numbers = itertools.count(1001)
        self._lines = self._bytes = 0
        self._connected = threading.Event()  # the connection's threads may call back before it is assigned
        process = installation.launch(self.folders.data, entry)
        self.connection = Connection(process, on_entry=self._on_entry, on_stderr=self._on_stderr)
        self._connected.set()

    def initialize_params(self) -> dict[str, Any]:
        return {
            "protocol": constants.PROTOCOL,
            "host": {"name": "seraph-kit", "version": __version__, "host_api": constants.HOST_API},
            "package": {name: self.manifest.value[name] for name in ("id", "version")},
            "activation": {"id": str(uuid.uuid4()), "generation": 1},
            **self.target.settings.to_wire(self.values),
            "grants": self.grants,
            "paths": self._paths,
            "locale": "en-US",
        }

    def start(self) -> None:
        call = self.request("initialize", self.initialize_params())
        self.wait_until(lambda: call.response and (self.ready or not call.response.ok), self.limits.start)
        if call.response and not call.response.ok:
            raise RunnerFailure(
                f"The Runner did not start: it answered `initialize` with {describe_response(call.response)}."
            )
        if not (call.response and self.ready):
            missing = "send `ready`" if call.response else "answer `initialize`"
            why = f": it {self.connection.ended}" if self.connection.ended else f" within {self.limits.start:g} s"
            raise RunnerFailure(f"The Runner did not {missing}{why}.")
        self.registration = call.response.result

    def health_of(self, contribution: Contribution) -> dict[str, Any]:
        return self.health.get((contribution["kind"], contribution["id"]), {})

    def reports_error(self, contribution: Contribution) -> bool:
        return self.health_of(contribution).get("health") == "error"

    def number(self) -> int:
        """An integer id that has not been used. Other requests get strings, as the experimental Host sends."""
        return next(self._numbers)

    def request(self, method: str, params: Any = None, *, id: RequestId | None = None) -> Call:
        self._lines = self._bytes = 0
        call = self.connection.request(method, params, id=id)
        self._calls = [*self.open_calls, call]
        return call

    @property
    def open_calls(self) -> list[Call]:
        return [call for call in self._calls if call.response is None]

    def wait_until(self, condition: Callable[[], object], timeout: float) -> bool:
        """Wait for something that must come. A time-out counts towards `seconds_hung`."""
        if self.connection.wait_until(condition, timeout):
            return True
        self.seconds_hung += 0 if self.connection.ended else timeout
        return False

    def wait(self, call: Call, timeout: float | None = None) -> Response:
        timeout = timeout or self.limits.work
        try:
            return self.connection.wait(call, timeout)
        except NoAnswer as error:
            self.seconds_hung += 0 if self.connection.ended else timeout
            # A short wait shows only that an answer is late, and a lost ping only that the Runner is gone.
            is_lost = self.connection.ended or timeout >= self.limits.work
            if is_lost and not self.checker.sending_invalid and call.request.method != "$/ping":
                self.report("RPC-03", f"{error}.")
            raise RunnerFailure(f"{error}.") from None

    def call(self, method: str, params: Any = None, timeout: float | None = None) -> Response:
        return self.wait(self.request(method, params), timeout)

    def ping(self) -> Response:
        """Also a barrier: once it returns, the Runner has read everything that was sent before."""
        return self.call("$/ping", {}, self.limits.ping)

    def listen(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Wait for something that need not come."""
        return self.connection.wait_until(until, seconds)

    def await_answer(self, call: Call, seconds: float) -> Response | None:
        """The response, if it comes in that time. Its absence is for the caller to judge."""
        self.listen(seconds, lambda: call.response)
        return call.response

    def await_activity(self, call: Call, seconds: float) -> bool:
        """Whether the response or a first chunk comes in that time."""
        return self.listen(seconds, lambda: call.progress or call.response)

    def cancel(self, call: Call) -> None:
        self.cancelled_speech |= call.response is None and call.request.method == "tts.synthesize"
        self.connection.notify("$/cancel", {"id": call.id})

    def abandon(self, *calls: Call) -> None:
        """Cancel what is no longer of interest. How that goes is for other checks to judge."""
        for call in calls:
            if call.response is None:
                self.cancel(call)
        if not self.listen(self.limits.moment, lambda: all(call.response for call in calls)):
            self.connection.close()

    def deliver(self, topic: str, event: Mapping[str, Any], skip: int = 0, **more: int) -> None:
        self._seq[topic] += 1 + skip
        self.connection.notify("events.deliver", {"topic": topic, "seq": self._seq[topic], "event": event, **more})

    def change_config(self, values: Mapping[str, Any]) -> None:
        self.connection.notify("config.changed", self.target.settings.to_wire({**self.values, **values}))
        self.values.update(values)

    def change_grants(self, grants: Sequence[str]) -> None:
        self.grants = list(grants)
        self.connection.notify("grants.changed", {"grants": self.grants})

    def answer_as_a_host(self, request: Request) -> Response:
        if request.method != constants.NOTIFY_METHOD:
            return refusal(request, ErrorCode.METHOD_NOT_FOUND)
        if constants.NOTIFY_GRANT not in self.grants:
            return refusal(request, ErrorCode.CAPABILITY_DENIED, capability=constants.NOTIFY_GRANT)
        return Response(request.id, {"disposition": "queued"})

    def stop(self, timeout: float | None = None) -> None:
        """Ask the Runner to leave, then make sure that it has."""
        timeout = timeout or self.limits.moment
        try:
            if not self.connection.ended:
                shutdown = self.request("shutdown", {})
                self.await_answer(shutdown, timeout)
                self.connection.close_input()
                self.listen(timeout)
        finally:
            self.connection.close()

    def may_retry(self, response: Response) -> bool:
        """Whether the error says that the request may succeed later. If so, this takes a retry and waits a moment."""
        is_retryable = as_object(as_object(response.error).get("data")).get("retryable") is True
        if not is_retryable or self._violations.retries >= _MOST_RETRIES:
            return False
        self._violations.retries += 1
        self.listen(_RETRY_SECONDS)
        return True

    def cause(self) -> str:
        """The last stack trace on stderr, with any advice on it, to end the message of a failure with."""
        self.listen(_STDERR_LAG_SECONDS)
        trace = last_trace(self.connection.stderr)
        return trace + self._installation.import_advice(trace)

    def responses(self, since: float) -> list[Response]:
        received = (entry for entry in self.connection.transcript if entry.seconds >= since and not entry.sent)
        return [entry.line.message for entry in received if isinstance(entry.line.message, Response)]

    def exchanges(self, since: float = 0) -> list[Exchange]:
        """The transcript from `since` on, the way the process ended, and the end of its stderr."""
        shown = list(_as_exchanges(entry for entry in self.connection.transcript if entry.seconds >= since))
        if self.connection.ended:
            shown.append(Exchange(f"The Runner {self.connection.ended}"))
        if stderr := self.connection.stderr.splitlines()[-_STDERR_LINES:]:
            shown.append(Exchange("The end of stderr", received="\n".join(stderr)))
        return shown

    def report(self, requirement: str, message: str) -> None:
        """Log a violation, with the transcript from the Host's last but one request."""

        def exchanges() -> list[Exchange]:
            asked = [
                each for each in self.connection.transcript if each.sent and isinstance(each.line.message, Request)
            ]
            return self.exchanges(asked[-2:][0].seconds if asked else 0)

        self._violations.add(requirement, message, exchanges)

    def _on_entry(self, entry: TranscriptEntry) -> None:
        self._connected.wait()
        for requirement, text in self.checker.observe(entry):
            self.broken_streams += requirement.startswith("TTS-")
            self.report(requirement, text)
        if entry.sent:
            return
        self._lines, self._bytes = self._lines + 1, self._bytes + len(entry.line.raw)
        if self._lines > _FLOOD_LINES or self._bytes > _FLOOD_BYTES:
            self.seconds_hung += self.limits.work
            self.connection.close("was stopped for flooding its output")
        message = entry.line.message
        if isinstance(message, Request):
            self.requests.append(message)
            self._violations.most_requests = max(self._violations.most_requests, len(self.requests))
            if response := self.answer_request(message):
                self.connection.send(response)
        elif isinstance(message, Response):
            self._violations.error_codes.add(message.code)
        elif isinstance(message, Notification):
            self.ready |= message.method == "ready"
            if message.method == "contribution.health" and isinstance(report := message.params, dict):
                self.health[str(report.get("kind")), str(report.get("id"))] = report
                if report.get("health") != "ready":
                    self.complaints.append(report)

    def _on_stderr(self, text: str) -> None:
        if key := self._installation.secrets.key_in(text):
            line = next((line for line in text.splitlines() if self._installation.secrets.key_in(line)), text)
            shown = [Exchange("A line of stderr", received=line)]
            self._violations.add("RPC-23", f"stderr holds the value of the secret `{key}`.", lambda: shown)


def describe_response(response: Response) -> str:
    """A response in a few words, for a message."""
    if response.error is None:
        return "a result"
    return f"error {response.error.get('code')} ({response.error.get('message')})"


def _as_exchanges(entries: Iterable[TranscriptEntry]) -> Iterator[Exchange]:
    """A transcript for people. Of a long run of similar notifications, such as audio, only both ends are shown."""
    for (sent, method), group in itertools.groupby(entries, _group_key):
        run = list(group)
        if method and (surplus := len(run) - 2 * _KEPT_OF_A_RUN) > 1:
            yield from map(_exchange, run[:_KEPT_OF_A_RUN])
            yield Exchange(f"[... {surplus:,} more {method} from the {'Host' if sent else 'Runner'} ...]")
            run = run[-_KEPT_OF_A_RUN:]
        yield from map(_exchange, run)


def _group_key(entry: TranscriptEntry) -> tuple[bool, str]:
    message = entry.line.message
    return entry.sent, message.method if isinstance(message, Notification) else "" if message else "lines"


def _exchange(entry: TranscriptEntry) -> Exchange:
    text = entry.text or "(a blank line)"
    if entry.sent:
        return Exchange("Host", sent=text, time=entry.seconds)
    return Exchange("Runner", received=text, time=entry.seconds)
