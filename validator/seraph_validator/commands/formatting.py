"""What the reports of `inspect` and `diff` share."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from seraph_validator.core.credentials import mask
from seraph_validator.core.wording import printable
from seraph_validator.dialects.description import Description, Part, Permission
from seraph_validator.reporters.text import cell_width

_WIDEST_COLUMN = 44


def shown(text: str) -> str:
    """A package's text, fit for one line."""
    return printable(mask(text))


def title(package: Description) -> str:
    return shown(f"{package.id} {package.version}")


def columns(rows: Iterable[Sequence[str]], *, numbers: int = 0) -> list[str]:
    """Indented lines whose cells line up. The last `numbers` columns are set to the right."""
    table = [[shown(cell) for cell in row] for row in rows]
    widths = [min(max(map(cell_width, column)), _WIDEST_COLUMN) for column in zip(*table, strict=True)]

    def pad(index: int, cell: str) -> str:
        padding = " " * (widths[index] - cell_width(cell))
        return padding + cell if index >= len(widths) - numbers else cell + padding

    return ["  ".join(["", *(pad(index, cell) for index, cell in enumerate(row))]).rstrip() for row in table]


def as_json(fields: dict[str, Any]) -> str:
    return json.dumps({"schema_version": 1, **fields}, indent=2) + "\n"


def part_fields(part: Part) -> dict[str, Any]:
    named = {"type": part.type, "name": mask(part.name), "path": mask(part.path) or None}
    return named | {"risk": part.risk, "prompt_tokens": part.prompt._asdict()}


def permission_fields(permission: Permission) -> dict[str, Any]:
    (kind, name, *_), status, causes = permission
    return {"kind": kind, "name": mask(name) or None, "status": status, "causes": [mask(cause) for cause in causes]}


def package_fields(package: Description) -> dict[str, Any]:
    return {
        **{key: mask(getattr(package, key)) for key in ("id", "version", "name")},
        "risk": package.risk,
        "approval": {"required": package.needs_approval, "reasons": [mask(each) for each in package.approval_reasons]},
        "digests": dict(package.digests),
        "prompt_tokens": package.prompt._asdict(),
    }
