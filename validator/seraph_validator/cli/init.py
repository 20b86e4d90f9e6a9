"""Set a repository up: settings, a GitHub workflow with the gate, a pre-commit hook, and schemas for editors.

It overwrites nothing. For a file that exists, it says what to add by hand.
"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path, PurePath

from seraph_validator.cli.common import one_path
from seraph_validator.commands import editor, init
from seraph_validator.commands.new import create_files
from seraph_validator.core.files import Folder
from seraph_validator.core.files.paths import relative_path, repository_root
from seraph_validator.core.wording import printable, quote
from seraph_validator.options import Options, UsageError
from seraph_validator.search import search


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", type=one_path, default=".", metavar="DIR", help="the repository's root (default: .)")
    add("--action", metavar="OWNER/REPO@COMMIT", help="your copy of the kit on GitHub, for the workflow to use")


def execute(arguments: Namespace) -> int:
    root = _root(arguments.folder)
    parts = list(init.parts(root, arguments.action))
    files = {name: content for part in parts for name, content in part.files.items()}
    if outside := next((name for name in files if root.leads_outside(name)), None):
        raise UsageError(f"a link puts {quote(outside)} outside the folder; nothing was written")
    create_files(root.root, files)
    for part in parts:
        print(f"{'Created' if part.files else 'Kept   '} {_shown(root, part.name)}")
    for part in parts:
        if part.by_hand:
            print(f"\nTo do for {_shown(root, part.name)}:")
            print("\n".join(f"  {printable(line)}".rstrip() for line in part.by_hand.splitlines()))
    if not repository_root(os.path.realpath(root.root)):
        print(
            f"\n{quote(root.root, 200)} is not a git repository yet. The hook and the workflow need `git init` there."
        )
    if not search(root.root, Options()).packages:
        print("\nThere is no package yet, and the hook and the workflow fail until there is one. To make one:")
        print(f'  seraph-kit new {_shown(root, "packs/notes")} --id acme.notes --name "Acme Notes"')
    return 0


def _root(folder: str) -> Folder:
    if not folder or (os.path.lexists(folder) and not os.path.isdir(folder)):
        raise UsageError(f"{quote(folder, 200)} is not a folder")
    real = os.path.realpath(folder)
    if (top := repository_root(real)) and top != real:
        problem = f"{quote(folder, 200)} is not its repository's root, where GitHub and pre-commit look"
        raise UsageError(f"{problem}: name {quote(relative_path(top), 200)}; nothing was written")
    if os.path.isdir(folder) and (reason := editor.why_not_in(folder)):
        raise UsageError(f"{reason}: keep the package in a folder below {quote(folder, 200)}; nothing was written")
    return Folder(Path(folder).as_posix())


def _shown(root: Folder, name: str) -> str:
    return printable(PurePath(root.root, name).as_posix() + "/" * name.endswith("/"))
