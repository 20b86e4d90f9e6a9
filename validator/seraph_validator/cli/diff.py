"""Show what an update changes and newly asks for: between two packages, or in a git repository since a base.

Exit status: 0 compared; 1 an escalation under --fail-on-escalation, or with --base a package that is not valid;
2 wrong usage or an unreadable package.
"""

from argparse import ArgumentParser, Namespace

from seraph_validator.cli.common import add_paths, add_validation_options, show, validation_flags, wants_colour
from seraph_validator.cli.parallel_map import ParallelMap
from seraph_validator.commands.diff import compare_paths, reports
from seraph_validator.options import Options, UsageError

_FORMATS = {"text": reports.text, "json": reports.json, "markdown": reports.markdown}
_ABSENT = "-"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_paths(parser, "OLD NEW: each a manifest, folder, ZIP or wheel, or - for none")
    add("--base", metavar="REF", help="validate the packages at each PATH, and compare each with this commit")
    add("--format", choices=tuple(_FORMATS), default="text", help="the form of the output (default: text)")
    add("--fail-on-escalation", action="store_true", help="exit 1 if more is asked for; the base's settings govern")
    add_validation_options(parser)


def execute(arguments: Namespace) -> int:
    report, passed = _compare(arguments) if arguments.base is None else _gate(arguments)
    if arguments.format == "text":
        show(report)
    else:
        print(report, end="")
    return 0 if passed else 1


def _compare(arguments: Namespace) -> tuple[str, bool]:
    if len(arguments.paths) != 2:
        raise UsageError("name two packages, OLD and NEW, or give `--base REF` to compare with a commit")
    if arguments.config:
        raise UsageError("settings apply only with `--base`: leave out `--config`")
    old, new = (None if path == _ABSENT else path for path in arguments.paths)
    flags = {name: value for name, value in validation_flags(arguments).items() if value is not None}
    change = compare_paths(old, new, Options(**flags))
    return _FORMATS[arguments.format](change), not (arguments.fail_on_escalation and change.escalations)


def _gate(arguments: Namespace) -> tuple[str, bool]:
    from seraph_validator.commands.gate import Base, GateRequest, run_gate
    from seraph_validator.commands.gate import reports as gate_reports
    from seraph_validator.commands.gate.repository import Repository

    repository = Repository()
    flags, enforce = validation_flags(arguments), arguments.fail_on_escalation
    request = GateRequest(arguments.paths, flags, enforce, arguments.config, arguments.no_config)
    result = run_gate(repository, Base.of(repository, arguments.base), request, ParallelMap())
    if arguments.format == "text":
        return gate_reports.text(result, colour=wants_colour()), result.ok
    return {"json": gate_reports.json, "markdown": gate_reports.markdown}[arguments.format](result), result.ok
