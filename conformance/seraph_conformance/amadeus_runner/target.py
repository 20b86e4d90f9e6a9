"""What is under test, worked out once from the options. Nothing here runs the package's code."""

from __future__ import annotations

import math
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from seraph_conformance.amadeus_protocol.constants import ASR_CONTRACT, TTS_CONTRACT
from seraph_conformance.amadeus_protocol.launch import Interpreter, InterpreterError
from seraph_conformance.amadeus_runner.command import Command, parse_command
from seraph_conformance.amadeus_runner.limits import Limits
from seraph_conformance.amadeus_runner.manifest import Manifest, is_remote
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.amadeus_runner.sdk import Sdk, choose_sdk
from seraph_conformance.amadeus_runner.source import Source
from seraph_conformance.amadeus_runner.values import Settings
from seraph_conformance.core import TargetUnavailable
from seraph_validator.dialects.amadeus.hosting import PackageError, ranges

# Upper bounds for one process of pytest, retries and refused requests included.
_SYNTHESES_FOR_A_BACKEND, _SYNTHESES_FOR_THE_RUNNER, _TRANSCRIPTIONS = 26, 75, 55


@dataclass(frozen=True)
class Python:
    """How a Host's own command is run."""

    executable: Path
    interpreter: Interpreter
    sdk: Sdk


@dataclass(frozen=True)
class Target:
    source: Source
    settings: Settings
    limits: Limits
    launcher: Command | Python
    seed: Path | None
    """What each new data folder is a copy of."""
    endpoint: str
    long_calls: bool

    @property
    def manifest(self) -> Manifest:
        return self.source.manifest


_RESOLVED = pytest.StashKey[Target | TargetUnavailable]()


def target_of(config: pytest.Config) -> Target:
    """Raises `pytest.UsageError` for a wrong option, and `TargetUnavailable` for what cannot be run."""
    if _RESOLVED not in config.stash:
        try:
            config.stash[_RESOLVED] = _resolve(config)
        except (PackageError, InterpreterError) as error:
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
    if isinstance(target.launcher, Python):
        how = f"on {target.launcher.sdk} (Python {target.launcher.interpreter.version})"
    else:
        how = f"started by `{config.getoption(PREFIX + '-command')}`"
    return "; ".join([f"{name} {how}", *_caveats(config, target)])


def most_remote_calls(manifest: Manifest) -> int:
    """The most requests that a run sends to the package's remote backends."""
    subsets_of_grants: int = 2 ** len(manifest.capabilities)
    voices = [backend for backend in manifest.serving(TTS_CONTRACT) if is_remote(backend)]
    calls = sum(_SYNTHESES_FOR_A_BACKEND + len(backend["languages"]) for backend in voices)
    calls += _SYNTHESES_FOR_THE_RUNNER + subsets_of_grants if voices else 0
    return calls + (_TRANSCRIPTIONS + subsets_of_grants if any(map(is_remote, manifest.serving(ASR_CONTRACT))) else 0)


def _caveats(config: pytest.Config, target: Target) -> Iterator[str]:
    wanted = target.manifest.value["runtime"]["requires_python"]
    if isinstance(target.launcher, Python) and not ranges.admits(wanted, target.launcher.interpreter.version):
        yield f"the manifest asks for Python {wanted}"
    if stand_ins := target.settings.stand_ins:
        yield f"with a made-up value for the secret {', '.join(stand_ins)}"
    if calls := most_remote_calls(target.manifest):
        yield f"up to {calls} requests go to a remote backend, {'some' if target.long_calls else 'none'} of them long"
    if scale := config.getoption(f"{PREFIX}-time-scale"):
        yield f"time limits multiplied by {scale}"


def _resolve(config: pytest.Config) -> Target:
    folder = config.invocation_params.dir
    limits = replace(Limits(), work=_positive(config, "-timeout", Limits.work)).scaled(
        _positive(config, "-time-scale", 1)
    )
    source = Source.open(Path(os.path.abspath(folder / os.path.expanduser(config.getoption(PREFIX)))))
    manifest = source.manifest
    if not (manifest.contributions and manifest.entry):
        raise TargetUnavailable(
            "The package has no Runner: that takes `runtime.entry`, and a voice backend, context source or observer."
        )
    settings = Settings.of(config, manifest)
    settings.require_completeness()
    endpoint, seed = (config.getoption(PREFIX + suffix) for suffix in ("-endpoint", "-data"))
    if endpoint is not None and manifest.fields.get(endpoint, {}).get("type") not in ("url", "string"):
        raise pytest.UsageError(f"{PREFIX}-endpoint takes the key of a `url` or `string` in the manifest's config")
    if seed is not None and not os.path.isdir(folder / seed):
        raise pytest.UsageError(f"{PREFIX}-data: {seed} is not a folder")
    launcher = _launcher(config, source, folder)
    long_calls = config.getoption(f"{PREFIX}-long")
    return Target(source, settings, limits, launcher, seed and folder / seed, endpoint or "", long_calls)


def _positive(config: pytest.Config, suffix: str, default: float) -> float:
    text = config.getoption(PREFIX + suffix)
    try:
        number = default if text is None else float(text)
    except ValueError:
        number = math.nan
    if not 0 < number <= 10_000:
        raise pytest.UsageError(f"{PREFIX}{suffix} takes a number above 0, up to 10000")
    return number


def _launcher(config: pytest.Config, source: Source, folder: Path) -> Command | Python:
    command, python, sdk = (config.getoption(PREFIX + suffix) for suffix in ("-command", "-python", "-sdk"))
    if command is not None:
        if python or sdk:
            raise pytest.UsageError(f"{PREFIX}-command replaces a Host's command, so -python and -sdk do not apply")
        try:
            return parse_command(command, folder)
        except ValueError as error:
            raise pytest.UsageError(f"{PREFIX}-command cannot be read: {error}") from None
    executable = Path(os.path.abspath(shutil.which(python) or folder / python) if python else sys.executable)
    interpreter = Interpreter.inspect(executable)
    return Python(executable, interpreter, choose_sdk(source, interpreter, sdk, folder))
