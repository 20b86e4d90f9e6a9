"""`HostDriver`, through which checks make probes and take the common steps with them."""

import contextlib
import itertools
import socket
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from seraph_conformance.amadeus_host.adapter import (
    DRAFT,
    ConfigValue,
    HostAdapter,
    Kind,
    Speech,
    State,
    Status,
)
from seraph_conformance.amadeus_host.calls import AdapterCaller, RefusedCall
from seraph_conformance.amadeus_host.features import CAPABILITIES, HANDSHAKE, RUNNER, KnownFeatures
from seraph_conformance.amadeus_host.probe.contributions import ProbeContribution, plain_contribution, tts
from seraph_conformance.amadeus_host.probe.package import ProbePackage
from seraph_conformance.amadeus_host.probe.probe import Probe
from seraph_conformance.amadeus_host.probe.run import SOUND, ProbeRun, RawMessage
from seraph_conformance.amadeus_host.waiting import BackgroundCall, Condition, assert_never, expect
from seraph_conformance.core import HarnessError


class HostDriver(AdapterCaller):
    def __init__(self, adapter: HostAdapter, folder: Path, features: KnownFeatures | None = None) -> None:
        super().__init__(adapter, folder / "workspace", features or KnownFeatures())
        self.scratch = folder / "packages"
        self.probes: list[Probe] = []
        self._start_seconds = 0.0
        self._utterances = itertools.count(1)
        self._held_port = socket.socket()
        self._held_port.bind(("127.0.0.1", 0))
        self.workspace.mkdir()
        self.scratch.mkdir()

    def close(self) -> None:
        for probe in self.probes:
            probe.disconnect()
        try:
            self.stop()
        finally:
            self._held_port.close()
            for probe in self.probes:
                probe.close()

    # Packages

    def probe(
        self,
        *contributions: ProbeContribution,
        name: str = "a",
        version: str = "1.0.0",
        config: Mapping[str, Any] | None = None,
        requests: Sequence[str] = (),
    ) -> Probe:
        """A new probe, by default with one TTS backend. `requests` are the capabilities that it asks for."""
        contributions = contributions or (tts(),)
        for contribution in contributions:
            self.use(contribution.claim)
        if requests:
            self.use(CAPABILITIES)
        probe = Probe(ProbePackage(self.scratch, name, version, contributions), contributions, self.claims)
        if self.features.takes_early_start is False:
            probe.drop_early_start()
        self.probes.append(probe)
        manifest = probe.package.manifest
        if config:
            manifest["config"] = dict(config)
        if requests:
            asked = [{"capability": capability, "reason": "To test the grant."} for capability in requests]
            manifest.setdefault("permissions", {})["host"] = asked
        return probe

    def unserved_url(self) -> str:
        """An address for an MCP server: a port that this check holds, so a Host that tries it reaches no one else."""
        return f"http://127.0.0.1:{self._held_port.getsockname()[1]}/mcp"

    def contribution(self, kind: Kind) -> ProbeContribution:
        return plain_contribution(kind, self.unserved_url())

    def without_runner(self) -> ProbeContribution:
        """A contribution that needs no Runner, of a kind that the Host claims."""
        kinds: tuple[Kind, ...] = ("skill", "theme", "mcp_server")
        return self.contribution(next(kind for kind in kinds if kind in self.claims.kinds))

    def install(self, probe: Probe) -> None:
        """Install a sound package. A check does this before it takes a refusal as evidence."""
        if probe.starts_early and self.features.takes_early_start is None:
            self._install_first_runner(probe)
        else:
            self.call(self.adapter.install, probe.package.wheel(), None)
        assert self.status(probe), f"The Host accepted {probe.id}, but does not list it."

    def _install_first_runner(self, probe: Probe) -> None:
        # A Host may well refuse a wheel with a module that runs unasked. The probes then do without it.
        is_taken = self.refusal(self.adapter.install, probe.package.wheel(), None) is None
        if not is_taken:
            for each in self.probes:
                each.drop_early_start()
            self.call(self.adapter.install, probe.package.wheel(), None)
        self.features.takes_early_start = is_taken

    def enable(self, probe: Probe) -> None:
        self.call(self.adapter.enable, probe.id)
        if probe.registrations:
            self.use(RUNNER)

    def configure(self, probe: Probe, **values: ConfigValue) -> None:
        self.call(self.adapter.configure, probe.id, values)

    def set_up(self, probe: Probe, grants: Sequence[str] | None = None, **values: ConfigValue) -> None:
        """Install, configure and enable. All requested capabilities are granted, unless `grants` names fewer."""
        self.install(probe)
        if values:
            self.configure(probe, **values)
        for asked in probe.package.manifest.get("permissions", {}).get("host", []):
            is_granted = grants is None or asked["capability"] in grants
            self.call(self.adapter.grant if is_granted else self.adapter.revoke, probe.id, asked["capability"])
        self.enable(probe)

    def launch(self, probe: Probe, grants: Sequence[str] | None = None, /, **values: ConfigValue) -> None:
        self.set_up(probe, grants, **values)
        self.apply()

    def launch_without_ready(self, probe: Probe) -> ProbeRun:
        """A Runner that has answered `initialize`, and has sent nothing since."""
        probe.hold("initialize")
        self.launch(probe)
        run = probe.expect_run()
        run.register(run.expect("initialize"), probe.registrations)
        return run

    def activate(self, probe: Probe, grants: Sequence[str] | None = None, /, **values: ConfigValue) -> ProbeRun:
        self.set_up(probe, grants, **values)
        enabled_at = time.perf_counter()
        self.apply()
        run = self.serving(probe)
        self._start_seconds = max(self._start_seconds, run.started_at - enabled_at)
        return run

    def activate_all(self, *probes: Probe) -> list[ProbeRun]:
        for probe in probes:
            self.set_up(probe)
        self.apply()
        return [self.serving(probe) for probe in probes]

    def serving(self, probe: Probe, number: int = 1, after: float = 0) -> ProbeRun:
        """The probe's `number`th Runner, once the Host has taken in its handshake."""
        self.use(HANDSHAKE)
        run = probe.expect_run(number, after)
        self.expect(
            lambda: any(line.message.get("method") == "ready" for line in run.lines), "the Host to send initialize"
        )
        self.expect_state(probe, "active")
        run.catch_up()
        assert not run.ended, "The Host ended a Runner that had done nothing wrong."
        return run

    @contextlib.contextmanager
    def held_back(self, probe: Probe, state: State, when: str) -> Iterator[None]:
        """Enable a package that must not start until the block has supplied what it lacks.

        The draft gives states only to enabled packages, so the Host may as well refuse to enable it.
        """
        runs = len(probe.runs)
        was_refused = self.refusal(self.adapter.enable, probe.id) is not None
        self.apply()
        allowed: list[State] = [state, "inactive"] if was_refused else [state]
        self.expect_state(probe, *allowed, after=self.limits.drain)
        self.assert_no_runner(probe, f"A Runner started while {when}.", besides=runs)
        yield
        if was_refused:
            self.call(self.adapter.enable, probe.id)
        self.use(RUNNER)
        self.apply()

    def status(self, probe: Probe) -> Status | None:
        status = self.call(self.adapter.status, probe.id)
        # Waits poll the status: keep only its changes for the report.
        if len(self.calls) > 1 and replace(self.calls[-1], time=self.calls[-2].time) == self.calls[-2]:
            self.calls.pop()
        return status

    def state(self, probe: Probe) -> State | None:
        status = self.status(probe)
        return status.state if status else None

    def expect_state(self, probe: Probe, *states: State, after: float = 0) -> None:
        what, seconds = f"the state {' or '.join(states)}", after + self.claims.patience
        expect(lambda: self.state(probe) in states, what, seconds, lambda: f"The Host shows {self.status(probe)}.")

    def files_holding(self, content: bytes) -> list[str]:
        files = (path for path in self.workspace.rglob("*") if path.is_file() and not path.is_symlink())
        return [path.relative_to(self.workspace).as_posix() for path in files if content in _read_if_present(path)]

    def assert_files_are_visible(self, probe: Probe) -> None:
        """Finding none of a package's files proves nothing, unless they can be found while it is installed."""
        if not self.files_holding(probe.token.encode()):
            raise HarnessError(f"The adapter must keep installed packages inside the workspace {self.workspace}.")

    # Speech

    def begin_speech(self, backend: str | None, text: str = "Hello.", language: str = "en") -> "Utterance":
        name = f"utterance-{next(self._utterances)}"
        return Utterance(self, name, self.begin(self.adapter.speak, name, backend, text, language))

    def begin_held_speech(self, probe: Probe, run: ProbeRun) -> tuple["Utterance", RawMessage]:
        """An utterance and its request, which has reached this Runner and is left for the check to answer."""
        probe.hold("tts.synthesize")
        number = len(run.received("tts.synthesize")) + 1
        return self.begin_speech(probe.qualified()), run.expect("tts.synthesize", number)

    def speak(self, probe: Probe, text: str = "Hello.") -> Speech:
        return self.begin_speech(probe.qualified(), text).outcome()

    def assert_speaks(self, probe: Probe, when: str) -> None:
        speech = self.speak(probe)
        assert speech.error is None, f"Speech failed {when}: {speech.error}"
        assert speech.audio == SOUND, f"The audio {when} is not what the Runner sent for that utterance."

    def assert_no_work(self, probe: Probe, when: str) -> None:
        """Ask for speech, which the Host may refuse or hold back, and see that none reaches a Runner."""
        text = f"This must not be sent {when}."
        utterance = self.begin_speech(probe.qualified(), text)

        def is_sent() -> bool:
            return any(params.get("text") == text for run in probe.runs for params in run.params("tts.synthesize"))

        assert_never(is_sent, f"The Host sent tts.synthesize {when}.", self.claims.settle, lambda: utterance.done)

    # Waiting

    def expect(self, condition: Condition, what: str, after: float = 0) -> None:
        expect(condition, what, after + self.claims.patience)

    def assert_never(self, condition: Condition, complaint: str, after: float = 0) -> None:
        """Watch for something that a faulty Host would do within `after` seconds."""
        assert_never(condition, complaint, after + self.claims.settle)

    def assert_no_runner(self, probe: Probe, complaint: str, besides: int = 0, after: float = 0) -> None:
        """Watch for as long as this Host has taken to start a Runner, twice over."""
        self.assert_never(lambda: len(probe.runs) > besides, complaint, after + 2 * self._start_seconds)

    def within_draft(self, limit: str) -> float:
        """One of the Host's limits, which may be stricter than the draft's but not looser."""
        own: float = getattr(self.limits, limit)
        assert own <= getattr(DRAFT, limit), (
            f"The Host's {limit} limit is {own}; the draft's is {getattr(DRAFT, limit)}."
        )
        return own


@dataclass(frozen=True)
class Utterance:
    _host: HostDriver
    _name: str
    _call: BackgroundCall[Speech]

    @property
    def done(self) -> bool:
        return self._call.done

    def interrupt(self) -> None:
        self._host.call(self._host.adapter.interrupt, self._name)

    def outcome(self) -> Speech:
        try:
            return self._call.result(self._host.claims.patience)
        except RefusedCall as refused:
            return Speech(error=refused.reason)


def _read_if_present(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
