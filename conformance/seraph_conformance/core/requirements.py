"""Requirements are declared once, on their tests, and gathered into suites. Reports and docs come from here."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any, Literal, TypeVar

import pytest

Level = Literal["MUST", "SHOULD"]
Test = TypeVar("Test", bound=Callable[..., object])

MARKER = "conformance"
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
    """Requirements on one subject, which all have its `needs`. Keep it in a top-level variable of a check module."""

    def __init__(self, name: str, *, needs: Iterable[Need] = ()) -> None:
        self.name = name
        self._needs = tuple(needs)
        self.requirements: dict[str, Requirement] = {}

    def must(self, id: str, text: str, *, basis: str, needs: Iterable[Need] = ()) -> Callable[[Test], Test]:
        """Declare a requirement whose failure fails the run, and mark the test that checks it."""
        self._declare(Requirement(id, "MUST", text, basis, self.name, (*self._needs, *needs)))
        return self.also(id)

    def should(self, id: str, text: str, *, basis: str, needs: Iterable[Need] = ()) -> Callable[[Test], Test]:
        """Declare a requirement whose failure fails only a strict run, and mark the test that checks it."""
        self._declare(Requirement(id, "SHOULD", text, basis, self.name, (*self._needs, *needs)))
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


@dataclass(frozen=True, eq=False)
class Suite:
    """A set of requirements for one kind of target. Modules are given by name, so that they load only when used."""

    name: str
    """As in node ids and reports: lower case, with hyphens."""
    title: str
    usage: str
    """The option that names a target, such as `--seraph-host=URL`."""
    checks: Sequence[str]
    """The modules that hold the groups and their tests, in the order of running."""
    target: Callable[[pytest.Config], str | None]
    """A short name for what is under test, or None if nothing is. Raises `pytest.UsageError` for bad options."""
    add_options: Callable[[pytest.Parser], None] = lambda parser: None
    fixtures: Sequence[str] = ()
    """Modules that are loaded as plugins, with or without a target. The user's own tests see their fixtures."""
    is_met: Callable[[pytest.Config, Need], bool] = lambda config, need: True
    wire_models: Callable[[], Mapping[str, Any]] = dict
    """The pydantic types to publish, by the name of their schema under `wire/`."""
    generated_files: Callable[[], Mapping[str, str]] = dict
    """Any further texts that `generate` writes, by their path from the repository root."""
    applies: Callable[[pytest.Config, Requirement], bool] = lambda config, requirement: True
    """False for a requirement of another edition than the one under test. It is neither run nor reported."""

    def requirements(self) -> list[Requirement]:
        """Every requirement: by module, then by prefix in order of appearance, then by number."""
        found: dict[str, Requirement] = {}
        for name in self.checks:
            for group in groups_in(import_module(name)):
                for requirement in group.requirements.values():
                    if found.setdefault(requirement.id, requirement) != requirement:
                        raise ValueError(f"{requirement.id} is declared in two groups")
        prefixes = list(dict.fromkeys(requirement.prefix for requirement in found.values()))
        return sorted(found.values(), key=lambda each: (prefixes.index(each.prefix), len(each.id), each.id))


def groups_in(module: ModuleType) -> list[Group]:
    return [value for value in vars(module).values() if isinstance(value, Group)]
