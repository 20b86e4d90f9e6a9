"""PEP 440 ranges. Plain ones are settled here, since importing `packaging` takes longer than checking a package."""

import operator
from functools import lru_cache

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


@lru_cache(maxsize=64)
def in_range(version: str, specifiers: str) -> bool:
    """Whether a range allows a version. Raises `ValueError` when either is malformed."""
    verdicts = [_plain_verdict(version, clause.strip()) for clause in specifiers.split(",")]
    if None not in verdicts:
        return all(verdicts)
    from packaging.specifiers import SpecifierSet
    from packaging.version import Version

    return SpecifierSet(specifiers).contains(Version(version), prereleases=True)


def is_before(version: str, other: str) -> bool:
    first, second = _release(version), _release(other)
    if first is not None and second is not None:
        return first < second
    from packaging.version import Version

    return Version(version) < Version(other)


def narrowed(specifiers: str, lowest: str | None, limit: str | None) -> str:
    """A range with a new lower bound, a new exclusive upper bound, or both."""
    clauses = [clause.strip() for clause in specifiers.split(",") if clause.strip()]
    if lowest:
        clauses = [f">={lowest}", *(clause for clause in clauses if not clause.startswith(">"))]
    if limit:
        clauses = [*(clause for clause in clauses if not clause.startswith("<")), f"<{limit}"]
    return ",".join(clauses)


def _plain_verdict(version: str, clause: str) -> bool | None:
    sign = clause[:2] if clause[1:2] == "=" else clause[:1]
    actual, bound = _release(version), _release(clause[len(sign) :].strip())
    if sign not in _COMPARISONS or actual is None or bound is None:
        return None
    return bool(_COMPARISONS[sign](actual, bound))


def _release(text: str) -> list[int] | None:
    """The numbers of a version that has nothing else, without trailing zeros."""
    parts = text.split(".")
    if not (text.isascii() and all(map(str.isdigit, parts))):
        return None
    numbers = [int(part) for part in parts]
    while numbers and numbers[-1] == 0:
        numbers.pop()
    return numbers
