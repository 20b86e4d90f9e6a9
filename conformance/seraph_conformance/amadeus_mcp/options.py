"""The suite's command-line options. This module loads in every run that names the plugin, so it stays light."""

import pytest

from seraph_conformance.core import Need

PREFIX = "--amadeus-mcp"

CALLS = Need("a tool that may be called", f"pass {PREFIX}-call='TOOL=JSON_ARGUMENTS'")

_SINGLE = {
    "": ("PACKAGE", "Test the MCP servers of this folder, source project or wheel. This runs the package's code."),
    "-python": ("PYTHON", "The interpreter that has the package's dependencies. Default: the one running pytest."),
    "-data": ("FOLDER", "Start each server on a copy of this data folder."),
    "-timeout": ("SECONDS", "How long a start, the tool list or a call may take. Default: 30."),
}
_REPEATED = {
    "-call": ("TOOL[=JSON]", "Call this tool, with these arguments. No other tool is called."),
    "-server": ("ID", "Test only this server."),
    "-config": ("KEY=VALUE", "A config value."),
    "-secret": ("KEY=VALUE", "A secret value."),
    "-secret-env": ("KEY=VARIABLE", "A secret value, taken from an environment variable."),
}


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("amadeus-mcp", "Amadeus MCP server conformance")
    for suffix, (metavar, text) in _SINGLE.items():
        group.addoption(PREFIX + suffix, metavar=metavar, help=text)
    for suffix, (metavar, text) in _REPEATED.items():
        group.addoption(PREFIX + suffix, metavar=metavar, action="append", help=f"{text} May be repeated.")
    group.addoption(f"{PREFIX}-remote", action="store_true", help="Contact the package's HTTP servers too.")


def is_met(config: pytest.Config, need: Need) -> bool:
    return bool(config.getoption({CALLS: f"{PREFIX}-call"}[need]))
