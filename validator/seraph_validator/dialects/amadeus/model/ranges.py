"""Version ranges such as `>=0.1,<0.2`, compared as an Amadeus Host compares them.

The Host pads the shorter version with zeros, so `==3.12` means 3.12.0 and nothing else.
"""

import operator
import re
from typing import NamedTuple

_OPERATORS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}


class Comparator(NamedTuple):
    operator: str
    version: str

    def __str__(self) -> str:
        return self.operator + self.version

    def admits(self, version: str) -> bool:
        return bool(_OPERATORS[self.operator](_numbers(version), _numbers(self.version)))


def _numbers(version: str) -> list[int]:
    """Without trailing zeros, lists compare as zero-padded versions do."""
    numbers = [int(part) for part in version.split(".")]
    while numbers and numbers[-1] == 0:
        numbers.pop()
    return numbers


def comparators(version_range: str) -> list[Comparator]:
    """The parts of a range that the manifest's schema accepts."""
    return [Comparator(*parts) for parts in re.findall(r"([<>=!]=?)[^0-9<>=!]*([0-9.]+)", version_range)]


def admits(version_range: str, version: str) -> bool:
    """Whether a version, made of numbers and dots, satisfies every part of a range."""
    return all(comparator.admits(version) for comparator in comparators(version_range))


def is_satisfiable(version_range: str) -> bool:
    """Whether any version at all lies in a range."""
    bounds = ["0", *(comparator.version for comparator in comparators(version_range))]
    # The answer changes only at a bound, so try each bound and a version just above it.
    just_above = ".0" * max(bound.count(".") for bound in bounds) + ".1"
    return any(admits(version_range, bound + step) for bound in bounds for step in ("", just_above))
