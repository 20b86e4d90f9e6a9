"""A dry run of a workflow and the tools that steps call, as the commands see them in any dialect."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple


class Stub(NamedTuple):
    """Stands in for the body of one step's tool."""

    returns: object = None
    raises: str | None = None
    """The message of an exception, in place of a value."""


class WorkflowOutline(NamedTuple):
    path: str
    inputs: Mapping[str, str]
    """The declared type of each."""
    steps: tuple[str, ...]
    loads: bool
    """Whether the host can read its file. If not, it cannot be run."""


class RunRequest(NamedTuple):
    workflow: str
    inputs: Mapping[str, object]
    stubs: Mapping[str, Stub]
    direct: bool = False
    """As a scheduled job calls it: chat checks no input, and asks for no approval."""


class Problem(NamedTuple):
    message: str
    hint: str
    file: str
    """Relative to the package."""
    line: int
    column: int
    is_refusal: bool = False
    """Whether the real tool would turn the call down."""


class ToolCall(NamedTuple):
    step: str
    tool: str
    arguments: Mapping[str, Any]
    """JSON values, as is `result`."""
    result: object
    is_stubbed: bool
    approval: Literal["asks", "swallowed"] | None
    """A chat stops here until the user approves; or it would, but the step takes that for an error and is skipped."""
    problems: tuple[Problem, ...]


class Failure(NamedTuple):
    stage: Literal["inputs", "step", "result"]
    step: str | None
    problem: Problem


class DryRun(NamedTuple):
    workflow: str
    inputs: Mapping[str, Any]
    """With their defaults."""
    asks_first: bool
    """Whether a chat stops for approval before the first step."""
    approvals: int
    """How often the user must approve before this run ends."""
    calls: tuple[ToolCall, ...]
    result: str | None
    failure: Failure | None
    filled: int = 0
    """How many characters went into templates, those of a step that failed included."""

    @property
    def characters(self) -> int:
        """A measure of the work that the run took."""
        return self.filled + len(repr(self))


class ParameterHelp(NamedTuple):
    name: str
    type: str
    need: str
    """Such as "required" or "default 5"."""
    purpose: str
    accepts: str
    """What it takes and what happens otherwise, in a sentence or two; empty if it takes anything."""


class ToolHelp(NamedTuple):
    name: str
    purpose: str
    risk: str
    boundaries: tuple[str, ...]
    parameters: tuple[ParameterHelp, ...]
    notes: tuple[str, ...]
    example: str
    """A step to paste, as YAML."""
