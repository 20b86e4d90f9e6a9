"""What the core needs to know about a suite."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

import pytest

from seraph_conformance.core.requirements import Group, Need, Requirement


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
