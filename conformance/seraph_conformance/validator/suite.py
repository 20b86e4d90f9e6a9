"""The suites for validators, as the plugin sees them: one for each dialect, so that a report names what it proves."""

import dataclasses

import pytest

from seraph_conformance.core import Requirement, Suite
from seraph_conformance.validator import options


def _has_vectors(config: pytest.Config, requirement: Requirement) -> bool:
    from seraph_conformance.validator.checks.common import has_vectors

    return has_vectors(config, requirement)


def _suite(dialect: str) -> Suite:
    def target(config: pytest.Config) -> str | None:
        if not options.is_requested(config):
            return None
        chosen = options.options_of(config)
        if chosen.named_dialects and dialect not in chosen.named_dialects:
            return None
        command: str = config.getoption(options.COMMAND)
        return f"{command} (Seraph {chosen.seraph_release})" if dialect == "seraph" else command

    return Suite(
        name=f"{dialect}-validator",
        title=f"{dialect.title()} validator",
        usage=f"{options.COMMAND}=COMMAND",
        checks=[f"seraph_conformance.validator.checks.{dialect}"],
        target=target,
        fixtures=["seraph_conformance.validator.fixtures"],
        applies=_has_vectors,
    )


SERAPH_VALIDATOR = dataclasses.replace(_suite("seraph"), add_options=options.add_options)
AMADEUS_VALIDATOR = _suite("amadeus")
