"""The forms of a program's name and of its arguments, for the tools that run one."""

import json
import posixpath
import re

from seraph_validator.core.values import Fields
from seraph_validator.core.wording import in_quotes, quote, series
from seraph_validator.dialects.seraph.executor import workspace
from seraph_validator.dialects.seraph.executor.model import HOLE
from seraph_validator.dialects.seraph.executor.objections import (
    USUAL_WORKSPACE,
    Objection,
    known_text,
    outside_workspace,
    parsed_json,
    shown,
    taken_for_secret,
)
from seraph_validator.dialects.seraph.releases.signatures import Parameter

_INLINE_CODE = (("python", "-c"), ("python", "-m"), ("python3", "-c"), ("python3", "-m"), ("node", "-e"),
                ("uv", "run", "-m"))  # fmt: skip


def check_program(text: str, parameter: Parameter, arguments: Fields) -> Objection | None:
    name = text.strip()
    if re.search(r"[|&;<>()`$]", name):
        hint = "there is no shell: run one program in each step, with its arguments in `args_json`"
        return Objection(f"{shown(name)} is a shell line, not a single program", hint)
    if re.search(r"[ \t\r\n]", name):
        program, *words = (
            word.strip("\"'") for word in re.findall(r"\"[^\"]*\"|'[^']*'|\S+", name.replace(HOLE, "..."))
        )
        hint = f"write {quote('command: ' + program)} and {quote('args_json: ' + in_quotes(json.dumps(words)), 200)}"
        is_certain = len(name.replace(HOLE, "").split()) > 1
        return Objection(f"{shown(name)} has arguments, but `command` is a single program", hint, is_certain)
    if "/" in name:
        return outside_workspace(name)
    if (
        HOLE in name
        or name in parameter.values
        or (name.lower().startswith("python") and name.lower() in parameter.values)
    ):
        return None
    hint = f"use {series(parameter.values, most=len(parameter.values))}, or a script in the workspace"
    return Objection(f"Seraph does not run {quote(name)}", hint, name.lower() not in parameter.values)


def program_words(text: str) -> list[str]:
    """The arguments in an `args_json`, as far as they can be made out."""
    return [str(item) for item in parsed_json(text, "[")[0] or ()]


def check_arguments(text: str, parameter: Parameter, arguments: Fields) -> Objection | None:
    items, objection = parsed_json(text.strip() or "[]", "[")
    if not items:
        return objection
    if any(isinstance(item, list | dict) or re.search("[\r\n]", str(item)) for item in items):
        return Objection("an argument holds a list, a mapping or a line break", "give each as one line of text")
    program, words = _program_name(arguments), [str(item) for item in items]
    if refused := next((each for each in _INLINE_CODE if (program, *words)[: len(each)] == each), None):
        hint = "use `execute_code`, or run a script that is in the workspace"
        return Objection(f"Seraph does not run {quote(' '.join(refused))}", hint, effect="text")
    if any(not word.strip() for word in workspace.path_operands(program, words)):
        return Objection(
            "a path or an option's value is empty or missing", "write it in the list", HOLE not in text, "text"
        )
    for path in _program_paths(text, arguments):
        if objection := outside_workspace(path):
            is_certain = objection.is_certain and HOLE not in text
            return objection._replace(is_certain=is_certain, effect=objection.effect or "text")
    return None


def check_find_action(text: str, parameter: Parameter, arguments: Fields) -> Objection | None:
    words = program_words(text.strip()) if _program_name(arguments) == "find" else []
    if action := next((word for word in words if word in ("-exec", "-execdir", "-ok", "-okdir")), None):
        return Objection(f"Seraph does not run `find` with `{action}`", "remove it", effect="text")
    return None


def check_secret_argument(text: str, parameter: Parameter, arguments: Fields) -> Objection | None:
    for path in _program_paths(text, arguments):
        if cause := workspace.secret_for_programs(posixpath.normpath(path).removeprefix(USUAL_WORKSPACE).lower()):
            return taken_for_secret(path, cause, HOLE not in text)._replace(effect="text")
    return None


def _program_name(arguments: Fields) -> str:
    """Seraph finds Python under any capitals."""
    name = str(arguments.get("command")).strip()
    return name.lower() if name.lower().startswith("python") else name


def _program_paths(text: str, arguments: Fields) -> list[str]:
    """The paths in an `args_json`, from the workspace. There are none while `cwd` is not known."""
    folder = known_text(arguments.get("cwd") or "")
    if folder is None or HOLE in folder:
        return []
    operands = workspace.path_operands(_program_name(arguments), program_words(text.strip()))
    return [posixpath.join(folder.strip(), path.strip()) for path in operands]
