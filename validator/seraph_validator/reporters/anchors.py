"""Pins each finding to a line of a file, named from the repository root, as code hosts require."""

import os
from pathlib import PurePath
from typing import NamedTuple

from seraph_validator.core.files.paths import repository_root
from seraph_validator.reporters.text import location
from seraph_validator.results import Finding, PackageReport, Report

_GRAVEST_FIRST = ("error", "warning", "note")


class Anchor(NamedTuple):
    finding: Finding
    file: str
    """The file that is pointed at, from the working directory."""
    path: PurePath
    """Absolute only for a file that is in no repository and not below the working directory."""
    message: str
    """The finding's message, led by its own place if that could not be pointed at."""
    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 2


def anchors(report: Report) -> list[Anchor]:
    """Errors come first, since a code host shows only so many."""
    found = [_anchor(package, finding) for package in report.packages for finding in package.findings]
    return sorted(found, key=lambda anchor: _GRAVEST_FIRST.index(anchor.finding.severity))


def _anchor(package: PackageReport, finding: Finding) -> Anchor:
    if finding.archive or not finding.line:
        file = finding.archive or package.manifest or finding.file
        message = finding.message if file == finding.file else f"{location(finding)}: {finding.message}"
        return Anchor(finding, file, from_repository_root(file), message)
    start = (finding.line, finding.column or 1)
    end = max((finding.end_line or 0, finding.end_column or 1), (start[0], start[1] + 1))
    return Anchor(finding, finding.file, from_repository_root(finding.file), finding.message, *start, *end)


def from_repository_root(file: str) -> PurePath:
    path, here = PurePath(os.path.realpath(file)), os.getcwd()
    # The working directory's repository comes first, since the file's nearest one may be a submodule.
    roots = (repository_root(here), repository_root(str(path)), os.environ.get("GITHUB_WORKSPACE"), here)
    for root in map(os.path.realpath, filter(None, roots)):
        if path.is_relative_to(root):
            return path.relative_to(root)
    return path
