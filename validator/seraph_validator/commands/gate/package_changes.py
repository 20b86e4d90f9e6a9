"""What happened to each package since the base."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from seraph_validator.commands.diff import Change, compare
from seraph_validator.commands.diff.policy import Policy
from seraph_validator.commands.gate.coverage import JudgedPackage, is_within
from seraph_validator.commands.gate.repository import Checkout
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.description import Description

UNREADABLE = "The package cannot be read, so what it asks for is not known."


class PackageChange(NamedTuple):
    name: str
    """Its manifest or archive, from the repository root."""
    origin: str | None
    """Where it lay before it was moved."""
    change: Change | None
    """None if the package cannot be read."""
    escalations: tuple[str, ...]


def package_changes(
    old: Sequence[JudgedPackage], new: Sequence[JudgedPackage], changed: Sequence[str], policy: Policy
) -> list[PackageChange]:
    """The packages that were changed, moved, added or removed. Those that ask for more come first."""
    touched = {folder.as_posix() for name in changed for folder in (Path(name), *Path(name).parents)}
    found = (_change(before, after, touched, policy) for before, after in _pairs(old, new))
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
    by_identity = {_identity(package): package for package in old if package.result.summary.id}
    paired = set()
    for after in {_name(package): package for package in new}.values():
        before = by_name.get(_name(after))
        if before is None or after.result.summary.id not in (None, before.result.summary.id):
            before = by_identity.get(_identity(after))
        paired.add(before and _name(before))
        yield before, after
    yield from ((before, None) for name, before in by_name.items() if name not in paired and _described(before))


def _name(package: JudgedPackage) -> str:
    return package.name or package.report.manifest or package.report.path


def _identity(package: JudgedPackage) -> tuple[str, str | None, bool]:
    """A project and its wheel may lie side by side."""
    return package.result.location.dialect, package.result.summary.id, package.result.location.is_archive


def _described(package: JudgedPackage | None) -> Description | None:
    description = package.result.description if package else None
    return description if isinstance(description, Description) else None


def _change(
    before: JudgedPackage | None, after: JudgedPackage | None, touched: set[str], policy: Policy
) -> PackageChange | None:
    old, new = _described(before), _described(after)
    if after is None:
        return before and PackageChange(_name(before), None, compare(old, None), ())
    name = _name(after)
    origin = _name(before) if before and _name(before) != name else None
    own = name if after.result.location.is_archive else posixpath.dirname(name) or "."
    is_touched = before is None or origin is not None or own in touched
    comments = tuple(_new_ignore_comments(before, after))
    if new is None:
        if not old and (after.result.summary.is_foreign or not is_touched):
            return None
        # Usually it has failed already. If the settings let it pass, it must not pass for harmless too.
        return PackageChange(name, origin, None, (UNREADABLE, *comments) if after.report.ok else comments)
    # A version that no host could load was granted nothing.
    change = compare(old, new, policy=policy)
    escalations = (*change.escalations, *_lost_sight(old, new), *comments)
    is_rewrapped = old is None or (old.wrapping, old.beside) != (new.wrapping, new.beside)
    if not (is_touched or is_rewrapped or escalations or change.allowed):
        return None
    change = replace(change, escalations=escalations, plan=change.plan if change.changed or origin else "update")
    return PackageChange(name, origin, change, escalations)


def _lost_sight(old: Description | None, new: Description) -> Iterator[str]:
    if old and old.wrapping[1] and not new.wrapping[1]:
        yield f"It is no longer found as a {old.wrapping[0]}, so what is built and installed with it is not known."


def _new_ignore_comments(before: JudgedPackage | None, after: JudgedPackage) -> Iterator[str]:
    """A comment is new unless the same line stood in the same file."""
    known = Counter((each.file, each.text) for each in before.result.ignore_comments) if before else Counter()
    for comment in after.result.ignore_comments:
        known[comment.file, comment.text] -= 1
        if known[comment.file, comment.text] < 0:
            place = quote(f"{comment.file}:{comment.line}", 200)
            yield f"A new comment at {place} hides {series(comment.rules, 'and')}."


def is_in_any(package: JudgedPackage, folders: Sequence[str]) -> bool:
    return any(is_within(_name(package), folder) for folder in folders)
