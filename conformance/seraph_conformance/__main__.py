"""`python -m seraph_conformance`: the commands that go with the pytest plugin."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from seraph_conformance import _missing_extra
from seraph_validator.cli import run

# Each module has `main(argv)`, and is imported only when it is asked for.
_COMMANDS = {
    "try": ("seraph_conformance.try_command", "speak, transcribe, remember, query or call a tool with a package"),
    "handler-api": ("seraph_conformance.amadeus_runner.handler_api", "let an editor import amadeus_extension"),
    "serve": ("seraph_conformance.seraph_host.reference.serve", "run the reference Seraph host"),
    "sweep": ("seraph_conformance.seraph_host.sweep", "remove what an interrupted run left on a Seraph host"),
    "compare": ("seraph_conformance.compare", "show JSON reports side by side, with regressions first"),
    "openapi": ("seraph_conformance.seraph_host.api.openapi", "print the Seraph host API as an OpenAPI document"),
    "generate": ("seraph_conformance.generate", "in a clone, remake the requirement lists and wire schemas"),
}


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m seraph_conformance",
        description="Commands that go with the conformance suites. The suites run with: pytest -p seraph_conformance",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (_, summary) in _COMMANDS.items():
        commands.add_parser(name, help=summary)
    command = parser.parse_args(argv[:1] or ["--help"]).command
    if advice := _missing_extra():
        parser.exit(2, f"{advice}\n")
    return import_module(_COMMANDS[command][0]).main(list(argv[1:])) or 0


if __name__ == "__main__":
    run(lambda: main(sys.argv[1:]))
