"""Validate Seraph and Amadeus extension packages."""

from collections.abc import Iterable
from os import PathLike

from seraph_validator.options import Options, UsageError
from seraph_validator.results import Finding, PackageReport, Report, Severity
from seraph_validator.version import __version__

__all__ = ["Finding", "PackageReport", "Report", "Severity", "UsageError", "__version__", "validate"]


def validate(
    path: str | PathLike[str],
    profile: str = "runtime",
    *,
    dialect: str | None = None,
    seraph_version: str | None = None,
    installed: str | PathLike[str] | Iterable[str | PathLike[str]] = (),
    strict: bool = False,
) -> Report:
    """Judge a manifest, a package folder, a tree of packages, a ZIP or a wheel.

    Whatever is wrong with the packages comes back as findings. Only a wrong argument raises `UsageError`.
    Settings files are not read.
    """
    import os

    from seraph_validator.pipeline import validate_targets

    alongside = [installed] if isinstance(installed, str | os.PathLike) else installed
    options = Options(profile, dialect, seraph_version, tuple(os.fspath(other) for other in alongside), strict)
    return validate_targets([os.fspath(path)], options)
