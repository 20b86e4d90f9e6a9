"""What the subcommands share."""

import os
import sys
from argparse import Action, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from typing import Any, TextIO

from seraph_validator import settings
from seraph_validator.core.wording import escape_ci_commands
from seraph_validator.dialects import DIALECTS, profiles
from seraph_validator.options import DEFAULT_SERAPH


def add_paths(parser: ArgumentParser, meaning: str) -> None:
    """The argument `paths`: any number of paths to read, which may hold wildcards."""
    parser.add_argument("paths", nargs="*", action=_ExtendPaths, metavar="PATH", help=meaning)


class _ExtendPaths(Action):
    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, option: str | None = None) -> None:
        paths = [values] if isinstance(values, str) else values
        if any(map(_has_wildcard, paths)):
            from seraph_validator.core.wildcards import matching_paths

            paths = [match for path in paths for match in matching_paths(path)]
        setattr(namespace, self.dest, [*(getattr(namespace, self.dest, None) or ()), *paths])


def one_path(path: str) -> str:
    """The `type` of an argument that takes one path to read, which may hold wildcards."""
    if not _has_wildcard(path):
        return path
    from seraph_validator.core.wildcards import matching_path

    try:
        return matching_path(path)
    except ValueError as error:
        raise ArgumentTypeError(error) from None


def _has_wildcard(path: str) -> bool:
    return "*" in path or "?" in path


def add_settings_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--config",
        type=one_path,
        metavar="FILE",
        help="the settings (default: the nearest seraph-kit.toml or pyproject.toml)",
    )
    add("--no-config", action="store_true", help="use no settings file")


def add_validation_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--profile", choices=profiles(), help="whose verdict to give (default: runtime, what a real host would do)")
    add("--dialect", choices=tuple(DIALECTS), help="look for this format only")
    add("--seraph-version", metavar="V", help=f"the Seraph release whose rules apply (default: {DEFAULT_SERAPH})")
    add("--installed", action=_ExtendPaths, metavar="PATH", help="packages taken as installed alongside; repeatable")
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
