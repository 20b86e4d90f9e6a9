"""What an update changes, and what it newly asks for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from seraph_validator import dialects
from seraph_validator.commands.diff.policy import Policy, host_covers
from seraph_validator.commands.inspect import inspect_one
from seraph_validator.core.credentials import mask
from seraph_validator.core.wording import counted, printable, quote, series
from seraph_validator.dialects import DIALECTS
from seraph_validator.dialects.description import Description, Part, Permission, Right
from seraph_validator.dialects.ratings import RISKS
from seraph_validator.options import Options, UsageError

Relation = Literal["upgrade", "same", "downgrade"]
Plan = Literal["install", "update", "up_to_date", "override", "downgrade", "remove"]
_DEFAULTS = Options()
_NO_POLICY = Policy()


class Notice(NamedTuple):
    """Something that a reviewer would want pointed out."""

    code: str
    message: str


@dataclass(frozen=True)
class Change:
    """Names are as the packages have them; `reports` masks and escapes them."""

    old: Description | None
    new: Description | None
    plan: Plan
    version_relation: Relation | None
    added: tuple[Part, ...]
    removed: tuple[Part, ...]
    modified: tuple[Part, ...]
    gained: tuple[Permission, ...]
    narrowed: tuple[Permission, ...]
    """Those gained that lie within an OS disclosure or a dependency of the old package."""
    lost: tuple[Permission, ...]
    escalations: tuple[str, ...]
    """A sentence for each thing that the new package may do and the old one may not, with secrets masked."""
    allowed: tuple[str, ...]
    """The same for what the policy allows without a review."""
    notices: tuple[Notice, ...]

    @property
    def changed(self) -> bool:
        return self.plan != "up_to_date"

    @property
    def package(self) -> Description:
        """The new package, or the one that was removed."""
        return next(filter(None, (self.new, self.old)))

    @property
    def id(self) -> str:
        return self.package.id


def compare_paths(old: str | None, new: str | None, options: Options = _DEFAULTS) -> Change:
    """Each path is one package's manifest, folder or archive, or None for an added or removed package.

    Raises `UsageError` for a path that holds no package, several, or one whose manifest cannot be read.
    """
    before, after = (None if path is None else inspect_one(path, options) for path in (old, new))
    notices = []
    if after and (errors := after.errors):
        message = f"The new package has {counted(errors, 'error')}: `seraph-kit validate` shows where."
        notices.append(Notice("invalid", message))
    return compare(before and before.description, after and after.description, notices)


def compare(
    old: Description | None, new: Description | None, notices: Iterable[Notice] = (), policy: Policy = _NO_POLICY
) -> Change:
    if not (old or new):
        raise UsageError("there is nothing to compare: name at least one package")
    if old and new and old.dialect != new.dialect:
        first, second = (DIALECTS[side.dialect].title for side in (old, new))
        raise UsageError(f"a package for {first} cannot be compared with one for {second}")
    order = relation(old.version, new.version, new.dialect) if old and new else None
    before, after = ({(part.type, part.name or part.path): part for part in _parts(side)} for side in (old, new))
    added = tuple(part for key, part in after.items() if key not in before)
    removed = tuple(part for key, part in before.items() if key not in after)
    modified = tuple(part for key, part in after.items() if before.get(key, part) != part)
    gained, plan = _beyond(old, new), _plan(old, new, order)
    if old and new:
        notices = [*notices, *_release_notices(old, new, plan, order), *_setup_notices(old, new, removed, added)]
    held = [each.right for each in _permissions(old) if each.right.kind.startswith(("os_", "dependency"))]
    narrowed = tuple(each for each in gained if any(_covers(wider, each.right) for wider in held))
    requests = list(_requests(old, new, [each for each in gained if each not in narrowed], policy))
    return Change(
        old=old,
        new=new,
        plan=plan,
        version_relation=order,
        added=added,
        removed=removed,
        modified=modified,
        gained=gained,
        narrowed=narrowed,
        lost=_beyond(new, old),
        escalations=tuple(sentence for sentence, is_allowed in requests if not is_allowed),
        allowed=tuple(sentence for sentence, is_allowed in requests if is_allowed),
        notices=tuple(notices),
    )


def relation(old: str, new: str, dialect: str) -> Relation | None:
    """Which of two versions is the later; None when either is not a version."""
    try:
        before, after = map(dialects.load(dialect).version_key, (old, new))
    except ValueError:
        return None
    return "same" if before == after else "upgrade" if before < after else "downgrade"


def _parts(package: Description | None) -> tuple[Part, ...]:
    return package.parts if package else ()


def _permissions(package: Description | None) -> tuple[Permission, ...]:
    return package.permissions if package else ()


def _plan(old: Description | None, new: Description | None, order: Relation | None) -> Plan:
    if new is None:
        return "remove"
    if old is None or old.id != new.id:
        return "override" if new.overrides_bundled else "install"
    is_rewrapped = old.wrapping[0] == new.wrapping[0] and (old.wrapping, old.beside) != (new.wrapping, new.beside)
    if (old.digests["package"], old.content) == (new.digests["package"], new.content) and not is_rewrapped:
        return "up_to_date"
    if old.trust == "bundled" and (new.overrides_bundled or new.trust != "bundled"):
        return "override"
    return "downgrade" if order == "downgrade" else "update"


def _beyond(base: Description | None, other: Description | None) -> tuple[Permission, ...]:
    """The permissions that `other` declares or uses and `base` does not."""
    held = {permission.right.key: permission for permission in _permissions(base)}
    return tuple(each for each in _permissions(other) if _exceeds(each, held.get(each.right.key)))


def _exceeds(permission: Permission, held: Permission | None) -> bool:
    if held is None or permission.right.amount > held.right.amount:
        return True
    return held.status == "missing" and permission.declared


def _requests(
    old: Description | None, new: Description | None, gained: Iterable[Permission], policy: Policy
) -> Iterator[tuple[str, bool]]:
    """A sentence for each thing that is newly asked for, and whether the policy allows it."""
    if old and new and old.manifest_format != new.manifest_format:
        formats = f"from format {old.manifest_format} to format {new.manifest_format}"
        yield f"The manifest changes {formats}, where the host grants and enforces permissions in another way.", False
    known = {each.right.label for each in _permissions(old) if each.right.identity}
    for right, _, causes in gained:
        sentence = f"New {right.label}" + (f", for {causes[0]}." if causes else ".")
        if right.label in known:
            sentence += " It differs from the old one in a part that is not shown."
        yield printable(mask(sentence)), policy.allows(right)
    if new and new.overrides_bundled and not (old and old.id == new.id):
        yield "It takes the place of a package that comes with the host.", False
    if old and new and old.trust not in (new.trust, "bundled") and new.trust in ("verified", "bundled"):
        yield f"It now claims the trust {quote(new.trust)}.", False
    before = old.risk if old else RISKS[0]
    if new and RISKS.index(new.risk) > RISKS.index(before):
        sentence = f"The risk rises from {before} to {new.risk}." if old else f"The risk is {new.risk}."
        yield sentence, policy.allows_risk(new.risk)
    if old and new and (names := [name for name, digest in new.beside.items() if old.beside.get(name) != digest]):
        files = series(map(mask, names), "and", most=5)
        yield f"New or changed files ship beside the package, where its digest does not cover them: {files}.", False


def _covers(wider: Right, right: Right) -> bool:
    """Narrowing an OS disclosure, or a dependency's environment marker, asks for nothing new."""
    if "dependency" in (wider.kind, right.kind):
        is_comparable = wider.kind == right.kind and not right.identity
        return is_comparable and _terms(wider.name) <= _terms(right.name)
    if right.kind in ("os_read", "os_write"):
        inside = f"{right.name}/".startswith(wider.name.rstrip("/") + "/") and ".." not in right.name
        return inside and wider.kind in (right.kind, "os_write")
    return wider.kind == right.kind and "*" in wider.name and host_covers(wider.name, right.name)


def _terms(dependency: str) -> set[str]:
    """Its name, and the conditions that must all hold for it to be installed."""
    name, _, marker = dependency.partition(" ; ")
    conditions = [marker] if " or " in marker else marker.split(" and ")
    return {name, *(f"; {condition}" for condition in conditions if condition)}


def _release_notices(old: Description, new: Description, plan: Plan, order: Relation | None) -> Iterator[Notice]:
    if old.id != new.id:
        message = f"The id changes from {quote(old.id)} to {quote(new.id)}, so this installs beside the old package."
        yield Notice("id-changed", message)
    elif plan != "up_to_date" and order == "same":
        yield Notice("version-unchanged", f"The content changes, but the version is still {quote(new.version)}.")
    elif plan == "downgrade" and dialects.load(new.dialect).refuses_downgrades:
        yield Notice("downgrade", f"{DIALECTS[new.dialect].title} refuses to update to a lower version.")
    if old.digests["package"] == new.digests["package"] and old.content != new.content:
        yield Notice("digest-unchanged", "The files change, but the host's digest does not, so it may see no update.")
    if old.trust != new.trust:
        yield Notice("trust-changed", f"Its `trust` changes from {quote(old.trust)} to {quote(new.trust)}.")
    if new.needs_approval and not old.needs_approval:
        yield Notice("approval", f"Installing now pauses for approval of {series(new.approval_reasons, 'and')}.")


def _setup_notices(
    old: Description, new: Description, removed: Iterable[Part], added: Iterable[Part]
) -> Iterator[Notice]:
    renamed = _renamed(removed, added)
    for before, after in renamed:
        names = f"{quote(before.name)} is renamed to {quote(after.name)}"
        yield Notice("connector-renamed", f"The connector {names}: {before.after_renaming}.")
    known = set(old.required_config)
    former = {after.name: before.name for before, after in renamed}
    for setting in new.required_config:
        if setting._replace(owner=former.get(setting.owner, setting.owner)) not in known:
            owner = f" of {quote(setting.owner)}" if setting.owner else ""
            yield Notice("new-required-config", f"Users must now supply the setting {quote(setting.key)}{owner}.")


def _renamed(removed: Iterable[Part], added: Iterable[Part]) -> list[tuple[Part, Part]]:
    """Connectors under a new name that keep their file, or say the same."""
    gone: dict[tuple[str, str], Part] = {}
    for part in (part for part in removed if part.after_renaming and part.name):
        gone |= {(part.type, mark): part for mark in (part.path, part.content) if mark}
    pairs: dict[Part, Part] = {}
    for part in (part for part in added if part.name):
        if before := gone.get((part.type, part.content)) or gone.get((part.type, part.path)):
            pairs.setdefault(before, part)
    return list(pairs.items())
