"""The suite for Amadeus Runners, as the plugin sees it."""

from typing import Any

import pytest

from seraph_conformance.amadeus_protocol.options import names_a_package
from seraph_conformance.amadeus_runner import options
from seraph_conformance.core import Suite

# `handshake` is first, to report a Runner that cannot start.
_CHECKS = (
    "handshake",
    "requests",
    "bad_input",
    "interruption",
    "synthesis",
    "speech",
    "recognition",
    "context",
    "memory",
    "retention",
    "events",
    "settings",
    "stopping",
    "conduct",
)


def _target(config: pytest.Config) -> str | None:
    if not names_a_package(config, options.PREFIX):
        return None
    from seraph_conformance.amadeus_runner.target.resolve import describe_target

    return describe_target(config)


def _wire_models() -> dict[str, Any]:
    from seraph_conformance.amadeus_protocol import messages

    def name(method: str, part: str) -> str:
        return f"amadeus-{method.removeprefix('$/').replace('.', '-')}-{part}"

    return {
        **{name(method, "params"): model for method, model in (messages.HOST_PARAMS | messages.RUNNER_PARAMS).items()},
        **{name(method, "result"): model for method, model in messages.RESULTS.items()},
        "amadeus-contribution-error-data": messages.ContributionErrorData,
    }


SUITE = Suite(
    name="amadeus-runner",
    title="Amadeus Runner",
    usage=f"{options.PREFIX}=PACKAGE",
    checks=[f"seraph_conformance.amadeus_runner.checks.{name}" for name in _CHECKS],
    target=_target,
    add_options=options.add_options,
    fixtures=["seraph_conformance.amadeus_runner.fixtures"],
    is_met=options.is_met,
    wire_models=_wire_models,
)
