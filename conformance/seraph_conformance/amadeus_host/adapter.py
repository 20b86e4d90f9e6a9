"""The adapter: all that the suite knows of a Host, besides what the Host says to the probe extension."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from seraph_conformance.amadeus_host.claims import Claims, Limits
from seraph_conformance.amadeus_host.results import McpServer, Speech, Status, Theme, Turn

ConfigValue = str | bool | int | float | None
AsrMode = Literal["final", "speculative"]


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
