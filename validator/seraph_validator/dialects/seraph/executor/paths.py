"""Why a placeholder's path has no value, and the remedy."""

from seraph_validator.core.spelling import Vocabulary, proposing
from seraph_validator.core.values import Route
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.executor.model import Workflow, phrase, type_of

Path = tuple[str, ...]
_MOST_KEYS = 50


class Names:
    """A workflow's inputs and step ids, indexed once however many paths are wrong."""

    def __init__(self, workflow: Workflow) -> None:
        self.inputs = workflow.inputs
        self.steps = dict.fromkeys(step.id for step in workflow.steps)
        self.input_words = Vocabulary(self.inputs)
        self.step_words = Vocabulary(self.steps)


def explain(names: Names, path: Path, depth: int, holder: object) -> tuple[str, str, Route]:
    """`holder` is the value that lacks `path[depth]`. Gives a message, a hint, and what is not declared."""
    if not path:
        return "the placeholder is empty", "name an input or a step's result in it", ()
    own = path[1:] if path[0] == "inputs" and "inputs" not in names.inputs else path
    lacks: Route = ()
    if depth == len(path) - len(own):
        message, hint = _no_input(names, own)
        lacks = ("inputs", own[0])
    elif path[0] == "steps" and depth == 1 and isinstance(holder, dict):
        message, hint = _no_step(names, *path[1:])
        lacks = ("steps",)
    else:
        message, hint = _no_field(names, path, depth, holder)
    is_declared = path[depth] in names.inputs or ".".join(path) in names.inputs
    if not is_declared and any(mark in part for part in path[depth:] for mark in "|[(+'\" "):
        return (
            "templates have no filters, indexes, defaults or expressions",
            "write a plain path between the braces",
            lacks,
        )
    return message, hint, lacks


def _no_input(names: Names, path: Path) -> tuple[str, str]:
    name = path[0]
    if name in names.inputs:
        return f"when the optional input {quote(name)} is left out it has no value", "give it a `default`"
    if name in names.steps:
        meant = f"steps.{name}.result"
        hint = proposing(".".join(path), meant, f"for that step's result, write {quote('{{ ' + meant + ' }}')}")
    elif ".".join(path) in names.inputs:
        hint = "a dot separates the parts of a path: rename the input"
    else:
        hint = names.input_words.hint(name, "declare it under `inputs`")
    return f"no input is named {quote(name)}", hint


def _no_step(names: Names, name: str, *fields: str) -> tuple[str, str]:
    if name in names.steps:
        return f"the step {quote(name)} has not run yet", "use an earlier step, or move that one up"
    if fields and f"{name}.{fields[0]}" in names.steps:
        return f"no step has the id {quote(name)}", "a dot separates the parts of a path: rename the step"
    return f"no step has the id {quote(name)}", names.step_words.hint(name)


def _no_field(names: Names, path: Path, depth: int, holder: object) -> tuple[str, str]:
    part, name = path[depth], ".".join(path[:depth])
    if not isinstance(holder, dict):
        if (name := name.removeprefix("inputs.")) in names.inputs:
            return f"the input {quote(name)} is not an `object` and has no {quote(part)}", "use the whole input"
        return f"{quote(name)} is {phrase(type_of(holder))} and has no {quote(part)}", "use the whole value"
    if path[0] == "steps" and depth == 2:
        return f"a step has no {quote(part)}", Vocabulary(("result", "tool", "arguments")).hint(part)
    keys = Vocabulary(key for key in holder if isinstance(key, str)) if len(holder) <= _MOST_KEYS else Vocabulary(())
    return f"{quote(name)} has no {quote(part)}", keys.hint(part) if keys.words else "use the whole value"
