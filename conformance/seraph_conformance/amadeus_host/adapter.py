"""The adapter that a Host's author writes: what it claims, what it returns, and its methods."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

Profile = Literal["full", "restart"]
Kind = Literal["tts", "asr", "context_source", "observer", "mcp_server", "skill", "theme"]
Feature = Literal["zip", "folder", "digest", "grants", "interrupt", "memory", "record"]
ConfigValue = str | bool | int | float | None
AsrMode = Literal["final", "speculative"]
State = Literal[
    "incompatible",
    "needs_config",
    "awaiting_grant",
    "activating",
    "active",
    "degraded",
    "draining",
    "inactive",
    "failed",
]


@dataclass(frozen=True, kw_only=True)
class Claims:
    """A check that needs something not claimed here is skipped and listed. It never counts as passed."""

    kinds: Collection[Kind]
    """The kinds of contribution that the Host accepts."""
    features: Collection[Feature] = ()
    profile: Profile = "full"
    """`full`: changes apply at once. `restart`: they wait for the Host's next start, so the suite restarts it."""
    patience: float = 15.0
    """Seconds that the suite waits for something that is due. Only a failing check waits this long."""
    settle: float = 0.2
    """Seconds that the suite watches for something that must not happen."""

    def __post_init__(self) -> None:
        _require_among("kinds", self.kinds, get_args(Kind))
        _require_among("features", self.features, get_args(Feature))
        _require_among("profile", [self.profile], get_args(Profile))
        if self.patience <= 0 or self.settle <= 0:
            raise ValueError("patience and settle must be more than 0 seconds")


def _require_among(field: str, values: Collection[str], known: tuple[str, ...]) -> None:
    if isinstance(values, str):
        raise ValueError(f"{field} must be a list of names, such as [{values!r}]")
    for value in values:
        if value not in known:
            raise ValueError(f"{field}: {value!r} is not one of {', '.join(known)}")


@dataclass(frozen=True, kw_only=True)
class Limits:
    """A Host's timers, in seconds, and its bounds. The defaults are the draft's."""

    ready: float = 30.0
    """From the start of a Runner to its `ready`."""
    ping_interval: float = 15.0
    """Quiet before a ping."""
    ping_timeout: float = 5.0
    restart_delays: tuple[float, ...] = (1.0, 5.0, 30.0)
    """The wait before each restart. Their number is the restart budget."""
    drain: float = 10.0
    """What running calls get when a package is stopped."""
    exit_grace: float = 5.0
    """From closing a Runner's stdin to ending it by force."""
    tts_deadline: float = 60.0
    """The `deadline_ms` of a synthesis. The draft gives no figure; this is the experimental Host's."""
    in_flight: int = 16
    """Open requests to one Runner."""
    event_queue: int = 256
    """Events waiting for one Runner."""


DRAFT = Limits()


class Refused(Exception):
    """The Host declined, or failed, to do what was asked. The message is the reason that it gives its user."""


@dataclass(frozen=True)
class Status:
    """An installed package, as the Host shows it to its user."""

    state: State
    version: str = ""
    """The version that serves, or else the one installed."""
    reason: str = ""
    """Why the package is in this state, and whatever else is shown beside it, such as health details."""


@dataclass(frozen=True)
class Speech:
    """One utterance, once it is over."""

    audio: bytes = b""
    """The PCM that the Host would have played, as the Runner sent it, also when the utterance then failed."""
    error: str | None = None
    """What the user is told if the utterance failed or was interrupted."""


@dataclass(frozen=True)
class ContextItem:
    text: str
    origin: str
    """The provenance tag, `extension:<id>@<version>`."""


@dataclass(frozen=True)
class Turn:
    """The context that the Host gathered for one turn."""

    items: Sequence[ContextItem] = ()
    """What would go into the prompt, in order."""
    late: Sequence[str] = ()
    """The qualified ids of the sources that the Host recorded as too late."""


@dataclass(frozen=True)
class McpServer:
    """What the Host would start or connect to, with templates expanded."""

    command: str = ""
    args: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    url: str = ""
    bearer_token: str = ""


@dataclass(frozen=True)
class Theme:
    """The theme on screen."""

    applied: str | None
    """Its qualified id, or None for a base palette."""
    reason: str = ""
    """Why the selected theme is not the one applied."""


class HostAdapter:
    """Subclass this, set `claims`, and write the first block of methods and those of each claim.

    - Raise `Refused` when the Host declines. Any other exception is reported as an error, not as a verdict.
    - Methods are called from several threads at once. Those that change a package must not wait for its Runner.
    - A contribution is named by its qualified id, `<package id>/<contribution id>`.
    """

    claims: Claims

    # Every Host

    def start(self, workspace: Path, limits: Limits) -> Limits:
        """Start the Host with all its state, secrets included, under `workspace`, and return the limits in force.

        `limits` shortens the timers that a check would otherwise sit out. Apply those that the Host lets you set.
        The Host must inherit this process's environment variables. A restart is `stop`, then `start` again.
        """
        raise NotImplementedError

    def stop(self) -> None:
        """Shut the Host down in its usual way, and return when it is gone."""
        raise NotImplementedError

    def install(self, package: Path, sha256: str | None) -> None:
        """Install a package, as a user who confirms it, and leave it disabled. `sha256` is the expected digest."""
        raise NotImplementedError

    def update(self, package: Path) -> None:
        """Replace an installed package by another version of it."""
        raise NotImplementedError

    def uninstall(self, package_id: str, keep_data: bool) -> None:
        raise NotImplementedError

    def configure(self, package_id: str, values: Mapping[str, ConfigValue]) -> None:
        """Set the given fields, secret or not, and leave the others. None clears a field."""
        raise NotImplementedError

    def enable(self, package_id: str) -> None:
        raise NotImplementedError

    def disable(self, package_id: str) -> None:
        raise NotImplementedError

    def status(self, package_id: str) -> Status | None:
        """None if the package is not installed."""
        raise NotImplementedError

    def logs(self, package_id: str) -> str:
        """All that the Host has logged for, or about, the package."""
        raise NotImplementedError

    # Kind "tts", and feature "interrupt"

    def speak(self, utterance: str, backend: str | None, text: str, language: str) -> Speech:
        """Say `text` and return when it is over. With `backend` None, the user has selected none."""
        raise NotImplementedError

    def interrupt(self, utterance: str) -> None:
        """Cut short the running `speak` call that was given this `utterance` name."""
        raise NotImplementedError

    # Kind "asr"

    def transcribe(self, segment: str, backend: str, audio: bytes, sample_rate: int, mode: AsrMode) -> str | None:
        """Recognise mono 16-bit PCM. For `final`, return the text that would become the user's turn."""
        raise NotImplementedError

    # Kind "context_source", and feature "memory"

    def run_turn(self, session: str, user_text: str) -> Turn:
        """Gather context for a turn of the conversation that the Host knows as `session`."""
        raise NotImplementedError

    def list_memories(self, source: str, count: int) -> Sequence[str]:
        """The refs of the first `count` memories."""
        raise NotImplementedError

    def forget_memories(self, source: str, refs: Sequence[str]) -> None:
        raise NotImplementedError

    def export_memories(self, source: str) -> str:
        """The text of the export that the user would get."""
        raise NotImplementedError

    # Kind "observer"

    def emit(self, topic: str, event: Mapping[str, Any]) -> None:
        """Raise an event. It has the protocol's fields, with the Host's own ids in the `_ref` fields and `turn_id`."""
        raise NotImplementedError

    # Kind "mcp_server"

    def mcp_server(self, server: str) -> McpServer:
        """How the Host would reach the server. Nothing needs to be started."""
        raise NotImplementedError

    # Kind "theme"

    def select_theme(self, theme: str) -> None:
        raise NotImplementedError

    def current_theme(self) -> Theme:
        raise NotImplementedError

    # Feature "grants"

    def grant(self, package_id: str, capability: str) -> None:
        raise NotImplementedError

    def revoke(self, package_id: str, capability: str) -> None:
        """Refuse a requested capability, or take back a granted one."""
        raise NotImplementedError

    # Feature "record"

    def record_files(self) -> Sequence[Path]:
        """The files that say what is installed, backups included. The suite damages them while the Host is stopped."""
        raise NotImplementedError


BASIC_METHODS = ("start", "stop", "install", "update", "uninstall", "configure", "enable", "disable", "status", "logs")
METHODS_BY_CLAIM = {
    "tts": ("speak",),
    "interrupt": ("interrupt",),
    "asr": ("transcribe",),
    "context_source": ("run_turn",),
    "memory": ("list_memories", "forget_memories", "export_memories"),
    "observer": ("emit",),
    "mcp_server": ("mcp_server",),
    "theme": ("select_theme", "current_theme"),
    "grants": ("grant", "revoke"),
    "record": ("record_files",),
}
METHODS = frozenset(BASIC_METHODS).union(*METHODS_BY_CLAIM.values())
