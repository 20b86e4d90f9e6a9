"""Known failures, with their reasons."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from seraph_conformance.core.results import UNMET, RequirementResult

VERSION = 1


class Baseline(BaseModel):
    """What `--conformance-baseline=FILE` reads: the requirements that a target is known to fail."""

    model_config = ConfigDict(title="seraph-kit conformance baseline", extra="forbid", strict=True)

    schema_version: Literal[1] = Field(description="The version of this format.")
    known_failures: dict[str, Annotated[str, StringConstraints(pattern=r"[^ \t\r\n]")]] = Field(
        description="The reason for each known failure, by requirement id."
    )


def read(path: Path) -> dict[str, str]:
    """The reasons, by requirement id."""
    try:
        data = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except OSError as error:
        raise pytest.UsageError(f"cannot read the baseline {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise pytest.UsageError(f"the baseline {path} is not valid JSON: {error}") from None
    version = data.get("schema_version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise pytest.UsageError(
            f"the baseline {path} has format version {version}, and this seraph-kit reads {VERSION}: upgrade seraph-kit"
        )
    try:
        return Baseline.model_validate(data).known_failures
    except ValidationError as error:
        place = "/".join(map(str, error.errors()[0]["loc"]))
        raise pytest.UsageError(
            f"the baseline {path} is wrong at {ascii(place) if place else 'the top level'}. Expected this form, "
            'with a reason for each id: {"schema_version": 1, "known_failures": {"ABC-01": "why it fails"}}'
        ) from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!a} is repeated")
        found[key] = value
    return found


def updated(known: Mapping[str, str], requirements: Iterable[RequirementResult]) -> str:
    """The text of a baseline for this run. An entry goes only when its requirement has passed in full."""
    entries = dict(known)
    for requirement in requirements:
        if requirement.outcome in UNMET:
            entries.setdefault(requirement.id, requirement.reason or "Failed.")
        elif passed_in_full(requirement):
            entries.pop(requirement.id, None)
    baseline = Baseline(schema_version=1, known_failures=dict(sorted(entries.items())))
    return baseline.model_dump_json(indent=2) + "\n"


def passed_in_full(requirement: RequirementResult) -> bool:
    """A case that was skipped may be the very one that is known to fail."""
    return requirement.outcome == "passed" and all(check.outcome != "skipped" for check in requirement.checks)
