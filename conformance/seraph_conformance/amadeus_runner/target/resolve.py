"""What is under test, worked out once from the options. Nothing here runs the package's code."""

from __future__ import annotations

import wave
from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import pytest

from seraph_conformance.amadeus_protocol import dependencies
from seraph_conformance.amadeus_protocol.constants import ASR_CONTRACT, ASR_RATE, TTS_CONTRACT
from seraph_conformance.amadeus_protocol.launch import InterpreterError
from seraph_conformance.amadeus_protocol.options import folder_option, positive_option
from seraph_conformance.amadeus_protocol.package import Contribution, RunnerManifest, TargetPackage, is_remote
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.amadeus_runner.target.launcher import PythonLauncher, RunnerCommand, choose_launcher
from seraph_conformance.amadeus_runner.target.settings import RunnerSettings
from seraph_conformance.core import TargetUnavailable
from seraph_conformance.core.options import path_option

# Upper bounds for one run, retries and refused requests included.
_SYNTHESES_FOR_A_BACKEND, _SYNTHESES_FOR_THE_RUNNER, _TRANSCRIPTIONS = 64, 82, 92


@dataclass(frozen=True)
class RunnerLimits:
    """Time limits in seconds. The first four are the protocol's or the experimental Host's; the rest are ours."""

    start: float = 30
    ping: float = 5
    exit: float = 5
    cancel: float = 10
    work: float = 30

    @property
    def moment(self) -> float:
        """For a wait that decides no verdict, such as letting a Runner leave before it is killed."""
        return self.exit / 5

    @property
    def long_work(self) -> float:
        return 4 * self.work

    @property
    def all_hangs(self) -> float:
        """The time that one run may spend on waits that time out."""
        return 2.5 * self.work

    def scaled(self, factor: float) -> RunnerLimits:
        return RunnerLimits(*(seconds * factor for seconds in astuple(self)))


@dataclass(frozen=True)
class RunnerTarget:
    package: TargetPackage
    settings: RunnerSettings
    limits: RunnerLimits
    launcher: RunnerCommand | PythonLauncher
    seed: Path | None
    """What each new data folder is a copy of."""
    endpoint: str
    long_calls: bool
    requirements: list[str] | None = None
    """What the package may import besides the standard library. None stands for all that the interpreter has."""
    speech: bytes | None = None
    """The user's recording, for a recogniser."""

    @property
    def manifest(self) -> RunnerManifest:
        return self.package.manifest

    def lacks_credentials(self, contribution: Contribution) -> bool:
        """Whether the contribution may need a secret that the user has not given."""
        declares_network = self.manifest.value.get("permissions", {}).get("os", {}).get("network")
        uses_a_service = is_remote(contribution) if "deployment" in contribution else declares_network
        is_unset = any(key in self.settings.made_up for key in self.manifest.secret_keys)
        return bool(self.settings.required_made_up or (is_unset and uses_a_service))

    def allows_long_requests(self, contribution: Contribution) -> bool:
        return self.long_calls or not is_remote(contribution)


_RESOLVED = pytest.StashKey[RunnerTarget | TargetUnavailable]()


def target_of(config: pytest.Config) -> RunnerTarget:
    """Raises `pytest.UsageError` for a wrong option, and `TargetUnavailable` for what cannot be run."""
    if _RESOLVED not in config.stash:
        try:
            config.stash[_RESOLVED] = _resolve(config)
        except InterpreterError as error:
            config.stash[_RESOLVED] = TargetUnavailable(f"{error}.")
        except TargetUnavailable as error:
            config.stash[_RESOLVED] = error
    resolved = config.stash[_RESOLVED]
    if isinstance(resolved, TargetUnavailable):
        raise resolved
    return resolved


def describe_target(config: pytest.Config) -> str:
    """For the header and the reports: the package, the Runner that serves it, and whatever qualifies the verdict."""
    try:
        target = target_of(config)
    except TargetUnavailable:
        return str(config.getoption(PREFIX))
    name = f"{target.manifest.value['id']} {target.manifest.value['version']}"
    if isinstance(target.launcher, PythonLauncher):
        how = f"on {target.launcher.sdk} (Python {target.launcher.interpreter.version})"
    else:
        how = f"started by `{config.getoption(PREFIX + '-command')}`"
    return "; ".join([f"{name} {how}", *_caveats(config, target)])


def most_remote_calls(manifest: RunnerManifest) -> int:
    """The most requests that a run sends to the package's remote backends."""
    subsets_of_grants: int = 2 ** len(manifest.capabilities)
    voices = [backend for backend in manifest.serving(TTS_CONTRACT) if is_remote(backend)]
    calls = sum(_SYNTHESES_FOR_A_BACKEND + 4 * len(backend["languages"]) for backend in voices)
    calls += _SYNTHESES_FOR_THE_RUNNER + subsets_of_grants if voices else 0
    return calls + (_TRANSCRIPTIONS + subsets_of_grants if any(map(is_remote, manifest.serving(ASR_CONTRACT))) else 0)


def _caveats(config: pytest.Config, target: RunnerTarget) -> Iterator[str]:
    if isinstance(target.launcher, PythonLauncher) and not target.manifest.admits_python(
        target.launcher.interpreter.version
    ):
        yield f"the manifest asks for Python {target.manifest.value['runtime']['requires_python']}"
    if isinstance(target.launcher, PythonLauncher) and target.requirements is None:
        yield "its dependencies are not known, so it may import all that this Python has"
    if keys := target.settings.required_made_up:
        yield f"with a made-up value for the secret {', '.join(keys)}"
    if calls := most_remote_calls(target.manifest):
        yield f"up to {calls} requests go to a remote backend, {'some' if target.long_calls else 'none'} of them long"
    if scale := config.getoption(f"{PREFIX}-time-scale"):
        yield f"time limits multiplied by {scale}"


def _resolve(config: pytest.Config) -> RunnerTarget:
    folder = config.invocation_params.dir
    limits = replace(RunnerLimits(), work=positive_option(config, f"{PREFIX}-timeout", RunnerLimits.work)).scaled(
        positive_option(config, f"{PREFIX}-time-scale", 1)
    )
    package = TargetPackage.open(path_option(config, PREFIX))
    manifest = package.manifest
    if not (manifest.contributions and manifest.entry):
        raise TargetUnavailable(
            "The package has no Runner: that takes `runtime.entry`, and a voice backend, context source or observer."
        )
    settings = RunnerSettings.of(config, manifest)
    settings.require_completeness()
    endpoint = config.getoption(f"{PREFIX}-endpoint")
    if endpoint is not None and manifest.fields.get(endpoint, {}).get("type") not in ("url", "string"):
        raise pytest.UsageError(f"{PREFIX}-endpoint takes the key of a `url` or `string` in the manifest's config")
    seed = folder_option(config, f"{PREFIX}-data")
    launcher = choose_launcher(config, package, folder)
    long_calls = config.getoption(f"{PREFIX}-long")
    has_own_python = bool(config.getoption(f"{PREFIX}-python"))
    requirements = dependencies.declared_requirements(package, without_a_project=None if has_own_python else [])
    recording = config.getoption(f"{PREFIX}-speech")
    speech = _read_speech(path_option(config, f"{PREFIX}-speech")) if recording else None
    return RunnerTarget(package, settings, limits, launcher, seed, endpoint or "", long_calls, requirements, speech)


def _read_speech(path: Path) -> bytes:
    try:
        with wave.open(str(path)) as file:
            if file.getparams()[:3] == (1, 2, ASR_RATE) and 0 < file.getnframes() <= 10 * ASR_RATE:
                return bytes(file.readframes(file.getnframes()))
    except OSError as error:
        raise pytest.UsageError(f"{PREFIX}-speech: {path} cannot be read: {error.strerror}") from None
    except (wave.Error, EOFError):
        pass
    raise pytest.UsageError(f"{PREFIX}-speech takes a WAV file of up to 10 s: mono, 16-bit, at 16 kHz")
