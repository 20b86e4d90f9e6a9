"""The tables that an implementer needs, made from the validator's own."""

from collections import defaultdict
from typing import Any

from seraph_validator.dialects.seraph.hosting import DEFAULT_RELEASE as RELEASE

Row = dict[str, Any]

# The codes that belong to no one type. Each of the others stands in its type's row.
GENERAL_ISSUE_CODES = {
    "missing_reference": "A declared file is absent",
    "unreadable_contribution": "A declared file is not UTF-8 text",
    "permission_mismatch": "A part needs a tool, a boundary or the network, which the manifest does not declare",
    "suspicious_context_content": "Text for the model tries to override its instructions",
    "invalid_connector": "A YAML definition cannot be parsed",
}


def boundaries() -> list[Row]:
    implied_by = {row.implied_boundary: row.key for row in RELEASE.types.values() if row.implied_boundary}
    return [
        {
            "boundary": name,
            "needs_approval": name in RELEASE.approval_boundaries,
            "needs_network": name in RELEASE.network_boundaries,
            "implied_by": implied_by.get(name),
        }
        for name in sorted(RELEASE.boundaries)
    ]


def tools() -> list[Row]:
    """Seraph's own tools, and then what it assumes of any other: `mcp_*`, and `*` for the rest."""
    named = {name: RELEASE.tool(name) for name in [*sorted([*RELEASE.tools, *RELEASE.tool_aliases]), "mcp_*", "*"]}
    return [{"tool": name, "risk": tool.risk, "boundaries": list(tool.boundaries)} for name, tool in named.items()]


def issue_codes() -> list[Row]:
    meanings = defaultdict(list, {code: [meaning] for code, meaning in GENERAL_ISSUE_CODES.items()})
    for row in RELEASE.types.values():
        if row.code:
            meanings[row.code].append(f"A file under `{row.key}` has a wrong or missing field")
        for field in row.references:
            if field.code:
                meanings[field.code].append(f"`{field.path}` in a file under `{row.key}` names nothing that exists")
    return [{"code": code, "meaning": ". ".join(sentences)} for code, sentences in meanings.items()]
