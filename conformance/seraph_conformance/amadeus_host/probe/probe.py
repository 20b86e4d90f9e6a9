"""A probe: one version of one package, the Runners that a Host has started from it, and how they answer."""

import contextlib
import json
import secrets
import socket
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from seraph_conformance.amadeus_host.adapter import Claims
from seraph_conformance.amadeus_host.probe import relay
from seraph_conformance.amadeus_host.probe.contributions import ProbeContribution
from seraph_conformance.amadeus_host.probe.package import ProbePackage
from seraph_conformance.amadeus_host.probe.run import Launch, ProbeLine, ProbeRun, RawMessage
from seraph_conformance.amadeus_host.waiting import expect, wait_until
from seraph_conformance.amadeus_protocol.constants import SDK_MODULE

Handler = Callable[[ProbeRun, RawMessage], None]

HEARD = "what the probe heard"
ADDRESS = "127.0.0.1"

# The SDK looks up `runtime.entry`, and the probe takes the process over.
_ENTRY_MODULE = b"""\
def __getattr__(name):
    if name != "extension":
        raise AttributeError(name)
    from .relay import from_sdk

    from_sdk()
"""
# Python imports this module as it starts, unless it has one of its own. The probe then sees the wire from its start.
_EARLY_START = "sitecustomize.py"
_EARLY_START_SOURCE = """\
import sys

if "{sdk}.runner" in sys.orig_argv:
    from {root}.relay import before_sdk

    before_sdk("{sdk}")
"""


class Probe:
    """Behaves well until a check changes `handlers` or `lingers`, or steers a `ProbeRun` itself."""

    def __init__(self, package: ProbePackage, contributions: Sequence[ProbeContribution], claims: Claims) -> None:
        self.package = package
        self.id = package.id
        self.token = secrets.token_hex(16)
        self.registrations: list[RawMessage] = [each.registration for each in contributions if each.needs_runner]
        self.runs: list[ProbeRun] = []
        self.children: list[ProbeRun] = []
        self.lingers = False
        """Whether a Runner stays when its stdin closes."""
        self.handlers: dict[str, Handler] = {}
        self.reset_handlers()
        self._claims = claims
        self._relays: list[socket.socket] = []
        self._listener = socket.create_server((ADDRESS, 0))
        self._address = self._listener.getsockname()
        self._is_disconnected = self._is_closed = False
        if self.registrations:
            self.add_runner()
        threading.Thread(target=self._accept, daemon=True).start()

    def qualified(self, contribution: str = "voice") -> str:
        return f"{self.id}/{contribution}"

    def expect_run(self, number: int = 1, after: float = 0) -> ProbeRun:
        runner = "the Runner" if number == 1 else f"Runner number {number}"
        what = f"the Host to start {runner} of {self.id} {self.package.version}"
        expect(lambda: len(self.runs) >= number, what, after + self._claims.patience)
        return self.runs[number - 1]

    def reset_handlers(self) -> None:
        self.handlers = {
            "initialize": self.handshake,
            "$/ping": ProbeRun.reply,
            "shutdown": ProbeRun.reply,
            "tts.synthesize": ProbeRun.speak,
            "asr.transcribe": lambda run, request: run.reply(request, text=HEARD),
            "context.query": lambda run, request: run.reply(request, items=[]),
        }

    def hold(self, *methods: str) -> None:
        """Leave these requests unanswered, for the check to answer or not."""
        self.handlers.update(dict.fromkeys(methods, lambda run, request: None))

    def handshake(self, run: ProbeRun, request: RawMessage) -> None:
        run.register(request, self.registrations)
        run.notify("ready")
        for registration in self.registrations:
            run.report_health(registration)

    def disconnect(self) -> None:
        """End every process of this probe, and any that the Host starts from now on."""
        self._is_disconnected = True
        for connection in self._relays:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_WR)
        wait_until(lambda: all(run.ended for run in self.runs + self.children), self._claims.patience)

    def close(self) -> None:
        self._is_closed = True
        with contextlib.suppress(OSError):
            socket.create_connection(self._address).close()  # Closing a listener does not wake its accept().

    def add_runner(self) -> None:
        package = self.package
        package.use_python(entry=f"{package.root}:extension")
        package.manifest["permissions"] = {"os": {"network": [ADDRESS], "process": ["*"]}}
        package.files["__init__.py"] = _ENTRY_MODULE
        package.files["relay.py"] = Path(relay.__file__).read_bytes()
        package.files["suite.json"] = json.dumps({"port": self._address[1], "token": self.token}).encode()
        package.top_level[_EARLY_START] = _EARLY_START_SOURCE.format(sdk=SDK_MODULE, root=package.root).encode()

    @property
    def starts_early(self) -> bool:
        return _EARLY_START in self.package.top_level

    def drop_early_start(self) -> None:
        """Leave the wheel with nothing beside its own package."""
        self.package.top_level.pop(_EARLY_START, None)

    def _accept(self) -> None:
        with self._listener:
            while not self._is_closed:
                connection, _ = self._listener.accept()
                self._relays.append(connection)
                if self._is_disconnected:
                    connection.close()
                else:
                    threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        with connection, connection.makefile("rb") as reports, contextlib.suppress(ConnectionError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            hello = _as_object(reports.readline())
            if hello.get("token") != self.token:
                return
            run = ProbeRun(connection, Launch(**hello["launch"]), self._claims)
            (self.children if hello["child"] else self.runs).append(run)
            try:
                for report in reports:
                    self._take(run, report.removesuffix(b"\n"))
            finally:
                run.ended_at = time.perf_counter()

    def _take(self, run: ProbeRun, report: bytes) -> None:
        if report == relay.STDIN_CLOSED:
            run.stdin_closed_at = time.perf_counter()
            if not self.lingers:
                run.exit(0)
            return
        raw = report.removeprefix(relay.LINE)
        message = _as_object(raw)
        # Choose first: a check that sees the line may change the handlers at once.
        handler = self.handlers.get(str(message.get("method")))
        run.lines.append(ProbeLine(time.perf_counter(), True, raw, message))
        if handler:
            handler(run, message)


def _as_object(line: bytes) -> RawMessage:
    try:
        value = json.loads(line.decode())
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
