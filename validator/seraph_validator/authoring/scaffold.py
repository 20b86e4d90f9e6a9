"""A new package of either dialect, as text. Nothing here touches the disk."""

from __future__ import annotations

from typing import TYPE_CHECKING

from seraph_validator.amadeus.protocol import KINDS
from seraph_validator.authoring.amadeus_scaffold import amadeus_files
from seraph_validator.authoring.seraph_scaffold import seraph_files
from seraph_validator.authoring.starter import Identity
from seraph_validator.engine.spelling import Vocabulary
from seraph_validator.engine.wording import quote, series
from seraph_validator.options import UsageError
from seraph_validator.seraph.contribution_types import TYPES

if TYPE_CHECKING:
    from collections.abc import Iterable

STARTERS = {"seraph": tuple(TYPES), "amadeus": (*KINDS, "asr")}
_DEFAULTS = {"seraph": "skills", "amadeus": "skill"}


def scaffold(
    package_id: str,
    name: str,
    types: Iterable[str] = (),
    *,
    dialect: str = "seraph",
    publisher: str | None = None,
    trust: str = "local",
    kind: str = "capability-pack",
    wheel: bool = False,
) -> dict[str, str]:
    """The files of a package with one working contribution of each type, by relative path. The manifest is last.

    `trust` and `kind` are Seraph's. `wheel` makes an Amadeus package a source project even if it has no code.
    Raises `UsageError` for an id, name or type that the host would refuse.
    """
    chosen = list(dict.fromkeys(types)) or [_DEFAULTS[dialect]]
    for type_key in chosen:
        _require_known(type_key, dialect)
    identity = Identity.of(package_id, name, publisher)
    if dialect == "seraph":
        return seraph_files(identity, chosen, trust, kind)
    return amadeus_files(identity, chosen, wheel=wheel)


def _require_known(type_key: str, dialect: str) -> None:
    known = STARTERS[dialect]
    if type_key in known:
        return
    nearest = Vocabulary(known).nearest(type_key)
    hints = [f"did you mean {quote(nearest)}?"] if nearest else []
    hints += [f"for {other.title()}, add `--dialect {other}`" for other in STARTERS if type_key in STARTERS[other]]
    hint = " Or, ".join(hints) or f"use {series(known, most=len(known))}"
    raise UsageError(f"{quote(type_key)} is not a contribution type of {dialect.title()}: {hint}")
