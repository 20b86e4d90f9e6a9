"""What a dialect tells an editor about one file. Completion, hover and go-to-definition all come from its `Term`s."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from seraph_validator.core.diagnostics import ReadError, Route
from seraph_validator.core.files import Files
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
    route: Route = ()
    """To a value of the file, which `syntax` says how to read."""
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
    quotation: str = ""
    """What the package says about it, as plain text."""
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

    def schema(self, document: Document) -> str | None:
        """The name of its schema, if it has one."""
        return None

    def terms(self, spot: Spot) -> Iterable[Term] | None:
        """The keys or whole values for a spot, which replace those that the schema names. None leaves it to that."""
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
