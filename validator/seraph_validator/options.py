"""How a run is to judge."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from seraph_validator.results import BaselineEntry, Finding, Severity

DEFAULT_SERAPH = "2026.6.30"
"""The newest release of Seraph that could be run whole, and so the default."""


class UsageError(ValueError):
    """An option, setting or argument is wrong. The message says which, and what to do."""


class Filters(Protocol):
    """What a repository's settings leave out of a search, and how they grade findings."""

    def excludes(self, path: str) -> bool:
        """Whether a search leaves out this folder or file."""

    def severity(self, finding: Finding) -> Severity | None:
        """The severity to report, or None to suppress the finding."""


class Baseline(NamedTuple):
    """Known findings, which are not to be reported."""

    file: str
    """As findings show it."""
    folder: str
    """The real path from which its entries' paths start."""
    entries: Counter[BaselineEntry]
    written: Mapping[BaselineEntry, Sequence[tuple[int | None, str]]]
    """The line and the message of each entry, as often as the file has it."""
    profile: str
    """The profile under which it was written."""
    reports_unused: bool = True
    trees: Mapping[BaselineEntry, str] = {}
    """For a finding that depends on other packages, the path that was being validated."""


class Options(NamedTuple):
    profile: str = "runtime"
    dialect: str | None = None
    seraph_version: str | None = None
    """None when no version was named."""
    installed: tuple[str, ...] = ()
    strict: bool = False
    filters: Filters | None = None
    package_prompt_budget: int | None = None
    tree_prompt_budget: int | None = None
    baseline: Baseline | None = None
    ignore_comments: bool = True
    """Whether a package's own comments may hide its findings. They never do under the reference profile."""
    is_tracked: Callable[[str], bool] | None = None
    """If given, a file or folder that it denies counts as absent."""
    unsaved: Mapping[str, bytes] = {}
    """What an editor holds in place of files on disk, or beside them, by real path."""

    @property
    def reference(self) -> bool:
        """Whether only the verdict of the format's own validator is wanted."""
        return self.profile == "reference"
