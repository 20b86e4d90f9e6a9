"""Rules, and diagnostics: a mistake as a check states it, before it has a line, a column and a code frame."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from types import ModuleType
from typing import NamedTuple

from seraph_validator.results import Fix, Guess, Severity

Route = tuple[Hashable, ...]
"""The keys and indexes that lead to a value."""


class Rule(NamedTuple):
    id: str
    severity: Severity
    """The usual severity. A finding differs where the host's reaction does."""
    summary: str
    explanation: str
    basis: str
    example: Mapping[str, str] | str
    """Files that make the rule fire, or a sentence where files cannot show it (links, archives, sizes).

    The files are laid over the dialect's smallest sound package. A manifest replaces only the top-level keys it has.
    """
    profile: str = "runtime"
    """The profile under which the example fires."""
    dialect: str | None = None
    """The format that it belongs to; None for a rule that all share."""


class Place(NamedTuple):
    """A file of the package (`""` for the package itself) and, if known, offsets into its `Text.content`."""

    file: str
    start: int | None = None
    end: int | None = None
    route: Route | None = None


class Proposal(str):
    """A hint that also holds what it proposes. It goes wherever a hint goes, and rewording it drops the guess."""

    guess: Guess | None

    def __new__(cls, hint: str, guess: Guess | None = None) -> Proposal:
        proposal = super().__new__(cls, hint)
        proposal.guess = guess
        return proposal


def reworded(hint: str, wording: str) -> str:
    """Other words for a hint, which keep its guess."""
    return Proposal(wording, hint.guess) if isinstance(hint, Proposal) else wording


class Diagnostic(NamedTuple):
    rule: Rule
    place: Place
    message: str
    hint: str
    fix: Fix | None = None
    severity: Severity | None = None
    """Overrides the rule's usual severity."""
    upstream: str | None = None
    """The code that the format's own validator gives, or None if it says nothing."""
    details: Mapping[str, object] | None = None
    """What the format's own report says beside that code."""

    @property
    def is_error(self) -> bool:
        return bool(self.upstream) or (self.severity or self.rule.severity) == "error"

    def with_upstream(self, code: str | None, details: Mapping[str, object] | None = None) -> Diagnostic:
        return self._replace(upstream=code, details=details)


class ReadError(Exception):
    """A mistake that ends the reading of one file."""

    def __init__(self, rule: Rule, place: Place, message: str, hint: str, fix: Fix | None = None) -> None:
        super().__init__(message)
        self.diagnostic = Diagnostic(rule, place, message, hint, fix)


def rules_in(*modules: ModuleType) -> list[Rule]:
    return [value for module in modules for value in vars(module).values() if isinstance(value, Rule)]
