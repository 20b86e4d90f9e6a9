"""What the core needs to know about the packages suite."""

import os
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


def package_paths(config: pytest.Config) -> list[Path]:
    from seraph_validator.core.wildcards import matching_paths

    paths: list[Path] = []
    for word in config.getoption("extension_packages"):
        matches = matching_paths(os.path.expanduser(word))
        if not os.path.exists(matches[0]):
            raise pytest.UsageError(f"--extension-packages: '{word}' does not exist")
        paths += map(Path, matches)
    return paths


def _packages(config: pytest.Config) -> str | None:
    words: list[str] = config.getoption("extension_packages")
    return ", ".join(words) if words and package_paths(config) else None


SUITE = Suite(
    name="packages",
    title="Extension packages",
    usage="--extension-packages=PATH",
    checks=["seraph_conformance.packages.own_packages"],
    target=_packages,
    add_options=_add_options,
    is_met=is_met,
)
