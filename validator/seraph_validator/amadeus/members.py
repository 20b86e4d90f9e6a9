"""Rules for the members of a ZIP or wheel: their number, size, names, types and integrity."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from seraph_validator.engine.archive import LONGEST_NAME, Archive, Member
from seraph_validator.engine.limits import MIB
from seraph_validator.engine.problems import Fault, Place, Problem
from seraph_validator.engine.wording import quote
from seraph_validator.rules import amadeus as rules
from seraph_validator.rules import archives as archive_rules

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from seraph_validator.engine.check import Check
    from seraph_validator.rules import Rule

_MAX_BYTES = 256 * MIB
_MAX_MEMBERS = 10_000
_MOST_DAMAGE_SHOWN = 10
_RELATIVE = "store every member under a plain path relative to the package"
_NOT_ON_WINDOWS = r'(?i)[<>"|?*]|(?:^|/)(?:con|prn|aux|nul|com[1-9]|lpt[1-9])(?:[./]|\Z)'
# Pattern, fault and remedy. A member is reported for the first that it matches.
_UNSAFE_NAMES = (
    (r"^[/\\]|^[A-Za-z]:", "is an absolute path", _RELATIVE),
    (r"(?:^|[/\\])\.\.(?:[/\\]|\Z)", "leads out of the archive through `..`", _RELATIVE),
    (r"\\", "uses `\\` between folders", "use a tool that writes `/`, such as `python -m zipfile -c`"),
    (r"[:\x00]", "holds `:` or NUL, which Windows cannot store", "rename it"),
    (r"//|(?:^|/)\.(?:/|\Z)|^\Z", "has an empty or `.` part", _RELATIVE),
    (r"[. ](?:/|\Z)", "has a part that ends in a dot or a space, which Windows drops", "rename it"),
    (f"(?s)^.{{{LONGEST_NAME + 1}}}", "is too long to unpack", "shorten it"),
)


def check_members(check: Check, archive: Archive, *, is_wheel: bool) -> None:
    """Raises a `Fault` for an archive too large to look into."""
    _require_bounded(archive)
    members = archive.members  # litter too: it is no content, but it is unpacked with the rest
    _check_names(check, members)
    _check_clashes(check, members)
    links, others = ([member for member in members if member.kind == kind] for kind in ("link", "other"))
    _report(check, rules.LINK_IN_PACKAGE, links, "is a link", "store a copy of what it points to")
    _report(check, archive_rules.UNSAFE_MEMBER, others, "is a device, pipe or socket", "leave it out")
    if is_wheel:
        hooks = [member for member in members if member.name.lower().endswith(".pth")]
        hint = "leave it out, or change its suffix; an editable install's wheel is not for distribution"
        _report(check, archive_rules.UNSAFE_MEMBER, hooks, "is a `.pth` file, which Python would run at start-up", hint)
    for problem in list(dict.fromkeys(_damage(archive, members)))[:_MOST_DAMAGE_SHOWN]:
        check.add(problem)


def _require_bounded(archive: Archive) -> None:
    unpacked = sum(member.info.file_size for member in archive.members)
    if archive.stored_bytes > _MAX_BYTES:
        message = f"the archive has {archive.stored_bytes:,} bytes, and the limit is 256 MiB"
    elif len(archive.members) > _MAX_MEMBERS:
        message = f"the archive has {len(archive.members):,} members, and the limit is {_MAX_MEMBERS:,}"
    elif unpacked > _MAX_BYTES:
        message = f"the archive unpacks to {unpacked:,} bytes, and the limit is 256 MiB"
    else:
        return
    raise Fault(rules.TOO_LARGE, Place(""), message, "leave out what the Host does not need; download large data later")


def _check_names(check: Check, members: Sequence[Member]) -> None:
    for pattern, fault, hint in _UNSAFE_NAMES:
        matches = re.compile(pattern).search
        unsafe = [member for member in members if matches(member.name)]
        members = [member for member in members if not matches(member.name)] if unsafe else members
        _report(check, archive_rules.UNSAFE_MEMBER, unsafe, fault, hint, is_placed=False)
    if odd := next((member for member in members if re.search(_NOT_ON_WINDOWS, member.name)), None):
        message = f"the member {quote(odd.name)} has a name that Windows cannot store"
        check.report(archive_rules.UNSAFE_MEMBER, Place(""), message, "rename it", severity="warning")


def _check_clashes(check: Check, members: Sequence[Member]) -> None:
    first: dict[str, Member] = {}
    clashes = [(m, other) for m in members if (other := first.setdefault(m.name.rstrip("/").casefold(), m)) is not m]
    if not clashes:
        parents = ((member, first.get(folder)) for member in members for folder in _folders_above(member))
        clashes = [(member, parent) for member, parent in parents if parent and parent.kind == "file" and parent.name]
    if clashes:
        member, other = clashes[0]
        fault = "is stored twice" if member.name == other.name else f"clashes with {quote(other.name)} when unpacked"
        hint = "keep one of them, or rename one: Windows and macOS ignore letter case"
        _report(check, archive_rules.MEMBER_CLASH, [member for member, _ in clashes], fault, hint)


def _folders_above(member: Member) -> Iterator[str]:
    name = member.name[:LONGEST_NAME].rstrip("/").casefold()
    return (name[: slash.start()] for slash in re.finditer("/", name))


def _damage(archive: Archive, members: Sequence[Member]) -> Iterator[Problem]:
    for member in members:
        try:
            for _ in archive.chunks(member):
                pass
        except Fault as fault:
            yield fault.problem


def _report(
    check: Check, rule: Rule, members: Sequence[Member], fault: str, hint: str, *, is_placed: bool = True
) -> None:
    """One finding for all members with one fault: a single setting of the packing tool is usually the cause."""
    if members:
        more = f" (and {len(members) - 1:,} more like it)" if members[1:] else ""
        is_inside = is_placed and ".." not in members[0].path.split("/")
        check.report(
            rule,
            Place(members[0].path if is_inside else ""),
            f"the member {quote(members[0].name)} {fault}{more}",
            hint,
        )
