"""Completion, hover and go-to-definition for any editor. They work on text that does not parse, and never raise."""

from typing import NamedTuple

from seraph_validator.commands.assist.markdown import documentation, explain_rule
from seraph_validator.commands.assist.terms import Lookup, look_up
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Files, join
from seraph_validator.core.parsing.tolerant_reader import read_tolerantly
from seraph_validator.core.wording import printable
from seraph_validator.dialects.assisting import Kind, Target, text_of
from seraph_validator.dialects.base import Cursor
from seraph_validator.pipeline import open_files

__all__ = ["Completion", "Cursor", "Definition", "Hover", "Kind", "complete", "definitions", "explain_rule", "hover"]


class Completion(NamedTuple):
    label: str
    kind: Kind
    start: int
    end: int
    """`start` and `end` are offsets into `Text.content`. They lie on one line, around the cursor."""
    text: str
    """What replaces them."""
    detail: str
    """Plain text."""
    documentation: str
    """Markdown."""


class Hover(NamedTuple):
    markdown: str
    start: int
    end: int
    """Offsets into `Text.content`."""


class Definition(NamedTuple):
    """Lines and columns count from 1, in characters, as those of a finding do."""

    file: str
    """As findings show it."""
    line: int
    column: int
    end_line: int
    end_column: int


def complete(cursor: Cursor) -> list[Completion]:
    """Everything that may stand at the cursor, the likeliest first. The editor filters by what is typed."""
    found: dict[str, Completion] = {}
    for lookup in look_up(cursor):
        for term in lookup.offered():
            label, (end, text) = lookup.label(term), lookup.written(term)
            if label not in found:
                detail, markdown = printable(lookup.mask(term.detail)), documentation(term, lookup.mask)
                found[label] = Completion(label, term.kind, lookup.start, end, text, detail, markdown)
    return list(found.values())


def hover(cursor: Cursor) -> Hover | None:
    for lookup in look_up(cursor):
        if term := lookup.explained():
            return Hover(documentation(term, lookup.mask, titled=True), lookup.start, lookup.end)
    return None


def definitions(cursor: Cursor) -> list[Definition]:
    lookups: list[Lookup] = look_up(cursor)
    targets = dict.fromkeys(term.target for lookup in lookups for term in lookup.named() if term.target)
    return [found for target in targets if (found := _definition(cursor, target))]


def _definition(cursor: Cursor, target: Target) -> Definition | None:
    if target.neighbour is None:
        return _place(cursor.location.root, cursor.files, target)
    location, _ = cursor.neighbours[target.neighbour]
    try:
        with open_files(location, cursor.options) as files:
            return _place(location.root, files, target)
    except ReadError:
        return None


def _place(root: str, files: Files, target: Target) -> Definition:
    start, end = target.span
    text = text_of(files, target.file)
    if target.syntax and (document := read_tolerantly(text, target.syntax)).node(*target.route):
        place = document.at(*target.route)
        start, end = place.start or 0, place.end or 0
    return Definition(join(root, target.file), *text.position(start), *text.position(end))
