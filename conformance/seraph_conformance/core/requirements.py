"""Requirements are declared once, on their tests. Test names, reports and docs all come from here."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, TypeVar

Level = Literal["MUST", "SHOULD"]
Test = TypeVar("Test", bound=Callable[..., object])

ID_PATTERN = "[A-Z]+-[0-9]+"
_ATTRIBUTE = "_requirement"


@dataclass(frozen=True)
class Need:
    """Something that a check cannot run without. `how` is the advice, such as `pass --seraph-disposable`."""

    name: str
    how: str


@dataclass(frozen=True)
class Requirement:
    id: str
    level: Level
    text: str
    basis: str
    group: str
    needs: tuple[Need, ...] = ()
    untestable: str | None = None
    """Why no test can observe it."""

    @property
    def prefix(self) -> str:
        return self.id.partition("-")[0]


class Group:
    """Requirements on one subject. Keep it in a variable at the top level of a check module."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.requirements: dict[str, Requirement] = {}

    def must(self, id: str, text: str, *, basis: str, needs: Iterable[Need] = ()) -> Callable[[Test], Test]:
        """Declare a requirement whose failure fails the run, and mark the test that checks it."""
        self._declare(Requirement(id, "MUST", text, basis, self.name, tuple(needs)))
        return self.also(id)

    def should(self, id: str, text: str, *, basis: str, needs: Iterable[Need] = ()) -> Callable[[Test], Test]:
        """Declare a requirement whose failure fails only a strict run, and mark the test that checks it."""
        self._declare(Requirement(id, "SHOULD", text, basis, self.name, tuple(needs)))
        return self.also(id)

    def also(self, id: str) -> Callable[[Test], Test]:
        """Mark one more test of a requirement that is already declared."""
        requirement = self.requirements[id]

        def mark(test: Test) -> Test:
            if other := requirement_of(test):
                raise ValueError(f"one test cannot check both {other.id} and {id}")
            setattr(test, _ATTRIBUTE, requirement)
            return test

        return mark

    def untestable(self, id: str, level: Level, text: str, *, basis: str, reason: str) -> None:
        """Declare a requirement that no test can observe, so that reports still list it."""
        self._declare(Requirement(id, level, text, basis, self.name, untestable=reason))

    def _declare(self, requirement: Requirement) -> None:
        if not re.fullmatch(ID_PATTERN, requirement.id):
            raise ValueError(f"{requirement.id!r} is not a requirement id such as APPR-07")
        if self.requirements.setdefault(requirement.id, requirement) != requirement:
            raise ValueError(f"{requirement.id} is declared twice; mark a further test with .also()")


def requirement_of(test: object) -> Requirement | None:
    """The requirement that a test function checks."""
    found = getattr(test, _ATTRIBUTE, None)
    return found if isinstance(found, Requirement) else None
