"""Prompt budgets. The pipeline imports this only when one is set."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from seraph_validator.core.diagnostics import Diagnostic, Place, rules
from seraph_validator.core.wording import counted, quote
from seraph_validator.options import Options

if TYPE_CHECKING:
    from seraph_validator.dialects.description import Part

_SEE = "`seraph-kit inspect` lists the costs"


def check_package_budget(parts: Sequence[Part], options: Options, manifest: str) -> Iterator[Diagnostic]:
    always, budget = sum(part.prompt.always for part in parts), options.package_prompt_budget
    if budget is not None and always > budget:
        largest = max(parts, key=lambda part: part.prompt.always)
        message = f"this package puts {_excess(always, budget)}"
        hint = f"start with {quote(largest.path or largest.name)}, which takes about {largest.prompt.always:,}; {_SEE}"
        yield Diagnostic(rules.PACKAGE_PROMPT_BUDGET, Place(manifest), message, hint)


def check_tree_budget(costs: Sequence[int], options: Options, manifest: str) -> Iterator[Diagnostic]:
    """`manifest` is that of the most costly package, on which this is reported."""
    budget = options.tree_prompt_budget
    if budget is not None and sum(costs) > budget:
        message = f"this tree of {counted(len(costs), 'package')} puts {_excess(sum(costs), budget)}"
        hint = f"start with this package, which takes about {max(costs):,}; {_SEE}"
        yield Diagnostic(rules.TREE_PROMPT_BUDGET, Place(manifest), message, hint)


def _excess(always: int, budget: int) -> str:
    return f"about {counted(always, 'token')} into every prompt, {always - budget:,} more than its budget of {budget:,}"
