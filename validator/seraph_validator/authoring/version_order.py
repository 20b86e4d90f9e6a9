"""Which of two versions is the later: PEP 440 for Seraph, Semantic Versioning for Amadeus."""

from __future__ import annotations

from typing import Any, Literal

from packaging.version import Version

Relation = Literal["upgrade", "same", "downgrade"]


def relation(old: str, new: str, dialect: str) -> Relation | None:
    """None when either is not a version."""
    rank = Version if dialect == "seraph" else _precedence
    try:
        before: Any = rank(old)
        after: Any = rank(new)
    except ValueError:
        return None
    return "same" if before == after else "upgrade" if before < after else "downgrade"


def _precedence(version: str) -> tuple[object, ...]:
    release, _, prerelease = version.partition("+")[0].partition("-")
    labels = [(0, int(label), "") if label.isdigit() else (1, 0, label) for label in prerelease.split(".")]
    return [int(number) for number in release.split(".")], not prerelease, labels
