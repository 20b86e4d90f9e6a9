"""What the engine asks of a package format."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from collections.abc import Sequence

    from seraph_validator.engine.check import Check
    from seraph_validator.engine.discovery import Survey
    from seraph_validator.options import Options


class Candidate(NamedTuple):
    """A package to check."""

    root: str
    """Its folder or archive, as findings show it."""
    manifest: str
    """Relative to `root`; empty while an archive is unopened."""
    context: Any = None
    """Whatever `find` wants to tell `check`. It must pickle."""


class Summary(NamedTuple):
    """What is kept of a package once its files are closed."""

    id: str | None = None
    version: str | None = None
    name: str | None = None
    manifest: str | None = None
    """Replaces the candidate's, once known."""
    facts: Any = None
    """What `relate` needs. It must pickle, and be small: a tree may hold 10,000 packages."""
    is_foreign: bool = False
    """The file has a manifest's name, but belongs to some other program."""


class Peer(NamedTuple):
    candidate: Candidate
    summary: Summary
    check: Check
    """Takes further findings. It reads a file again only to show one."""
    installed: bool
    """Named by `--installed`: it supplies names, and is not reported on."""
    has_real_neighbour: bool = False
    """Whether its target holds a package, of any dialect, that is not foreign."""


class Dialect(Protocol):
    """A module with these three functions."""

    def find(self, survey: Survey, options: Options) -> list[Candidate]:
        """The packages among this dialect's sightings, in order. Any it passes over go into `survey.skipped`."""

    def check(self, candidate: Candidate, check: Check) -> Summary:
        """Judge one package by itself. This may run in another process."""

    def relate(self, peers: Sequence[Peer], options: Options) -> None:
        """Judge the packages of one target together: references and clashes."""
