"""What a tool would refuse, by its row in the table of tools."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from seraph_validator.core.spelling import Vocabulary, did_you_mean
from seraph_validator.core.values import Fields, Route, leaves
from seraph_validator.core.wording import kind_of, quote, series
from seraph_validator.dialects.seraph.executor.forms import FORM_CHECKS
from seraph_validator.dialects.seraph.executor.model import HOLE, Fault, Step, Unknown, fits, phrase, type_of
from seraph_validator.dialects.seraph.executor.objections import Objection, can_be, known_text
from seraph_validator.dialects.seraph.releases.signatures import Parameter
from seraph_validator.dialects.seraph.rules import contributions as rules

SECRET_REFERENCE = "secret://"
_REDACTED = ("secret", "token", "password", "passphrase", "auth", "cookie", "credential", "header", "key", "value")
_CONSEQUENCES = {"raises": ", so the step fails", "text": ", so the step returns an error text", "none": ""}


def signature_faults(step: Step, arguments: Fields) -> Iterator[Fault]:
    """Names that do not fit. Those that raise do so before the tool's body runs."""
    parameters, name, is_lenient = step.tool.parameters, step.tool_name, step.tool.ignores_unknown
    if parameters is None:
        return
    unused = [key for key in parameters if key not in arguments]
    lacking = [key for key in unused if parameters[key].required]
    unknown = [key for key in arguments if key not in parameters]
    fault = Fault(
        rules.STEP_ARGUMENT, (*step.route, "tool"), "", "", "text" if is_lenient else "raises", True, "TypeError"
    )
    for key in unknown:
        meant = Vocabulary(unused).nearest(str(key)) or next((each for each in unused if str(key) in each), None)
        meant = meant or (lacking[0] if len(lacking) == len(unknown) == 1 else None)
        takes = f"it takes {series(parameters, 'and')}" if parameters else "it takes none"
        named = fault._replace(route=(*step.route, "arguments", key), at_key=True)
        if is_lenient and meant not in lacking:
            named = named._replace(effect="none", is_certain=False)
        message = f"{quote(name)} has no parameter {quote(key)}{_CONSEQUENCES[named.effect] or ', and ignores it'}"
        yield named._replace(message=message, hint=did_you_mean(key, meant) if meant else f"remove it; {takes}")
        lacking = [each for each in lacking if each != meant]
    if lacking:
        message = f"{quote(name)} needs {series(lacking, 'and')}, which the step does not pass"
        yield fault._replace(message=message, hint=f"add {series(lacking, 'and')} under `arguments`")


def body_faults(step: Step, arguments: Fields) -> Iterator[Fault]:
    """Values that the tool refuses, at most one fault for each."""
    tool = step.tool
    if tool.parameters is None:
        return
    if tool.always_raises:
        message = f"{quote(step.tool_name)} never returns, so the workflow cannot go on with the answer"
        hint = "make the question an input: the assistant asks the user for it before the run"
        yield Fault(rules.REFUSED_ARGUMENT, (*step.route, "tool"), message, hint, "raises", True, tool.always_raises)
        return
    # Where an input chooses the action, any may be meant.
    by_action = [_modes(tool.parameters, arguments, action) for action in _actions(tool.parameters, arguments)]
    lacking = [_lacking(step, arguments, modes) for modes in by_action]
    if all(lacking):
        yield from lacking[0]
    for key, parameter in tool.parameters.items():
        route, value = (*step.route, "arguments", key), arguments.get(key)
        if key not in arguments or (
            not value and (parameter.blank_is_absent or (all(lacking) and parameter.needed_for))
        ):
            continue
        is_read = [not parameter.read_for or not modes.isdisjoint(parameter.read_for) for modes in by_action]
        if fault := _secret_fault(route, value):
            yield fault
        elif any(is_read) and (fault := _value_fault(step, route, parameter, value, arguments)):
            yield fault._replace(is_certain=fault.is_certain and all(is_read))


def audit_faults(step: Step, arguments: Fields, *, in_chat: bool) -> Iterator[Fault]:
    """A chat logs each call's arguments as JSON, which has no dates, before the tool runs."""
    # The tools that make text of their arguments also write their own log entries.
    if step.tool.ignores_unknown or all(isinstance(value, str | Unknown) for value in arguments.values()):
        return
    for route, leaf in leaves(arguments, (*step.route, "arguments")):
        is_redacted = any(word in str(key).lower() for key in route[3:] for word in _REDACTED)
        if not isinstance(leaf, str | int | float | Unknown | None) and not is_redacted:
            message = f"this is {kind_of(leaf)}, which a chat cannot log as JSON, so the step fails there"
            effect: Literal["raises", "none"] = "raises" if in_chat else "none"
            yield Fault(rules.UNSTORABLE_VALUE, route, message, "put it in quotes", effect, False, "TypeError")


def _actions(parameters: Mapping[str, Parameter], arguments: Fields) -> Sequence[str]:
    if "action" not in parameters:
        return [""]
    action = arguments.get("action", parameters["action"].default)
    return parameters["action"].values if isinstance(action, Unknown) else [str(action).strip().lower()]


def _modes(parameters: Mapping[str, Parameter], arguments: Fields, action: str) -> set[str]:
    """An action, and the choices that it needs."""
    choices = (key for key, each in parameters.items() if each.values and action in each.needed_for)
    return {action, *(str(arguments.get(key)).strip().lower() for key in choices)}


def _lacking(step: Step, arguments: Fields, modes: set[str]) -> list[Fault]:
    faults = []
    for key, parameter in (step.tool.parameters or {}).items():
        if not arguments.get(key) and (mode := next((each for each in parameter.needed_for if each in modes), None)):
            message = f"{quote(step.tool_name)} needs {quote(key)} for {quote(mode)}{_CONSEQUENCES['text']}"
            hint = f"give {quote(key)} a value under `arguments`"
            faults.append(Fault(rules.STEP_ARGUMENT, (*step.route, "arguments", key), message, hint, "text"))
    return faults


def _secret_fault(route: Route, value: object) -> Fault | None:
    for inner, leaf in leaves(value, route):
        if SECRET_REFERENCE in (known_text(leaf) or ""):
            message = f"only an MCP tool can be given text with `{SECRET_REFERENCE}` in it, so the step fails"
            hint = "reword the text, or pass the reference to an MCP tool"
            # A tool that returns a reference may return an error text in its place.
            return Fault(rules.REFUSED_ARGUMENT, inner, message, hint, "raises", SECRET_REFERENCE in str(leaf))
    return None


def _value_fault(step: Step, route: Route, parameter: Parameter, value: object, arguments: Fields) -> Fault | None:
    mistyped = _type_fault(route, parameter, value)
    if mistyped and mistyped.is_certain:
        return mistyped
    if step.tool.ignores_unknown and parameter.type == "string" and not isinstance(value, Unknown):
        # These tools make text of whatever they get.
        value = str(value or "")
    if objection := _objection(parameter, value, arguments):
        effect = objection.effect or parameter.refuses or "none"
        message = objection.message + _CONSEQUENCES[effect]
        return Fault(rules.REFUSED_ARGUMENT, route, message, objection.hint, effect, objection.is_certain)
    return mistyped


def _type_fault(route: Route, parameter: Parameter, value: object) -> Fault | None:
    actual, expected, effect = type_of(value), parameter.type, parameter.other_types
    if fits(actual, expected) or (value is None and not parameter.required and not effect):
        return None
    if actual in ("array", "object"):
        effect = parameter.other_collections or effect
    if (actual, expected) == ("boolean", "integer") or (isinstance(value, Unknown) and parameter.blank_is_absent):
        effect = None
    message = f"{quote(route[-1])} takes {phrase(expected)}, but this is {phrase(actual)}"
    hint = "put it in quotes, or in a `|` block" if expected == "string" else f"write {phrase(expected)}, unquoted"
    message += _CONSEQUENCES[effect or "none"]
    return Fault(rules.ARGUMENT_TYPE, route, message, hint, effect or "none", bool(effect), "TypeError")


def _objection(parameter: Parameter, value: object, arguments: Fields) -> Objection | None:
    for form in parameter.forms:
        if objection := FORM_CHECKS[form](value, parameter, arguments):
            return objection
    text = known_text(value)
    if parameter.forms or not parameter.values or text is None:
        return None
    compared = text.strip().lower() if parameter.folds_case else text
    if parameter.folds_case:
        # White space beside a hole at either end is trimmed when the hole is empty.
        compared = re.sub(rf"\A{HOLE}[\s{HOLE}]*|[\s{HOLE}]*{HOLE}\Z", HOLE, compared)
    if any(can_be(compared, each) for each in parameter.values):
        return None
    text = text.replace(HOLE, "...")
    hint = Vocabulary(filter(None, parameter.values)).hint(text)
    if parameter.refuses:
        return Objection(f"the tool does not accept {quote(text)} here", hint)
    return Objection(f"{quote(text)} is none of the tool's values, so it matches nothing", hint, is_certain=False)
