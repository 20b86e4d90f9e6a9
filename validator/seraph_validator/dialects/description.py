"""A package of any dialect as a reviewer sees it. `inspect` shows one of these, and `diff` compares two."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from seraph_validator.core.credentials import Masker, mask
from seraph_validator.core.diagnostics import Place, ReadError
from seraph_validator.core.diagnostics.rules import LIMIT_EXCEEDED
from seraph_validator.core.files import Files, join
from seraph_validator.core.limits import GIB, HASHED_BYTES, PERMISSION_CAUSES
from seraph_validator.core.wording import quote
from seraph_validator.dialects.ratings import Cost, Risk, highest_risk, total

Use = Literal["needed", "implied", "optional"]
"""It must be declared; it applies without being declared; or it is used if it is declared."""
Status = Literal["used", "unused", "missing", "implied", "stated"]

SET_UP_AGAIN = "users must set it up again"
KINDS = {
    "tool": "tool",
    "boundary": "boundary",
    "network": "network access",
    "address": "server address",
    "secret": "secret",
    "env": "environment variable",
    "secret_destination": "use of a secret",
    "command": "command line",
    "dependency": "dependency",
    "build_hook": "build hook",
    "data_access": "data access",
    "mutation_right": "mutation right",
    "audit_event": "audit event",
    "filesystem": "file scope",
    "egress": "egress host",
    "policy_overlay": "policy overlay",
    "code": "adapter file",
    "limit": "allowance",
    "grant": "grant",
    "os_network": "OS network host",
    "os_read": "OS read access",
    "os_write": "OS write access",
    "os_process": "OS process",
}


class Right(NamedTuple):
    kind: str
    """A key of `KINDS`, or a dialect's own word."""
    name: str = ""
    identity: str = ""
    """A digest of the whole of it, where the name shows only what is short and safe to show."""
    amount: int = 0
    """For a right that comes in degrees, such as a time limit. Only a higher one asks for more."""

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, self.identity or self.name

    @property
    def label(self) -> str:
        kind = KINDS.get(self.kind, self.kind)
        return f"{kind} {quote(self.name, 200)}" if self.name else kind


class Cause(NamedTuple):
    right: Right
    use: Use
    text: str


class Permission(NamedTuple):
    right: Right
    status: Status
    """`stated` is declared, of a kind whose use cannot be seen in the files."""
    causes: tuple[str, ...]

    @property
    def declared(self) -> bool:
        return self.status in ("used", "unused", "stated")


class Part(NamedTuple):
    """One contribution."""

    type: str
    name: str
    path: str
    risk: Risk
    prompt: Cost
    content: str
    """A digest of all that it says but its name."""
    after_renaming: str = ""
    """For a connector: what its users face when it gets another name."""


class Setting(NamedTuple):
    """A value that the user must supply."""

    owner: str
    """The connector that has it; empty for the package itself."""
    key: str


class Description(NamedTuple):
    dialect: str
    id: str
    version: str
    name: str
    trust: str | None
    parts: tuple[Part, ...]
    permissions: tuple[Permission, ...]
    required_config: tuple[Setting, ...]
    needs_approval: bool
    approval_reasons: tuple[str, ...]
    digests: Mapping[str, str]
    """Always `package`; the rest depend on the dialect."""
    signature: str | None = None
    wrapping: tuple[str, str] = ("", "")
    """Its form, and a digest of what that form adds around the package, such as a wheel's dependencies."""
    overrides_bundled: bool = False
    """Whether the host ships a package with this id."""
    content: str = ""
    """A digest that differs whenever its files do, which a host's own need not."""
    beside: Mapping[str, str] = {}
    """The files that are installed or built with it but lie outside its folder, each with a digest."""
    uncounted: str = ""
    """What `prompt` leaves out because the files cannot show it, and how to count that."""
    manifest_format: int = 1
    """Permissions mean different things in each of a dialect's formats."""
    least_risk: Risk = "low"
    """What its permissions allow, whatever it contributes."""

    def without(self, secrets: Iterable[str]) -> "Description":
        """With the package's own secrets taken out of addresses and command lines."""
        hide = Masker(secrets).mask
        rights = ((each, each.right._replace(name=hide(each.right.name))) for each in self.permissions)
        return self._replace(permissions=tuple(p._replace(right=r) if r.identity else p for p, r in rights))

    @property
    def risk(self) -> Risk:
        return highest_risk((self.least_risk, *(part.risk for part in self.parts)))

    @property
    def prompt(self) -> Cost:
        return total(part.prompt for part in self.parts)


def compare_permissions(
    declared: Iterable[Right], causes: Iterable[Cause], derived_kinds: Iterable[str]
) -> tuple[Permission, ...]:
    """Set what is declared against what is used. Only for `derived_kinds` does no cause mean no use."""
    found: dict[Right, list[Cause]] = {right: [] for right in declared}
    granted, derived = set(found), set(derived_kinds)
    for count, cause in enumerate(causes):
        if count == PERMISSION_CAUSES:
            message = f"the package uses permissions in more than the limit of {count:,} ways"
            raise ReadError(LIMIT_EXCEEDED, Place(""), message, "split it into several packages")
        if cause.use != "optional" or cause.right in granted:
            found.setdefault(cause.right, []).append(cause)

    def status(right: Right) -> Status:
        if right not in granted:
            return "missing" if any(cause.use == "needed" for cause in found[right]) else "implied"
        return "used" if found[right] else "unused" if right.kind in derived else "stated"

    rights = sorted(found, key=lambda right: [*KINDS, right.kind].index(right.kind))
    return tuple(Permission(each, status(each), tuple(dict.fromkeys(c.text for c in found[each]))) for each in rights)


def address_right(url: str) -> Right:
    """A destination is its whole address. The user, the password and the query may be secret, and are not shown."""
    shown = re.sub(r"(?<=//)[^/?#\\]*@", "", re.sub(r"(?s)([?#]).+", r"\1...", url))
    return Right("address", mask(shown), content_digest(url))


def secret_use(secret: str, destination: Right) -> Right:
    return Right("secret_destination", f"{secret} to {destination.name}", content_digest(secret, destination.key))


def file_digests(files: Files, paths: Iterable[str], below: str = "") -> dict[str, str]:
    return {path: _hashed(files.pieces(join(below, path))) for path in sorted(_within_limit(files, paths, below))}


def content_digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()


def digest_of(files: Files, paths: Iterable[str], below: str = "", instead: Mapping[str, bytes] | None = None) -> str:
    """Of the files at `paths` within the folder `below`, with their names. `instead` replaces the content of some."""
    return digests_of(files, paths, below, [instead or {}])[0]


def digests_of(files: Files, paths: Iterable[str], below: str, variants: Sequence[Mapping[str, bytes]]) -> list[str]:
    """As `digest_of` for each of several `instead`, reading each file once."""
    digests = [(hashlib.sha256(), instead) for instead in variants]
    for path in sorted(_within_limit(files, paths, below), key=lambda path: path.split("/")):
        for digest, instead in digests:
            digest.update(path.encode(errors="surrogateescape") + b"\0" + instead.get(path, b""))
        if reading := [digest for digest, instead in digests if path not in instead]:
            for piece in files.pieces(join(below, path)):
                for digest in reading:
                    digest.update(piece)
    return [digest.hexdigest() for digest, _ in digests]


def _hashed(pieces: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()


def _within_limit(files: Files, paths: Iterable[str], below: str) -> list[str]:
    sizes = {path: files.size(join(below, path)) for path in paths}
    if (total_size := sum(sizes.values())) > HASHED_BYTES:
        message = f"the package has {total_size:,} bytes, and the limit for a digest is {HASHED_BYTES // GIB} GiB"
        largest = join(below, max(sizes, key=sizes.__getitem__))
        raise ReadError(LIMIT_EXCEEDED, Place(largest), message, "move the largest files out of the package")
    return list(sizes)
