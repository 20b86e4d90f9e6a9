"""The files that terms point to: where a definition stands, and what its package says about it."""

from functools import cached_property

from seraph_validator.core.credentials import Masker, mask_source
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.spot import value_at
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.parsing.tolerant_reader import read_tolerantly
from seraph_validator.core.values import as_text, leaves
from seraph_validator.dialects.assisting import Target, text_of
from seraph_validator.dialects.base import Cursor
from seraph_validator.pipeline import open_files


class Source:
    """The file of a target."""

    def __init__(self, cursor: Cursor, target: Target) -> None:
        self._syntax = target.syntax or "yaml"
        self.location = cursor.location if target.neighbour is None else cursor.neighbours[target.neighbour][0]
        if target.neighbour is None:
            self.text = text_of(cursor.files, target.file)
            return
        try:
            with open_files(self.location, cursor.options) as files:
                self.text = text_of(files, target.file)
        except ReadError:
            self.text = Text(target.file, "")

    @cached_property
    def masker(self) -> Masker:
        """Hides this file's credentials, and whatever looks like one."""
        return Masker(mask_source(self.text.content)[1])

    def span(self, target: Target) -> tuple[int, int]:
        """A mapping or a list is shown by its key, and something that is not written by what should hold it."""
        if target.route is None:
            return target.span
        is_collection = isinstance(value_at(self._document.value, target.route), dict | list)
        place = (self._document.key_at if is_collection else self._document.at)(*target.route)
        return place.start or 0, place.end or 0

    def description(self, target: Target) -> str:
        """Plain text without secrets. Of a text in several languages, the first."""
        value = target.description and value_at(self._document.value, target.description)
        text = next((as_text(leaf) for _, leaf in leaves(value)), "")
        return text and self.masker.mask(text)

    @cached_property
    def _document(self) -> Document:
        return read_tolerantly(self.text, self._syntax)


class Sources:
    """Reads each file once."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._known: dict[tuple[int | None, str], Source] = {}

    def of(self, target: Target) -> Source:
        if (key := (target.neighbour, target.file)) not in self._known:
            self._known[key] = Source(self._cursor, target)
        return self._known[key]

    def description(self, target: Target | None) -> str:
        return self.of(target).description(target) if target and target.description else ""
