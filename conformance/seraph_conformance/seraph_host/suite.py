"""What the core needs to know about the Seraph host suite."""

from collections.abc import Mapping
from typing import Any

import pytest

from seraph_conformance.core import Suite, conceal
from seraph_conformance.seraph_host import options

_CHECKS = (
    "validation",
    "lifecycle",
    "updates",
    "approvals",
    "source",
    "mcp",
    "managed_connectors",
    "selectors",
    "audit",
    "governance",
    "gates",
    "bystanders",
    "robustness",
    "random_lifecycles",
)


def _host(config: pytest.Config) -> str | None:
    given = options.options_of(config)
    for secret in given.secrets():
        conceal(config, secret)
    return given.host


def _wire_models() -> Mapping[str, Any]:
    from seraph_conformance.seraph_host.models import WIRE_SCHEMAS

    return WIRE_SCHEMAS


def _generated_files() -> Mapping[str, str]:
    from seraph_conformance.seraph_host.api.openapi import generated_files

    return generated_files()


SUITE = Suite(
    name="seraph",
    title="Seraph host",
    usage="--seraph-host=URL",
    checks=[f"seraph_conformance.seraph_host.checks.{name}" for name in _CHECKS],
    target=_host,
    add_options=options.add_options,
    fixtures=["seraph_conformance.seraph_host.fixtures"],
    is_met=options.is_met,
    wire_models=_wire_models,
    generated_files=_generated_files,
)
