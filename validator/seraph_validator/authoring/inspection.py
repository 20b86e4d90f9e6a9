"""The packages at a path, each with its description and the validator's verdict."""

from __future__ import annotations

import os
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from seraph_validator.engine.wording import quote, series
from seraph_validator.options import UsageError
from seraph_validator.reporters.text import location
from seraph_validator.rules.seraph_packages import FOREIGN_MANIFEST
from seraph_validator.run import Spread, validate_targets
from seraph_validator.search import search

if TYPE_CHECKING:
    from collections.abc import Sequence

    from seraph_validator.authoring.description import Description, Part
    from seraph_validator.engine.dialect import Candidate
    from seraph_validator.options import Options
    from seraph_validator.results import PackageReport


class Describer(Protocol):
    """A dialect's module in this package. Both functions give None when the manifest is unusable."""

    def parts(self, candidate: Candidate) -> tuple[Part, ...] | None: ...

    def describe(self, candidate: Candidate) -> Description | None: ...


class Inspected(NamedTuple):
    verdict: PackageReport
    description: Description | None
    obstacle: str = ""
    """Why there is no description."""

    @property
    def errors(self) -> int:
        return sum(finding.severity == "error" for finding in self.verdict.findings)

    @property
    def is_foreign(self) -> bool:
        """Whether this is some other program's `manifest.yaml`."""
        return any(finding.rule == FOREIGN_MANIFEST.id for finding in self.verdict.findings)


def describer(dialect: str) -> Describer:
    return cast("Describer", import_module(f"seraph_validator.authoring.{dialect}_description"))


def inspect(targets: Sequence[str], options: Options, spread: Spread = map) -> list[Inspected]:
    report = validate_targets(targets, options, spread)
    found = {
        (target, dialect, candidate.root): candidate
        for target in targets
        for dialect, candidate in search(target, options).packages
    }

    return [_inspected(each, found.get((each.target, each.dialect or "", each.path))) for each in report.packages]


def _inspected(verdict: PackageReport, candidate: Candidate | None) -> Inspected:
    try:
        if verdict.dialect and candidate and (description := describer(verdict.dialect).describe(candidate)):
            return Inspected(verdict, description)
    except OSError as error:
        # Digests cover files that validation has no reason to open.
        return Inspected(verdict, None, f"{quote(error.filename or verdict.path, 200)}: {error.strerror}")
    first = min(verdict.findings, key=lambda finding: finding.severity != "error", default=None)
    return Inspected(verdict, None, f"{location(first)}: {first.message}" if first else "its files cannot be read")


def inspect_one(path: str, options: Options) -> Inspected:
    """Raises `UsageError` unless the path holds exactly one package that can be described."""
    found = inspect([path], options)
    packages = [each for each in found if not each.is_foreign] or found
    # A project's own wheels, in `dist`, do not make it ambiguous.
    packages = [each for each in packages if os.path.isdir(each.verdict.path)] or packages
    if len(packages) > 1:
        paths = series((each.verdict.path for each in packages), "and", most=3)
        raise UsageError(f"{quote(path, 200)} holds more than one package ({paths}): name one of them")
    if packages[0].description is None:
        raise UsageError(f"cannot read a package at {quote(path, 200)}\n{packages[0].obstacle}")
    return packages[0]
