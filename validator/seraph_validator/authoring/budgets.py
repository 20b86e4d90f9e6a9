"""Findings for prompt budgets. The run imports this only when one is set."""

from __future__ import annotations

from typing import TYPE_CHECKING

from seraph_validator.authoring.inspection import describer
from seraph_validator.engine.problems import Place
from seraph_validator.engine.wording import counted, quote
from seraph_validator.rules import budgets as rules

if TYPE_CHECKING:
    from collections.abc import Sequence

    from seraph_validator.engine.check import Check
    from seraph_validator.search import Located

_SEE = "`seraph-kit inspect` lists the costs"


def weigh_package(located: Located, check: Check, manifest: str) -> int:
    """Report a package that is over its budget, and return the tokens that it always takes."""
    parts = describer(located.dialect).parts(located.candidate) or ()
    always, budget = sum(part.prompt.always for part in parts), check.options.package_prompt_budget
    if budget is not None and always > budget:
        largest = max(parts, key=lambda part: part.prompt.always)
        hint = f"start with {quote(largest.path or largest.name)}, which takes about {largest.prompt.always:,}; {_SEE}"
        check.report(rules.PACKAGE_PROMPT_BUDGET, Place(manifest), f"this package puts {_excess(always, budget)}", hint)
    return always


def weigh_tree(costs: Sequence[int], check: Check, manifest: str) -> None:
    """Report a tree that is over its budget once, on its most costly package, whose `check` is given."""
    budget = check.options.tree_prompt_budget
    if budget is not None and sum(costs) > budget:
        message = f"this tree of {counted(len(costs), 'package')} puts {_excess(sum(costs), budget)}"
        hint = f"start with this package, which takes about {max(costs):,}; {_SEE}"
        check.report(rules.TREE_PROMPT_BUDGET, Place(manifest), message, hint)


def _excess(always: int, budget: int) -> str:
    return f"about {counted(always, 'token')} into every prompt, {always - budget:,} more than its budget of {budget:,}"
