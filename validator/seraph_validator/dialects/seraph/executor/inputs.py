"""From a call's arguments to a run's inputs: what chat demands of them, and where defaults apply."""

from collections.abc import Iterator, Mapping

from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.seraph.executor.model import Fault, Input, Workflow, phrase, type_of
from seraph_validator.dialects.seraph.rules import contributions as rules

NO_JSON_VALUE = ("image", "audio")
# Python takes these as parameters of the call itself.
_CLASHING, _SWALLOWED = "self", "sanitize_inputs_outputs"


def chat_faults(workflow: Workflow, given: Mapping[str, object]) -> Iterator[Fault]:
    """Why the chat agent refuses a call before the workflow sees it."""
    for name, value in given.items():
        if name not in workflow.inputs:
            takes = f"it takes {series(workflow.inputs, 'and')}" if workflow.inputs else "it takes none"
            hint = Vocabulary(workflow.inputs).hint(name, takes)
            yield Fault(None, ("inputs",), f"the workflow has no input {quote(name)}", hint, at_key=True)
        elif not _accepts(spec := workflow.inputs[name], type_of(value)):
            message = f"the input {quote(name)} must be {phrase(spec.type)}, but it is {phrase(type_of(value))}"
            yield Fault(None, ("inputs", name), message, "chat converts nothing: pass that type", at_key=True)
    for name, spec in workflow.inputs.items():
        if spec.required and name not in given and spec.default is not None:
            message = f"chat refuses a call without {quote(name)}, so its `default` is never used there"
            hint = "add `required: false`, or remove the `default`"
            yield Fault(rules.UNUSED_DEFAULT, ("inputs", name, "default"), message, hint, at_key=True)
        elif spec.required and name not in given:
            yield _missing(name)


def bind(workflow: Workflow, given: Mapping[str, object], faults: list[Fault]) -> dict[str, object]:
    """The inputs that have a value. Null counts as given, and a default is no template."""
    inputs = {}
    for name, spec in workflow.inputs.items():
        is_lost = name == _SWALLOWED and spec.default is None
        if name in given and (name == _CLASHING or is_lost):
            faults.append(reserved(name))
            inputs[name] = given[name]
        elif name in given and name != _SWALLOWED:
            inputs[name] = given[name]
        elif spec.default is not None:
            inputs[name] = spec.default
        elif spec.required:
            faults.append(_missing(name))
    return inputs


def reserved(name: str) -> Fault:
    message = f"Seraph uses the name {quote(name)} itself, so a run that has this input fails"
    return Fault(rules.RESERVED_INPUT, ("inputs", name), message, "rename the input", at_key=True)


def _missing(name: str) -> Fault:
    return Fault(None, ("inputs", name), f"the required input {quote(name)} is not given", "pass it", at_key=True)


def _accepts(spec: Input, actual: str) -> bool:
    is_exempt = (actual, spec.type) == ("integer", "number") or (actual == "null" and not spec.required)
    return is_exempt or spec.type in (actual, "any")
