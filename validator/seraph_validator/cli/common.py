"""What the subcommands share."""

import os
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any, TextIO

from seraph_validator import settings
from seraph_validator.core.wording import escape_ci_commands
from seraph_validator.dialects import DIALECTS, profiles
from seraph_validator.options import DEFAULT_SERAPH


def add_settings_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--config", metavar="FILE", help="the settings (default: the nearest seraph-kit.toml or pyproject.toml)")
    add("--no-config", action="store_true", help="use no settings file")


def add_validation_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--profile", choices=profiles(), help="whose verdict to give (default: runtime, what a real host would do)")
    add("--dialect", choices=tuple(DIALECTS), help="look for this format only")
    add("--seraph-version", metavar="V", help=f"the Seraph release whose rules apply (default: {DEFAULT_SERAPH})")
    add("--installed", action="append", metavar="PATH", help="packages assumed to be installed alongside; repeatable")
    add("--strict", action=BooleanOptionalAction, help="warnings fail too")
    add_settings_options(parser)


def validation_flags(arguments: Namespace) -> dict[str, Any]:
    """As fields of `Options`. One that was not given is None."""
    flags = {name: getattr(arguments, name) for name in ("profile", "dialect", "seraph_version", "strict")}
    return flags | {"installed": arguments.installed and tuple(arguments.installed)}


def settings_file(arguments: Namespace) -> str | None:
    if arguments.no_config:
        return None
    return settings.find() if arguments.config is None else str(arguments.config)


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR"):
        return True
    # The old Windows console prints escape sequences as text; its successors announce themselves.
    understands = os.name != "nt" or any(name in os.environ for name in ("WT_SESSION", "TERM", "TERM_PROGRAM"))
    return understands and os.environ.get("TERM") != "dumb" and sys.stdout is not None and sys.stdout.isatty()


def show(text: str, stream: TextIO | None = None) -> None:
    """Print text that quotes a package."""
    print(escape_ci_commands(text), end="", file=stream)
