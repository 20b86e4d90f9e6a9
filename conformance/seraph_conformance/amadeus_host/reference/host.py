"""The Host. Each change is written to the record first; what runs is then brought into line with it."""

import shutil
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from seraph_conformance.amadeus_host.adapter import DRAFT, ConfigValue, Limits, McpServer, Refused, Status, Theme
from seraph_conformance.amadeus_host.reference.context import ContextService
from seraph_conformance.amadeus_host.reference.contributions import ActiveContributions, expand_mcp_server
from seraph_conformance.amadeus_host.reference.events import EventService
from seraph_conformance.amadeus_host.reference.extension import InstalledExtension
from seraph_conformance.amadeus_host.reference.installer import Installer
from seraph_conformance.amadeus_host.reference.record import RecordEntry, RecordStore
from seraph_conformance.amadeus_host.reference.voice import VoiceService
from seraph_conformance.amadeus_host.reference.workspace import WorkspaceLayout
from seraph_validator.dialects.amadeus.hosting import config


class Host:
    """Keeps all its state in `workspace`. Whatever it declines raises `Refused`.

    Dependencies, and the SDK if it is there, come from the wheels in `wheelhouse`. Runners are not sandboxed.
    """

    def __init__(self, workspace: Path, limits: Limits = DRAFT, wheelhouse: Path | None = None) -> None:
        self._layout = WorkspaceLayout(workspace.resolve())
        self._limits = limits
        self._store = RecordStore(self._layout.workspace)
        self._installer = Installer(self._layout, wheelhouse)
        self._lock = threading.RLock()
        self._is_closed = False
        entries = self._store.record.packages
        self._extensions = {key: InstalledExtension(entry, self._layout, limits) for key, entry in entries.items()}
        self._contributions = ActiveContributions(lambda: self._extensions, self._store.record.ref_key)
        self.voice = VoiceService(self._contributions, limits)
        self.context = ContextService(self._contributions, self._layout)
        self.events = EventService(self._contributions)
        self._delete_leftovers()
        for package_id, entry in entries.items():
            self._extensions[package_id].reconcile(entry, self._store.secrets(package_id))

    def __enter__(self) -> "Host":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Drain and stop every Runner."""
        with self._lock:
            if self._is_closed:
                return
            self._is_closed = True
            for extension in self._extensions.values():
                extension.retire()
            for extension in self._extensions.values():
                extension.wait_until_stopped()
            self._delete_leftovers()
            self._store.close()

    # Packages

    def install(self, source: Path, sha256: str | None = None) -> str:
        """Install a wheel, ZIP or folder, disabled. Returns the package's id."""
        return self._add(source, sha256, is_update=False)

    def update(self, source: Path, sha256: str | None = None) -> str:
        """Settings and decisions carry over. The old version serves until the new one is ready."""
        return self._add(source, sha256, is_update=True)

    def uninstall(self, package_id: str, keep_data: bool = True) -> None:
        """Returns when the Runner has stopped and the files are gone."""
        with self._lock:
            self._entry(package_id)
            self._store.remove(package_id)
            extension = self._extensions[package_id]
            extension.retire()
        extension.wait_until_stopped()
        with self._lock:
            self._extensions = {key: each for key, each in self._extensions.items() if each is not extension}
            extension.log.delete()
            if not keep_data:
                shutil.rmtree(self._layout.data(package_id), ignore_errors=True)
            self._delete_leftovers()

    def configure(self, package_id: str, values: Mapping[str, ConfigValue]) -> None:
        """Set the given fields, or none of them if one is refused. None or "" clears a field."""
        with self._lock:
            entry = self._entry(package_id)
            fields = entry.install.fields
            if refused := config.resolve(fields, values).refused:
                raise Refused(" ".join(f"`{key}` {reason}." for key, reason in refused.items()))
            hidden = {key: value for key, value in values.items() if fields[key].get("secret")}
            plain = {key: value for key, value in values.items() if key not in hidden}
            if hidden:
                self._store.save_secrets(package_id, _merged(self._store.secrets(package_id), hidden))
            self._change(package_id, config=_merged(entry.config, plain))

    def decide(self, package_id: str, capability: str, granted: bool) -> None:
        """Grant, refuse or revoke a capability."""
        with self._lock:
            entry = self._entry(package_id)
            if capability not in [*entry.install.requested, *entry.decisions]:
                raise Refused(f"{package_id} does not request {capability}.")
            self._change(package_id, decisions={**entry.decisions, capability: granted})

    def enable(self, package_id: str) -> None:
        """Returns at once; `status` shows how far the package gets. Also gives a failed one a new start."""
        self._change(package_id, retry=True, enabled=True)

    def disable(self, package_id: str) -> None:
        self._change(package_id, enabled=False)

    def status(self, package_id: str) -> Status | None:
        extension = self._extensions.get(package_id)
        return extension.status() if extension else None

    def wait_until_started(self, package_id: str, seconds: float = DRAFT.ready) -> None:
        """Wait until the package is active and has reported its health, or raise `Refused` with what stopped it."""
        self._entry(package_id)
        self._extensions[package_id].wait_until_started(seconds)

    def logs(self, package_id: str) -> str:
        extension = self._extensions.get(package_id)
        return extension.log.read() if extension else ""

    @property
    def record_files(self) -> list[Path]:
        return [self._store.file, self._store.previous_file]

    # Contributions without a Runner

    def mcp_server(self, qualified_id: str) -> McpServer:
        return expand_mcp_server(self._contributions.find(qualified_id, "mcp_server"), self._layout)

    def select_theme(self, qualified_id: str | None) -> None:
        """A theme's contrast and image were checked when it was installed."""
        with self._lock:
            if qualified_id is not None:
                self._contributions.find(qualified_id, "theme")
            self._store.save(theme=qualified_id)

    def current_theme(self) -> Theme:
        selected = self._store.record.theme
        try:
            return Theme(selected and self._contributions.find(selected, "theme").qualified_id)
        except Refused as lost:
            return Theme(None, str(lost))

    def _entry(self, package_id: str) -> RecordEntry:
        self._require_open()
        if package_id not in self._store.record.packages:
            raise Refused(f"{package_id} is not installed.")
        return self._store.record.packages[package_id]

    def _require_open(self) -> None:
        if self._is_closed:
            raise Refused("The Host is closed.")

    def _add(self, source: Path, sha256: str | None, is_update: bool) -> str:
        with self._lock:
            self._require_open()
            try:
                install = self._installer.unpack(source, sha256)
                # Writing the record is the commit. Until then the new folder is a leftover, after a crash too.
                if is_update:
                    self._change(install.id, install=install)
                elif install.id in self._extensions:
                    raise Refused(f"{install.id} is installed already. Update it instead.")
                else:
                    entry = RecordEntry(install=install)
                    self._store.put(entry)
                    self._extensions = {
                        **self._extensions,
                        install.id: InstalledExtension(entry, self._layout, self._limits),
                    }
                return install.id
            finally:
                self._delete_leftovers()

    def _change(self, package_id: str, retry: bool = False, **changes: Any) -> None:
        with self._lock:
            entry = self._entry(package_id).model_copy(update=changes)
            self._store.put(entry)
            self._apply(entry, retry)

    def _apply(self, entry: RecordEntry, retry: bool) -> None:
        self._extensions[entry.install.id].reconcile(entry, self._store.secrets(entry.install.id), retry)

    def _delete_leftovers(self) -> None:
        """Delete the files and secrets that neither the record nor a running Runner needs."""
        entries = self._store.record.packages
        needed = {entry.install.folder for entry in entries.values()}
        needed = needed.union(*(extension.folders_in_use() for extension in self._extensions.values()))
        for folder in self._layout.packages.glob("*"):
            if folder.name not in needed:
                shutil.rmtree(folder, ignore_errors=True)
        self._store.keep_secrets_of(entries)


def _merged(stored: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in {**stored, **changes}.items() if not config.is_unset(value)}
