"""Show what a package, or each package of a tree, holds, may do and costs.

Exit status: 0 shown, 1 no package, an unreadable one or a prompt budget exceeded, 2 wrong usage.
"""

from argparse import ArgumentParser, Namespace

from seraph_validator import settings
from seraph_validator.cli.common import add_paths, add_settings_options, settings_file, show
from seraph_validator.cli.parallel_map import ParallelMap
from seraph_validator.commands.inspect import inspect, reports
from seraph_validator.dialects import DIALECTS


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_paths(parser, "a manifest, package folder, tree, ZIP or wheel (default: .)")
    add("--format", choices=("text", "json"), default="text", help="the form of the output (default: text)")
    add("--dialect", choices=tuple(DIALECTS), help="look for this format only")
    add_settings_options(parser)


def execute(arguments: Namespace) -> int:
    targets, options = settings.resolve(arguments.paths, settings_file(arguments), dialect=arguments.dialect)
    packages = inspect(targets, options, ParallelMap())
    if arguments.format == "json":
        print(reports.json(packages), end="")
    else:
        show(reports.text(packages))
    unreadable = any(not (each.description or (each.is_foreign and each.verdict.ok)) for each in packages)
    too_costly = any(finding.severity == "error" for finding in reports.over_budget(packages))
    return int(unreadable or too_costly)
