"""The rule catalogue. Every `Rule` constant in a module of this package belongs to it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Mapping

    from seraph_validator.results import Severity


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
