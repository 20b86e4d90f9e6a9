"""Copy a Seraph workspace's loose skills, workflows, runbooks, starter packs and MCP servers into one package.

The workspace is left as it is, and no credential is copied. Exit status: 0 created, 1 nothing to move, 2 wrong usage.
"""

from argparse import ArgumentParser, Namespace
from functools import partial

from seraph_validator import dialects
from seraph_validator.cli.common import show
from seraph_validator.cli.new import add_identity, print_created, print_verdict
from seraph_validator.commands.fix import fix_in_memory
from seraph_validator.commands.new import create_package
from seraph_validator.core.wording import printable
from seraph_validator.dialects import DEFAULT_DIALECT
from seraph_validator.dialects.scaffolding import Identity


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("workspace", metavar="WORKSPACE", help="Seraph's workspace folder")
    add_identity(parser)


def execute(arguments: Namespace) -> int:
    folder, identity = arguments.folder, Identity.of(arguments.id, arguments.name, arguments.publisher)
    fix = partial(fix_in_memory, DEFAULT_DIALECT)
    (files, notes), changes, left = dialects.load(DEFAULT_DIALECT).migrate(arguments.workspace, folder, identity, fix)
    if files:
        create_package(folder, files)
        print_created(folder, files)
    elif left:
        print("Nothing can be moved, so no package was created.")
    _print_list("Changed in the copy", changes)
    _print_list("Not moved", left)
    if files:
        print_verdict(folder, files, DEFAULT_DIALECT)
    show("".join(f"{note}\n" for note in notes))
    return 0 if files else 1


def _print_list(heading: str, entries: list[tuple[str, str]]) -> None:
    if entries:
        show(f"\n{heading}\n" + "".join(f"  - {printable(what)}: {printable(why)}\n" for what, why in entries))
