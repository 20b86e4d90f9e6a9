"""What happened to each package since the base ref."""

import filecmp
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from seraph_validator.action.base import Repository
from seraph_validator.commands.diff import compare_paths
from seraph_validator.commands.diff import reports as diff_reports
from seraph_validator.core.wording import printable
from seraph_validator.options import Options, UsageError
from seraph_validator.pipeline import validate_targets
from seraph_validator.reporters.markdown_text import code, escape
from seraph_validator.results import PackageReport, Report

_UNREADABLE = "The manifest has errors, so what it asks for is not known."


class Package(NamedTuple):
    name: str
    """Its manifest or archive, from the repository root."""
    file: str
    """The same file on disk."""
    identity: tuple[str | None, str | None]
    """Dialect and id."""
    ok: bool


class Difference(NamedTuple):
    name: str
    escalations: tuple[str, ...]
    text: str
    markdown: str


def since(ref: str, targets: Sequence[str], report: Report, options: Options) -> list[Difference]:
    """The packages that were changed, moved, added or removed. Those that ask for more come first."""
    repository = Repository()
    places = [repository.relative(target) for target in targets]
    folders = [place if (repository.root / place).is_dir() else place.parent for place in places]
    new = _packages(report.packages, repository.root)
    plain = options._replace(filters=None)
    with tempfile.TemporaryDirectory(prefix="seraph-kit-") as scratch:
        tree = repository.export(ref, folders, Path(scratch).resolve())
        old = _packages(validate_targets([str(tree / place) for place in places], plain).packages, tree)
        if filters := options.filters:
            old = [package for package in old if not filters.excludes(str(repository.root / package.name))]
        found = [_difference(before, after, plain) for before, after in pair(old, new)]
    return sorted(filter(None, found), key=lambda difference: (not difference.escalations, difference.name))


def _packages(reports: Iterable[PackageReport], root: Path) -> list[Package]:
    found = {}
    for report in reports:
        if report.manifest:
            file = Path(os.path.realpath(report.path if os.path.isfile(report.path) else report.manifest))
            name = (file.relative_to(root) if file.is_relative_to(root) else file).as_posix()
            found[name] = Package(name, str(file), (report.dialect, report.id), report.ok)
    return list(found.values())


def pair(old: Sequence[Package], new: Sequence[Package]) -> Iterator[tuple[Package | None, Package | None]]:
    """A host knows a package by its id, so a move is an update, and a new id at the old path is a new package."""
    by_name = {package.name: package for package in old}
    by_identity = {package.identity: package for package in old if package.identity[1]}
    paired = set()
    for after in new:
        before = by_name.get(after.name)
        if before is None or after.identity[1] not in (None, before.identity[1]):
            before = by_identity.get(after.identity)
        paired.add(before)
        yield before, after
    yield from ((before, None) for before in old if before not in paired and before.identity[1])


def _unreadable(package: Package) -> Difference:
    """Usually it has failed already. If the settings let it pass, it must not pass for harmless too."""
    name = printable(package.name)
    escalations = (_UNREADABLE,) if package.ok else ()
    return Difference(package.name, escalations, f"{name}\n{_UNREADABLE}", f"### {escape(name)}\n\n{_UNREADABLE}")


def _is_same_file(before: Package, after: Package) -> bool:
    with suppress(OSError):
        return filecmp.cmp(before.file, after.file, shallow=False)
    return False


def _difference(before: Package | None, after: Package | None, options: Options) -> Difference | None:
    name = next(package.name for package in (after, before) if package)
    try:
        change = compare_paths(before.file if before else None, after.file if after else None, options)
    except UsageError:
        if before and after:
            # A version that no host could load was granted nothing.
            return None if _is_same_file(before, after) else _difference(None, after, options)
        return _unreadable(after) if after else None
    origin = printable(before.name) if before and before.name != name else None
    if not change.changed and not origin:
        return None
    shown = printable(name)
    text = f"{shown}, from {origin}" if origin else shown
    markdown = code(shown) + (f", from {code(origin)}" if origin else "")
    return Difference(
        name,
        change.escalations,
        f"{text}\n{diff_reports.text(change)}",
        f"{diff_reports.markdown(change).rstrip()}\n\nAt {markdown}.",
    )
