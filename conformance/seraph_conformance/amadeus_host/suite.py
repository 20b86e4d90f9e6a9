"""The suite for Amadeus Hosts, as the plugin sees it."""

import pytest

from seraph_conformance.amadeus_host.adapter import Claims
from seraph_conformance.amadeus_host.needs import is_claimed
from seraph_conformance.core import Need, Suite

OPTION = "--amadeus-host"
_CLAIMS = pytest.StashKey[Claims]()
_CHECKS = (
    "installing",
    "launching",
    "handshake",
    "supervision",
    "requests",
    "stopping",
    "changes",
    "grants",
    "records",
    "synthesis",
    "recognition",
    "context",
    "events",
    "declarative",
)


def _add_options(parser: pytest.Parser) -> None:
    parser.getgroup("conformance").addoption(
        OPTION,
        metavar="MODULE:ADAPTER",
        help="test an Amadeus Host through this adapter class (MODULE may be in the current folder), or `reference`",
    )


def _target(config: pytest.Config) -> str | None:
    target: str | None = config.getoption(OPTION)
    if target is None:
        return None
    from seraph_conformance.amadeus_host.fixtures import PLUGIN, HostUnderTest
    from seraph_conformance.amadeus_host.loading import BadAdapter, load_adapter

    try:
        factory, config.stash[_CLAIMS] = load_adapter(target, config.invocation_params.dir)
    except BadAdapter as problem:
        raise pytest.UsageError(f"{OPTION}={target}: {problem}") from None
    config.pluginmanager.register(HostUnderTest(factory), PLUGIN)
    return target if config.stash[_CLAIMS].profile == "full" else f"{target} (restart-based profile)"


def _is_met(config: pytest.Config, need: Need) -> bool:
    return is_claimed(config.stash[_CLAIMS], need)


SUITE = Suite(
    name="amadeus-host",
    title="Amadeus Host",
    usage=f"{OPTION}=MODULE:ADAPTER",
    checks=[f"seraph_conformance.amadeus_host.checks.{name}" for name in _CHECKS],
    target=_target,
    add_options=_add_options,
    is_met=_is_met,
)
