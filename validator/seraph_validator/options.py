"""How a run is to judge."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from seraph_validator.results import Finding, Severity

NEWEST_SERAPH = "2026.6.30"


class UsageError(ValueError):
    """An option, setting or argument is wrong. The message says which, and what to do."""


class Filters(Protocol):
    """What a repository's settings leave out of a search, and how they grade findings."""

    def excludes(self, path: str) -> bool:
        """Whether a search leaves out this folder or file."""

    def severity(self, finding: Finding) -> Severity | None:
        """The severity to report, or None to suppress the finding."""


class Options(NamedTuple):
    profile: str = "runtime"
    dialect: str | None = None
    seraph_version: str = NEWEST_SERAPH
    installed: tuple[str, ...] = ()
    strict: bool = False
    filters: Filters | None = None
    package_prompt_budget: int | None = None
    tree_prompt_budget: int | None = None

    @property
    def reference(self) -> bool:
        """Whether only the verdict of the format's own validator is wanted."""
        return self.profile == "reference"
