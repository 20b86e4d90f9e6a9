"""What happened to each package since the base."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from seraph_validator.commands.diff import Change, Notice, compare, relation
from seraph_validator.commands.diff.policy import Policy
from seraph_validator.commands.gate.coverage import JudgedPackage, is_within
from seraph_validator.commands.gate.repository import Checkout
from seraph_validator.core.files import join
from seraph_validator.core.wording import quote
from seraph_validator.dialects.description import Description
from seraph_validator.options import Filters

_Identity = tuple[str, str | None, bool]
UNREADABLE = "The package cannot be read, so what it asks for is not known. `seraph-kit inspect` says why."
_WAS_UNREADABLE = Notice("base-unreadable", "It could not be read at the base, so all that it asks for counts as new.")


class PackageChange(NamedTuple):
    name: str
    """Its manifest or archive, from the repository root."""
    origin: str | None
    """Where it lay before it was moved, or the package of the same id that it is compared with."""
    change: Change | None
    """None if the package cannot be read."""
    escalations: tuple[str, ...]


class Governing(NamedTuple):
    """The settings by which a change is judged, applied to the work tree at `root`."""

    root: Path
    policy: Policy
    filters: Filters | None


def package_changes(
    old: Sequence[JudgedPackage], new: Sequence[JudgedPackage], changed: Sequence[str], governing: Governing
) -> list[PackageChange]:
    """The packages that were changed, moved, added or removed. Those that ask for more come first."""
    touched = {folder.as_posix() for name in changed for folder in (Path(name), *Path(name).parents)}
    found = (_change(before, after, touched, governing) for before, after in _pairs(old, new))
    return sorted(filter(None, found), key=lambda each: (not each.escalations, each.name))


def is_reached_as_before(package: JudgedPackage, checkout: Checkout, changed: Sequence[str]) -> bool:
    """For a package outside the repository: whether the change leaves every link on the way to it alone."""
    path = Path(os.path.abspath(package.result.location.root))
    steps = ((checkout.name_of(step.parent), step.name) for step in (path, *path.parents))
    return not any(posixpath.normpath(f"{folder}/{name}") in changed for folder, name in steps if folder)


def _pairs(
    old: Sequence[JudgedPackage], new: Sequence[JudgedPackage]
) -> Iterator[tuple[JudgedPackage | None, JudgedPackage | None]]:
    """A host knows a package by its id, so a move is an update, and a new id at the old path is a new package."""
    by_name = {_name(package): package for package in old}
    by_identity: dict[_Identity, JudgedPackage] = {}
    for package in (package for package in old if package.result.summary.id):
        # What an earlier version had, and the latest gave up, must be asked for again.
        if _is_later(package, by_identity.setdefault(_identity(package), package)):
            by_identity[_identity(package)] = package
    paired = set()
    for after in {_name(package): package for package in new}.values():
        before = by_name.get(_name(after))
        if before is None or after.result.summary.id not in (None, before.result.summary.id):
            before = by_identity.get(_identity(after))
        paired.add(before and _name(before))
        yield before, after
    yield from ((before, None) for name, before in by_name.items() if name not in paired and _described(before))


def _is_later(package: JudgedPackage, other: JudgedPackage) -> bool:
    old, new = (each.result.summary.version or "" for each in (other, package))
    return relation(old, new, package.result.location.dialect) == "upgrade"


def _name(package: JudgedPackage) -> str:
    return package.name or package.report.manifest or package.report.path


def _identity(package: JudgedPackage) -> _Identity:
    """A project and its wheel may lie side by side."""
    return package.result.location.dialect, package.result.summary.id, package.result.location.is_archive


def _described(package: JudgedPackage | None) -> Description | None:
    description = package.result.description if package else None
    return description if isinstance(description, Description) else None


def _change(
    before: JudgedPackage | None, after: JudgedPackage | None, touched: set[str], governing: Governing
) -> PackageChange | None:
    old, new = _described(before), _described(after)
    if after is None:
        return before and PackageChange(_name(before), None, compare(old, None), ())
    name = _name(after)
    origin = _name(before) if before and _name(before) != name else None
    own = name if after.result.location.is_archive else posixpath.dirname(name) or "."
    is_touched = before is None or origin is not None or own in touched
    hiding = tuple(_new_ignore_comments(before, after))
    if before and origin:
        hiding += tuple(dict.fromkeys(_hidden_by_moving(before, after, governing)))
    if new is None:
        if not old and (after.result.summary.is_foreign or not is_touched):
            return None
        # Usually it has failed already. If the settings let it pass, it must not pass for harmless too.
        return PackageChange(name, origin, None, (UNREADABLE, *hiding) if after.report.ok else hiding)
    # A version that no host could load was granted nothing.
    change = compare(old, new, [_WAS_UNREADABLE] if before and not old else [], governing.policy)
    escalations = (*change.escalations, *_lost_sight(old, new), *hiding)
    is_rewrapped = old is None or (old.wrapping, old.beside) != (new.wrapping, new.beside)
    if not (is_touched or is_rewrapped or escalations or change.allowed):
        return None
    change = replace(change, escalations=escalations, plan=change.plan if change.changed or origin else "update")
    return PackageChange(name, origin, change, escalations)


def _lost_sight(old: Description | None, new: Description) -> Iterator[str]:
    if old and old.wrapping[1] and not new.wrapping[1]:
        yield f"It is no longer found as a {old.wrapping[0]}, so what is built and installed with it is not known."


def _hidden_by_moving(before: JudgedPackage, after: JudgedPackage, governing: Governing) -> Iterator[str]:
    """The settings may ignore findings by their path."""
    old_root = governing.root / _name(before).removesuffix(before.result.location.manifest)
    for error in (each for each in after.result.findings if each.severity == "error"):
        unmoved = replace(error, file=str(old_root / os.path.relpath(error.file, after.result.location.root)))
        if governing.filters and governing.filters.severity(unmoved) and not governing.filters.severity(error):
            yield f"It moves to a path at which the settings hide its error {quote(error.rule)}."


def _new_ignore_comments(before: JudgedPackage | None, after: JudgedPackage) -> Iterator[str]:
    """A comment is new unless it stood on the same line of YAML, under the same keys. Its reason may change."""
    old = list(_ignores(before)) if before else []
    lines = Counter((each.file, each.rule, each.source) for each in old)
    for new in _ignores(after):
        lines[new.file, new.rule, new.source] -= 1
        # The base is judged by the default profile, under which a comment may hide nothing.
        keys = {key for each in old if (each.file, each.rule) == (new.file, new.rule) for key in each.keys}
        if lines[new.file, new.rule, new.source] < 0 or (keys and not new.keys <= keys):
            yield f"A new comment at {quote(f'{new.file}:{new.line}', 200)} hides {quote(new.rule)}."


class _Ignore(NamedTuple):
    """One rule of an ignore comment."""

    file: str
    line: int
    rule: str
    source: str
    """The line without the comment."""
    keys: set[tuple[str, ...]]
    """Those that lead to each finding that it hides."""


def _ignores(package: JudgedPackage) -> Iterator[_Ignore]:
    for file, line, rules, text in package.result.ignore_comments:
        place = join(package.result.location.root, file), line
        found = [each for each in package.result.findings if (each.file, each.line) == place]
        for rule in rules:
            keys = {each.identity[1:2] for each in found if each.rule == rule}
            yield _Ignore(file, line, rule, text.rpartition("seraph-kit:")[0].rstrip("# \t"), keys)


def is_in_any(package: JudgedPackage, folders: Sequence[str]) -> bool:
    return any(is_within(_name(package), folder) for folder in folders)
