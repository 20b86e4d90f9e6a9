"""Config and secret values, from the command line. No message here quotes a value."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pytest

from seraph_conformance.amadeus_protocol.package import RunnerManifest
from seraph_conformance.amadeus_protocol.settings import Values, made_up_secret, read_values
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.core import TargetUnavailable, conceal
from seraph_validator.dialects.amadeus.hosting import config as config_rules


@dataclass(frozen=True)
class RunnerSettings:
    """Values by key, secret or not."""

    manifest: RunnerManifest
    given: Values
    made_up: Values
    """A value for each secret that the user left out."""
    changed: Values
    failing: Values

    @classmethod
    def of(cls, config: pytest.Config, manifest: RunnerManifest) -> RunnerSettings:
        def read(suffix: str) -> Values:
            return dict(read_values(config, manifest, PREFIX, suffix))

        given = read("-config") | read("-secret") | read("-secret-env")
        # With no secret declared, one is sent all the same, to see whether errors repeat what the Host sent.
        unset = [key for key in manifest.secret_keys or ["conformance_canary"] if not given.get(key)]
        made_up = {key: made_up_secret(manifest.fields.get(key, {})) for key in unset}
        for secret in made_up.values():
            conceal(config, secret)
            conceal(config, rotated(secret))
        return cls(manifest, given, made_up, read("-changed"), read("-failing"))

    @property
    def required_made_up(self) -> Values:
        """The made-up secrets without which a Host would not start the Runner."""
        return {key: value for key, value in self.made_up.items() if self.manifest.fields.get(key, {}).get("required")}

    def require_completeness(self) -> None:
        """Raises `TargetUnavailable` if a Host would not start the Runner with these values."""
        resolved = config_rules.resolve(self.manifest.fields, self.given | self.required_made_up)
        errors = [f"The required setting `{key}` has no value" for key in resolved.missing]
        errors += [f"The default of `{key}` {reason}" for key, reason in resolved.refused.items()]
        if errors:
            raise TargetUnavailable(f"{'. '.join(errors)}. Pass {PREFIX}-config=KEY=VALUE.")

    def to_wire(self, changes: Mapping[str, Any]) -> dict[str, Values]:
        """`config` and `secrets`, as `initialize` and `config.changed` carry them. Raises ValueError."""
        fields = {key: {"type": "string", "secret": True} for key in self.made_up} | self.manifest.fields
        resolved = config_rules.resolve(fields, {**self.given, **self.required_made_up, **changes})
        for key, reason in resolved.refused.items():
            raise ValueError(f"The value of `{key}` {reason}")
        return {"config": resolved.config, "secrets": resolved.secrets}

    def live_changes(self) -> Iterator[Values]:
        """For each live setting whose type suggests one, another valid value."""
        current = self.to_wire({})["config"]
        for key, field in self.manifest.fields.items():
            others = [each for each in _other_values(field, current.get(key)) if each not in (None, current.get(key))]
            valid = [each for each in others if not config_rules.refusal(field, each)]
            if valid and self.manifest.is_live(key):
                yield {key: valid[0]}


def _other_values(field: dict[str, Any], value: Any) -> list[Any]:
    if field["type"] == "boolean":
        return [not value]
    if field["type"] == "enum":
        return config_rules.option_values(field)
    if field["type"] in ("integer", "number") and value is not None:
        return [value * 2, value // 2, value + 1, value - 1, field.get("min"), field.get("max")]
    return []


def rotated(secret: str) -> str:
    """The successor of a made-up secret."""
    return secret[::-1]
