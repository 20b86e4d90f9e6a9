"""Circular imports that fail: a name is taken from a module that is still waiting for an import above that name."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.checks.code.modules import Module
from seraph_validator.dialects.amadeus.checks.code.source import PythonSource
from seraph_validator.dialects.amadeus.checks.code.statements import Import
from seraph_validator.dialects.amadeus.rules.manifests import MISSING_MODULE


class Step(NamedTuple):
    """A statement of `source` loads `target`, and perhaps takes a name that `target` binds."""

    source: PythonSource
    statement: Import
    target: Module
    name: str = ""


def first_failing_cycle(start: Sequence[Module], steps: Mapping[Module, Sequence[Step]]) -> Diagnostic | None:
    """Load the modules of `start` in Python's order. An import under a guard may change that order, so this warns."""
    loaded: set[Module] = set()
    waiting_at: dict[Module, Step] = {}
    stack: list[tuple[Module, Iterator[Step]]] = []

    def load(module: Module) -> None:
        if module not in loaded:
            loaded.add(module)
            stack.append((module, iter(steps.get(module, ()))))

    for first in start:
        load(first)
        while stack:
            module, remaining = stack[-1]
            if (step := next(remaining, None)) is None:
                waiting_at.pop(stack.pop()[0], None)
                continue
            waiting_at[module] = step
            waiting = waiting_at.get(step.target)
            if step.name and waiting and waiting.source.binds_only_after(step.name, waiting.statement):
                where = f"{quote(waiting.source.text.name)} is still at its import on line {waiting.statement.lineno}"
                message = f"this import is circular: {where}, and has not yet defined {quote(step.name)}"
                hint = "move the name to a module that both import, or import it inside the function that uses it"
                return Diagnostic(MISSING_MODULE, step.source.at(step.statement), message, hint, severity="warning")
            load(step.target)
    return None
