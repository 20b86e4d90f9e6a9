"""What one version of a package would run with, given the user's settings and decisions."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from seraph_conformance.amadeus_host.adapter import Status
from seraph_conformance.amadeus_host.reference.record import Install, RecordEntry
from seraph_conformance.amadeus_protocol.constants import HOST_API
from seraph_validator.dialects.amadeus.hosting import config, ranges


def incompatibility(manifest: Mapping[str, Any]) -> str | None:
    """Why the package cannot run here. An unknown contract does not get this far: it fails validation."""
    engines, python = manifest["engines"], ".".join(map(str, sys.version_info[:3]))
    if not ranges.admits(engines["amadeus_host_api"], HOST_API):
        return f"It needs Host API {engines['amadeus_host_api']}, and this Host has {HOST_API}."
    if sys.platform not in engines.get("platforms", [sys.platform]):
        return f"It runs on {', '.join(engines['platforms'])}, and this is {sys.platform}."
    if not ranges.admits(manifest["runtime"].get("requires_python", ""), python):
        return f"It needs Python {manifest['runtime']['requires_python']}, and this is {python}."
    return None


@dataclass(frozen=True)
class RunPlan:
    install: Install
    values: Mapping[str, Any]
    """Every setting that has a value, with defaults and secrets."""
    grants: tuple[str, ...]
    blocked_status: Status | None

    @classmethod
    def of(cls, install: Install, entry: RecordEntry, secrets: Mapping[str, str]) -> "RunPlan":
        # A value that was stored as a secret never serves a field that a later version made plain.
        stored = {
            key: (secrets if field.get("secret") else entry.config).get(key) for key, field in install.fields.items()
        }
        resolved = config.resolve(install.fields, stored)
        undecided = [capability for capability in install.requested if capability not in entry.decisions]
        blocked_status = None
        if reason := incompatibility(install.manifest):
            blocked_status = Status("incompatible", install.version, reason)
        elif unset := [*resolved.missing, *resolved.refused]:
            blocked_status = Status("needs_config", install.version, f"Set {', '.join(unset)}.")
        elif undecided:
            blocked_status = Status("awaiting_grant", install.version, f"Grant or refuse {', '.join(undecided)}.")
        grants = tuple(capability for capability in install.requested if entry.decisions.get(capability))
        return cls(install, resolved.config | resolved.secrets, grants, blocked_status)

    @property
    def settings(self) -> dict[str, dict[str, Any]]:
        """The values as `initialize` and `config.changed` carry them."""
        split: dict[str, dict[str, Any]] = {"config": {}, "secrets": {}}
        for key, value in self.values.items():
            split["secrets" if self.install.fields[key].get("secret") else "config"][key] = value
        return split

    @property
    def fixed_values(self) -> dict[str, Any]:
        """Those that only a new generation can change."""
        return {key: value for key, value in self.values.items() if self._is_fixed(key)}

    def with_live_parts_of(self, newer: "RunPlan") -> "RunPlan":
        live = {key: value for key, value in newer.values.items() if not self._is_fixed(key)}
        return RunPlan(self.install, live | self.fixed_values, newer.grants, None)

    def _is_fixed(self, key: str) -> bool:
        return self.install.fields[key].get("apply") == "reactivate"
