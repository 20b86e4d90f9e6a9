"""Completion, hover and go-to-definition for any editor. They work on text that does not parse, and never raise."""

from typing import NamedTuple

from seraph_validator.commands.assist.lookup import look_up
from seraph_validator.commands.assist.markdown import documentation, explain_rule, label, with_title
from seraph_validator.commands.assist.sources import Sources
from seraph_validator.core.files import join
from seraph_validator.core.wording import printable
from seraph_validator.dialects.assisting import Kind, Target, Term
from seraph_validator.dialects.base import Cursor

__all__ = ["Completion", "Cursor", "Definition", "Hover", "Kind", "complete", "definitions", "explain_rule", "hover"]

_MOST_COMPLETIONS = 200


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


class Completions(NamedTuple):
    items: list[Completion]
    """The likeliest first. The editor filters them by what is typed."""
    is_incomplete: bool
    """Whether some were left out, so that the editor must ask again after the next character."""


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


def complete(cursor: Cursor) -> Completions:
    """Everything that may stand at the cursor, or of a long list, the first that match what is typed."""
    sources, is_incomplete = Sources(cursor), False
    source = sources.of(Target(cursor.file))
    found: dict[str, Completion] = {}
    for lookup in look_up(cursor):
        if len(terms := list(lookup.offered())) > _MOST_COMPLETIONS:
            terms, is_incomplete = _matching(terms, lookup.typed)[:_MOST_COMPLETIONS], True
        for term in terms:
            name, detail = label(term), term.detail
            # Only a package's own words can hold a secret. One call for both saves time in a large tree.
            if not term.tool and term.kind not in ("key", "rule"):
                name, _, detail = source.masker.mask(f"{name}\n{detail}").partition("\n")
            if name == label(term) and name not in found:
                # Other packages' files are opened only for a hover.
                is_own = term.target and term.target.neighbour is None
                markdown = documentation(term, sources.description(term.target) if is_own else "")
                found[name] = Completion(name, term.kind, *lookup.edit(term), printable(detail), markdown)
    return Completions(list(found.values()), is_incomplete)


def _matching(terms: list[Term], typed: str) -> list[Term]:
    """Each name once: those that begin with the text, then those that hold it."""
    typed = typed.strip().casefold()
    found: dict[str, Term] = {}
    for term in terms:
        if typed in (name := label(term)).casefold():
            found.setdefault(name, term)
    return sorted(found.values(), key=lambda term: not label(term).casefold().startswith(typed))


def hover(cursor: Cursor) -> Hover | None:
    sources = Sources(cursor)
    for lookup in look_up(cursor):
        if term := lookup.explained():
            markdown = documentation(term, sources.description(term.target))
            mask = sources.of(Target(cursor.file)).masker.mask
            return Hover(with_title(term, markdown, mask), lookup.start, lookup.end)
    return None


def definitions(cursor: Cursor) -> list[Definition]:
    """More than one where several packages have the name."""
    sources, found = Sources(cursor), []
    for target in dict.fromkeys(term.target for lookup in look_up(cursor) for term in lookup.named() if term.target):
        source = sources.of(target)
        start, end = map(source.text.position, source.span(target))
        found.append(Definition(join(source.location.root, target.file), *start, *end))
    return found
