"""The two suites of this package: a Seraph host, and the user's own packages."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pytest

from seraph_conformance.core import Need, Suite, conceal
from seraph_conformance.seraph_host import settings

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
    "robustness",
    "random_lifecycles",
)


def _host(config: pytest.Config) -> str | None:
    given = settings.settings_of(config)
    for secret in given.secrets():
        conceal(config, secret)
    return given.host


def _is_met(config: pytest.Config, need: Need) -> bool:
    return settings.settings_of(config).meets(need)


def _wire_models() -> Mapping[str, Any]:
    from seraph_conformance.seraph_host.models import WIRE_SCHEMAS

    return WIRE_SCHEMAS


def _add_package_options(parser: pytest.Parser) -> None:
    parser.getgroup("seraph").addoption(
        "--extension-packages",
        metavar="PATH",
        action="append",
        default=[],
        help="Validate each package below PATH; with a host, install, enable, disable and remove it. May be repeated.",
    )


def _packages(config: pytest.Config) -> str | None:
    paths: list[str] = config.getoption("extension_packages")
    for path in paths:
        if not path or not Path(path).expanduser().exists():
            raise pytest.UsageError(f"--extension-packages: {path!r} does not exist")
    return ", ".join(paths) or None


SUITE = Suite(
    name="seraph",
    title="Seraph host",
    usage="--seraph-host=URL",
    checks=[f"seraph_conformance.seraph_host.checks.{name}" for name in _CHECKS],
    target=_host,
    add_options=settings.add_options,
    fixtures=["seraph_conformance.seraph_host.fixtures"],
    is_met=_is_met,
    wire_models=_wire_models,
)

PACKAGES = Suite(
    name="packages",
    title="Extension packages",
    usage="--extension-packages=PATH",
    checks=["seraph_conformance.seraph_host.checks.own_packages"],
    target=_packages,
    add_options=_add_package_options,
    is_met=_is_met,
)
