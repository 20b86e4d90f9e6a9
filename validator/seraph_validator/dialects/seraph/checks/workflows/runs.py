"""What goes wrong when a workflow runs. The executor runs it on unknown inputs, and again with inputs left out."""

import posixpath
from collections.abc import Iterator
from itertools import chain

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.limits import FILLED_TEXT
from seraph_validator.core.values import Fields, Route, as_list, as_mapping, leaves
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.seraph.checks.content import altered_values, is_own_file
from seraph_validator.dialects.seraph.checks.workflows.inputs import check_inputs, unquoted
from seraph_validator.dialects.seraph.checks.workflows.placeholders import Places, check_placeholders
from seraph_validator.dialects.seraph.executor.model import PHRASES, Fault, Step, Unknown, Workflow, read_workflow
from seraph_validator.dialects.seraph.executor.programs import program_words
from seraph_validator.dialects.seraph.executor.run import Call, Run, asks_approval
from seraph_validator.dialects.seraph.model.templates import Placeholder, placeholders
from seraph_validator.dialects.seraph.reading.source import ContributionSource
from seraph_validator.dialects.seraph.releases.tools import UNKNOWN_TOOL
from seraph_validator.dialects.seraph.rules import contributions as rules

_ARGUMENT_KEYS = ("args", "params", "parameters", "with", "input", "inputs")


def check_runs(source: ContributionSource) -> Iterator[Diagnostic]:
    workflow = read_workflow(source.fields, source.release)
    for step in workflow.steps:
        yield from _check_step(source, step)
    on_inputs = {each.place.route: each for each in check_inputs(source, workflow)}
    runs = _runs(source, workflow)
    doubts: dict[Route | None, list[Diagnostic]] = {}
    for doubt in check_placeholders(source, workflow):
        doubts.setdefault(doubt.place.route, []).append(doubt)
    for fault, diagnostic in _diagnostics(source, workflow, runs):
        on_inputs.pop(fault.route, None)
        if fault.rule is not rules.TEMPLATE_PATH and doubts.get(fault.route):
            # A placeholder that is not filled is the cause, and the refusal only its effect.
            diagnostic = doubts[fault.route].pop()._replace(severity=diagnostic.severity)
        yield diagnostic
    yield from on_inputs.values()
    yield from chain.from_iterable(doubts.values())
    yield from _check_own_files(source, runs[-1].calls)
    for step in workflow.steps:
        for key, value in step.arguments.items():
            parameter = (step.tool.parameters or {}).get(key)
            if not (parameter and parameter.type == "boolean"):
                yield from altered_values(source, (*step.route, "arguments", key), value)


def _runs(source: ContributionSource, workflow: Workflow) -> list[Run]:
    """One run with every input given, and one with as few as can be."""
    unknown = {}
    for name, spec in workflow.inputs.items():
        is_plain = spec.type in PHRASES and not source.reported.touches("inputs", name)
        unknown[name] = Unknown(spec.type if is_plain else "any", f"<{name}>")
    least = {
        name: unknown[name]
        for name, spec in workflow.inputs.items()
        if (spec.required and spec.default is None) or source.reported.touches("inputs", name)
    }
    meter, runs = source.document.text.meter, []
    for given in [unknown, least] if least != unknown else [unknown]:
        runs.append(Run(workflow, given, keep_going=True, room=meter.left(FILLED_TEXT)))
        meter.add(FILLED_TEXT, runs[-1].filled, source.path)
    return runs


def _diagnostics(source: ContributionSource, workflow: Workflow, runs: list[Run]) -> Iterator[tuple[Fault, Diagnostic]]:
    """A fault is an error if every run has it for certain, and the workflow does not allow for it."""
    by_run = [{(fault.route, fault.fragment): fault for fault in reversed(run.faults)} for run in runs]
    continuing = {step.route for step in workflow.steps if step.continue_on_error}
    steps, hidden = {step.route: step for step in workflow.steps}, _hidden_names(source)
    seen: set[object] = set()
    places = Places(source.document)
    for fault in (fault for run in runs for fault in run.faults):
        spot = fault.route, fault.fragment
        identity = Placeholder(0, 0, fault.fragment).path if fault.rule is rules.TEMPLATE_PATH else spot
        if fault.rule is None or identity in seen or _follows_from_an_error(source, fault, hidden):
            continue
        seen.add(identity)
        is_error = all(spot in each and each[spot].is_certain and each[spot].effect != "none" for each in by_run)
        is_error = is_error and (fault.effect == "ends" or fault.route[:2] not in continuing)
        diagnostic = Diagnostic(fault.rule, places.of_fault(fault), fault.message, fault.hint)
        written = _written(source.fields, fault.route)
        if spot not in by_run[0] and not fault.lacks and (defaults := _defaults_in(workflow, written)):
            diagnostic = diagnostic._replace(message=f"with the default of {series(defaults, 'and')}, {fault.message}")
        if fault.rule is rules.ARGUMENT_TYPE and isinstance(written, str) and "{{" in written:
            hint = "pass a value of that type: a lone placeholder keeps its own, and text around it makes text"
            diagnostic = diagnostic._replace(hint=hint)
        elif fault.rule is rules.ARGUMENT_TYPE and _takes_text(steps[fault.route[:2]], fault.route[3]):
            diagnostic = unquoted(source, fault.route, written) or diagnostic
        elif fault.rule is rules.UNSTORABLE_VALUE and (quoting := unquoted(source, fault.route, written)):
            diagnostic = diagnostic if fault.at_key else diagnostic._replace(hint=quoting.hint, fix=quoting.fix)
        if not fault.fragment and fault.route[2:3] == ("arguments",):
            source.reported.mark(fault.route)
        yield fault, diagnostic._replace(severity="error" if is_error else "warning")


def _hidden_names(source: ContributionSource) -> set[str]:
    """Whether a reported mistake may hide the name of one of the `inputs`, or of the `steps`."""
    hidden, steps = set(), as_list(source.fields.get("steps"))
    if not all(isinstance(name, str) for name in as_mapping(source.fields.get("inputs"))):
        hidden.add("inputs")
    if not steps or any(source.reported.at_or_above("steps", index, "id") for index in range(len(steps))):
        hidden.add("steps")
    return hidden


def _follows_from_an_error(source: ContributionSource, fault: Fault, hidden: set[str]) -> bool:
    reported = source.reported
    if fault.lacks and (fault.lacks[0] in hidden or reported.at_or_above(*fault.lacks)):
        return True
    if fault.route[0] == "steps" and not fault.fragment and reported.at_or_above(*fault.route[:2], "arguments"):
        return True
    return reported.at_or_above(*fault.route)


def _written(value: object, route: Route) -> object:
    """What the file has at a route, or the placeholder that stands for it."""
    for key in route:
        if isinstance(value, dict | list):
            value = value.get(key) if isinstance(value, dict) else value[key]
    return value


def _defaults_in(workflow: Workflow, written: object) -> list[str]:
    texts = (leaf for _, leaf in leaves(written) if isinstance(leaf, str))
    names = (part for text in texts for each in placeholders(text) for part in each.path[:2])
    return [
        name for name in dict.fromkeys(names) if name in workflow.inputs and workflow.inputs[name].default is not None
    ]


def _takes_text(step: Step, key: str) -> bool:
    return (step.tool.parameters or {})[key].type == "string"


def _check_step(source: ContributionSource, step: Step) -> Iterator[Diagnostic]:
    fields: Fields = source.fields["steps"][step.route[1]]
    if "arguments" not in fields and not source.reported.at_or_above(*step.route, "arguments"):
        parameters = step.tool.parameters or {}
        if key := next((key for key in fields if key in parameters or (key in _ARGUMENT_KEYS and fields[key])), None):
            source.reported.mark((*step.route, "arguments"))
            message = f"Seraph ignores {quote(key)} in a step, so the tool gets no arguments"
            is_error = not step.continue_on_error and any(each.required for each in parameters.values())
            place, hint = source.document.key_at(*step.route, key), "put them under `arguments`"
            yield Diagnostic(rules.STEP_ARGUMENT, place, message, hint, severity="error" if is_error else "warning")
    if step.continue_on_error and asks_approval(step) and step.tool is not UNKNOWN_TOOL:
        message = (
            f"a chat asks for approval of {quote(step.tool_name)}, and this swallows the request: the step is skipped"
        )
        place = source.document.key_at(*step.route, "continue_on_error")
        yield Diagnostic(rules.SWALLOWED_APPROVAL, place, message, "remove `continue_on_error` from this step")


def _check_own_files(source: ContributionSource, calls: list[Call]) -> Iterator[Diagnostic]:
    """Paths of the package's own files, where a tool looks in the workspace."""
    written: set[str] = set()
    for call in calls:
        for key, parameter in (call.step.tool.parameters or {}).items():
            value, route = call.arguments.get(key), (*call.step.route, "arguments", key)
            if not parameter.forms or not isinstance(value, str) or source.reported.at_or_above(*route):
                continue
            paths = program_words(value) if "program arguments" in parameter.forms else []
            if "workspace path" in parameter.forms or ("program" in parameter.forms and "/" in value):
                paths = [value]
            for path in map(posixpath.normpath, paths):
                if call.step.tool.boundaries == ("workspace_write",):
                    written.add(path)
                elif path not in written and not call.arguments.get("cwd") and is_own_file(source, path):
                    yield _own_file(source.document.at(*route), path)


def _own_file(place: Place, path: str) -> Diagnostic:
    message = f"{quote(path)} is a file of this package, but the tool looks for it in the user's workspace"
    return Diagnostic(
        rules.PACKAGE_FILE, place, message, "put its text into the workflow, or write it in an earlier step"
    )
