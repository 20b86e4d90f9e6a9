"""The reference Host, changed to make each choice that the experimental Amadeus Host was seen to make."""

import contextlib
import shutil
from dataclasses import replace

from seraph_conformance.amadeus_host import Claims, Refused
from seraph_conformance.amadeus_host.reference.activation import Activation
from seraph_conformance.amadeus_host.reference.adapter import ReferenceAdapter
from seraph_conformance.amadeus_host.reference.plan import RunPlan
from seraph_conformance.amadeus_protocol.connection import Connection
from seraph_conformance.amadeus_protocol.wire import Response
from tests.conformance.amadeus_host.adapters import RestartBasedHost
from tests.conformance.amadeus_host.experimental.installer import PipInstaller
from tests.conformance.faults import Patch, applied, instead


def retry_when_late(original, self):
    try:
        original(self)
    except Refused as refusal:
        if "in time" not in str(refusal):
            raise
        self.connection.close("was late")


def ping_only_when_idle(self):
    while not self.wait_until(lambda: self.is_retiring, self.limits.ping_interval) and not self.connection.ended:
        is_idle = not any(request.is_open for request in self._requests)
        if is_idle and not self.ping():
            self.connection.close("missed a ping")


def discard_stderr(original, self, process, **callbacks):
    original(self, process, **{**callbacks, "on_stderr": lambda text: None})


def no_such_method(self, request):
    return Response(request.id, error={"code": -32601, "message": "No such method."})


LEGAL_HABITS = [
    Patch(Activation, "handshake", retry_when_late),
    instead(Activation, "watch", ping_only_when_idle),
    instead(Connection, "close_input", lambda self: self.process.kill()),
]
FAULTY_HABITS = [Patch(Connection, "__init__", discard_stderr), instead(Activation, "_answer", no_such_method)]


class ExperimentalHost(RestartBasedHost):
    schemas = ("amadeus.extension/v0",)

    def __init__(self, workspace, limits, pip):
        self._bound = set()
        self._own_log = workspace / ".log"
        try:
            super().__init__(workspace, limits)
        except Refused:
            with self._own_log.open("a") as log:
                print("The extension record cannot be read.", file=log)
            self._start_with_damaged_record(workspace, limits)
        self._installer = PipInstaller(self._layout, pip, self.schemas)

    def _start_with_damaged_record(self, workspace, limits):
        (workspace / "record.json").rename(workspace / "record.damaged")
        (workspace / "record.json").write_text('{"format": 1, "ref_key": "", "packages": {}}')
        super().__init__(workspace, limits)

    def logs(self, package_id):
        return super().logs(package_id) + (self._own_log.read_text() if self._own_log.exists() else "")

    def bind_to_work_provider(self, package_id):
        self._bound.add(package_id)

    def enable(self, package_id):
        entry = self._entry(package_id)
        if blocked := RunPlan.of(entry.install, entry, self._store.secrets(package_id)).blocked_status:
            raise Refused(blocked.reason)
        if {"skill", "mcp_server"} & entry.install.manifest["contributes"].keys() and package_id not in self._bound:
            raise Refused("Bind the package to a Work Provider first.")
        super().enable(package_id)

    def configure(self, package_id, values):
        entry = self._entry(package_id)
        if entry.enabled and any(values[key] is None and entry.install.fields[key].get("required") for key in values):
            raise Refused("Disable the package before you clear a required value.")
        super().configure(package_id, values)

    def status(self, package_id):
        status = super().status(package_id)
        return replace(status, state="error") if status and status.state in ("degraded", "failed") else status

    def _delete_leftovers(self):
        # Its clean-up refuses a folder with a link in it, as each environment has on Linux.
        def delete_unless_linked(original, folder, **options):
            if folder.parent != self._layout.packages or not any(path.is_symlink() for path in folder.rglob("*")):
                original(folder, **options)

        with Patch(shutil, "rmtree", delete_unless_linked).applied():
            super()._delete_leftovers()


class Experimental(ReferenceAdapter):
    claims = Claims(kinds=["tts", "skill", "theme"], features=["interrupt", "record"], profile="restart", settle=0.05)
    host_class = ExperimentalHost
    habits = (*LEGAL_HABITS, *FAULTY_HABITS)
    pip = None
    """A `CachedPip`, which the test provides."""

    def start(self, workspace, limits):
        limits = replace(limits, drain=0, in_flight=2, ping_interval=0.4, ping_timeout=3)
        self._backends = {}
        self._habits = contextlib.ExitStack()
        self._habits.enter_context(applied(self.habits))
        self.host = self.host_class(workspace, limits, self.pip)
        return limits

    def stop(self):
        with self._habits:
            super().stop()

    def enable(self, package_id):
        self.host.bind_to_work_provider(package_id)
        super().enable(package_id)

    def status(self, package_id):
        status = super().status(package_id)
        if status and status.state == "error":  # One state stands for two, and only its detail tells them apart.
            is_final = "used up its restarts" in status.reason or "registration_mismatch" in status.reason
            return replace(status, state="failed" if is_final else "degraded")
        return status

    def speak(self, utterance, backend, text, language):
        self._backends[utterance] = backend
        return super().speak(utterance, backend, text, language)

    def interrupt(self, utterance):
        for name, backend in list(self._backends.items()):
            if backend == self._backends[utterance]:
                super().interrupt(name)


class RepairedHost(ExperimentalHost):
    """Without its faults. With a damaged record it does as a later revision does: logs, lists nothing, runs nothing."""

    schemas = ("amadeus.extension/v0", "amadeus.extension/v1")
    _delete_leftovers = RestartBasedHost._delete_leftovers

    def _start_with_damaged_record(self, workspace, limits):
        RestartBasedHost.__init__(self, workspace / ".meanwhile", limits)
        self._store.close()
        shutil.rmtree(workspace / ".meanwhile")
        self._store.save = lambda **changes: None
        self._add = lambda *arguments, **options: None
        self.enable = lambda package_id: None


class Repaired(Experimental):
    host_class = RepairedHost
    habits = tuple(LEGAL_HABITS)
