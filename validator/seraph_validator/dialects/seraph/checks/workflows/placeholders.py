"""Text that looks like a placeholder and is not filled in, or not as its author meant."""

import re
from collections.abc import Iterator

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.values import Route, leaves
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.executor.model import Fault, Workflow
from seraph_validator.dialects.seraph.model.templates import BUILT_IN_NAMES, placeholders
from seraph_validator.dialects.seraph.reading.source import ContributionSource
from seraph_validator.dialects.seraph.rules import contributions as rules

_CONTROL_TAG = r"\{%-? {0,8}(?:if|for) [^{}%]{1,200}%\}"
_SINGLE_BRACES = r"(?<![{$])\$?\{ ?((?:inputs\.)?([\w-]{1,80})|steps\.[\w-]{1,80}\.result) ?\}"


class Places:
    """Finds the fragments of each value in order, so that a long value is searched only once."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._searched: dict[Route, int] = {}

    def of(self, route: Route, fragment: str) -> Place:
        whole, content = self._document.at(*route), self._document.text.content
        start = content.find(fragment, max(self._searched.get(route, 0), whole.start or 0), whole.end)
        self._searched[route] = (whole.end or 0) if start < 0 else start + len(fragment)
        return whole if start < 0 else whole._replace(start=start, end=start + len(fragment))

    def of_fault(self, fault: Fault) -> Place:
        if fault.fragment:
            return self.of(fault.route, fault.fragment)
        return self._document.key_at(*fault.route) if fault.at_key else self._document.at(*fault.route)


def check_placeholders(source: ContributionSource, workflow: Workflow) -> Iterator[Diagnostic]:
    for name, spec in workflow.inputs.items():
        for route, value in leaves(spec.default, ("inputs", name, "default")):
            if found := _real_placeholder(workflow, value):
                message = f"a default is not a template, so {quote(found)} stays in it as written"
                hint = "write the placeholder in the step, where the input is used"
                yield Diagnostic(rules.TEMPLATE_VALUE, source.document.within(route, found), message, hint)
    for step in workflow.steps:
        for route, value in leaves(step.arguments, (*step.route, "arguments")):
            yield from _check_keys(source, workflow, route)
            parameter = (step.tool.parameters or {}).get(route[3])
            has_own_braces = bool(parameter and "format string" in parameter.forms)
            if isinstance(value, str) and not source.reported.at_or_above(*route):
                yield from _check_text(source, workflow, route, value, has_own_braces)
    if not source.reported.at_or_above("result"):
        yield from _check_text(source, workflow, ("result",), workflow.result, has_own_braces=False)


def _real_placeholder(workflow: Workflow, value: object) -> str | None:
    """The first that names something which the workflow has."""
    if not isinstance(value, str) or "{{" not in value:
        return None
    named = (each for each in placeholders(value) if each.path)
    return next(
        (each.text for each in named if each.path[0] in workflow.inputs or each.path[0] in BUILT_IN_NAMES), None
    )


def _check_keys(source: ContributionSource, workflow: Workflow, route: Route) -> Iterator[Diagnostic]:
    for length in range(4, len(route) + 1):
        if (found := _real_placeholder(workflow, route[length - 1])) and not source.reported.at(*route[:length]):
            source.reported.mark(route[:length])
            message = f"keys are not templates, so {quote(found)} stays in this one as written"
            yield Diagnostic(
                rules.TEMPLATE_VALUE, source.document.key_at(*route[:length]), message, "write the key out"
            )


def _check_text(
    source: ContributionSource, workflow: Workflow, route: Route, text: str, has_own_braces: bool
) -> Iterator[Diagnostic]:
    if "{" not in text and not text.startswith("$"):
        return
    doubts: dict[str, tuple[str, str]] = {}
    rest = 0
    for placeholder in placeholders(text):
        path, rest = placeholder.path, placeholder.end
        spec = workflow.inputs.get(path[-1]) if path else None
        if path == ("last_result",) and route[:2] == ("steps", 0) and not spec:
            doubts[placeholder.text] = "`last_result` is empty in the first step", "use an input here"
        elif text.endswith("$", 0, placeholder.start) and not (spec and spec.type in ("integer", "number")):
            message = "the `$` before this placeholder is no part of it, and stays in the text"
            doubts[f"${placeholder.text}"] = message, "remove the `$`"
    if "{%" in text and (tag := re.search(_CONTROL_TAG, text)):
        message = "templates have no conditions or loops, so this tag is passed on exactly as written"
        doubts[tag[0]] = message, "remove it: only `{{ path }}` is filled in"
    if not has_own_braces and (near := _near_placeholder(workflow, text, rest)):
        message = f"{quote(near)} is not a placeholder, so it is passed on exactly as written"
        doubts[near] = message, "write two braces on each side, as in `{{ name }}`"
    places = Places(source.document)
    for fragment, (message, hint) in doubts.items():
        yield Diagnostic(rules.TEMPLATE_VALUE, places.of(route, fragment), message, hint)


def _near_placeholder(workflow: Workflow, text: str, rest: int) -> str | None:
    if (opening := text.find("{{", rest)) >= 0:
        return text[opening:].partition("\n")[0]
    if text.startswith("$") and text[1:].strip() in workflow.inputs:
        return text.strip()
    if text.count("{") == 2 * text.count("{{"):
        return None
    # Code that has a variable of this name may well mean its own braces.
    variables = set(re.findall(r"\b(\w+) *=|\bfor (\w+)", text))
    for match in re.finditer(_SINGLE_BRACES, text):
        name = match[2]
        if name is None or (
            (name in workflow.inputs or name == "last_result") and not {(name, ""), ("", name)} & variables
        ):
            return match[0]
    return None
