"""A workflow's own checks: what makes Seraph refuse it, its inputs, and the arguments that its steps pass to tools."""

from collections.abc import Iterator, Mapping
from typing import Any

from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.schema.model import SchemaError
from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.values import Fields, as_list, as_mapping, as_text, leaves, mappings_at, names_at
from seraph_validator.core.wording import quote, series, subject
from seraph_validator.dialects.seraph.checks.content import altered_values
from seraph_validator.dialects.seraph.checks.scope import Scope
from seraph_validator.dialects.seraph.model.permissions import COMMAS_HINT, run_together
from seraph_validator.dialects.seraph.model.templates import BUILT_IN_NAMES, CONTROL_INPUTS, sole_placeholder, step_id
from seraph_validator.dialects.seraph.reading.source import ContributionSource
from seraph_validator.dialects.seraph.releases.signatures import Parameter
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
_INPUT_TYPE_SYNONYMS = {
    "string": ("text", "str", "path", "file", "url", "date", "enum"),
    "number": ("float", "double", "decimal"),
    "array": ("list",),
    "object": ("dict", "map", "mapping", "json"),
}


def tolerated_error(source: ContributionSource, error: SchemaError) -> Diagnostic | None:
    """Schema errors that Seraph loads, and that then do more harm than their usual wording says."""
    if error.keyword == "ignoredKey":
        breaks_runs = error.value and error.meant_key in ("arguments", "inputs")
        return error.diagnostic._replace(severity="error") if breaks_runs else None
    return _input_type(source, error) if error.route[:1] + error.route[2:] == ("inputs", "type") else None


def _input_type(source: ContributionSource, error: SchemaError) -> Diagnostic:
    typed, choices = source.document.typed(*error.route), error.schema["enum"]
    word = str(error.value).lower()
    meant = next((name for name, synonyms in _INPUT_TYPE_SYNONYMS.items() if word in synonyms), word)
    hint = Vocabulary(choices).hint(meant, f"use {series(choices)}")
    if typed == "null":
        hint = 'put it in quotes: `"null"`'
    shown = quote(typed) if typed else "nothing"
    message = f"{shown} is not an input type; once this is installed, Seraph cannot start its chat assistant at all"
    return Diagnostic(rules.INPUT_TYPE, error.diagnostic.place, message, hint)


def check_step_ids(source: ContributionSource) -> Iterator[Diagnostic]:
    seen: set[str] = set()
    for route, step in mappings_at(source.fields, "steps"):
        if (name := step_id(step, route[-1])) in seen:
            message = f"an earlier step also has the id {quote(name)}"
            hint = "rename one of them" if step.get("id") else "that is this step's id by default: give it another `id`"
            yield Diagnostic(rules.REPEATED_ID, source.document.at(*route, "id"), message, hint)
        seen.add(name)


def check_required_tools(source: ContributionSource) -> Iterator[Diagnostic]:
    document, release, requires = source.document, source.release, source.fields.get("requires")
    listed = Vocabulary(name for name in as_list(as_mapping(requires).get("tools")) if isinstance(name, str))
    settled, aliased = set(listed.words), {release.canonical_name(name): name for name in listed.words}
    joined = {
        name: route for route, item in names_at(source.fields, "requires", "tools") for name in run_together(item)
    }
    for route, step in mappings_at(source.fields, "steps"):
        name = step.get("tool")
        if not isinstance(name, str) or not name or name in settled:
            continue
        if source.reported.touches("requires", "tools"):
            source.refuse_for_earlier_error("requires")
            return
        if requires and not isinstance(requires, dict):
            message = "`requires` must be a mapping, or Seraph finds no tool in it"
            yield Diagnostic(common.WRONG_TYPE, document.at("requires"), message, "write `tools: [...]` under it")
            return
        if name in joined:
            message = f"this entry is read as one name, so the step's tool {quote(name)} is not in `requires.tools`"
            yield Diagnostic(rules.STEP_TOOL, document.at(*joined[name]), message, COMMAS_HINT)
            return
        settled.add(name)
        place, hint = document.at(*route, "tool"), f"add {quote(name)} to `requires.tools`"
        if release.canonical_name(name) in aliased:
            hint = f"spell it the same in both places: {quote(release.canonical_name(name))}"
        elif (near := listed.nearest(name)) and name not in release.tools:
            hint = f"did you mean {quote(near)}?"
        elif near and near not in release.tools:
            hint = f"correct {quote(near)} there to {quote(name)}"
            source.reported.mark(("requires", "tools"))
        yield Diagnostic(rules.STEP_TOOL, place, f"the step's tool {quote(name)} is not in `requires.tools`", hint)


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


def _misplaced_arguments(step: Fields, parameters: Mapping[str, Parameter]) -> str | None:
    usual = ("args", "params", "parameters", "with", "input", "inputs")
    return next((key for key in step if key in parameters or (key in usual and step[key])), None)


def _argument_names(
    source: ContributionSource, route: Route, name: str, arguments: Fields, parameters: Mapping[str, Parameter]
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
