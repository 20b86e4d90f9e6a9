"""The file on which an editor shows each finding."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import is_file
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.options import Options
from seraph_validator.pipeline import PackageResult
from seraph_validator.results import Finding, PackageReport


class Problem(NamedTuple):
    path: str
    """The real path of the file that shows it."""
    finding: Finding
    location: PackageLocation | None = None
    is_moved: bool = False
    """Whether the finding is about something that no editor opens: a folder, a missing file, an archive's member."""


def problems_in(
    report: PackageReport, result: PackageResult | None, options: Options, settings_file: str | None
) -> Iterator[Problem]:
    """Paths start from the working directory."""
    if result and result.summary.is_foreign:
        return
    location = result.location if result else None
    for finding in report.findings:
        # A folder without packages is no mistake in an editor, but a path in the settings that leads nowhere is.
        if finding.rule == common.NO_PACKAGE.id and os.path.lexists(finding.file):
            continue
        if is_file(finding.file, options.unsaved) and (finding.line or not os.path.islink(finding.file)):
            yield Problem(os.path.realpath(finding.file), finding, location)
        else:
            instead = finding.archive or report.manifest or settings_file or finding.file
            yield Problem(os.path.realpath(instead), finding, location, is_moved=True)
