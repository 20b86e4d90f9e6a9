"""What a workflow's templates can name at each step."""

import re
from collections.abc import Iterator
from functools import cached_property

from seraph_validator.core.diagnostics import Diagnostic, Place, Route
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.values import Fields, as_list, as_mapping, as_text, mappings_at
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.model.templates import BUILT_IN_NAMES, STEP_FIELDS, placeholders, step_id
from seraph_validator.dialects.seraph.reading.source import ContributionSource
from seraph_validator.dialects.seraph.rules import contributions as rules

Path = tuple[str, ...]
MessageAndHint = tuple[str, str]
"""Why a path has no value, and the remedy."""

_CONTROL_TAG = r"\{%-? {0,8}(?:if|for) [^{}%]{1,200}%\}"
_NO_FIELDS = ("string", "boolean", "integer", "number", "array", "null")


class _Places:
    """Finds the fragments of one value in order, so that a long value is searched only once."""

    def __init__(self, document: Document, route: Route) -> None:
        self._document = document
        self._route = route
        self._searched = 0

    def of(self, fragment: str) -> Place:
        whole = self._document.at(*self._route)
        start = self._document.text.content.find(fragment, max(self._searched, whole.start or 0), whole.end)
        self._searched = (whole.end or 0) if start < 0 else start + len(fragment)
        return whole if start < 0 else whole._replace(start=start, end=self._searched)


class Scope:
    def __init__(self, source: ContributionSource) -> None:
        self._source = source
        self._inputs = as_mapping(source.fields.get("inputs"))
        self._ids = dict.fromkeys(step_id(step, route[-1]) for route, step in mappings_at(source.fields, "steps"))
        self._finished: dict[str, Fields] = {}
        self._seen_paths: set[Path] = set()

    def finish(self, index: int, step: Fields) -> None:
        self._finished[step_id(step, index)] = step

    def type_of(self, path: Path) -> str:
        """The type of a path's value; empty where it is not known."""
        if path[:1] == ("steps",):
            step = self._finished.get(path[1]) if path[2:] == ("result",) else None
            return "string" if step and self._returns_text(step) else ""
        name, *fields = _input_path(path) or ("",)
        if fields or name not in self._inputs or self._source.reported.touches("inputs", name):
            return ""
        return str(self._inputs[name].get("type", "string"))

    def check_template(self, route: Route, text: object, own_braces: bool = False) -> Iterator[Diagnostic]:
        """Each placeholder in one value that cannot be filled. A path is reported once in a workflow."""
        if not isinstance(text, str) or self._source.reported.at_or_above(*route):
            return
        place, rest = _Places(self._source.document, route), 0
        for placeholder in placeholders(text):
            path, rest = placeholder.path, placeholder.end
            if path in self._seen_paths:
                continue
            if error := self._path_error(path):
                self._seen_paths.add(path)
                message = f"{error[0]}, so the run fails here"
                yield Diagnostic(rules.TEMPLATE_PATH, place.of(placeholder.text), message, error[1])
            elif warning := self._warning(path):
                self._seen_paths.add(path)
                yield Diagnostic(rules.TEMPLATE_VALUE, place.of(placeholder.text), *warning)
            elif text.endswith("$", 0, placeholder.start) and self.type_of(path) not in ("integer", "number"):
                message = "the `$` before this placeholder is no part of it, and stays in the text"
                yield Diagnostic(rules.TEMPLATE_VALUE, place.of(f"${placeholder.text}"), message, "remove the `$`")
        if tag := re.search(_CONTROL_TAG, text):
            message = "templates have no conditions or loops, so this tag is passed on exactly as written"
            hint = "remove it: only `{{ path }}` is filled in"
            yield Diagnostic(rules.TEMPLATE_VALUE, place.of(tag[0]), message, hint)
        if not own_braces and (near := self._near_placeholder(text, rest)):
            message = f"{quote(near)} is not a placeholder, so it is passed on exactly as written"
            hint = "write two braces on each side, as in `{{ name }}`"
            yield Diagnostic(rules.TEMPLATE_VALUE, place.of(near), message, hint)

    def _near_placeholder(self, text: str, rest: int) -> str | None:
        if (opening := text.find("{{", rest)) >= 0:
            return text[opening:].partition("\n")[0]
        whole = text.strip()
        return whole if not rest and whole.startswith(("{", "$")) and whole.strip("${} ") in self._inputs else None

    def _path_error(self, path: Path) -> MessageAndHint | None:
        if not path:
            return "the placeholder is empty", "name an input or a step's result in it"
        if path[0] in BUILT_IN_NAMES and path[0] in self._inputs:
            return None
        if path in (("inputs",), ("steps",)) or path[0] == "last_result":
            return None
        error = self._step_error(*path[1:]) if path[0] == "steps" else self._input_error(*_input_path(path))
        if error and ".".join(path) not in self._inputs and any(mark in part for part in path for mark in "|[(+'\" "):
            hint = "write a plain path between the braces"
            return "templates have no filters, indexes, defaults or expressions", hint
        return error

    def _input_error(self, name: str, *fields: str) -> MessageAndHint | None:
        if self._source.reported.at_or_above("inputs", name) or (name not in self._inputs and self._may_hide_input):
            return None
        if name not in self._inputs:
            hint = self._input_names.hint(name, "declare it under `inputs`")
            if name in self._ids:
                hint = f"for that step's result, write {quote('{{ steps.' + name + '.result }}')}"
            elif ".".join((name, *fields)) in self._inputs:
                hint = "a dot separates the parts of a path: rename the input"
            return f"no input is named {quote(name)}", hint
        spec = self._inputs[name]
        if self._source.reported.touches("inputs", name):
            return None
        if fields and spec.get("type", "string") in _NO_FIELDS:
            return f"the input {quote(name)} is not an `object` and has no {quote(fields[0])}", "use the whole input"
        if not spec.get("required", True) and spec.get("default") is None:
            return f"when the optional input {quote(name)} is left out it has no value", "give it a `default`"
        return None

    def _step_error(self, name: str, field: str = "result", *fields: str) -> MessageAndHint | None:
        if name not in self._ids:
            if self._may_hide_step:
                return None
            if f"{name}.{field}" in self._ids:
                return f"no step has the id {quote(name)}", "a dot separates the parts of a path: rename the step"
            return f"no step has the id {quote(name)}", self._step_ids.hint(name)
        if name not in self._finished:
            return f"the step {quote(name)} has not run yet", "use an earlier step, or move that one up"
        if field not in STEP_FIELDS:
            return f"a step has no {quote(field)}", Vocabulary(STEP_FIELDS).hint(field)
        if fields and field != "result":
            passed = as_mapping(self._finished[name].get(field))
            if fields[0] not in passed:
                return f"{quote(f'steps.{name}.{field}')} has no {quote(fields[0])}", "name an argument that it passes"
        elif fields and self._returns_text(self._finished[name]):
            return f"the result of the step {quote(name)} is text and has no {quote(fields[0])}", "use the whole result"
        return None

    def _warning(self, path: Path) -> MessageAndHint | None:
        if path[0] != "last_result" or "last_result" in self._inputs or self._may_hide_step:
            return None
        if not self._finished:
            return "`last_result` is empty in the first step", "use an input here"
        if path[1:] and self._returns_text(next(reversed(self._finished.values()))):
            return f"`last_result` is text here and has no {quote(path[1])}", "use the whole result"
        return None

    def _returns_text(self, step: Fields) -> bool:
        """Seraph's own tools do. What a server's tool returns is not known."""
        return self._source.release.tool(as_text(step.get("tool"))).parameters is not None

    @cached_property
    def _input_names(self) -> Vocabulary:
        return Vocabulary(map(str, self._inputs))

    @cached_property
    def _step_ids(self) -> Vocabulary:
        return Vocabulary(self._ids)

    @cached_property
    def _may_hide_input(self) -> bool:
        """Whether a reported mistake may hide the name of an input."""
        return not all(isinstance(name, str) for name in self._inputs)

    @cached_property
    def _may_hide_step(self) -> bool:
        steps = as_list(self._source.fields.get("steps"))
        return not steps or any(self._source.reported.at_or_above("steps", index, "id") for index in range(len(steps)))


def _input_path(path: Path) -> Path:
    return path[1:] if path[:1] == ("inputs",) else path
