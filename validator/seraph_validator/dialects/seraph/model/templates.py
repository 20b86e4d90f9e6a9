"""The `{{ path }}` placeholders of workflows."""

from collections.abc import Iterator
from typing import NamedTuple

from seraph_validator.core.values import Fields

BUILT_IN_NAMES = ("inputs", "steps", "last_result")
CONTROL_INPUTS = (
    "_seraph_parent_run_identity",
    "_seraph_root_run_identity",
    "_seraph_branch_kind",
    "_seraph_branch_depth",
    "_seraph_resume_from_step",
)


class Placeholder(NamedTuple):
    start: int
    end: int
    text: str
    """As written, with its braces."""

    @property
    def path(self) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, self.text[2:-2].split("."))))


def placeholders(text: str) -> Iterator[Placeholder]:
    """Each placeholder in a string. Searched by hand, since the obvious pattern takes quadratic time."""
    position = 0
    while (start := text.find("{{", position)) >= 0 and (close := text.find("}", start)) >= 0:
        position = close + 1
        if close > start + 2 and text.startswith("}}", close):
            position = close + 2
            yield Placeholder(start, position, text[start:position])


def step_id(step: Fields, index: int) -> str:
    """The name by which a template refers to a step."""
    return str(step.get("id") or f"step_{index + 1}")
