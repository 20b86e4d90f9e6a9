"""Every rule, for `explain`, the rules page and SARIF."""

from __future__ import annotations

import pkgutil
from functools import cache
from importlib import import_module
from types import MappingProxyType
from typing import TYPE_CHECKING

from seraph_validator import rules
from seraph_validator.dialects import DIALECTS
from seraph_validator.rules import Rule

if TYPE_CHECKING:
    from collections.abc import Mapping


@cache
def by_dialect() -> Mapping[str | None, tuple[Rule, ...]]:
    """The rules of each dialect, sorted by id. Those under None apply to both."""
    groups: dict[str | None, dict[str, Rule]] = {None: {}, **{name: {} for name in DIALECTS}}
    for module in pkgutil.iter_modules(rules.__path__):
        dialect = next((name for name in DIALECTS if module.name.startswith(name)), None)
        constants = vars(import_module(f"{rules.__name__}.{module.name}")).values()
        groups[dialect] |= {rule.id: rule for rule in constants if isinstance(rule, Rule)}
    return MappingProxyType({dialect: tuple(found[key] for key in sorted(found)) for dialect, found in groups.items()})


@cache
def all_rules() -> Mapping[str, Rule]:
    """Every rule, by id."""
    return MappingProxyType({rule.id: rule for group in by_dialect().values() for rule in group})
