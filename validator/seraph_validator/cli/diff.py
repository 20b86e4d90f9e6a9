"""Show what an update changes and newly asks for.

Exit status: 0 compared, 1 an escalation under --fail-on-escalation, 2 wrong usage or an unreadable package.
"""

from argparse import ArgumentParser, Namespace

from seraph_validator.cli.common import show
from seraph_validator.commands.diff import compare_paths, reports
from seraph_validator.dialects import DIALECTS
from seraph_validator.options import Options

_FORMATS = {"text": reports.text, "json": reports.json, "markdown": reports.markdown}
_ABSENT = "-"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="the installed version: a manifest, package folder, ZIP or wheel; - for none")
    add("new", metavar="NEW", help="the version that replaces it; - for none")
    add("--format", choices=tuple(_FORMATS), default="text", help="the form of the output (default: text)")
    add("--dialect", choices=tuple(DIALECTS), help="look for this format only")
    add("--fail-on-escalation", action="store_true", help="exit 1 on any new permission or a higher risk")


def execute(arguments: Namespace) -> int:
    old, new = (None if path == _ABSENT else path for path in (arguments.old, arguments.new))
    change = compare_paths(old, new, Options(dialect=arguments.dialect))
    report = _FORMATS[arguments.format](change)
    if arguments.format == "text":
        show(report)
    else:
        print(report, end="")
    return int(arguments.fail_on_escalation and bool(change.escalations))
