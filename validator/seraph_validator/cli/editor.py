"""Give a repository completion and inline errors in editors: copy the schemas in, and point VS Code's settings at them.

Run it again after upgrading seraph-kit.
"""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote as as_address

from seraph_validator.cli.common import one_path
from seraph_validator.commands import editor
from seraph_validator.commands.editor import FOLDER, SETTINGS
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Folder, join
from seraph_validator.core.files.writing import write_atomically
from seraph_validator.core.parsing.text import decode
from seraph_validator.core.wording import counted, printable, quote
from seraph_validator.options import UsageError


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "folder",
        nargs="?",
        type=one_path,
        default=".",
        metavar="DIR",
        help="the folder that the editor opens (default: .)",
    )
    add("--modelines", action="store_true", help="also name the schema in a comment of each YAML file, for any editor")


def execute(arguments: Namespace) -> int:
    if not os.path.isdir(arguments.folder):
        raise UsageError(f"{quote(arguments.folder, 200)} is not a folder")
    root = Folder(Path(arguments.folder).as_posix())
    if reason := editor.why_not_in(root.root):
        raise UsageError(f"{reason}: name a folder above {quote(root.root, 200)}; nothing was written")
    schemas = editor.schema_files()
    files = schemas | {SETTINGS: _settings(root)}
    if outside := next((name for name in files if root.leads_outside(name)), None):
        raise UsageError(f"a link puts {quote(outside)} outside the folder; nothing was written")
    commented = dict(_with_modelines(root)) if arguments.modelines else {}
    written = _update(root, files | commented)
    if fresh := written & schemas.keys():
        print(f"Wrote {counted(len(fresh), 'schema')} to {printable(join(root.root, FOLDER))}/")
    if SETTINGS in written:
        print(f"Tied them to package files in {printable(join(root.root, SETTINGS))}")
        if os.path.isdir(root.path(editor.WORKFLOWS)):
            print(editor.ABOUT_WORKFLOWS)
    if fresh := written & commented.keys():
        print(f"Named the schema in a comment of {counted(len(fresh), 'YAML file')}")
    print("Commit these files. VS Code needs the extension redhat.vscode-yaml." if written else "All is up to date.")
    return 0


def _settings(root: Folder) -> bytes:
    try:
        return editor.with_associations(root.read(SETTINGS) if os.path.lexists(root.path(SETTINGS)) else b"")
    except (ReadError, ValueError) as error:
        path = quote(join(root.root, SETTINGS), 200)
        raise UsageError(f"{path} cannot be extended: {error}; nothing was written") from None


def _with_modelines(root: Folder) -> Iterator[tuple[str, bytes]]:
    for file, schema in editor.yaml_files(root.root):
        name = Path(os.path.relpath(file, root.root)).as_posix()
        address = Path(os.path.relpath(root.path(editor.schema_file(schema)), os.path.dirname(file) or "."))
        try:
            content = root.read(name)
            decode(name, content).require_narrow()
        except ReadError:
            continue  # `validate` reports it
        # A comment would make JSON invalid, and a linked file has more than one place.
        if name.endswith((".yaml", ".yml")) and not os.path.islink(file) and not root.leads_outside(name):
            yield name, editor.with_modeline(content, as_address(address.as_posix()))


def _update(root: Folder, files: dict[str, bytes]) -> set[str]:
    """Write the files that differ, and return their names."""
    present = {name: path.read_bytes() for name in files if (path := Path(root.path(name))).is_file()}
    changed = [name for name, content in files.items() if present.get(name) != content]
    for name in changed:
        if name in present and (reason := root.why_not_editable(name)):
            raise UsageError(f"{quote(join(root.root, name), 200)} cannot be updated: {reason}; nothing was written")
    for name in changed:
        Path(root.path(name)).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(root.path(name), files[name])
    return set(changed)
