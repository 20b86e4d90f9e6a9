"""The shape of a row in the table of tools. executor/refusals.py gives the rows their meaning."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from seraph_validator.dialects.ratings import Risk

Refuses = Literal["raises", "text"]
"""An exception ends the run. Text that reports an error does not: it becomes the step's result."""

Form = Literal[
    "workspace path", "no secret name", "not blank", "not empty", "program", "program arguments", "workspace folder",
    "json object", "iso date", "cron", "web address", "format string", "whole number", "exactly one",
    "no find action", "no secret argument", "sha256",
]  # fmt: skip

FORMS: Mapping[Form, str] = {
    "workspace path": "a file inside the workspace, relative to it",
    "no secret name": "with no name like a secret's (`token`, `secret`, `credential`, `.env`, `.key`, `.pem`, `.ssh/`)",
    "not blank": "more than white space",
    "not empty": "at least one character",
    "program": "or a workspace script whose path has a `/`",
    "program arguments": "the text of a JSON list of single-line values",
    "sha256": "64 lower-case hexadecimal digits",
    "workspace folder": "a folder inside the workspace",
    "json object": "the text of a JSON object",
    "iso date": "an ISO 8601 date, as text",
    "cron": "a cron expression of five fields, in which weekday 0 is Monday",
    "web address": "a public `http://` or `https://` address",
    "format string": "text in which each `{name}` is one of `variables`, with no other brace",
    "whole number": "a whole number, or its digits",
    "exactly one": "1",
}
ERROR_TEXTS: Mapping[Form, str] = {
    "program arguments": "inline code (`python -c`), and a path outside the workspace",
    "no secret argument": "a path with a name like a secret's (`token`, `.env.example`, `.netrc`, `.pem`, `.ssh/`)",
    "no find action": "`find -exec`",
}
"""What a tool answers with an error text, however it refuses the rest."""


class Parameter(NamedTuple):
    purpose: str
    type: str = "string"
    required: bool = False
    default: object = None
    example: object = None
    """For a step to paste. Every required parameter has one."""
    values: tuple[str, ...] = ()
    """The only values that it accepts, unless a form says more."""
    folds_case: bool = False
    """Whether the tool trims and lower-cases a value before it looks among `values`."""
    forms: tuple[Form, ...] = ()
    refuses: Refuses | None = None
    """How the tool meets a value outside `values` or `forms`. None: it goes on, and the value matches nothing."""
    blank_is_absent: bool = False
    """Whether null and empty text count as leaving the parameter out."""
    other_types: Refuses | None = None
    """How the tool meets every value of another type. None: some such values work."""
    other_collections: Refuses | None = None
    """Where a list or a mapping fares otherwise than the other types."""
    needed_for: tuple[str, ...] = ()
    """The values of the tool's `action`, or of a choice that the action needs, with which it must be given."""
    read_for: tuple[str, ...] = ()
    """The only such values with which the tool reads it; empty for all."""
    is_secret: bool = False
    """Whether its value is a credential, whatever its name."""


class Tool(NamedTuple):
    purpose: str
    risk: Risk
    boundaries: tuple[str, ...]
    parameters: Mapping[str, Parameter] | None
    """None when a server defines them."""
    only_while: str = ""
    """For a tool that a host may lack: when it is there."""
    ignores_unknown: bool = False
    """Whether it drops arguments that it does not know, and answers a missing one with an error text."""
    always_raises: str = ""
    """The class of the exception, for a tool that never returns."""
    always_asks: bool = False
    """Whether a chat asks for approval of each call in every approval mode."""
    workflow_risk: Risk = "low"
    """What a step with this tool makes of its workflow's risk. `medium` wins over `high`."""

    def without(self, *names: str) -> "Tool":
        """The tool as a release has it that lacks these parameters."""
        return self._replace(
            parameters={key: each for key, each in (self.parameters or {}).items() if key not in names}
        )

    def changed(self, name: str, **changes: Any) -> "Tool":
        """The tool as a release has it in which one parameter differs."""
        parameters = dict(self.parameters or {})
        return self._replace(parameters=parameters | {name: parameters[name]._replace(**changes)})
