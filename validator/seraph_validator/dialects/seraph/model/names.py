"""The names that Seraph derives from what a package says."""

from __future__ import annotations

import re
from posixpath import basename, splitext

from seraph_validator.core.values import Fields, as_mapping, as_text, slug

WORKFLOW_TOOL_PREFIX = "workflow_"
COMMAS = "separate the names with plain commas"


def workflow_tool_name(name: str) -> str:
    return WORKFLOW_TOOL_PREFIX + (slug(name, "_") or "workflow")


def step_id(step: Fields, index: int) -> str:
    return str(step.get("id") or f"step_{index + 1}")


def file_stem(path: str) -> str:
    return splitext(basename(path))[0]


def prompt_heading(text: str) -> tuple[str, str]:
    """A prompt pack's title and description, either of which may be empty."""
    title = ""
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith("#") and not title:
            title = line.lstrip("#").strip()
        elif not line.startswith(("#", "-", "*")):
            return title, line
    return title, ""


def contribution_name(type_key: str, path: str, fields: object, body: str) -> str:
    """The name by which other files refer to a contribution; empty when it has none."""
    name = as_mapping(fields).get("id" if type_key == "runbooks" else "name")
    if type_key in ("skills", "workflows"):
        return name if isinstance(name, str) else ""
    if type_key == "runbooks":
        return as_text(name) or f"runbook:{slug(file_stem(path)) or 'runbook'}"
    if type_key == "prompt_packs":
        return slug(prompt_heading(body)[0] or file_stem(path))
    return as_text(name)


def run_together(entry: str) -> list[str]:
    """The names in a list entry that lacks its commas, or has full-width ones; empty for a single name."""
    names = re.findall(r"[^\s,;\uff0c\u3001]+", entry)
    return names if names[1:] else []
