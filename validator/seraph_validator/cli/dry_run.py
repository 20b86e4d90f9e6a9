"""Walk through a workflow without calling a tool: each step's arguments, stops for approval, refusals and the result.

Exit status: 0 the run completes, 1 it fails, 2 wrong usage.
"""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from seraph_validator import settings
from seraph_validator.cli.common import add_settings_options, one_path, settings_file, show
from seraph_validator.commands.dry_run import open_runner, reports
from seraph_validator.core import limits
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.parsing.json_reader import read_json
from seraph_validator.core.parsing.text import Text, decode
from seraph_validator.core.wording import printable, quote
from seraph_validator.dialects.running import RunRequest, Stub
from seraph_validator.options import UsageError


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("package", type=one_path, metavar="PACKAGE", help="a package's folder or manifest")
    add("--workflow", metavar="NAME", help="needed only if the package has several")
    add("--input", action="append", default=[], metavar="KEY=VALUE", help="one input, typed as declared; repeatable")
    add("--inputs", type=one_path, metavar="FILE", help="a JSON object of inputs")
    add("--stub", action="append", default=[], metavar="STEP=TEXT", help="what a step returns; repeatable")
    add(
        "--stubs",
        type=one_path,
        metavar="FILE",
        help='a JSON object: {"STEP": {"returns": VALUE}, "OTHER": {"raises": "message"}}',
    )
    add("--direct", action="store_true", help="call it as a scheduled job does: no check of inputs, no approval")
    add("--save", metavar="NAME", help="save the run as the case tests/NAME.yaml, for `seraph-kit test`")
    add("--format", choices=("text", "json"), default="text", help="the form of the output (default: text)")
    add_settings_options(parser)


def execute(arguments: Namespace) -> int:
    _, options = settings.resolve([arguments.package], settings_file(arguments))
    runner = open_runner(arguments.package, options)
    name = runner.choose(arguments.workflow)
    types = runner.workflows[name].inputs
    inputs = _json_object(arguments.inputs)
    inputs |= {key: _typed(text, types.get(key, "string")) for key, text in _pairs("--input", arguments.input)}
    stubs = {step: _stub(step, value) for step, value in _json_object(arguments.stubs).items()}
    stubs |= {step: Stub(text) for step, text in _pairs("--stub", arguments.stub)}
    request = RunRequest(name, inputs, stubs, arguments.direct)
    run = runner.run(request)
    if run.characters - run.filled > limits.SHOWN_RUN:
        raise UsageError(f"the run is too long to show: it has more than the limit of {limits.SHOWN_RUN:,} characters")
    if arguments.format == "json":
        print(reports.json_report(runner, run), end="")
    else:
        show(reports.text_report(runner, request, run))
    if arguments.save is not None:
        from seraph_validator.commands.test.case_files import save_case

        path = save_case(runner, arguments.save, request, run)
        show(f"Saved as {printable(path.as_posix())}.\n", sys.stderr if arguments.format == "json" else None)
    return int(run.failure is not None)


def _pairs(option: str, words: list[str]) -> list[tuple[str, str]]:
    if not all("=" in word for word in words):
        raise UsageError(f"{option} takes a name, `=` and a value")
    return [(key, text) for key, _, text in (word.partition("=") for word in words)]


def _typed(text: str, declared: str) -> object:
    """JSON, unless the input is text. What is not JSON stays text, for the run to judge."""
    try:
        return text if declared == "string" else read_json(Text("", text)).value
    except ReadError:
        return text


def _json_object(file: str | None) -> dict[str, Any]:
    if file is None:
        return {}
    try:
        with open(file, "rb") as stream:
            data = stream.read(limits.MIB + 1)
        if len(data) > limits.MIB:
            raise UsageError(f"{quote(file, 200)} is larger than the limit of 1 MiB")
        value = read_json(decode(file, data)).value
    except OSError as error:
        raise UsageError(f"{quote(file, 200)} cannot be read: {error.strerror}") from None
    except ReadError as error:
        raise UsageError(f"{quote(file, 200)} is not JSON: {error}\n{error.diagnostic.hint}") from None
    if not isinstance(value, dict):
        raise UsageError(f"{quote(file, 200)} must hold a JSON object")
    return value


def _stub(step: str, value: object) -> Stub:
    if isinstance(value, dict) and (
        list(value) == ["returns"] or (len(value) == 1 and isinstance(value.get("raises"), str))
    ):
        return Stub(**value)
    raise UsageError(f'the stub for {quote(step)} must be {{"returns": VALUE}} or {{"raises": "message"}}')
