"""What a Host, or a suite that plays one, needs of this format. The conformance kit imports nothing else of it."""

import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath

from seraph_validator import pipeline
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import walk
from seraph_validator.core.wording import printable
from seraph_validator.dialects.amadeus.model import config, ranges, templates
from seraph_validator.dialects.amadeus.model.kinds import RUNNER_KINDS
from seraph_validator.dialects.amadeus.model.package import AmadeusPackage
from seraph_validator.dialects.amadeus.model.protocol import MANIFEST
from seraph_validator.dialects.amadeus.wheels.archive import Archive
from seraph_validator.dialects.amadeus.wheels.pip_rules import site_sources
from seraph_validator.dialects.ratings import ESTIMATE, tokens
from seraph_validator.options import Options, UsageError
from seraph_validator.results import PackageReport

__all__ = [
    "ESTIMATE",
    "MANIFEST",
    "RUNNER_KINDS",
    "AmadeusPackage",
    "PackageError",
    "config",
    "open_package",
    "packed_files",
    "ranges",
    "templates",
    "tokens",
    "unpack",
    "why_not_valid",
]


class PackageError(ValueError):
    """The path is not one Amadeus package that can be used."""


@contextmanager
def open_package(path: str) -> Iterator[tuple[AmadeusPackage, PackageReport]]:
    """A manifest file, package folder, source project, ZIP or wheel, with the verdict on it.

    Raises `PackageError` unless its manifest fits the schema.
    """
    with ExitStack() as stack:
        try:
            report, package, *_ = stack.enter_context(
                pipeline.open_package(path, Options(dialect="amadeus", ignore_comments=False))
            )
        except UsageError as error:
            raise PackageError(str(error)) from None
        if package is None:
            raise PackageError(why_not_valid(printable(report.path), report))
        yield package, report


def packed_files(package: AmadeusPackage) -> dict[str, str] | None:
    """For a project whose build is predicted: each file that `${package}` will hold, with its name in the project."""
    site = package.installed
    if not site.build:
        return None
    names = (name for name, kind in walk(site, site.directory) if kind == "file")
    return {name.removeprefix(f"{site.directory}/"): site.source(name) for name in names}


def why_not_valid(name: str, report: PackageReport) -> str:
    errors = [f"{each.message} ({each.rule})" for each in report.findings if each.severity == "error"]
    return f"{name} is not valid: {'; '.join(errors)}"


def unpack(file: Path, destination: Path, below: str = "") -> None:
    """Unpack a wheel, or the part of a ZIP `below` a folder, less its links and whatever would land outside.

    Raises `OSError`.
    """
    try:
        with Archive(str(file)) as archive:
            for placed, source in site_sources(archive).items():
                member, path = archive.member(source.name), PurePosixPath(placed)
                if member.kind == "file" and path.is_relative_to(below):
                    target = destination / path.relative_to(below)
                    if target.is_relative_to(destination):
                        target.parent.mkdir(parents=True, exist_ok=True)
                        with target.open("wb") as stream:
                            stream.writelines(archive.chunks(member))
                        target.chmod(0o755 if member.info.external_attr >> 16 & stat.S_IXUSR else 0o644)
    except ReadError as error:
        raise OSError(str(error)) from None
