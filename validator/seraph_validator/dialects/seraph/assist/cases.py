"""Saved cases: the workflows, inputs and steps that they name."""

from collections.abc import Iterable, Iterator

from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.spot import Spot, value_at
from seraph_validator.core.values import as_mapping
from seraph_validator.dialects.assisting import Guide, Target, Term
from seraph_validator.dialects.seraph.assist import tools
from seraph_validator.dialects.seraph.assist.package import Draft
from seraph_validator.dialects.seraph.executor.model import Workflow, read_workflow


class CasesGuide(Guide):
    def __init__(self, package: Draft) -> None:
        self._release = package.release
        self._workflows = {
            document.text.name: read_workflow(as_mapping(document.value), package.release)
            for name, document in package.contributions(package.release.types["workflows"])
            if name
        }

    def schema(self, document: Document) -> str | None:
        """Other programs keep YAML in `tests/` too."""
        fields = as_mapping(document.value)
        return "kit/workflow-cases" if not fields or {"schema_version", "cases"} & fields.keys() else None

    def keys(self, spot: Spot) -> Iterable[Term] | None:
        match spot.route:
            case ("cases", int(), "inputs", _):
                return self._inputs(spot)
            case ("cases", int(), "stubs", _):
                return self._steps(spot)
            case ("cases", int(), "expect", "calls", int(), "arguments", _):
                return [term for tool in self._called(spot) for term in tools.arguments(self._release, tool)]
        return None

    def values(self, spot: Spot) -> Iterable[Term] | None:
        match spot.route[:1] + spot.route[2:]:
            case ("cases", "workflow"):
                return [
                    Term(each.name, "reference", "workflow", target=_target(path, "name", about=("description",)))
                    for path, each in self._workflows.items()
                ]
            case ("cases", "expect", "calls", int(), "tool"):
                return tools.tools(self._release, self._called(spot))
            case ("cases", "expect", "calls", int(), "step") | ("cases", "expect", "failure", "step"):
                return self._steps(spot)
            case ("cases", "expect", "refused" | "skipped", int()):
                return self._steps(spot)
        return None

    def _chosen(self, spot: Spot) -> list[tuple[str, Workflow]]:
        """The case's workflow, with its file. A package's only workflow need not be named."""
        name = value_at(spot.document.value, (*spot.route[:2], "workflow"))
        is_implied = name is None and len(self._workflows) == 1
        return [(path, each) for path, each in self._workflows.items() if is_implied or each.name == name]

    def _inputs(self, spot: Spot) -> Iterator[Term]:
        for path, workflow in self._chosen(spot):
            for name, spec in workflow.inputs.items():
                target = _target(path, "inputs", name, about=("inputs", name, "description"))
                yield Term(name, "variable", f"input: {spec.type}", target=target)

    def _steps(self, spot: Spot) -> Iterator[Term]:
        for path, workflow in self._chosen(spot):
            for step in workflow.steps:
                target = _target(path, *step.route, "id")
                yield Term(step.id, "reference", f"step that calls {step.tool_name}", target=target)

    def _called(self, spot: Spot) -> list[str]:
        name = value_at(spot.document.value, (*spot.route[:5], "step"))
        return [step.tool_name for _, workflow in self._chosen(spot) for step in workflow.steps if step.id == name]


def _target(path: str, *route: str, about: tuple[str, ...] | None = None) -> Target:
    return Target(path, "front matter", route, about)
