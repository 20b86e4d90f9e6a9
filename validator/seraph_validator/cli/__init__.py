"""The `seraph-kit` command.

Each subcommand is the module of its name, with `configure(parser)` and `execute(arguments) -> int`.
Only the one that runs is imported.
"""

import argparse
import errno
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from seraph_validator.core.wording import escape_ci_commands, printable, printable_lines, quote
from seraph_validator.options import UsageError
from seraph_validator.version import __version__

COMMANDS = {
    "validate": "check packages: will they install and work?",
    "init": "set a repository up: settings, workflow, hook and editor files",
    "new": "scaffold a package",
    "add": "add a skill, a workflow or another contribution to a package",
    "dry-run": "walk through a workflow, calling no tool",
    "test": "run the saved cases of packages' workflows",
    "inspect": "show a package's contents, permissions, risk, digests and prompt cost",
    "diff": "show what an update changes and newly asks for",
    "migrate": "make a package of Agent Skills, an mcp.json or a Seraph workspace",
    "editor": "give a repository completion and inline errors in editors",
    "server": "run the language server, which an editor starts",
    "explain": "describe a rule or a tool, or list them all",
    "schema": "print a JSON Schema, or list them all",
}
_INTERRUPTED = 130
_PIPE_CLOSED = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # A shell's wildcard or a hook may pass a file whose name looks like an option.
        super().error(escape_ci_commands(printable(message)))


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status: 0 passed, 1 failed, 2 wrong usage."""
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or words[0] not in COMMANDS:
        _answer_without_command(words)
    name = words[0]
    command = import_module(f"{__name__}.{name.replace('-', '_')}")
    try:
        status: int = command.execute(_parse(name, command, words[1:]))
    except UsageError as error:
        print(f"seraph-kit {name}: error: {escape_ci_commands(printable_lines(str(error)))}", file=sys.stderr)
        return 2
    return status


def _parse(name: str, command: ModuleType, words: list[str]) -> argparse.Namespace:
    """argparse measures the terminal and lays out the usage even when it prints neither, which is slow."""
    parser = _Parser(
        prog=f"seraph-kit {name}",
        description=command.__doc__,
        formatter_class=partial(argparse.HelpFormatter, width=80),
        allow_abbrev=False,
    )
    command.configure(parser)
    parser.formatter_class = argparse.HelpFormatter
    arguments, left = parser.parse_known_args(words)
    return parser.parse_intermixed_args(words) if left else arguments


def run(entry: Callable[[], int] = main) -> NoReturn:
    """The process's entry point: no traceback for Ctrl-C, a closed pipe, a full disk or a legacy code page."""
    # A run makes many objects and next to no cycles.
    gc.set_threshold(100_000, 50, 100)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe or a file gets the same bytes on every system. Windows would use its code page, and add CRs.
            if not stream.isatty():
                stream.reconfigure(encoding="utf-8", newline="\n")
            stream.reconfigure(errors="backslashreplace")
    try:
        status = entry()
        print(end="", flush=True)
    except KeyboardInterrupt:
        status = _abandon_output(_INTERRUPTED)
    except OSError as error:
        status = _abandon_output(_PIPE_CLOSED if _is_closed_pipe(error) else _report(error))
    gc.freeze()
    sys.exit(status)


def _is_closed_pipe(error: OSError) -> bool:
    # Windows calls it an invalid argument, as it does a file name that it refuses.
    is_windows_form = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return is_windows_form or isinstance(error, BrokenPipeError)


def _report(error: OSError) -> int:
    where = f"{quote(error.filename, 200)}: " if error.filename else ""
    print(f"seraph-kit: error: {where}{error.strerror or error}", file=sys.stderr)
    return 2


def _abandon_output(status: int) -> int:
    # Otherwise Python flushes again at exit, and complains.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    return status


def _answer_without_command(words: list[str]) -> NoReturn:
    parser = _Parser(
        prog="seraph-kit",
        description="Check, scaffold and compare extension packages for Seraph and Amadeus.",
        epilog="`seraph-kit COMMAND --help` describes a command.",
    )
    parser.add_argument("--version", action="version", version=f"seraph-kit {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    if words and not words[0].startswith("-"):
        from seraph_validator.core.spelling import Vocabulary

        to_validate = (
            f"to check it, run `seraph-kit validate {printable(words[0])}`" if os.path.exists(words[0]) else None
        )
        parser.error(f"{quote(words[0])} is not a command; {to_validate or Vocabulary(COMMANDS).hint(words[0])}")
    parser.parse_args(words)
    parser.print_help(sys.stderr)
    sys.exit(2)
