"""The context in which one package is checked: its files, the options, and what was found."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from seraph_validator.engine import limits
from seraph_validator.engine.files import Files, open_files
from seraph_validator.engine.problems import Place, Problem
from seraph_validator.engine.text import Text, decode
from seraph_validator.rules import common

if TYPE_CHECKING:
    from collections.abc import Mapping

    from seraph_validator.engine.fixes import Fix
    from seraph_validator.engine.lookalikes import Lookalikes
    from seraph_validator.options import Options
    from seraph_validator.results import Finding, Severity
    from seraph_validator.rules import Rule


class Entry(NamedTuple):
    problem: Problem
    upstream: str | None
    """The code that the format's own validator gives, or None if it says nothing."""
    details: Mapping[str, object] | None


class Check:
    def __init__(self, root: str, options: Options) -> None:
        self.root = root
        self.options = options
        self.entries: list[Entry] = []
        self.secrets: set[str] = set()
        self.texts: dict[str, Text] = {}

    @cached_property
    def files(self) -> Files:
        """Raises a `Fault` for an archive that cannot be opened."""
        return (self.options.open_files or open_files)(self.root)

    @cached_property
    def lookalikes(self) -> Lookalikes:
        from seraph_validator.engine.lookalikes import Lookalikes

        return Lookalikes(self.files)

    def text(self, name: str, limit: int = limits.FILE_BYTES) -> Text:
        """Raises a `Fault` for a file that is missing, unreadable, too large or not UTF-8."""
        if name not in self.texts:
            self.texts[name] = decode(name, self.files.read(name, limit))
        return self.texts[name]

    def report(
        self,
        rule: Rule,
        place: Place,
        message: str,
        hint: str,
        *,
        upstream: str | None = None,
        details: Mapping[str, object] | None = None,
        fix: Fix | None = None,
        severity: Severity | None = None,
    ) -> None:
        self.add(Problem(rule, place, message, hint, fix, severity), upstream, details)

    def add(self, problem: Problem, upstream: str | None = None, details: Mapping[str, object] | None = None) -> None:
        """Under the reference profile only what upstream says is kept, and what kept us from judging."""
        if upstream or not self.options.reference or problem.rule in (common.LIMIT_EXCEEDED, common.INTERNAL_ERROR):
            self.entries.append(Entry(problem, upstream, details))

    def conceal(self, secret: str) -> None:
        """Keep a value out of every message and code frame of this package."""
        self.secrets.add(secret)

    def findings(self) -> list[Finding]:
        if not self.entries:
            return []
        from seraph_validator.engine.findings import resolve

        return resolve(self)

    def close(self) -> None:
        if close := getattr(vars(self).get("files"), "close", None):
            close()
