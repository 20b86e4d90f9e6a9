"""Config and secret values from the command line, and how to recognise a secret. No message here quotes a value."""

import json
import os
import secrets
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

import pytest

from seraph_conformance.amadeus_protocol.package import RunnerManifest
from seraph_conformance.core import conceal
from seraph_validator.dialects.amadeus.hosting import config as config_rules

Values = dict[str, Any]

SHORTEST_SECRET = 6  # A shorter one turns up in innocent text.


class SentSecrets:
    """The secret values that a package's process has been given."""

    def __init__(self) -> None:
        self._keys: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._keys)

    def add(self, secrets: Mapping[str, str]) -> None:
        spellings = {
            spelling: key
            for key, value in secrets.items()
            if len(value) >= SHORTEST_SECRET
            for spelling in (value, json.dumps(value)[1:-1], repr(value)[1:-1], quote(value, "", errors="replace"))
        }
        self._keys = self._keys | spellings  # replaced, not changed: other threads read it

    def key_in(self, value: object) -> str | None:
        """The key of a secret that occurs in this text or JSON value."""
        text = value if isinstance(value, str) else json.dumps(value)
        return next((key for spelling, key in self._keys.items() if spelling in text), None)


def made_up_secret(field: Mapping[str, Any]) -> str:
    return f"canary-{secrets.token_hex(8)}"[-int(field.get("max_length", config_rules.DEFAULT_MAX_LENGTH)) :]


def read_values(config: pytest.Config, manifest: RunnerManifest, prefix: str, suffix: str) -> Iterator[tuple[str, Any]]:
    """The KEY=VALUE pairs of one option, typed and checked as the manifest says. Secrets are masked from now on."""
    option = prefix + suffix
    for pair in config.getoption(option) or ():
        key, equals, text = pair.partition("=")
        if not equals or key not in manifest.fields:
            known = ", ".join(manifest.fields) or "none"
            raise pytest.UsageError(
                f"{option} takes KEY=VALUE with a key from the manifest's config. Its keys: {known}"
            )
        field = manifest.fields[key]
        if "-secret" in option and not field.get("secret"):
            raise pytest.UsageError(f"{option}: `{key}` is not a secret in the manifest; use {prefix}-config")
        if option.endswith("-env"):
            text = os.environ.get(text, "")
            if not text:
                raise pytest.UsageError(f"{option}: the variable named for `{key}` is not set")
        if field.get("secret"):
            conceal(config, text)
        value = _typed(field, text)
        if refused := config_rules.refusal(field, value):
            raise pytest.UsageError(f"{option}: the value of `{key}` {refused.reason}")
        yield key, value


def _typed(field: Mapping[str, Any], text: str) -> Any:
    try:
        return json.loads(text) if field["type"] in ("boolean", "integer", "number") else text
    except (ValueError, RecursionError):
        return text
