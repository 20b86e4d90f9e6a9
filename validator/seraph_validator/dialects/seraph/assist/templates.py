"""The paths that `{{ }}` can hold. They are what a run has in scope when it reaches that place."""

import re
from collections.abc import Iterator

from seraph_validator.core.parsing.spot import Spot
from seraph_validator.core.values import Fields, as_mapping
from seraph_validator.dialects.assisting import Fragment, Target, Term
from seraph_validator.dialects.seraph.executor.model import Step, Unknown, Workflow, read_workflow
from seraph_validator.dialects.seraph.executor.paths import Path
from seraph_validator.dialects.seraph.executor.run import Run
from seraph_validator.dialects.seraph.releases import Release

_OPEN = re.compile(r"\{\{(\s*)([^\s{}]*)")
_REST = re.compile(r"[^\s{}]*")
_DEEPEST = 4
_STEP_FIELDS = {
    "result": "What the step's tool returned.",
    "tool": "The name of the step's tool.",
    "arguments": "What the step passed to its tool, with every placeholder filled in.",
}


def placeholder_at(spot: Spot, release: Release) -> Fragment | None:
    is_argument = len(spot.route) > 3 and (spot.route[0], spot.route[2]) == ("steps", "arguments")
    if spot.role != "value" or not (is_argument or spot.route == ("result",)):
        return None
    content = spot.document.text.content
    opening = content.rfind("{{", spot.start, spot.offset)
    typed = _OPEN.fullmatch(content, opening, spot.offset) if opening >= 0 else None
    rest = _REST.match(content, spot.offset, spot.end)
    if typed is None or rest is None:
        return None
    start, end, padding = typed.start(2), rest.end(), " " * bool(typed[1])
    after = content[end : spot.end]
    closing = padding if after.startswith("}}") else "" if after.lstrip().startswith("}}") else padding + "}}"
    paths = _Paths(spot, read_workflow(as_mapping(spot.document.value), release))
    written = paths.term(tuple(content[start:end].split(".")))
    return Fragment(start, end, [*paths.offered(), *([written._replace(is_offered=False)] if written else [])], closing)


class _Paths:
    def __init__(self, spot: Spot, workflow: Workflow) -> None:
        self._file = spot.document.text.name
        self._inputs = workflow.inputs
        self._steps = {step.id: step for step in workflow.steps}
        later = (index for index, step in enumerate(workflow.steps) if step.route == spot.route[:2])
        self._earlier = workflow.steps[: next(later, None)]
        given = {name: Unknown(spec.type, name) for name, spec in workflow.inputs.items()}
        self._scope = Run(workflow._replace(steps=self._earlier, result=""), given, keep_going=True).names

    def offered(self) -> Iterator[Term]:
        paths = sorted(_paths(self._scope, ()), key=self._rank)
        # A step's whole record is seldom meant, and its fields say more.
        return filter(None, (self.term(path) for path in paths if path[0] != "steps" or len(path) != 2))

    def term(self, path: Path) -> Term | None:
        label = ".".join(path)
        name = path[1] if path[0] == "inputs" and path[1:] and "inputs" not in self._inputs else path[0]
        if spec := self._inputs.get(name):
            need = "required" if spec.required else "optional" if spec.default is not None else "optional, no default"
            target = Target(self._file, "front matter", ("inputs", name), ("inputs", name, "description"))
            return Term(label, "variable", f"input: {spec.type}, {need}", target=target)
        if path == ("last_result",) and self._earlier:
            return self._of_step(label, self._earlier[-1], "The result of the step before.")
        if path[0] == "steps" and path[1:] and (step := self._steps.get(path[1])):
            return self._of_step(label, step, _STEP_FIELDS.get(path[2], "") if path[2:] else "")
        return None

    def _rank(self, path: Path) -> tuple[bool, bool]:
        """Inputs by their short form come first, then the results of steps."""
        return path[0] not in self._inputs, path[-1] not in ("result", "last_result")

    def _of_step(self, label: str, step: Step, meaning: str) -> Term:
        target = Target(self._file, "front matter", (*step.route, "id"))
        return Term(label, "variable", f"step {step.id}, which calls {step.tool_name}", meaning, target=target)


def _paths(names: Fields, above: Path) -> Iterator[Path]:
    for key, value in names.items():
        if isinstance(key, str) and re.fullmatch(r"[^\s.{}]+", key):
            yield (*above, key)
            if isinstance(value, dict) and len(above) + 1 < _DEEPEST:
                yield from _paths(value, (*above, key))
