"""Checks of a ZIP or wheel: the number, size, names, types and integrity of its members."""

import re
import zipfile
from collections.abc import Iterator, Sequence

from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError, Rule
from seraph_validator.core.limits import MIB
from seraph_validator.core.values import is_device_name
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.model.installed import SitePackages
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.rules import archives as rules
from seraph_validator.dialects.amadeus.rules.manifests import LINK_IN_PACKAGE, TOO_LARGE
from seraph_validator.dialects.amadeus.wheels.archive import LONGEST_NAME, Archive, Member

_MAX_BYTES = 256 * MIB
_MAX_MEMBERS = 10_000
_MOST_READ_ERRORS = 10
_RELATIVE = "store every member under a plain path relative to the package"
# Pattern, error and hint. A member is reported for the first that it matches.
_UNSAFE_NAMES = (
    (r"^[/\\]|^[A-Za-z]:", "is an absolute path", _RELATIVE),
    (r"(?:^|[/\\])\.\.(?:[/\\]|\Z)", "leads out of the archive through `..`", _RELATIVE),
    (r"\\", "uses `\\` between folders", "use a tool that writes `/`, such as `python -m zipfile -c`"),
    (r"[:\x00]", "holds `:` or NUL, which Windows cannot store", "rename it"),
    (r"//|(?:^|/)\.(?:/|\Z)|^\Z", "has an empty or `.` part", _RELATIVE),
    (r"[. ](?:/|\Z)", "has a part that ends in a dot or a space, which Windows drops", "rename it"),
    (f"(?s)^.{{{LONGEST_NAME + 1}}}", "is too long to unpack", "shorten it"),
)


def check_members(archive: Archive, *, is_wheel: bool) -> Iterator[Diagnostic]:
    """Raises a `ReadError` for an archive too large to look into."""
    _require_bounded(archive.stored_bytes, archive.members)
    members = archive.members  # those that are not listed too, since they are unpacked with the rest
    misnamed = [*_check_names(members), *_check_clashes(members)]
    if is_wheel:
        misnamed += _check_start_up_hooks(members)
    yield from misnamed or _check_second_names(members)
    links, others = ([member for member in members if member.kind == kind] for kind in ("link", "other"))
    yield from _one_finding(LINK_IN_PACKAGE, links, "is a link", "store a copy of what it points to")
    yield from _one_finding(rules.UNSAFE_MEMBER, others, "is a device, pipe or socket", "leave it out")
    yield from list(dict.fromkeys(_read_errors(archive)))[:_MOST_READ_ERRORS]


def check_packed_names(site: SitePackages) -> Iterator[Diagnostic]:
    """The same checks for the wheel that a project will build, placed at the project's files."""
    members = [Member(name, "file", zipfile.ZipInfo()) for name in site.sources]
    for member in members:
        member.info.file_size = site.size(member.name)
    try:
        _require_bounded(0, members)
    except ReadError as error:
        yield error.diagnostic
    for diagnostic in (
        *_check_names(members, is_placed=True),
        *_check_clashes(members),
        *_check_start_up_hooks(members),
    ):
        yield diagnostic._replace(place=Place(site.source(diagnostic.place.file)))


def _check_second_names(members: Sequence[Member]) -> Iterator[Diagnostic]:
    """A name that is not ASCII is often stored in a code page as well, and means the same."""
    if member := next((each for each in members if each.name.isascii() and each.name != each.info.orig_filename), None):
        message = f"the member {quote(member.info.orig_filename)} has a second name, {quote(member.name)}"
        hint = "build the archive again: a Host uses that name, and many tools show the other"
        yield Diagnostic(rules.UNSAFE_MEMBER, Place(""), message, hint, severity="warning")


def _check_start_up_hooks(members: Sequence[Member]) -> Iterator[Diagnostic]:
    hooks = [member for member in members if member.name.lower().endswith(".pth")]
    hint = "leave it out, or change its suffix; an editable install's wheel is not for distribution"
    return _one_finding(rules.UNSAFE_MEMBER, hooks, "is a `.pth` file, which Python would run at start-up", hint)


def _require_bounded(stored_bytes: int, members: Sequence[Member]) -> None:
    unpacked = sum(member.info.file_size for member in members)
    if stored_bytes > _MAX_BYTES:
        message = f"the archive has {stored_bytes:,} bytes, and the limit is 256 MiB"
    elif len(members) > _MAX_MEMBERS:
        message = f"the archive has {len(members):,} members, and the limit is {_MAX_MEMBERS:,}"
    elif unpacked > _MAX_BYTES:
        message = f"the archive unpacks to {unpacked:,} bytes, and the limit is 256 MiB"
    else:
        return
    raise ReadError(TOO_LARGE, Place(""), message, "leave out what the Host does not need; download large data later")


def _check_names(members: Sequence[Member], *, is_placed: bool = False) -> Iterator[Diagnostic]:
    for pattern, error, hint in _UNSAFE_NAMES:
        matches = re.compile(pattern).search
        unsafe = [member for member in members if matches(member.name)]
        members = [member for member in members if not matches(member.name)] if unsafe else members
        yield from _one_finding(rules.UNSAFE_MEMBER, unsafe, error, hint, is_placed=is_placed)
    if odd := next((member for member in members if _is_refused_by_windows(member.name)), None):
        message = f"the member {quote(odd.name)} has a name that Windows cannot store"
        yield Diagnostic(
            rules.UNSAFE_MEMBER, Place(odd.path if is_placed else ""), message, "rename it", severity="warning"
        )


def _check_clashes(members: Sequence[Member]) -> Iterator[Diagnostic]:
    first: dict[str, Member] = {}
    clashes = [(m, other) for m in members if (other := first.setdefault(m.name.rstrip("/").casefold(), m)) is not m]
    if not clashes:
        parents = ((member, first.get(folder)) for member in members for folder in _folders_above(member))
        clashes = [(member, parent) for member, parent in parents if parent and parent.kind == "file" and parent.name]
    if clashes:
        member, other = clashes[0]
        error = "is stored twice" if member.name == other.name else f"clashes with {quote(other.name)} when unpacked"
        hint = "keep one of them, or rename one: Windows and macOS ignore letter case"
        yield from _one_finding(rules.MEMBER_CLASH, [member for member, _ in clashes], error, hint)


def _folders_above(member: Member) -> Iterator[str]:
    name = member.name[:LONGEST_NAME].rstrip("/").casefold()
    return (name[: slash.start()] for slash in re.finditer("/", name))


def _read_errors(archive: Archive) -> Iterator[Diagnostic]:
    for member in archive.members:
        try:
            for _ in archive.chunks(member):
                pass
        except ReadError as error:
            yield error.diagnostic


def _one_finding(
    rule: Rule, members: Sequence[Member], error: str, hint: str, *, is_placed: bool = True
) -> Iterator[Diagnostic]:
    """One finding for all members with the same error: a single setting of the packing tool is usually the cause."""
    if members:
        more = f" (and {len(members) - 1:,} more like it)" if members[1:] else ""
        place = Place(members[0].path if is_placed and ".." not in members[0].path.split("/") else "")
        yield Diagnostic(rule, place, f"the member {quote(members[0].name)} {error}{more}", hint)


def check_zip(manifest: Manifest) -> Iterator[Diagnostic]:
    directory = manifest.layout.directory
    if directory:
        # Compressing a folder in Finder or Explorer wraps the package in that folder, and nothing else.
        is_wrapped = list(manifest.context.files.listing("")) == [directory]
        message = f"the manifest lies in {quote(directory)}, and the protocol puts it at the root of a ZIP"
        hint = "compress the contents of the package's folder, not the folder itself"
        place = Place(manifest.layout.manifest)
        yield Diagnostic(rules.ARCHIVE_LAYOUT, place, message, hint, severity="warning" if is_wrapped else None)
    if manifest.runtime("kind") == "python":
        message = "a package with a `python` runtime must be a wheel; a ZIP is for the runtime `none`"
        yield Diagnostic(rules.ARCHIVE_LAYOUT, manifest.at("runtime", "kind"), message, "build a wheel instead")


def _is_refused_by_windows(name: str) -> bool:
    return bool(re.search('[<>"|?*]', name)) or any(map(is_device_name, name.split("/")))
