"""Reading ZIPs, wheels and the source projects that build them. Wheels and projects both give a `Distribution`."""

from typing import NamedTuple

from seraph_validator.core.diagnostics import Place
from seraph_validator.core.parsing.text import Text

USE_A_BACK_END = "build the wheel with a standard back end, as `python -m build` does"


class PlacedText(NamedTuple):
    """A value of the metadata, and where it is written."""

    text: str
    place: Place


def find_text(source: Text, text: str, start: int = 0) -> PlacedText:
    """A value from a parser that keeps no positions, placed at its first occurrence from `start`."""
    found = source.content.find(text, start) if text else -1
    return PlacedText(text, source.at(found, found + len(text)) if found >= 0 else Place(source.name))


class EntryPoints(NamedTuple):
    """The group `amadeus.extensions`."""

    entries: list[tuple[PlacedText, PlacedText]]
    place: Place
    is_split: bool = False
    """Whether a dotted name lacks its quotes, so that TOML read it as nested tables."""


class Distribution(NamedTuple):
    """None stands for what is not known: computed by the build, or too malformed to read."""

    name: str | None = None
    version: PlacedText | None = None
    requires_python: PlacedText | None = None
    requirements: list[PlacedText] | None = None
    extras: tuple[PlacedText, ...] = ()
    """A project's optional dependencies. In a wheel they are requirements with a marker."""
    entry_points: EntryPoints | None = None
    scripts: tuple[PlacedText, ...] = ()
    """What its console and GUI scripts call."""
    readme: str | None = None
    """The file of a project whose text goes into the wheel's metadata."""
