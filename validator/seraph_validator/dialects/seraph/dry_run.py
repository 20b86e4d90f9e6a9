"""A dry run: the executor on an author's values, with each fault at its line."""

import math
from typing import Any

from seraph_validator.core.parsing.document import Document
from seraph_validator.core.wording import quote
from seraph_validator.dialects.running import DryRun, Failure, Problem, RunRequest, ToolCall, WorkflowOutline
from seraph_validator.dialects.seraph.executor.model import Fault, read_workflow
from seraph_validator.dialects.seraph.executor.run import Call, Run, workflow_risk
from seraph_validator.dialects.seraph.model.package import Contribution, SeraphPackage
from seraph_validator.dialects.seraph.model.templates import CONTROL_INPUTS
from seraph_validator.dialects.seraph.releases.tools import UNKNOWN_TOOL
from seraph_validator.options import UsageError

_MOST_STOPS = 30
"""Beyond this, the exact number of approvals is of no use."""


def outlines(package: SeraphPackage) -> dict[str, WorkflowOutline]:
    found = {}
    for name, each in _workflows(package).items():
        workflow = read_workflow(each.fields if each.loads else {}, package.release)
        inputs = {key: spec.type for key, spec in workflow.inputs.items()}
        found[name] = WorkflowOutline(each.path, inputs, tuple(step.id for step in workflow.steps), each.loads)
    return found


def dry_run(package: SeraphPackage, request: RunRequest) -> DryRun:
    if control := next((name for name in request.inputs if name in CONTROL_INPUTS), None):
        raise UsageError(f"{quote(control)} resumes an earlier run, which a dry run cannot do: leave it out")
    document = _workflows(package)[request.workflow].document
    workflow = read_workflow(document.value, package.release)
    run = Run(workflow, request.inputs, request.stubs, in_chat=not request.direct)
    failure = None
    if fault := run.failure:
        problem = _problem(document, fault)
        if fault.route[0] == "steps":
            failure = Failure("step", workflow.steps[fault.route[1]].id, problem)
        else:
            failure = Failure("inputs" if fault.route[0] == "inputs" else "result", None, problem)
    has_started = bool(run.calls) or not (failure and failure.stage == "inputs")
    asks_first = has_started and not request.direct and workflow_risk(workflow) == "high"
    # An approval serves once, and each retry starts again from the top, so every stop doubles those before it.
    approvals = 2 ** min(asks_first + sum(call.approval == "asks" for call in run.calls), _MOST_STOPS) - 1
    calls = tuple(_tool_call(document, call, call.step.id in request.stubs, run.failure) for call in run.calls)
    inputs = _as_json(run.inputs)
    return DryRun(request.workflow, inputs, asks_first, approvals, calls, run.result, failure, run.filled)


def _workflows(package: SeraphPackage) -> dict[str, Contribution]:
    workflows = (each for each in package.contributions if package.release.types[each.type].is_tool)
    return {each.name or each.path: each for each in workflows}


def _tool_call(document: Document, call: Call, is_stubbed: bool, failure: Fault | None) -> ToolCall:
    step, faults = call.step, [fault for fault in call.faults if fault is not failure]
    if step.tool is UNKNOWN_TOOL:
        message = f"Seraph has no tool named {quote(step.tool_name)}, and offers the workflow only if a server has"
        faults.append(Fault(None, (*step.route, "tool"), message, "see `seraph-kit explain tools`", "none"))
    problems = tuple(_problem(document, fault) for fault in faults)
    arguments, result = _as_json(call.arguments), _as_json(call.result)
    return ToolCall(step.id, step.tool_name, arguments, result, is_stubbed, call.approval, problems)


def _problem(document: Document, fault: Fault) -> Problem:
    place = document.key_at(*fault.route) if fault.at_key else document.at(*fault.route)
    if fault.fragment:
        place = document.within(fault.route, fault.fragment)
    line, column = document.text.position(place.start or 0)
    return Problem(fault.message, fault.hint, place.file, line, column, fault.effect != "none")


def _as_json(value: object) -> Any:
    """Dates and unknown values become text."""
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    is_plain = isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value))
    return value if is_plain else str(value)
