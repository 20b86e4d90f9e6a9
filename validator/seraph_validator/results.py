"""What a validation returns. Reporters see nothing else."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning", "note"]


class Replace(NamedTuple):
    """Put `text` between two offsets into the file's `Text.content`."""

    file: str
    start: int
    end: int
    text: str
    summary: str


class Declare(NamedTuple):
    """Make a YAML or JSON file hold a value at `route`. Missing keys are created."""

    file: str
    route: tuple[str, ...]
    value: Any
    """A tuple stands for items of a list. Anything else takes the place of what is there."""
    summary: str
    adds_files: bool = False
    """Whether the items are files that the host will load from then on."""


class DropByteOrderMark(NamedTuple):
    file: str
    summary: str = "dropped the byte-order mark"


Fix = Replace | Declare | DropByteOrderMark
"""An edit, as data. `file` is relative to the package, and `--fix` prints `summary`."""


class Respell(NamedTuple):
    """Within the text that a finding marks, `written` should probably be `meant`. Neither is quoted or escaped."""

    written: str
    meant: str


Guess = Respell | Fix
"""An edit that only the author can confirm. An editor offers it, and `--fix` never makes it."""


class Excerpt(NamedTuple):
    """A finding's source line, cut at the marked text. Secrets are masked and long lines clipped."""

    before: str
    marked: str
    after: str


class Skipped(NamedTuple):
    """A path that the search for packages passed over."""

    path: str
    reason: str


class IgnoreComment(NamedTuple):
    """A line that ends in `# seraph-kit: ignore[RULE, ...]`."""

    file: str
    """Relative to the package."""
    line: int
    rules: tuple[str, ...]
    text: str
    """The whole line, stripped, with secrets masked."""


class BaselineEntry(NamedTuple):
    """A known finding. `file` starts from the baseline's folder."""

    file: str
    rule: str
    fingerprint: str


@dataclass(frozen=True)
class Finding:
    """One mistake. Lines and columns count characters from 1; `end_column` is one past the end."""

    rule: str
    severity: Severity
    message: str
    hint: str
    file: str
    line: int | None = None
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None
    pointer: str | None = None
    upstream_code: str | None = None
    archive: str | None = None
    """The ZIP or wheel that holds `file`, which then reads `ARCHIVE/MEMBER`."""
    excerpt: Excerpt | None = None
    fix: Fix | None = field(default=None, repr=False)
    upstream_details: tuple[tuple[str, object], ...] = field(default=(), repr=False)
    """What the format's own report says beside the code."""
    identity: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """What a baseline knows it by when lines move: its own severity, the keys that lead to it, and its text."""
    guess: Guess | None = field(default=None, repr=False, compare=False)
    """What the hint proposes."""


@dataclass(frozen=True)
class PackageReport:
    """The verdict on one package, or on a target that holds none."""

    target: str
    path: str
    dialect: str | None
    id: str | None
    version: str | None
    ok: bool
    findings: tuple[Finding, ...]
    name: str | None = None
    manifest: str | None = None
    suppressed: int = 0
    """Findings that the settings, the baseline or a comment hid."""
    suppressed_errors: int = 0
    """Errors that were hidden, or given a lower severity. A host still trips on them."""
    upstream_details: Mapping[str, Any] | None = field(default=None, repr=False, compare=False)
    """What the format's own report says of the package beside its findings."""


@dataclass(frozen=True)
class Report:
    """The verdict on every package of a run."""

    packages: tuple[PackageReport, ...]
    skipped: tuple[Skipped, ...] = ()

    @property
    def ok(self) -> bool:
        return bool(self.packages) and all(package.ok for package in self.packages)

    @property
    def findings(self) -> Iterator[Finding]:
        return (finding for package in self.packages for finding in package.findings)

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)
