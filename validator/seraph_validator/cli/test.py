"""Run the saved cases of packages' workflows: each package's `tests/*.yaml`. No tool is called.

Exit status: 0 passed, 1 a case failed or none was run, 2 wrong usage.
"""

import os
from argparse import ArgumentParser, Namespace

from seraph_validator import settings
from seraph_validator.cli.common import add_paths, add_settings_options, settings_file, show
from seraph_validator.commands.test import run_cases
from seraph_validator.core.wording import quote
from seraph_validator.options import UsageError


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_paths(parser, "a manifest, package folder or tree (default: .)")
    add(
        "--format", choices=("text", "markdown", "junit"), default="text", help="the form of the output (default: text)"
    )
    add_settings_options(parser)


def execute(arguments: Namespace) -> int:
    targets, options = settings.resolve(arguments.paths, settings_file(arguments))
    for target in targets:
        if not os.path.exists(target):
            raise UsageError(f"{quote(target, 200)} does not exist")
    report = run_cases(targets, options)
    if arguments.format == "junit":
        print(report.junit(), end="")
    else:
        show(report.text() if arguments.format == "text" else report.markdown())
    return int(not report.ok)
