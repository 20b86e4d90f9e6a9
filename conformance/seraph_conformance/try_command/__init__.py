"""`python -m seraph_conformance try PACKAGE ACTION`: one request to a package, from the command line."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import pytest

from seraph_conformance.amadeus_mcp.options import PREFIX as MCP_PREFIX
from seraph_conformance.amadeus_runner.options import PREFIX as RUNNER_PREFIX
from seraph_conformance.core import HarnessError
from seraph_conformance.core.processes import termination_as_interrupt
from seraph_conformance.try_command import mcp_actions, runner_actions
from seraph_conformance.try_command.trial import Trial, TrialFailure
from seraph_validator.cli.common import one_path

# The options that go on to a suite, where `--config` is `--amadeus-mcp-config`.
_SUITE_OPTIONS = {
    "config": ("KEY=VALUE", "a config value; may be repeated"),
    "secret": ("KEY=VALUE", "a secret value; may be repeated"),
    "secret-env": ("KEY=VARIABLE", "a secret value, taken from an environment variable; may be repeated"),
    "python": ("PYTHON", "the interpreter that has the package's dependencies (default: this one)"),
    "timeout": ("SECONDS", "how long to wait for the work (default: 30)"),
}
_RUNNER_OPTIONS = {
    "sdk": ("PATH", "run on this Amadeus SDK, or on `reference`, which shows a handler's traceback"),
    "command": ("COMMAND", "start the Runner with this command"),
}
_MCP_OPTIONS = {"server": ("ID", "use only this server")}
_OPTIONS = {RUNNER_PREFIX: _SUITE_OPTIONS | _RUNNER_OPTIONS, MCP_PREFIX: _SUITE_OPTIONS | _MCP_OPTIONS}


def main(argv: Sequence[str]) -> int:
    """Returns 1 if the package failed, and 2 if it could not be tried."""
    arguments = _parser().parse_args(argv)
    options = [f"{arguments.prefix}={arguments.package}"]
    for name in _OPTIONS[arguments.prefix]:
        options += [f"{arguments.prefix}-{name}={value}" for value in getattr(arguments, name) or ()]
    if getattr(arguments, "remote", False):
        options.append(f"{arguments.prefix}-remote")
    with termination_as_interrupt(), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as workspace:
        trial = Trial(arguments, options, Path(workspace))
        try:
            arguments.run(trial)
        except (TrialFailure, AssertionError) as error:  # The drivers of both suites fail with an assertion.
            return _fail(trial, error, 1)
        except (pytest.UsageError, pytest.skip.Exception, HarnessError, OSError) as error:
            return _fail(trial, error, 2)
        except KeyboardInterrupt:
            return 130
    return 0


def _fail(trial: Trial, error: BaseException, status: int) -> int:
    message = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
    trial.show(f"error: {message.replace(f'{trial.arguments.prefix}-', '--')}", sys.stderr)
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m seraph_conformance try",
        description="Send one request to an Amadeus package, as a Host would. This runs the package's code.",
    )
    parser.add_argument("package", metavar="PACKAGE", help="a folder, source project or wheel")
    actions = parser.add_subparsers(metavar="ACTION", required=True)

    def add(run: Callable[[Trial], None], prefix: str, summary: str) -> argparse.ArgumentParser:
        action = actions.add_parser(run.__name__, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        action.set_defaults(run=run, prefix=prefix)
        shared = action.add_argument_group("how the package is run")
        shared.add_argument("--data", metavar="FOLDER", help="its data folder (default: one that is kept for its id)")
        for name, (metavar, text) in _OPTIONS[prefix].items():
            shared.add_argument(f"--{name}", dest=name, metavar=metavar, action="append", help=text)
        if prefix == MCP_PREFIX:
            shared.add_argument("--remote", action="store_true", help="contact its HTTP servers too")
        return action

    speak = add(runner_actions.speak, RUNNER_PREFIX, "speak a text into a WAV file")
    speak.add_argument("text", metavar="TEXT")
    speak.add_argument("--out", metavar="FILE.wav", required=True, help="the file to write")
    speak.add_argument("--force", action="store_true", help="overwrite the file if it exists")
    speak.add_argument("--voice", metavar="ID", help="the backend, if there are several (default: the first)")
    speak.add_argument("--language", metavar="TAG", help="default: the backend's first")
    speak.add_argument("--speed", type=float, default=1.0, help="from 0.5 to 2")
    add(runner_actions.transcribe, RUNNER_PREFIX, "turn a WAV file into text").add_argument(
        "file", type=one_path, metavar="FILE.wav"
    )
    add(runner_actions.remember, RUNNER_PREFIX, "give a memory source a finished turn").add_argument(
        "text", metavar="TEXT"
    )
    add(runner_actions.query, RUNNER_PREFIX, "ask a context source about a text").add_argument("text", metavar="TEXT")
    add(mcp_actions.tools, MCP_PREFIX, "list the MCP tools, and what they cost in the prompt")
    call = add(mcp_actions.call, MCP_PREFIX, "call an MCP tool")
    call.add_argument("tool", metavar="TOOL")
    call.add_argument("--arguments", metavar="JSON", default="{}", help='a JSON object, such as {"text": "Hello"}')
    return parser
