"""Filling in `{{ path }}` placeholders."""

import json
from typing import Any

from seraph_validator.core import limits
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.values import Fields, Route
from seraph_validator.core.wording import kind_of, quote
from seraph_validator.dialects.seraph.executor.model import HOLE, Fault, Unknown, Workflow
from seraph_validator.dialects.seraph.executor.paths import Names, explain
from seraph_validator.dialects.seraph.model.templates import Placeholder, placeholders
from seraph_validator.dialects.seraph.rules import contributions as rules

_VALUE_COST = 32
"""In characters, beside those of its text."""
_FAULT_COST = 200


class TooLargeError(Exception):
    """Steps that repeat each other's arguments can double their size at every step."""

    def __init__(self, route: Route) -> None:
        message = "the filled-in values grow beyond the kit's limits here"
        self.fault = Fault(common.LIMIT_EXCEEDED, route, message, "insert less, or less often")


class Scope:
    """What placeholders can name during one run. A placeholder with a fault becomes an `Unknown`."""

    def __init__(self, workflow: Workflow, inputs: dict[str, object], room: int) -> None:
        self._declared = Names(workflow)
        self.filled = 0
        """How many characters have been filled in. Beyond `room`, filling raises `TooLargeError`."""
        self._room = room
        self._has_met_records = False
        # Inputs lie over Seraph's own names. The run adds to `steps`, which must not change the caller's value.
        if isinstance(steps := inputs.get("steps"), dict):
            inputs = inputs | {"steps": dict(steps)}
        self.names: Fields = {"inputs": inputs, "steps": {}, "last_result": "", **inputs}

    def fill(self, value: Any, route: Route, faults: list[Fault]) -> Any:
        if isinstance(value, str):
            return self._fill_text(value, route, faults) if "{{" in value else value
        if isinstance(value, list):
            return [self.fill(item, (*route, index), faults) for index, item in enumerate(value)]
        if isinstance(value, dict):
            return {key: self.fill(item, (*route, key), faults) for key, item in value.items()}
        return value

    def _fill_text(self, text: str, route: Route, faults: list[Fault]) -> object:
        found = list(placeholders(text))
        if found and found[0].text == text.strip():
            value = self._value(found[0], route, faults)
            if self._has_met_records and route != ("result",):
                message = "this puts the record of all steps inside itself, so the run fails once the tool has run"
                hint = "name one step, as in `{{ steps.ID.result }}`"
                faults.append(Fault(rules.UNSTORABLE_VALUE, route, message, hint, fragment=found[0].text, is_late=True))
            return value
        shown, known, position = [], [], 0
        for placeholder in found:
            value = self._value(placeholder, route, faults)
            try:
                forms = _as_text(value)
            except TypeError as error:
                message = f"{quote(placeholder.text)} holds {error}, which cannot be written as JSON, so the run fails"
                faults.append(
                    Fault(rules.UNSTORABLE_VALUE, route, message, "put it in quotes", fragment=placeholder.text)
                )
                forms = placeholder.text, HOLE
            shown += [text[position : placeholder.start], forms[0]]
            known += [text[position : placeholder.start], forms[1]]
            position = placeholder.end
        whole, pattern = "".join(shown) + text[position:], "".join(known) + text[position:]
        return whole if whole == pattern else Unknown("string", whole, pattern)

    def _value(self, placeholder: Placeholder, route: Route, faults: list[Fault]) -> object:
        path = placeholder.path
        self._spend(0, route)
        value: Any = self.names
        self._has_met_records = False
        # An input named `inputs` lends its own keys to the top level.
        if path and path[0] not in value and isinstance(value["inputs"], dict | Unknown):
            value = value["inputs"]
        for depth, part in enumerate(path or ("",)):
            if isinstance(value, Unknown) and value.type in ("object", "any"):
                return Unknown("any", f"<{'.'.join(path)}>")
            if not (path and isinstance(value, dict) and part in value):
                self._spend(_FAULT_COST, route)
                message, hint, lacks = explain(self._declared, path, depth, value)
                message += ", so the run fails here"
                faults.append(Fault(rules.TEMPLATE_PATH, route, message, hint, fragment=placeholder.text, lacks=lacks))
                return Unknown("any", placeholder.text)
            value = value[part]
        return self._copy(value, route, len(route))

    def _spend(self, characters: int, route: Route) -> None:
        self.filled += _VALUE_COST + characters
        if self.filled > self._room:
            raise TooLargeError(route)

    def _copy(self, value: object, route: Route, depth: int) -> object:
        texts = value if isinstance(value, dict) else [] if isinstance(value, list) else [value]
        self._spend(sum(len(str(text)) for text in texts), route)
        if depth > limits.NESTING:
            raise TooLargeError(route)
        if isinstance(value, dict):
            self._has_met_records |= value is self.names["steps"]
            return {key: self._copy(item, route, depth + 1) for key, item in value.items()}
        return [self._copy(item, route, depth + 1) for item in value] if isinstance(value, list) else value


def _as_text(value: object) -> tuple[str, str]:
    """A value inside longer text: as it is shown, and as far as it is known. Raises `TypeError`, with what it met."""
    if isinstance(value, Unknown):
        return value.shown, value.known
    if not isinstance(value, dict | list):
        return str(value), str(value)

    def unknown(item: object) -> Unknown:
        if not isinstance(item, Unknown):
            raise ValueError(kind_of(item))
        return item

    try:
        shown = json.dumps(value, ensure_ascii=False, default=lambda item: unknown(item).shown)
    except (TypeError, ValueError) as error:
        raise TypeError("a date as a key" if isinstance(error, TypeError) else str(error)) from None
    return shown, json.dumps(value, ensure_ascii=False, default=lambda item: unknown(item).known)
