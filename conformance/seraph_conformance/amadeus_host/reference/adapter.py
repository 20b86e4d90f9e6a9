"""The reference Host's adapter, which `--amadeus-host=reference` names."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from seraph_conformance.amadeus_host import Claims, HostAdapter, Limits, McpServer, Speech, Status, Theme, Turn
from seraph_conformance.amadeus_host.adapter import AsrMode, ConfigValue
from seraph_conformance.amadeus_host.reference.host import Host


class ReferenceAdapter(HostAdapter):
    claims = Claims(
        kinds=["tts", "asr", "context_source", "observer", "mcp_server", "skill", "theme"],
        features=["zip", "folder", "digest", "grants", "interrupt", "memory", "record"],
    )
    host: Host

    def start(self, workspace: Path, limits: Limits) -> Limits:
        self.host = Host(workspace, limits)
        return limits

    def stop(self) -> None:
        self.host.close()

    def install(self, package: Path, sha256: str | None) -> None:
        self.host.install(package, sha256)

    def update(self, package: Path) -> None:
        self.host.update(package)

    def uninstall(self, package_id: str, keep_data: bool) -> None:
        self.host.uninstall(package_id, keep_data)

    def configure(self, package_id: str, values: Mapping[str, ConfigValue]) -> None:
        self.host.configure(package_id, values)

    def enable(self, package_id: str) -> None:
        self.host.enable(package_id)

    def disable(self, package_id: str) -> None:
        self.host.disable(package_id)

    def status(self, package_id: str) -> Status | None:
        return self.host.status(package_id)

    def logs(self, package_id: str) -> str:
        return self.host.logs(package_id)

    def speak(self, utterance: str, backend: str | None, text: str, language: str) -> Speech:
        return self.host.voice.speak(text, language, backend, utterance)

    def interrupt(self, utterance: str) -> None:
        self.host.voice.interrupt(utterance)

    def transcribe(self, segment: str, backend: str, audio: bytes, sample_rate: int, mode: AsrMode) -> str | None:
        return self.host.voice.transcribe(segment, backend, audio, sample_rate, mode)

    def run_turn(self, session: str, user_text: str) -> Turn:
        return self.host.context.gather(session, user_text)

    def list_memories(self, source: str, count: int) -> Sequence[str]:
        return [item.ref for item in self.host.context.list_memories(source, count)]

    def forget_memories(self, source: str, refs: Sequence[str]) -> None:
        self.host.context.forget_memories(source, refs)

    def export_memories(self, source: str) -> str:
        return self.host.context.export_memories(source).read_text("utf-8")

    def emit(self, topic: str, event: Mapping[str, Any]) -> None:
        self.host.events.emit(topic, event)

    def mcp_server(self, server: str) -> McpServer:
        return self.host.mcp_server(server)

    def select_theme(self, theme: str) -> None:
        self.host.select_theme(theme)

    def current_theme(self) -> Theme:
        return self.host.current_theme()

    def grant(self, package_id: str, capability: str) -> None:
        self.host.decide(package_id, capability, granted=True)

    def revoke(self, package_id: str, capability: str) -> None:
        self.host.decide(package_id, capability, granted=False)

    def record_files(self) -> Sequence[Path]:
        return self.host.record_files
