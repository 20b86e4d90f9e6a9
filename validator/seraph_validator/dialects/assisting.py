"""What a dialect tells an editor about one file. Completion, hover and go-to-definition all come from its `Term`s."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from seraph_validator.core.diagnostics import ReadError, Route
from seraph_validator.core.files import Files, kind, walk
from seraph_validator.core.files.discovery import is_tool_folder
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.spot import Spot
from seraph_validator.core.parsing.text import Text, decode_for_display
from seraph_validator.core.parsing.tolerant_reader import Syntax, read_tolerantly
from seraph_validator.dialects.running import ToolHelp

Kind = Literal["key", "value", "tool", "file", "folder", "variable", "reference", "rule"]


class Target(NamedTuple):
    """Where something is defined."""

    file: str
    syntax: Syntax | None = None
    route: Route | None = None
    """To its name in the file, which `syntax` says how to read."""
    description: Route | None = None
    """To what the package says about it. That is shown as text, and without secrets."""
    span: tuple[int, int] = (0, 0)
    """Offsets, for a file that has no routes."""
    neighbour: int | None = None
    """The package's index in `Cursor.neighbours`; None for the cursor's own."""


class Term(NamedTuple):
    """Something that may be written at a spot."""

    value: Any
    kind: Kind
    detail: str = ""
    """A few words of plain text."""
    documentation: str = ""
    """Markdown, which must hold nothing from a package."""
    tool: ToolHelp | None = None
    target: Target | None = None
    is_offered: bool = True
    """If not, it is explained and followed where it stands, but would be a mistake to add."""


class Fragment(NamedTuple):
    """The part of a text that the cursor is in, such as the path in a template, and what may be written there."""

    start: int
    end: int
    terms: Iterable[Term]
    closing: str = ""
    """What must still follow, such as `}}`."""


class Guide:
    """For one file. What its schema says need not be repeated."""

    syntax: Syntax = "yaml"
    lacking_keys: Sequence[Route] = ()
    """Keys of the schema that the selected host does not have."""

    def schema(self, document: Document) -> str | None:
        """The name of its schema, if it has one."""
        return None

    def keys(self, spot: Spot) -> Iterable[Term] | None:
        """The keys for a spot, in place of those that the schema names. None leaves it to the schema."""
        return None

    def values(self, spot: Spot) -> Iterable[Term] | None:
        """As `keys`, for a whole value."""
        return None

    def fragment(self, spot: Spot) -> Fragment | None:
        return None


def text_of(files: Files, name: str) -> Text:
    """Empty if the file cannot be read."""
    try:
        return decode_for_display(name, files.read(name))
    except ReadError:
        return Text(name, "")


def document_of(files: Files, name: str, syntax: Syntax) -> Document:
    """As much of a file as can be understood."""
    return read_tolerantly(text_of(files, name), syntax)


def files_below(files: Files, folder: str) -> list[str]:
    """The regular files that are the author's own, as far as they can be listed. No link is followed."""

    def is_hidden(path: str) -> bool:
        return (name := path.rpartition("/")[2]).startswith(".") or is_tool_folder(name)

    found: list[str] = []
    with suppress(ReadError):
        entries = walk(files, folder, is_hidden) if kind(files, folder) == "folder" else ()
        found.extend(path for path, each in entries if each == "file" and not is_hidden(path))
    return found


def paths_in(files: Files, folder: str) -> Iterator[Term]:
    """A term for each of `files_below`, relative to the folder."""
    for path in files_below(files, folder):
        yield Term(path.removeprefix(f"{folder}/"), "file", target=Target(path))
