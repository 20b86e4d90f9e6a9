"""Turns suites into pytest nodes whose ids do not depend on where the kit is installed."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

from seraph_conformance.core.outcomes import untestable
from seraph_conformance.core.requirements import Group, Requirement, requirement_of
from seraph_conformance.core.suite import Suite, groups_in

MARKER = "conformance"


class SuiteNode(pytest.Collector):
    suite: Suite

    @classmethod
    def of(cls, session: pytest.Session, suite: Suite) -> SuiteNode:
        node = cls.from_parent(session, name=suite.name, nodeid=f"conformance/{suite.name}")
        node.suite = suite
        node.add_marker(MARKER)
        return node

    def collect(self) -> Iterator[pytest.Module]:
        placed: set[str] = set()
        for name in self.suite.checks:
            module = import_module(name)
            path = Path(inspect.getfile(module))
            node = CheckModule.from_parent(self, path=path, nodeid=f"{self.nodeid}/{path.name}")
            node.obj = _with_ids_in_names(module, placed)
            yield node


class CheckModule(pytest.Module):
    """Finds tests by their requirement, whatever the user's `python_functions` and `python_classes` say."""

    def istestfunction(self, obj: object, name: str) -> bool:
        return requirement_of(obj) is not None

    def istestclass(self, obj: object, name: str) -> bool:
        return False


def _with_ids_in_names(module: ModuleType, placed: set[str]) -> ModuleType:
    """A copy of the module in which `test_x` is `test_APPR-07_x`, and each untestable requirement has a test."""
    copy = ModuleType(module.__name__)
    for name, value in vars(module).items():
        requirement = requirement_of(value)
        setattr(copy, f"test_{requirement.id}_{name.removeprefix('test_')}" if requirement else name, value)
    for group in groups_in(module):
        for requirement in group.requirements.values():
            if requirement.untestable and requirement.id not in placed:
                placed.add(requirement.id)
                setattr(copy, f"test_{requirement.id}_untestable", _stand_in(group, requirement))
    return copy


def _stand_in(group: Group, requirement: Requirement) -> Callable[[], None]:
    @group.also(requirement.id)
    def test() -> None:
        untestable(requirement.untestable or "")

    return test


def subject_of(item: pytest.Item) -> tuple[Suite, Requirement] | None:
    """What an item checks. None for the user's own tests."""
    node = item.getparent(SuiteNode)
    requirement = requirement_of(getattr(item, "obj", None))
    return (node.suite, requirement) if node and requirement else None


def narrow_keywords(expression: str, prefixes: Iterable[str]) -> str:
    """Make `-k VAL` mean the VAL requirements. pytest ignores case, and would find it in `approval` too."""
    known = set(prefixes)
    return re.sub(r"[^\s()]+", lambda word: f"test_{word[0]}-" if word[0] in known else word[0], expression)
