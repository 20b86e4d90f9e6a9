"""How every dialect rates a contribution: its risk, and how much of a model's prompt it takes."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

Risk = Literal["low", "medium", "high"]
RISKS: tuple[Risk, ...] = ("low", "medium", "high")
ESTIMATE = "one token for every 4 ASCII characters, and one for each other character"


class Cost(NamedTuple):
    """In estimated tokens."""

    always: int = 0
    """Sent with every request while the package is enabled."""
    on_demand: int = 0
    """Sent only when the contribution is used."""


def tokens(text: str) -> int:
    plain = len(text.encode("ascii", "ignore"))
    return math.ceil(plain / 4) + len(text) - plain


def total(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(sum, zip(*costs, strict=True)))


def highest_risk(risks: Iterable[Risk]) -> Risk:
    return max(risks, key=RISKS.index, default="low")
