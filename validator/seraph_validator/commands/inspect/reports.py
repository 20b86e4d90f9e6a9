"""What `seraph-kit inspect` prints."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from seraph_validator.commands import formatting
from seraph_validator.commands.formatting import columns, shown, title
from seraph_validator.commands.inspect import Inspected
from seraph_validator.core.diagnostics.rules import PACKAGE_PROMPT_BUDGET, TREE_PROMPT_BUDGET
from seraph_validator.core.wording import counted, printable, series
from seraph_validator.dialects import DIALECTS
from seraph_validator.dialects.description import Description, Permission
from seraph_validator.dialects.ratings import ESTIMATE, Cost, total
from seraph_validator.results import Finding

_CAUSES_SHOWN = 3
_WITHOUT_CAUSE = {
    "unused": "nothing in the package needs it",
    "stated": "declared; its use cannot be seen in the files",
}
_DIGEST_LABELS = {
    "package": "Package digest",
    "governance": "Governance digest",
    "permission_fingerprint": "Permission fingerprint",
    "content": "Content digest",
    "authority": "Authority digest",
    "archive": "Archive SHA-256",
}
_LISTS = {
    "declared": ("used", "unused", "stated"),
    "needed": ("used", "missing", "implied"),
    "unused": ("unused",),
    "missing": ("missing",),
}


def over_budget(packages: Sequence[Inspected]) -> list[Finding]:
    rules = (PACKAGE_PROMPT_BUDGET.id, TREE_PROMPT_BUDGET.id)
    return [finding for each in packages for finding in each.verdict.findings if finding.rule in rules]


def text(packages: Sequence[Inspected]) -> str:
    blocks = [list(_package(each)) for each in packages]
    described = [each.description for each in packages if each.description]
    if len(described) > 1:
        blocks.append(_tree(described))
    if findings := over_budget(packages):
        blocks.append([f"{f.severity}[{f.rule}]: {printable(f.file)}: {f.message}" for f in findings])
    if described:
        blocks.append([f"Tokens are estimated: {ESTIMATE}."])
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def json(packages: Sequence[Inspected]) -> str:
    cost = _installed_cost(each.description for each in packages if each.description)
    fields = {
        "packages": [_fields(each, each.description) for each in packages if each.description],
        "unreadable": [{"path": each.verdict.path, "reason": each.reason} for each in packages if not each.description],
        "prompt_tokens": cost._asdict(),
        "estimate": ESTIMATE,
        "over_budget": [{"rule": f.rule, "file": f.file, "message": f.message} for f in over_budget(packages)],
    }
    return formatting.as_json(fields)


def _fields(inspected: Inspected, package: Description) -> dict[str, Any]:
    permissions = [formatting.permission_fields(each) for each in package.permissions]
    return {
        "path": inspected.verdict.path,
        "dialect": package.dialect,
        "ok": inspected.verdict.ok,
        "suppressed_errors": inspected.verdict.suppressed_errors,
        **formatting.package_fields(package),
        "trust": package.trust,
        "signature": package.signature,
        "not_counted": package.uncounted or None,
        "contributions": [formatting.part_fields(part) for part in package.parts],
        "permissions": {key: [p for p in permissions if p["status"] in statuses] for key, statuses in _LISTS.items()},
    }


def _package(inspected: Inspected) -> Iterator[str]:
    package, path = inspected.description, printable(inspected.verdict.path)
    if package is None:
        yield f"{path} cannot be inspected"
        yield f"  {inspected.reason}"
        return
    yield f"{title(package)}: {shown(package.name)} ({DIALECTS[package.dialect].title}, in {path})"
    yield "\nContributions"
    rows = [(part.type, part.name, part.path, part.risk, *_numbers(part.prompt)) for part in package.parts]
    yield from columns([("type", "name", "file", "risk", "tokens always", "on demand"), *rows], numbers=2)
    yield "\nPermissions" if package.permissions else "\nPermissions: none"
    yield from columns(row for permission in package.permissions for row in _permission_rows(permission))
    always, on_demand = _numbers(package.prompt)
    facts = {
        "Risk": package.risk,
        "Installing": _approval(package),
        "Prompt": f"about {always} tokens always, and {on_demand} on demand",
        **({"Not counted": package.uncounted} if package.uncounted else {}),
        "Validation": _validation(inspected),
        **({"Signature": package.signature.replace("_", " ")} if package.signature else {}),
        **{_DIGEST_LABELS.get(key, key): digest for key, digest in package.digests.items()},
    }
    yield ""
    yield from (f"{label + ':':24}{fact}" for label, fact in facts.items())


def _validation(inspected: Inspected) -> str:
    verdicts = []
    if inspected.errors:
        verdicts.append(f"{counted(inspected.errors, 'error')}: `seraph-kit validate` shows where")
    if hidden := inspected.verdict.suppressed_errors:
        verdicts.append(f"{counted(hidden, 'error')} suppressed by the settings, the baseline or a comment")
    return "; ".join(verdicts) or "no errors"


def _tree(packages: list[Description]) -> list[str]:
    by_cost = sorted(packages, key=lambda package: -package.prompt.always)
    rows = [(title(package), package.risk, *_numbers(package.prompt)) for package in by_cost]
    whole = ("total", "", *_numbers(_installed_cost(packages)))
    table = columns([("package", "risk", "tokens always", "on demand"), *rows, whole], numbers=2)
    return [f"All {counted(len(packages), 'package')}", *table]


def _installed_cost(packages: Iterable[Description]) -> Cost:
    """A host holds one package of an id, so a project and its wheel count once."""
    by_cost = sorted(packages, key=lambda package: package.prompt.always)
    return total({(package.dialect, package.id): package.prompt for package in by_cost}.values())


def _permission_rows(permission: Permission) -> list[tuple[str, str, str]]:
    right, status, causes = permission
    first, *others = [f"for {cause}" for cause in causes[:_CAUSES_SHOWN]] or [_WITHOUT_CAUSE[status]]
    if len(causes) > _CAUSES_SHOWN:
        others.append(f"and {len(causes) - _CAUSES_SHOWN:,} more")
    return [(status, right.label, first), *(("", "", cause) for cause in others)]


def _approval(package: Description) -> str:
    reasons = shown(series(package.approval_reasons, "and"))
    if reasons:
        return f"pauses for approval of {reasons}"
    return "pauses for the user's confirmation" if package.needs_approval else "does not pause for approval"


def _numbers(cost: Cost) -> tuple[str, str]:
    return f"{cost.always:,}", f"{cost.on_demand:,}"
