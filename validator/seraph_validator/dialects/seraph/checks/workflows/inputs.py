"""A workflow's inputs: what chat can pass, and what a default does to the host."""

import math
from collections.abc import Iterator

from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.values import Route, leaves
from seraph_validator.core.wording import kind_of, quote, subject
from seraph_validator.dialects.seraph.checks.content import altered_values
from seraph_validator.dialects.seraph.executor.inputs import NO_JSON_VALUE, chat_faults
from seraph_validator.dialects.seraph.executor.model import PHRASES, Input, Workflow, fits, phrase, type_of
from seraph_validator.dialects.seraph.model.templates import BUILT_IN_NAMES, CONTROL_INPUTS
from seraph_validator.dialects.seraph.reading.source import ContributionSource
from seraph_validator.dialects.seraph.rules import contributions as rules
from seraph_validator.results import Severity

_RESERVED = (*BUILT_IN_NAMES, *CONTROL_INPUTS, "self", "sanitize_inputs_outputs")


def check_inputs(source: ContributionSource, workflow: Workflow) -> Iterator[Diagnostic]:
    document, reported = source.document, source.reported
    for fault in chat_faults(workflow, {}):
        # A misread `required`, or an `optional`, has its own finding.
        spec = source.fields["inputs"][fault.route[1]] if fault.rule else {}
        is_plain = spec.get("required", True) is True and "optional" not in spec
        if fault.rule and is_plain and not reported.touches(*fault.route[:2]):
            place = document.key_at(*fault.route)._replace(route=(*fault.route[:2], "required"))
            yield Diagnostic(fault.rule, place, fault.message, fault.hint)
    for name, spec in workflow.inputs.items():
        route = ("inputs", name)
        if name in _RESERVED:
            message = f"Seraph uses the name {quote(name)} itself, so one hides the other"
            yield Diagnostic(
                rules.RESERVED_INPUT, document.key_at(*route), message, "rename the input", None, "warning"
            )
        if spec.type in NO_JSON_VALUE:
            message = f"chat passes only JSON values, and none has the type `{spec.type}`, so it cannot give this input"
            hint = "use `string`, and pass a path or an address"
            yield Diagnostic(rules.INPUT_TYPE, document.at(*route, "type"), message, hint, severity="warning")
        if spec.default is not None and not reported.touches(*route):
            yield from _check_default(source, (*route, "default"), spec)


def unquoted(source: ContributionSource, route: Route, value: object) -> Diagnostic | None:
    """The diagnostic and fix for a value that would be text in quotes."""
    from seraph_validator.core.parsing.yaml_surprises import retyped

    return retyped(source.document, route, value)


def _check_default(source: ContributionSource, route: Route, spec: Input) -> Iterator[Diagnostic]:
    for inner, leaf in leaves(spec.default, route):
        if not isinstance(leaf, str | int | float | None) or (isinstance(leaf, float) and not math.isfinite(leaf)):
            source.reported.mark(inner)
            yield _not_json(source, inner, leaf)
    actual = type_of(spec.default)
    if spec.type in PHRASES and not fits(actual, spec.type) and not source.reported.at(*route):
        source.reported.mark(route)
        message = f"{subject(route)} should be {phrase(spec.type)}, but it is {phrase(actual)}"
        hint = (
            "put it in quotes, or in a `|` block" if spec.type == "string" else f"write {phrase(spec.type)}, unquoted"
        )
        diagnostic = unquoted(source, route, spec.default) if spec.type == "string" else None
        diagnostic = diagnostic or Diagnostic(rules.ARGUMENT_TYPE, source.document.at(*route), message, hint)
        yield diagnostic._replace(severity="warning")
    elif spec.type != "boolean":
        yield from altered_values(source, route, spec.default)


def _not_json(source: ContributionSource, route: Route, value: object) -> Diagnostic:
    """The host's overview writes the defaults of each workflow that a user can call as JSON."""
    is_number, is_listed = isinstance(value, float), bool(source.fields.get("user_invocable"))
    what = "no finite number" if is_number else kind_of(value)
    when = "" if is_listed else " once a runbook or `user_invocable` lists this workflow"
    message = f"YAML reads {quote(source.document.typed(*route))} as {what}, which JSON lacks"
    message += f", so the whole host's overview of capabilities fails{'' if is_number else when}"
    quoting = None if is_number else unquoted(source, route, value)
    hint = quoting.hint if quoting else "write text or an ordinary number"
    severity: Severity | None = None if is_listed and not is_number else "warning"
    return Diagnostic(
        rules.UNSTORABLE_VALUE, source.document.at(*route), message, hint, quoting and quoting.fix, severity
    )
