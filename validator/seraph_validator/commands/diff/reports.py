"""What `seraph-kit diff` prints. No report names the paths that were compared."""

from seraph_validator.commands import formatting
from seraph_validator.commands.diff import Change
from seraph_validator.commands.formatting import shown, title
from seraph_validator.core.credentials import mask
from seraph_validator.core.wording import quote
from seraph_validator.dialects.description import Part
from seraph_validator.dialects.ratings import Cost
from seraph_validator.reporters.markdown_text import escape, prose

_PLANS = {
    "install": "install",
    "update": "update",
    "up_to_date": "up to date",
    "override": "override of a bundled package",
    "downgrade": "downgrade",
    "remove": "removed",
}


def text(change: Change) -> str:
    blocks = [_heading(change)]
    blocks += ["\n  ".join([name, *map(shown, lines)]) for name, lines in _sections(change).items() if lines]
    return "\n\n".join([*blocks, "\n".join(_summary(change))]) + "\n"


def markdown(change: Change) -> str:
    blocks = [f"### {escape(_heading(change))}"]
    for name, lines in _sections(change).items():
        if lines:
            blocks += [f"**{name}**", "\n".join(f"- {prose(shown(line))}" for line in lines)]
    return "\n\n".join([*blocks, " ".join(_summary(change))]) + "\n"


def json(change: Change) -> str:
    return formatting.as_json(fields(change))


def fields(change: Change) -> dict[str, object]:
    parts = {"added": change.added, "removed": change.removed, "changed": change.modified}
    permissions = {"added": change.gained, "removed": change.lost}
    return {
        "dialect": change.package.dialect,
        "plan": change.plan,
        "version_relation": change.version_relation,
        "old": change.old and formatting.package_fields(change.old),
        "new": change.new and formatting.package_fields(change.new),
        "escalates": bool(change.escalations),
        "escalations": list(change.escalations),
        "allowed": list(change.allowed),
        "notices": [{"code": code, "message": mask(message)} for code, message in change.notices],
        "contributions": {key: list(map(formatting.part_fields, each)) for key, each in parts.items()},
        "permissions": {key: list(map(formatting.permission_fields, each)) for key, each in permissions.items()},
    }


def _heading(change: Change) -> str:
    old, new = change.old, change.new
    subject = title(change.package)
    if old and new and title(old) != subject:
        subject = f"{title(old)} to {shown(new.version) if old.id == new.id else subject}"
    return f"{subject}: {_PLANS[change.plan]}"


def _sections(change: Change) -> dict[str, list[str]]:
    parts = {"Added": change.added, "Removed": change.removed, "Changed": change.modified}
    return {
        "Asks for more": list(change.escalations),
        "Allowed by the policy": list(change.allowed),
        "Worth a look": [notice.message for notice in change.notices],
        "Contributions": [f"{verb}: {_part(part)}" for verb, each in parts.items() for part in each],
        "No longer asks for": [each.right.label for each in change.lost],
        "Within what it had before": [each.right.label for each in change.narrowed],
    }


def _part(part: Part) -> str:
    path = f" in {quote(part.path, 200)}" if part.name and part.path else ""
    return f"{part.type} {quote(part.name or part.path, 200)}{path}"


def _summary(change: Change) -> list[str]:
    old, new = change.old, change.new
    if not (change.changed or change.escalations):
        return ["Nothing changes."]
    before, after = (side.prompt if side else Cost() for side in (old, new))
    risks = dict.fromkeys(side.risk for side in (old, new) if side)
    always, on_demand = (f"{now:,} ({now - was:+,})" for was, now in zip(before, after, strict=True))
    return [
        f"Risk: {' to '.join(risks)}.",
        f"Estimated prompt tokens: {always} always, {on_demand} on demand.",
        *(["It asks for nothing new."] if not (change.escalations or change.allowed) else []),
    ]
