"""Every rule, for `explain`, the rules page and SARIF."""

from functools import cache

from seraph_validator import dialects
from seraph_validator.core.diagnostics import Rule, rules_in
from seraph_validator.core.diagnostics import rules as common


def by_dialect() -> dict[str | None, list[Rule]]:
    """The rules of each dialect, sorted by id. Those under None apply to all."""
    groups: dict[str | None, list[Rule]] = {name: [] for name in (None, *dialects.DIALECTS)}
    rules = [*rules_in(common), *(rule for name in dialects.DIALECTS for rule in dialects.load(name).rules())]
    for rule in sorted(rules, key=lambda rule: rule.id):
        groups[rule.dialect].append(rule)
    return groups


@cache
def all_rules() -> dict[str, Rule]:
    """Every rule, by id."""
    return {rule.id: rule for group in by_dialect().values() for rule in group}
