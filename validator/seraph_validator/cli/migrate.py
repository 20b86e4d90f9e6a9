"""Copy a Seraph workspace's loose skills, workflows, runbooks, starter packs and MCP servers into one package.

The workspace is left as it is, and no credential is copied. Exit status: 0 created, 1 nothing to move, 2 wrong usage.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from seraph_validator.authoring.creating import create_package
from seraph_validator.authoring.legacy import LOOSE_FOLDERS, MCP_SERVERS, STARTER_PACKS
from seraph_validator.authoring.migration import migrate
from seraph_validator.authoring.starter import Identity
from seraph_validator.cli.common import show
from seraph_validator.cli.new import add_identity, print_created, print_verdict
from seraph_validator.engine.wording import printable, quote, series
from seraph_validator.options import UsageError

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("workspace", metavar="WORKSPACE", help="Seraph's workspace folder")
    add_identity(parser)


def execute(arguments: Namespace) -> int:
    workspace, folder = arguments.workspace, arguments.folder
    _require_apart(workspace, folder)
    migration = migrate(workspace, Identity.of(arguments.id, arguments.name, arguments.publisher))
    if migration.files:
        create_package(folder, migration.files)
        print_created(folder, migration.files)
    elif migration.left:
        print("Nothing can be moved, so no package was created.")
    else:
        places = series([*(f"{name}/" for name in LOOSE_FOLDERS), STARTER_PACKS, MCP_SERVERS])
        print(f"Nothing to move: {quote(workspace, 200)} has no loose files in {places}.")
    _print_list("Changed in the copy", migration.changes)
    _print_list("Not moved", migration.left)
    if not migration.files:
        return 1
    print_verdict(folder, migration.files, "seraph")
    if any(item.type == "mcp_servers" for item in migration.moved):
        print(f"Before installing, take the moved servers out of {MCP_SERVERS}: Seraph refuses a name that is taken.")
    return 0


def _require_apart(workspace: str, folder: str) -> None:
    if not os.path.isdir(workspace):
        raise UsageError(f"the workspace {quote(workspace, 200)} is not a folder")
    source, target = (Path(os.path.realpath(path)) for path in (workspace, folder))
    if target == source or any(target.is_relative_to(os.path.realpath(source / name)) for name in LOOSE_FOLDERS):
        raise UsageError(f"{quote(folder, 200)} is among the files to be moved: choose another folder for the package")


def _print_list(heading: str, entries: list[tuple[str, str]]) -> None:
    if entries:
        show(f"\n{heading}\n" + "".join(f"  - {printable(what)}: {printable(why)}\n" for what, why in entries))
