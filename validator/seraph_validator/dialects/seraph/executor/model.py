"""What the executor works with: a workflow, values that are only partly known, and faults."""

from typing import Literal, NamedTuple

from seraph_validator.core.diagnostics import Rule
from seraph_validator.core.values import Fields, Route, as_mapping, mappings_at
from seraph_validator.dialects.seraph.model.templates import step_id
from seraph_validator.dialects.seraph.releases import Release
from seraph_validator.dialects.seraph.releases.signatures import Tool

HOLE = "\udbff"
"""Stands for any text within a text. No file can hold it, since it is half of a character."""

PHRASES = {
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "string": "text",
    "array": "a list",
    "object": "a mapping",
    "null": "empty",
    "date": "a date",
    "datetime": "a timestamp",
}
_TYPES = {"bool": "boolean", "int": "integer", "float": "number", "str": "string", "list": "array", "dict": "object"}


class Unknown:
    """A value of which only the type is known and, for a text, the parts around each `HOLE`."""

    __slots__ = ("known", "shown", "type")

    def __init__(self, kind: str, shown: str, known: str = HOLE) -> None:
        self.type = kind
        self.shown = shown
        self.known = known

    def __str__(self) -> str:
        return self.shown

    def __repr__(self) -> str:
        return repr(self.shown)


def type_of(value: object) -> str:
    """The JSON type, or `any`, or Python's name for a value that JSON lacks."""
    if isinstance(value, Unknown):
        return value.type
    return "null" if value is None else _TYPES.get(type(value).__name__, type(value).__name__)


def phrase(kind: str) -> str:
    """Completes "it is ..."."""
    return PHRASES.get(kind, f"of the type `{kind}`")


def fits(actual: str, expected: str) -> bool:
    return actual in (expected, "any") or {actual, expected} == {"integer", "number"}


class Fault(NamedTuple):
    rule: Rule | None
    """None for a fault of the call, which no file can have."""
    route: Route
    message: str
    hint: str
    effect: Literal["ends", "raises", "text", "none"] = "ends"
    """The run ends; the tool raises, which `continue_on_error` catches; it returns an error text; or it goes on."""
    is_certain: bool = True
    """False if some value in a hole, or some host, avoids it."""
    exception: str = "ValueError"
    at_key: bool = False
    fragment: str = ""
    """The placeholder, within the value at `route`."""
    lacks: Route = ()
    """What the workflow would have to declare."""
    is_late: bool = False
    """Whether the step's tool runs first."""


class Input(NamedTuple):
    type: str
    required: bool
    default: object


class Step(NamedTuple):
    route: Route
    id: str
    tool_name: str
    """With its alias resolved."""
    tool: Tool
    arguments: Fields
    continue_on_error: bool


class Workflow(NamedTuple):
    name: str
    inputs: dict[str, Input]
    steps: list[Step]
    result: str


def read_workflow(fields: Fields, release: Release) -> Workflow:
    """From a file's front matter. Malformed parts are passed over."""
    specs = {name: as_mapping(spec) for name, spec in as_mapping(fields.get("inputs")).items() if isinstance(name, str)}
    inputs = {
        name: Input(str(spec.get("type", "string")), bool(spec.get("required", True)), spec.get("default"))
        for name, spec in specs.items()
    }
    steps = []
    for route, step in mappings_at(fields, "steps"):
        name, arguments = release.canonical_name(str(step.get("tool"))), as_mapping(step.get("arguments"))
        continues = bool(step.get("continue_on_error"))
        steps.append(Step(route, step_id(step, route[-1]), name, release.tool(name), arguments, continues))
    result = fields.get("result")
    return Workflow(str(fields.get("name")), inputs, steps, result if isinstance(result, str) else "")
