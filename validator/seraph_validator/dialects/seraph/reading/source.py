"""A file of a package as it was read: its values, where they stand, and why Seraph would refuse it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from seraph_validator.core.diagnostics.reported import ReportedErrors
from seraph_validator.core.parsing.document import Document, Node
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.values import Fields, as_mapping

if TYPE_CHECKING:
    from collections.abc import Mapping

    from seraph_validator.core.diagnostics import Diagnostic, Route
    from seraph_validator.core.schema.model import SchemaError


class Source:
    def __init__(self, path: str) -> None:
        self.path = path
        self.document = Document(Text(path, ""), "yaml", None, Node(0, 0), [])
        """Empty until the file is parsed, and if it cannot be."""
        self.diagnostics: list[Diagnostic] = []
        self.loads = True
        self.reported = ReportedErrors()

    @property
    def fields(self) -> Fields:
        return as_mapping(self.document.value)

    def refuse(
        self, diagnostic: Diagnostic, code: str | None, details: Mapping[str, Any] | None = None, *, mark: bool = True
    ) -> None:
        """Record a problem that keeps Seraph from loading the file. `code` is its validator's name for it.

        Unless `mark` is false, other rules then leave the value at its place alone.
        """
        self.loads = False
        self.diagnostics.append(diagnostic.with_upstream(code, details))
        if mark:
            self.reported.mark(diagnostic.place.route or ())

    def remark(self, diagnostic: Diagnostic) -> None:
        """Record a problem that Seraph's loader passes over. A mere warning must not keep an error from being found."""
        self.diagnostics.append(diagnostic)
        if diagnostic.place.route and diagnostic.is_error:
            self.reported.mark(diagnostic.place.route)

    def blame(self, route: Route, code: str | None) -> bool:
        """Refuse the file for the mistake already reported at `route`, such as a misspelt key. False if none was."""
        if not self.reported.touches(*route):
            return False
        if self.loads and self.diagnostics:
            near = (i for i, entry in enumerate(self.diagnostics) if route[0] in (entry.place.route or ()))
            hinted = (i for i, entry in enumerate(self.diagnostics) if f"`{route[0]}`" in entry.hint)
            index = next(near, next(hinted, 0))
            self.diagnostics[index] = self.diagnostics[index]._replace(upstream=code)
            self.loads = False
        return True

    def mark_meant_key(self, error: SchemaError) -> None:
        """A misspelt key also explains whatever follows from the lack of the key that was meant."""
        self.reported.mark(error.route)
        if error.keyword in ("stray", "additionalProperties"):
            self.reported.mark((*error.route[:-1], meant_key(error)))


def meant_key(error: SchemaError) -> str | None:
    """The key that an unknown one resembles, or is the end of: `boundaries` for `execution_boundaries`."""
    key, known = str(error.route[-1]), Vocabulary(error.schema.get("properties", ()))
    return known.nearest(key) or next((word for word in known.words if word.endswith(f"_{key}")), None)
