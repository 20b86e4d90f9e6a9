"""Type-checking a workflow: its inputs, and the arguments that its steps pass to tools."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.values import Fields, as_mapping, as_text, leaves, mappings_at
from seraph_validator.core.wording import quote, series, subject
from seraph_validator.dialects.seraph.checks.content import altered_values
from seraph_validator.dialects.seraph.checks.scope import Scope
from seraph_validator.dialects.seraph.model.templates import BUILT_IN_NAMES, CONTROL_INPUTS, sole_placeholder
from seraph_validator.dialects.seraph.reading.source import ContributionSource
from seraph_validator.dialects.seraph.releases.tools import Parameter
from seraph_validator.dialects.seraph.rules import contributions as rules

# With an input of one of these names, no run can finish.
_FATAL_INPUTS = ("steps", "self", "sanitize_inputs_outputs")
_TYPE_NAMES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}
_PHRASES = {
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "string": "text",
    "array": "a list",
    "object": "a mapping",
}


def check_steps(source: ContributionSource) -> Iterator[Diagnostic]:
    scope = Scope(source)
    for route, step in mappings_at(source.fields, "steps"):
        yield from _step(source, scope, route, step)
        for inner, value in leaves(as_mapping(step.get("arguments")), (*route, "arguments")):
            # That tool's own placeholders have single braces.
            yield from scope.check_template(inner, value, own_braces=step.get("tool") == "fill_template")
            yield from altered_values(source, inner, value)
        scope.finish(route[-1], step)
    yield from scope.check_template(("result",), source.fields.get("result"))


def check_inputs(source: ContributionSource) -> Iterator[Diagnostic]:
    for name, spec in as_mapping(source.fields.get("inputs")).items():
        route, default = ("inputs", name), as_mapping(spec).get("default")
        if name in (*_FATAL_INPUTS, *BUILT_IN_NAMES, *CONTROL_INPUTS):
            consequence = "every run that passes it fails" if name in _FATAL_INPUTS else "one hides the other"
            message = f"Seraph uses the name {quote(name)} itself, so {consequence}"
            diagnostic = Diagnostic(rules.RESERVED_INPUT, source.document.key_at(*route), message, "rename the input")
            yield diagnostic if name in _FATAL_INPUTS else diagnostic._replace(severity="warning")
        if default is not None and not source.reported.touches(*route):
            yield from _literal(source, (*route, "default"), default, spec.get("type", "string"))
            yield from altered_values(source, (*route, "default"), default)


def _step(source: ContributionSource, scope: Scope, route: Route, step: Fields) -> Iterator[Diagnostic]:
    name, arguments = as_text(step.get("tool")), as_mapping(step.get("arguments"))
    parameters = source.release.tool(name).parameters
    if source.reported.at_or_above(*route, "arguments"):
        return
    if "arguments" not in step and (key := _misplaced_arguments(step, parameters or {})):
        message = f"Seraph ignores {quote(key)} in a step, so the tool gets no arguments"
        hint = "put them under `arguments`"
        yield Diagnostic(rules.STEP_ARGUMENT, source.document.key_at(*route, key), message, hint)
    elif parameters is not None:
        yield from _argument_names(source, route, name, arguments, parameters)
        for key in filter(parameters.__contains__, arguments):
            yield from _argument_type(source, scope, (*route, "arguments", key), arguments[key], parameters[key])


def _misplaced_arguments(step: Fields, parameters: dict[str, Parameter]) -> str | None:
    usual = ("args", "params", "parameters", "with", "input", "inputs")
    return next((key for key in step if key in parameters or (key in usual and step[key])), None)


def _argument_names(
    source: ContributionSource, route: Route, name: str, arguments: Fields, parameters: dict[str, Parameter]
) -> Iterator[Diagnostic]:
    unused = [key for key in parameters if key not in arguments]
    lacking = [key for key in unused if parameters[key].required]
    unknown = [key for key in arguments if key not in parameters]
    for key in unknown:
        meant = Vocabulary(unused).nearest(str(key)) or next((each for each in unused if str(key) in each), None)
        meant = meant or (lacking[0] if len(lacking) == len(unknown) == 1 else None)
        lacking = [each for each in lacking if each != meant]
        takes = f"it takes {series(parameters, 'and')}" if parameters else "it takes none"
        message = f"{quote(name)} has no parameter {quote(key)}, so the step fails"
        hint = f"did you mean {quote(meant)}?" if meant else f"remove it; {takes}"
        yield Diagnostic(rules.STEP_ARGUMENT, source.document.key_at(*route, "arguments", key), message, hint)
    if lacking:
        message = f"{quote(name)} needs {series(lacking, 'and')}, which the step does not pass"
        hint = f"add {series(lacking, 'and')} under `arguments`"
        yield Diagnostic(rules.STEP_ARGUMENT, source.document.at(*route, "tool"), message, hint)


def _argument_type(
    source: ContributionSource, scope: Scope, route: Route, value: object, parameter: Parameter
) -> Iterator[Diagnostic]:
    if source.reported.at_or_above(*route) or (value is None and not parameter.required):
        return
    if not isinstance(value, str) or not (placeholder := sole_placeholder(value)):
        yield from _literal(source, route, value, parameter.type)
    elif (actual := scope.type_of(placeholder.path)) in _PHRASES and not _fits(actual, parameter.type):
        message = f"{quote(route[-1])} takes {_PHRASES[parameter.type]}, but {quote(value)} is {_PHRASES[actual]}"
        hint = f"pass an input of type `{parameter.type}`"
        if parameter.type == "string":
            hint += ", or put other text around the placeholder"
        yield Diagnostic(rules.ARGUMENT_TYPE, source.document.at(*route), message, hint)


def _literal(source: ContributionSource, route: Route, value: Any, expected: str) -> Iterator[Diagnostic]:
    actual = _TYPE_NAMES.get(type(value), "")
    if expected not in _PHRASES or _fits(actual, expected):
        return
    from seraph_validator.core.parsing.yaml_surprises import retyped

    source.reported.mark(route)
    if expected == "string" and (diagnostic := retyped(source.document, route, value)):
        yield diagnostic._replace(severity="warning")
        return
    message = f"{subject(route)} should be {_PHRASES[expected]}, but it is {_PHRASES.get(actual, 'empty')}"
    hint = "put it in quotes, or in a `|` block" if expected == "string" else f"write {_PHRASES[expected]}, unquoted"
    yield Diagnostic(rules.ARGUMENT_TYPE, source.document.at(*route), message, hint)


def _fits(actual: str, expected: str) -> bool:
    return actual == expected or {actual, expected} == {"integer", "number"}
