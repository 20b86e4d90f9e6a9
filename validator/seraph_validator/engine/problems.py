"""A mistake as a rule states it, before it has a line, a column and a code frame."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from seraph_validator.engine.fixes import Fix
    from seraph_validator.results import Severity
    from seraph_validator.rules import Rule

Route = tuple[Hashable, ...]
"""The keys and indexes that lead to a value."""


class Place(NamedTuple):
    """A file of the package (`""` for the package itself) and, if known, offsets into its `Text.content`."""

    file: str
    start: int | None = None
    end: int | None = None
    route: Route | None = None


class Problem(NamedTuple):
    rule: Rule
    place: Place
    message: str
    hint: str
    fix: Fix | None = None
    severity: Severity | None = None
    """Overrides the rule's usual severity."""


class Fault(Exception):
    """A problem that ends the reading of one file."""

    def __init__(self, rule: Rule, place: Place, message: str, hint: str, fix: Fix | None = None) -> None:
        super().__init__(message)
        self.problem = Problem(rule, place, message, hint, fix)
