"""Connector configuration: `config[contribution type][connector name][field key]`.

A secret is moved out of the configuration as it arrives, and the mask is stored in its place. Showing the
configuration therefore never depends on a connector file that may since have been renamed or damaged.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from seraph_conformance.seraph_host.reference.errors import RequestRefused
from seraph_conformance.seraph_host.reference.package import CONFIGURABLE, Package, Part
from seraph_validator.core.values import as_text, mappings_at

MASK = "__SERAPH_STORED_SECRET__"
WEB_ADDRESS = re.compile(r"https?://[^\s/?#]+\S*", re.IGNORECASE)
WEBHOOK_SECRET: dict[str, Any] = {"key": "signing_secret", "input": "password"}

ConfigSecrets = dict[str, Any]


def fields_of(part: Part) -> dict[str, dict[str, Any]]:
    declared = [field for _, field in mappings_at(part.definition, "config_fields")]
    implied = [WEBHOOK_SECRET] if part.text("trigger_type") == "webhook" else []
    return {
        as_text(field.get("key")): {
            "required": field.get("required") is not False,
            "input": as_text(field.get("input")) or "text",
        }
        for field in implied + declared
    }


def values_of(part: Part, config: dict[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = config.get(part.type, {}).get(part.name, {})
    return values


def errors(part: Part, values: dict[str, Any]) -> list[str]:
    """Say what is wrong, naming fields and never quoting a value."""
    fields = fields_of(part)
    found = [f"unknown config field '{key}'" for key in values if key not in fields]
    for key, field in fields.items():
        value = values.get(key)
        if _is_blank(value):
            if field["required"]:
                found.append(f"missing required config field '{key}'")
        elif isinstance(value, dict | list):
            found.append(f"config field '{key}' must be a single value")
        elif field["input"] == "url" and value != MASK and not WEB_ADDRESS.fullmatch(str(value).strip()):
            found.append(f"config field '{key}' must be an http or https URL")
    return found


def accept(package: Package, config: dict[str, Any], stored: ConfigSecrets) -> ConfigSecrets:
    """Check a new configuration, mask it in place, and return its secrets."""
    secrets: ConfigSecrets = {}
    for part, values in _entries(package, config):
        if found := errors(part, values):
            raise RequestRefused(422, f"connector '{part.name}': {'; '.join(found)}")
        for key in (key for key, value in values.items() if value == MASK):
            slot = _slot(part, key)
            if slot not in stored:
                raise RequestRefused(
                    422, f"connector '{part.name}' has no stored value for '{key}'; send the value itself"
                )
            secrets[slot] = stored[slot]
    hide_secrets(package, config, secrets)
    return secrets


def hide_secrets(package: Package, config: dict[str, Any], secrets: ConfigSecrets) -> None:
    for part in package.parts_of(*CONFIGURABLE):
        values = values_of(part, config)
        for key, field in fields_of(part).items():
            if field["input"] == "password" and not _is_blank(values.get(key)) and values[key] != MASK:
                secrets[_slot(part, key)], values[key] = values[key], MASK


def _entries(package: Package, config: dict[str, Any]) -> Iterator[tuple[Part, dict[str, Any]]]:
    for kind in CONFIGURABLE:
        section = config.get(kind, {})
        if not isinstance(section, dict) or not all(isinstance(values, dict) for values in section.values()):
            raise RequestRefused(422, f"'{kind}' must map each connector's name to an object of its fields")
        if unknown := section.keys() - {part.name for part in package.parts_of(kind) if part.definition}:
            raise RequestRefused(422, f"the extension has no connector named '{min(unknown)}' under '{kind}'")
        yield from ((part, section[part.name]) for part in package.parts_of(kind) if part.name in section)


def _slot(part: Part, key: str) -> str:
    return json.dumps([part.type, part.name, key])


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
