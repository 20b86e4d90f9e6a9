"""Make one package of what you already have: Agent Skills, other assistants' MCP settings, or a Seraph workspace.

The source is left as it is, and no credential is copied. Exit status: 0 created, 1 nothing to move, 2 wrong usage.
"""

from argparse import ArgumentParser, Namespace

from seraph_validator.cli.common import one_path, show
from seraph_validator.cli.new import add_identity, print_created, print_verdict
from seraph_validator.commands.migrate import migrate
from seraph_validator.commands.new import create_package
from seraph_validator.core.wording import printable, quote
from seraph_validator.dialects.scaffolding import Identity

_HEADINGS = {
    "changed": "Changed in the copy",
    "lost": "Lost in the move",
    "left": "Not moved",
    "to set": "To set",
    "to check": "To check",
}


def configure(parser: ArgumentParser) -> None:
    what = "a skill, a folder of skills, a file such as mcp.json, a project that has those, or Seraph's workspace"
    parser.add_argument("source", type=one_path, metavar="SOURCE", help=what)
    add_identity(parser)


def execute(arguments: Namespace) -> int:
    folder, identity = arguments.folder, Identity.of(arguments.id, arguments.name, arguments.publisher)
    options = {"wheel": True} if arguments.wheel else {}
    (files, notes), remarks, executables = migrate(arguments.source, folder, arguments.dialect, identity, **options)
    if files:
        create_package(folder, files, executables)
        print_created(folder, files)
    elif remarks:
        print("Nothing can be moved, so no package was created.")
    else:
        show(f"Nothing to move: {quote(arguments.source, 200)} holds no skill, MCP server or loose Seraph file.\n")
    for kind, heading in _HEADINGS.items():
        if lines := [f"  - {printable(what)}: {printable(text)}\n" for each, what, text in remarks if each == kind]:
            show(f"\n{heading}\n{''.join(lines)}")
    if files:
        print_verdict(folder, files, arguments.dialect)
    show("".join(f"{note}\n" for note in notes))
    return 0 if files else 1
