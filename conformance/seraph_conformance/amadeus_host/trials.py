"""The plainest use of each feature that several requirements need. If that fails, the feature is missing."""

import textwrap
from collections.abc import Callable
from functools import partial
from typing import get_args

from seraph_conformance.amadeus_host.adapter import Kind
from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.features import CAPABILITIES, HANDSHAKE, RUNNER
from seraph_conformance.amadeus_host.probe.contributions import READ_WORK, setting, work_event
from seraph_conformance.amadeus_host.probe.probe import Probe
from seraph_conformance.amadeus_host.probe.run import SOUND
from seraph_conformance.amadeus_host.waiting import wait_until
from seraph_conformance.amadeus_protocol.constants import ASR_RATE, NOTIFY_GRANT, SDK_MODULE, WORK_TOPIC
from seraph_conformance.core import HarnessError

_LOG_SHOWN = 1000


class ProbeDidNotStart(HarnessError):
    """The Host enabled a probe, and no Runner of it reached the suite."""


def _first_kind(host: HostDriver) -> Kind:
    """The first claimed kind that is not known to be missing. Those with a Runner come first."""
    kinds: tuple[Kind, ...] = get_args(Kind)
    claimed = [kind for kind in kinds if kind in host.claims.kinds]
    return min(claimed, key=lambda kind: kind in host.features.missing)


def _probe_of(host: HostDriver, kind: Kind | None = None, version: str = "1.0.0") -> Probe:
    kind = kind or _first_kind(host)
    return host.probe(host.contribution(kind), version=version, requests=[READ_WORK] if kind == "observer" else [])


def _install(kind: Kind, host: HostDriver) -> None:
    host.install(_probe_of(host, kind))


def _start_runner(host: HostDriver) -> None:
    probe = _probe_of(host)
    host.launch(probe)
    if not wait_until(lambda: probe.runs, host.claims.patience):
        raise ProbeDidNotStart(_why_not_started(host, probe))


def _why_not_started(host: HostDriver, probe: Probe) -> str:
    status = host.status(probe)
    state = status.state if status else None
    if state == "activating":
        cause = "its Runner is slow to start. Raise the adapter's `patience`"
    elif state in ("failed", "degraded"):
        cause = f"its Runner ends at once, as when the package's environment lacks the SDK ({SDK_MODULE})"
    elif state == "active":
        cause = "the Host starts no Runner until there is work, or none at all"
    else:
        cause = 'the Host has not applied the change. If that waits for a restart, claim profile="restart"'
    lines = [
        f"The probe did not start. The likely cause: {cause}.",
        f"Waited {host.claims.patience:g} s, and the Host shows {status}.",
        f"The Host must launch `python -m {SDK_MODULE}.runner --entry MODULE:ATTRIBUTE` or `python -m MODULE.relay`,",
        "on this machine, with connections to 127.0.0.1 allowed. The checks that need a Runner are skipped.",
    ]
    if log := host.call(host.adapter.logs, probe.id)[-_LOG_SHOWN:].strip():
        lines += ["The end of the package's log:", textwrap.indent(log, "  ")]
    return "\n".join(lines)


def _configure(host: HostDriver) -> None:
    probe = _probe_of(host)
    probe.package.manifest["config"] = {"place": setting()}
    host.install(probe)
    host.configure(probe, place="here")


def _update(host: HostDriver) -> None:
    host.install(_probe_of(host))
    host.call(host.adapter.update, _probe_of(host, version="2.0.0").package.wheel())


def _disable(host: HostDriver) -> None:
    probe = _probe_of(host)
    host.set_up(probe)
    host.call(host.adapter.disable, probe.id)


def _asking_probe(host: HostDriver) -> Probe:
    return host.probe(host.contribution(_first_kind(host)), requests=[NOTIFY_GRANT, READ_WORK])


def _read_logs(host: HostDriver) -> None:
    probe = _probe_of(host)
    host.install(probe)
    host.call(host.adapter.logs, probe.id)


def _speak(host: HostDriver) -> None:
    probe = host.probe()
    host.activate(probe)
    host.assert_speaks(probe, "for a plain sentence")


def _interrupt(host: HostDriver) -> None:
    probe = host.probe()
    run = host.activate(probe)
    utterance, request = host.begin_held_speech(probe, run)
    utterance.interrupt()
    run.expect_cancel(request)


def _transcribe(host: HostDriver) -> None:
    probe = _probe_of(host, "asr")
    run = host.activate(probe)
    host.call(host.adapter.transcribe, "segment", probe.qualified("ears"), SOUND * 100, ASR_RATE, "final")
    run.expect("asr.transcribe")


def _run_turn(host: HostDriver) -> None:
    run = host.activate(_probe_of(host, "context_source"))
    host.call(host.adapter.run_turn, "session-1", "Hello.")
    run.expect("context.query")


def _emit(host: HostDriver) -> None:
    run = host.activate(_probe_of(host, "observer"))
    host.call(host.adapter.emit, WORK_TOPIC, work_event())
    run.expect("events.deliver")


TRIALS: dict[str, Callable[[HostDriver], object]] = {
    **{kind: partial(_install, kind) for kind in get_args(Kind)},
    "enable": lambda host: host.set_up(_probe_of(host)),
    CAPABILITIES: lambda host: host.install(_asking_probe(host)),
    "grant": lambda host: host.set_up(_asking_probe(host)),
    "revoke": lambda host: host.set_up(_asking_probe(host), grants=[]),
    "configure": _configure,
    "update": _update,
    "disable": _disable,
    "logs": _read_logs,
    RUNNER: _start_runner,
    HANDSHAKE: lambda host: host.activate(_probe_of(host)),
    "speak": _speak,
    "interrupt": _interrupt,
    "transcribe": _transcribe,
    "run_turn": _run_turn,
    "emit": _emit,
}
"""By feature. A trial builds only on features above it."""
