"""Hiding findings that a repository has accepted, by comment or baseline, and saying where that hides nothing."""

from collections.abc import Iterable
from functools import cache

from seraph_validator import catalogue, dialects
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.options import Options
from seraph_validator.results import Finding


@cache
def never_hidden() -> frozenset[str]:
    """The rules that say that something was not checked, and those about suppression itself."""
    shared = (common.UNREADABLE_FILE, common.INVALID_IGNORE, common.UNUSED_IGNORE, common.UNUSED_BASELINE_ENTRY)
    own = (rule for name in dialects.DIALECTS for rule in dialects.load(name).unchecked_rules)
    return frozenset((*common.UNCHECKED, common.NOT_CHECKED.id, *(rule.id for rule in shared), *own))


@cache
def tree_rules() -> frozenset[str]:
    """The rules that fire only beside other packages."""
    own = (rule for name in dialects.DIALECTS for rule in dialects.load(name).tree_rules)
    return frozenset((common.TREE_PROMPT_BUDGET.id, *own))


def profile_has(profile: str, rule: str) -> bool:
    """Whether a profile is sure to look for all that a rule can find."""
    # A dialect lists its profiles from the mildest, and each includes those before it.
    known, profiles = catalogue.all_rules().get(rule), dialects.profiles()
    return profile != "reference" and (known is None or profiles.index(known.profile) <= profiles.index(profile))


def could_have_fired(rule: str, shown: Iterable[Finding], options: Options, *, could_clash: bool) -> bool:
    """Whether the silence of a rule that the profile has proves anything. `shown` are the package's other findings."""
    if rule in tree_rules() and not could_clash:
        return False
    budgets = {
        common.PACKAGE_PROMPT_BUDGET.id: options.package_prompt_budget,
        common.TREE_PROMPT_BUDGET.id: options.tree_prompt_budget,
    }
    if rule in budgets and budgets[rule] is None:
        return False
    # Checks keep quiet about whatever may follow from an error, in its own file or in another.
    return not any(finding.severity == "error" and finding.rule != rule for finding in shown)
