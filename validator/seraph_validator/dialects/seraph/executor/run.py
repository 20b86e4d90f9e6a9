"""A run from its inputs to its result."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

from seraph_validator.core import limits
from seraph_validator.core.values import Fields, Route
from seraph_validator.core.wording import quote
from seraph_validator.dialects.ratings import Risk
from seraph_validator.dialects.seraph.executor.inputs import bind, chat_faults, reserved
from seraph_validator.dialects.seraph.executor.model import HOLE, Fault, Step, Unknown, Workflow, type_of
from seraph_validator.dialects.seraph.executor.refusals import (
    SECRET_REFERENCE,
    audit_faults,
    body_faults,
    signature_faults,
)
from seraph_validator.dialects.seraph.executor.templates import Scope, TooLargeError
from seraph_validator.dialects.seraph.releases.tools import MCP_PREFIX
from seraph_validator.dialects.seraph.rules import contributions as rules

if TYPE_CHECKING:
    from seraph_validator.dialects.running import Stub

_SUMMARY_LENGTH = 240
# Seraph stores no arguments of a workflow that crosses one of these.
_UNSTORED = frozenset({"secret_management", "secret_read", "secret_injection", "authenticated_external_source"})


class Call(NamedTuple):
    step: Step
    arguments: Fields
    result: object
    """None if the call ended the run."""
    faults: list[Fault]
    """What the tool objects to, whether or not a stub overrides that."""
    approval: Literal["asks", "swallowed"] | None


class Run:
    """Running starts at once. With `keep_going` it passes every fault, so that one run finds them all."""

    def __init__(
        self,
        workflow: Workflow,
        given: Mapping[str, object],
        stubs: Mapping[str, "Stub"] | None = None,
        *,
        in_chat: bool = False,
        keep_going: bool = False,
        room: int = limits.FILLED_TEXT.most,
    ) -> None:
        self.calls: list[Call] = []
        self.faults: list[Fault] = []
        self.failure: Fault | None = None
        """The first fault that ends the run."""
        self.result: str | None = None
        self.inputs: dict[str, object] = {}
        self.names: Fields = {}
        """What a placeholder could name after the last step."""
        self._workflow = workflow
        self._stubs = stubs or {}
        self._in_chat = in_chat
        self._room = room
        self._scope: Scope | None = None
        try:
            for fault in self._fatal_faults(given):
                self.failure = self.failure or fault
                if not keep_going:
                    break
        except TooLargeError as error:
            self.faults.append(error.fault)
            self.failure = self.failure or error.fault

    @property
    def filled(self) -> int:
        """How many characters went into templates."""
        return self._scope.filled if self._scope else 0

    def _fatal_faults(self, given: Mapping[str, object]) -> Iterator[Fault]:
        workflow = self._workflow
        faults = list(chat_faults(workflow, given)) if self._in_chat else []
        self.inputs = bind(workflow, given, faults)
        for name, value in self.inputs.items():
            faults += _unsortable(value, ("inputs", name) if name in given else ("inputs", name, "default"))
        yield from self._ending(faults)
        scope = self._scope = Scope(workflow, self.inputs, self._room)
        self.names = scope.names
        for step in workflow.steps:
            yield from self._step(step, scope)
        faults = []
        result = scope.fill(workflow.result, ("result",), faults) if workflow.result else self._summary()
        yield from self._ending(faults)
        self.result = str(result)

    def _ending(self, faults: list[Fault]) -> list[Fault]:
        self.faults += faults
        return [fault for fault in faults if fault.effect == "ends"]

    def _step(self, step: Step, scope: Scope) -> Iterator[Fault]:
        faults: list[Fault] = []
        arguments = scope.fill(step.arguments, (*step.route, "arguments"), faults)
        afterwards = [fault for fault in faults if fault.is_late]
        unsortable = [self._as_stored(fault) for fault in _unsortable(arguments, (*step.route, "arguments"))]
        yield from self._ending([*(fault for fault in faults if not fault.is_late), *unsortable])
        call, raised = self._call(step, arguments)
        self.calls.append(call)
        self.faults += call.faults
        if raised:
            yield raised
        records, result = scope.names["steps"], Unknown("any", "") if raised else call.result
        if isinstance(records, dict):
            records[step.id] = {"tool": step.tool_name, "arguments": arguments, "result": result}
        elif type_of(records) not in ("object", "any"):
            afterwards.append(reserved("steps"))
            scope.names["steps"] = Unknown("any", "")
        scope.names["last_result"] = result
        yield from self._ending(afterwards)

    def _call(self, step: Step, arguments: Fields) -> tuple[Call, Fault | None]:
        """The call, and the fault with which it ends the run."""
        signature = list(signature_faults(step, arguments))
        faults, stub = [*signature, *body_faults(step, arguments)], self._stubs.get(step.id)
        refused = {fault.route for fault in faults if fault.is_certain}
        faults += (each for each in audit_faults(step, arguments, in_chat=self._in_chat) if each.route not in refused)
        call = Call(step, arguments, None, faults, "asks" if self._in_chat and asks_approval(step) else None)
        if call.approval and step.continue_on_error:
            return call._replace(result=_continued("ApprovalRequired"), approval="swallowed"), None
        raised = next((fault for fault in (signature if stub else faults) if fault.effect == "raises"), None)
        if stub and stub.raises is not None and not raised:
            message, hint = f"the stub raises {quote(stub.raises, 200)}", "`continue_on_error: true` lets a run go on"
            raised = Fault(None, (*step.route, "tool"), message, hint, "raises", exception="RuntimeError")
        if raised:
            return (
                (call._replace(result=_continued(raised.exception)), None) if step.continue_on_error else (call, raised)
            )
        return call._replace(result=stub.returns if stub else _unknown_result(step, faults)), None

    def _as_stored(self, fault: Fault) -> Fault:
        tools = [step.tool for step in self._workflow.steps]
        if any(_UNSTORED.intersection(tool.boundaries) for tool in tools):
            return fault._replace(effect="none", is_certain=False)
        # A server's tool that takes secrets keeps the arguments from being stored, too.
        return fault._replace(is_certain=all(tool.parameters is not None for tool in tools))

    def _summary(self) -> str:
        lines = [f"Workflow '{self._workflow.name}' completed."]
        for call in self.calls:
            text = str(call.result)
            text = text if len(text) <= _SUMMARY_LENGTH else text[: _SUMMARY_LENGTH - 3] + "..."
            lines.append(f"- {call.step.id} ({call.step.tool_name}): {text}")
        return "\n".join(lines)


def asks_approval(step: Step) -> bool:
    """Whether a chat in the default approval mode stops before this step."""
    return step.tool.risk == "high" or step.tool.always_asks


def workflow_risk(workflow: Workflow) -> Risk:
    """The risk by which a chat decides to ask before the first step. It is not the highest of the tools' risks."""
    if any(step.tool_name.startswith(MCP_PREFIX) for step in workflow.steps):
        return "high"
    risks = {step.tool.workflow_risk for step in workflow.steps}
    return "medium" if "medium" in risks else "high" if "high" in risks else "low"


def _continued(exception: str) -> str:
    return f"Error: {exception} (details redacted)"


def _unknown_result(step: Step, faults: list[Fault]) -> Unknown:
    if any(fault.effect == "text" for fault in faults):
        return Unknown("string", f"<error text of {step.id}>")
    known = SECRET_REFERENCE + HOLE if "secret_injection" in step.tool.boundaries else HOLE
    # Seraph's own tools return text. What a server's tool returns is not known.
    return Unknown("any" if step.tool.parameters is None else "string", f"<result of {step.id}>", known)


def _unsortable(value: object, route: Route) -> Iterator[Fault]:
    """Seraph stores values as JSON with sorted keys."""
    if isinstance(value, dict):
        odd = [key for key in value if not isinstance(key, str)]
        are_numbers = len(odd) == len(value) and all(isinstance(key, int | float) for key in odd)
        if odd and not are_numbers and list(value) != [None]:
            message = f"YAML does not read the key {quote(odd[0])} as text, so Seraph cannot store it and the run fails"
            yield Fault(rules.UNSTORABLE_VALUE, (*route, odd[0]), message, "put the key in quotes", at_key=True)
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(item, dict | list):
                yield from _unsortable(item, (*route, key))
