"""A package that the host holds, with what the operator has decided about it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from seraph_conformance.seraph_host.reference import config
from seraph_conformance.seraph_host.reference.config import ConfigSecrets
from seraph_conformance.seraph_host.reference.errors import RequestRefused
from seraph_conformance.seraph_host.reference.package import CONFIGURABLE, SWITCHABLE, Package, Part
from seraph_conformance.seraph_host.reference.storage import now

Location = Literal["workspace", "bundled", "legacy"]


@dataclass
class ExtensionState:
    """Stored for each id and location, so an override never touches the settings of the package it hides."""

    folder: str = ""
    disabled: bool = False
    switches: dict[str, bool] = field(default_factory=dict)
    config: dict[str, Any] = field(default_factory=dict)
    secrets: ConfigSecrets = field(default_factory=dict)
    quarantine: dict[str, Any] = field(default_factory=lambda: {"active": False, "state": "clear"})
    events: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class HostExtension:
    id: str
    location: Location
    root: Path
    package: Package
    state: ExtensionState

    @property
    def status(self) -> str:
        if self.state.quarantine["active"]:
            return "quarantined"
        return "degraded" if self.package.faults else "ready"

    @property
    def switchable(self) -> list[Part]:
        return [part for part in self.package.parts_of(*SWITCHABLE) if part.definition]

    def config_errors(self, part: Part) -> list[str]:
        return config.errors(part, config.values_of(part, self.state.config)) if part.type in CONFIGURABLE else []

    def is_on(self, part: Part) -> bool:
        if self.status == "quarantined" or self.config_errors(part):
            return False
        return self.state.switches.get(part.key, part.starts_on and not self.state.disabled)

    def can_use(self, part: Part) -> bool:
        return part.sound and not self.package.load_errors

    def in_use(self, part: Part) -> bool:
        return self.can_use(part) and self.is_on(part)

    def check_can_enable(self, parts: list[Part]) -> None:
        if self.status == "quarantined":
            raise RequestRefused(
                422, f"extension '{self.id}' is quarantined; it needs re-entry before it can be enabled"
            )
        if self.status == "degraded":
            raise RequestRefused(
                422, f"extension '{self.id}' is degraded and cannot be enabled: {self.package.faults[0]}"
            )
        for part in parts:
            if not part.permitted:
                raise RequestRefused(422, f"'{part.reference}' needs permissions that the manifest does not declare")
            if errors := self.config_errors(part):
                raise RequestRefused(422, f"connector '{part.name}' must be configured first: {errors[0]}")

    def switch(self, part: Part, enabled: bool) -> None:
        self.state.switches[part.key] = enabled

    def switch_all(self, enabled: bool) -> None:
        self.state.disabled = not enabled  # Decides for the parts that a later update adds.
        self.state.switches = {part.key: enabled for part in self.switchable}

    def set_package(self, package: Package) -> None:
        """Take a new revision. Parts that it keeps stay as they were switched."""
        self.package = package
        kept = {part.key for part in self.switchable}
        self.state.switches = {key: enabled for key, enabled in self.state.switches.items() if key in kept}
        config.hide_secrets(package, self.state.config, self.state.secrets)

    def log(self, action: str, status: str, **details: Any) -> dict[str, Any]:
        """Add a lifecycle event, which is also the caller's receipt."""
        event = {
            "id": f"extension-lifecycle:{self.id}:{action}:{len(self.state.events) + 1}",
            "action": action,
            "status": status,
            "created_at": now(),
            "details": {"version": self.package.version, "digest": self.package.digest, **details},
        }
        self.state.events.append(event)
        return event
