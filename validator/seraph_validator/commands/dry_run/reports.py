"""A dry run as text and as JSON."""

import json
from collections.abc import Iterator
from typing import Any

from seraph_validator.commands.dry_run import Runner
from seraph_validator.commands.formatting import as_json
from seraph_validator.core.credentials import Masker, is_secret_name
from seraph_validator.core.wording import counted, printable, quote
from seraph_validator.dialects.running import DryRun, Problem, RunRequest, ToolCall

_MOST_APPROVALS = 1000


def masked(value: Any, masker: Masker) -> Any:
    """JSON values without credentials. Each text is masked with its key, which may be what gives it away."""
    if isinstance(value, dict):
        return {masker.mask(key): _masked_entry(key, item, masker) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [masked(item, masker) for item in value]
    return masker.mask(value) if isinstance(value, str) else value


def _masked_entry(key: str, value: object, masker: Masker) -> object:
    if isinstance(value, str) and is_secret_name(key):
        return masker.mask(f"{key}: {value}")[len(key) + 2 :]
    return masked(value, masker)


def json_report(runner: Runner, run: DryRun) -> str:
    def fields(problem: Problem) -> dict[str, object]:
        return {"message": problem.message, "hint": problem.hint, "place": runner.place(problem)}

    failure = run.failure
    calls = [{"step": call.step, "tool": call.tool, "arguments": call.arguments} for call in run.calls]
    steps = [
        {"step": call.step, "result": call.result, "stubbed": call.is_stubbed, "approval": call.approval}
        | {"problems": [fields(each) | {"refused": each.is_refusal} for each in call.problems]}
        for call in run.calls
    ]
    report = {
        "completed": failure is None,
        "result": run.result,
        "error": failure and f"{runner.place(failure.problem)}: {failure.problem.message}",
        "calls": calls,
        "workflow": run.workflow,
        "inputs": run.inputs,
        "asks_first": run.asks_first,
        "steps": steps,
        "failure": failure and {"stage": failure.stage, "step": failure.step, **fields(failure.problem)},
    }
    return as_json(masked(report, runner.masker))


def text_report(runner: Runner, request: RunRequest, run: DryRun) -> str:
    masker = runner.masker
    return "".join(f"{printable(masker.mask(line)).rstrip()}\n" for line in _lines(runner, request, run))


def _lines(runner: Runner, request: RunRequest, run: DryRun) -> Iterator[str]:
    yield f"Workflow {run.workflow}, called {'directly' if request.direct else 'from chat'}. No tool is run."
    for name, value in masked(run.inputs, runner.masker).items():
        yield from _entry(f"input {name}", value, "  ")
    for name in request.inputs:
        if request.direct and name not in runner.workflows[request.workflow].inputs:
            yield f"  ! The workflow has no input {quote(name)}, so a direct call drops it."
    if run.asks_first:
        yield "  The chat stops for approval before the first step."
    for number, call in enumerate(run.calls, 1):
        yield from ("", f"{number}. {call.step}: {call.tool}")
        is_last_word = bool(run.failure and run.failure.step == call.step and call.result is None)
        yield from _call(runner, call, has_result=not is_last_word)
    yield ""
    if failure := run.failure:
        where = {"inputs": "before the first step", "step": f"at the step {failure.step}", "result": "in its result"}
        yield from _problem(runner, f"Failed {where[failure.stage]}", failure.problem, "")
    else:
        refused = sum(any(each.is_refusal for each in call.problems) for call in run.calls)
        yield f"Completed, but Seraph's tools would refuse {counted(refused, 'step')}." if refused else "Completed."
        yield from _entry("result", masked(run.result, runner.masker), "")
    if run.approvals > 1:
        times = f"over {_MOST_APPROVALS:,}" if run.approvals > _MOST_APPROVALS else run.approvals
        yield f"The user must approve {times} times: after each approval the run starts again from the first step."
    severities = [finding.severity for finding in runner.loaded.report.findings]
    if counts := [counted(severities.count(each), each) for each in ("error", "warning") if each in severities]:
        yield f"`seraph-kit validate` finds {' and '.join(counts)} in this package."


def _call(runner: Runner, call: ToolCall, *, has_result: bool) -> Iterator[str]:
    for name, value in masked(call.arguments, runner.masker).items():
        yield from _entry(name, value, "   ")
    if call.approval == "asks":
        yield "   ! The chat stops for approval here."
    elif call.approval:
        yield "   ! The chat would stop for approval, but `continue_on_error` swallows that: the step is skipped."
    for problem in call.problems:
        label = "! Doubtful"
        if problem.is_refusal:
            label = "! Without the stub" if call.is_stubbed else "! Refused"
        yield from _problem(runner, label, problem, "   ")
    if has_result:
        yield from _entry("=> stub" if call.is_stubbed else "=> returns", masked(call.result, runner.masker), "   ")


def _problem(runner: Runner, label: str, problem: Problem, indent: str) -> Iterator[str]:
    yield f"{indent}{label}: {problem.message}"
    yield f"{indent}  --> {runner.place(problem)}"
    yield f"{indent}  help: {problem.hint}"


def _entry(name: str, value: object, indent: str) -> Iterator[str]:
    """Text with several lines stands below its name. Any other value is JSON, so that its type shows."""
    if isinstance(value, str) and "\n" in value:
        yield f"{indent}{name}:"
        yield from (f"{indent}  | {line}" for line in value.removesuffix("\n").split("\n"))
    else:
        yield f"{indent}{name}: {json.dumps(value, ensure_ascii=False)}"
