"""The packages at a path, each with its description and the validator's verdict."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from seraph_validator.engine.wording import quote, series
from seraph_validator.options import UsageError
from seraph_validator.reporters.text import location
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

    @property
    def errors(self) -> int:
        return sum(finding.severity == "error" for finding in self.verdict.findings)

    @property
    def obstacle(self) -> str:
        """Why there is no description."""
        findings = sorted(self.verdict.findings, key=lambda finding: finding.severity != "error")
        return f"{location(findings[0])}: {findings[0].message}" if findings else "its manifest cannot be read"


def describer(dialect: str) -> Describer:
    return cast("Describer", import_module(f"seraph_validator.authoring.{dialect}_description"))


def inspect(targets: Sequence[str], options: Options, spread: Spread = map) -> list[Inspected]:
    report = validate_targets(targets, options, spread)
    found = {
        (target, dialect, candidate.root): candidate
        for target in targets
        for dialect, candidate in search(target, options).packages
    }

    def describe(package: PackageReport) -> Description | None:
        candidate = package.dialect and found.get((package.target, package.dialect, package.path))
        return describer(package.dialect).describe(candidate) if package.dialect and candidate else None

    return [Inspected(package, describe(package)) for package in report.packages]


def inspect_one(path: str, options: Options) -> Inspected:
    """Raises `UsageError` unless the path holds exactly one package that can be described."""
    found = inspect([path], options)
    # Another program's `manifest.yaml` passes, and has no description.
    packages = [each for each in found if each.description or not each.verdict.ok] or found
    if len(packages) > 1:
        paths = series((each.verdict.path for each in packages), "and", most=3)
        raise UsageError(f"{quote(path, 200)} holds more than one package ({paths}): name one of them")
    if packages[0].description is None:
        raise UsageError(f"cannot read a package at {quote(path, 200)}\n{packages[0].obstacle}")
    return packages[0]
