"""The packages at a path, each with its description and the validator's verdict."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.description import Description
from seraph_validator.options import Options, UsageError
from seraph_validator.pipeline import Map, PackageResult, check_targets
from seraph_validator.reporters.text import location
from seraph_validator.results import PackageReport


class Inspected(NamedTuple):
    verdict: PackageReport
    description: Description | None
    reason: str = ""
    """Why there is no description."""
    is_foreign: bool = False
    """Whether the manifest belongs to some other program."""

    @property
    def errors(self) -> int:
        return sum(finding.severity == "error" for finding in self.verdict.findings)


def inspect(targets: Sequence[str], options: Options, map_packages: Map = map) -> list[Inspected]:
    if options.baseline:
        options = options._replace(baseline=options.baseline._replace(reports_unused=False))
    report, results = check_targets(targets, options, map_packages, describe=True)
    return list(map(_inspected, report.packages, results))


def _inspected(verdict: PackageReport, result: PackageResult | None) -> Inspected:
    description = result.description if result else None
    if isinstance(description, Description):
        return Inspected(verdict, description)
    # The error that is in the way may be a hidden one.
    findings = [*verdict.findings, *(result.findings if result else ())]
    first = min(findings, key=lambda finding: finding.severity != "error", default=None)
    reason = description or (f"{location(first)}: {first.message}" if first else "its files cannot be read")
    return Inspected(verdict, None, reason, is_foreign=result is not None and result.summary.is_foreign)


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
        raise UsageError(f"cannot read a package at {quote(path, 200)}\n{packages[0].reason}")
    return packages[0]
