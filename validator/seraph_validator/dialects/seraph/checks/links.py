"""Links and special files, for the releases and the format that refuse them wherever they are."""

import os
from collections.abc import Iterable, Iterator

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.files import Files, Folder, walk
from seraph_validator.core.files.discovery import is_tool_folder
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.rules import packages as rules

CODE = "link"
"""Stands for a code: Seraph's script stops at a link with its short report."""


def check_irregular_files(files: Files) -> Iterator[Diagnostic]:
    if isinstance(files, Folder) and os.path.islink(files.root):
        message = "the package's folder is a link, which Seraph refuses"
        yield Diagnostic(rules.FORBIDDEN_FILE, Place(""), message, "name the folder that it leads to")
    for name, kind in walk(files):
        if kind == "link":
            message = f"{quote(name)} is a link, and Seraph allows none in a package, listed or not"
            yield Diagnostic(rules.FORBIDDEN_FILE, Place(name), message, "remove it, or put a copy in its place")
        elif kind == "other":
            message = f"{quote(name)} is a pipe, socket or device, and Seraph allows none in a package"
            yield Diagnostic(rules.FORBIDDEN_FILE, Place(name), message, "move it out of the package")


def tool_folder_of(name: str) -> str | None:
    """The folder such as `.git` or `.venv` that holds a file."""
    parts = name.split("/")
    return next(("/".join(parts[:depth]) for depth in range(1, len(parts)) if is_tool_folder(parts[depth - 1])), None)


def once_per_tool_folder(diagnostics: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    """A `.git` or `.venv` in the package is one mistake, whatever it holds."""
    seen = set()
    for diagnostic in diagnostics:
        name = diagnostic.place.file
        if (folder := tool_folder_of(name)) is None:
            yield diagnostic
        elif folder not in seen:
            seen.add(folder)
            message = f"Seraph scans {quote(folder + '/')} as part of the package, and refuses {quote(name)}"
            hint = "move that folder out of the package"
            if folder == ".git":
                message = f"a package cannot be at the root of a Git checkout: {message}"
                hint = "move the package into a folder of the repository, or give Seraph an export without `.git`"
            yield diagnostic._replace(place=Place(folder), message=message, hint=hint)
