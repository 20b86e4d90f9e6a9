"""What the core needs to know about the packages suite."""

from pathlib import Path

import pytest

from seraph_conformance.core import Suite
from seraph_conformance.seraph_host.options import is_met


def _add_options(parser: pytest.Parser) -> None:
    parser.getgroup("seraph").addoption(
        "--extension-packages",
        metavar="PATH",
        action="append",
        default=[],
        help="Validate each package below PATH and run its saved cases; with a host, install, enable, disable and "
        "remove it. May be repeated.",
    )


def _packages(config: pytest.Config) -> str | None:
    paths: list[str] = config.getoption("extension_packages")
    for path in paths:
        if not path or not Path(path).expanduser().exists():
            raise pytest.UsageError(f"--extension-packages: {path!r} does not exist")
    return ", ".join(paths) or None


SUITE = Suite(
    name="packages",
    title="Extension packages",
    usage="--extension-packages=PATH",
    checks=["seraph_conformance.packages.own_packages"],
    target=_packages,
    add_options=_add_options,
    is_met=is_met,
)
