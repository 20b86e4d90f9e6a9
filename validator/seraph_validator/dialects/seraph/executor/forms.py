"""The forms that tools demand of a value. An objection is certain only if nothing in the holes of a text helps."""

import glob
import json
import posixpath
import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from typing import Any, Literal, NamedTuple

from seraph_validator.core.values import Fields, leaves
from seraph_validator.core.wording import in_quotes, quote, series
from seraph_validator.dialects.seraph.executor import workspace
from seraph_validator.dialects.seraph.executor.model import HOLE, Unknown
from seraph_validator.dialects.seraph.releases.signatures import Form, Parameter

_USUAL_WORKSPACE = "/app/data/"
_NAME_BYTES = 255
_INLINE_CODE = (("python", "-c"), ("python", "-m"), ("python3", "-c"), ("python3", "-m"), ("node", "-e"),
                ("uv", "run", "-m"))  # fmt: skip
_ISO_TIME = r"(?:[01]\d|2[0-3])(?::?[0-5]\d){0,2}(?:[.,]\d+)? ?(?:Z|[-+][\d:.]+)?"
_ISO_DATE = r"(\d{4})(-?)(?:(\d\d)\2(\d\d)|W\d\d(?:\2\d)?)" + f"(?:.{_ISO_TIME})?"
_SAMPLES: Mapping[str, object] = {"string": "", "integer": 0, "number": 0, "boolean": False}


class Objection(NamedTuple):
    message: str
    hint: str
    is_certain: bool = True
    effect: Literal["text", "none"] | None = None
    """Where it differs from the parameter's way of refusing."""


_Check = Callable[[Any, Parameter, Fields], Objection | None]


def known_text(value: object) -> str | None:
    """A text with its holes; None for a value of another type."""
    if isinstance(value, Unknown):
        return value.known if value.type == "string" else None
    return value if isinstance(value, str) else None


def can_be(text: str, value: str) -> bool:
    """Whether something in the holes of a text makes it this value."""
    return fnmatchcase(value, "*".join(map(glob.escape, text.split(HOLE))))


def _on_text(check: _Check) -> _Check:
    def checked(value: object, parameter: Parameter, arguments: Fields) -> Objection | None:
        text = known_text(value)
        return None if text in (None, HOLE) else check(text, parameter, arguments)

    return checked


def _shown(text: str) -> str:
    return quote(text.replace(HOLE, "..."))


def _outside(path: str) -> Objection | None:
    hint = "write a path relative to the workspace, such as `notes/today.md`"
    normal = posixpath.normpath(path)
    if normal.startswith("/") and not f"{normal}/".startswith(_USUAL_WORKSPACE):
        return Objection(f"{_shown(path)} is outside the workspace on any usual host", hint, is_certain=False)
    parts = normal.split("/")
    if climbs := parts.count(".."):
        # With the right names after it, a path comes back into the workspace.
        return Objection(
            f"{_shown(path)} leads out of the workspace", hint, len(parts) <= 2 * climbs and HOLE not in path
        )
    if re.match(r"~(?:/|$)|\$\{?[A-Z_]+\}?/|[A-Za-z]:[\\/]", path):
        message = f"Seraph takes {_shown(path)} as it stands, as a name inside the workspace"
        return Objection(message, hint, is_certain=False, effect="none")
    return None


def _workspace_file(path: str, *_: object) -> Objection | None:
    if posixpath.normpath(path) == ".":
        return Objection(f"{quote(path)} is the workspace itself, not a file", "name a file", effect="text")
    if "\0" in path:
        return Objection("the path holds a zero character", "remove it; in double quotes, YAML reads `\\0` as one")
    if any(len(name.encode(errors="replace")) > _NAME_BYTES for name in re.split(f"[/{HOLE}]", path)):
        message = f"a name in the path has more than the {_NAME_BYTES} bytes that usual file systems allow"
        return Objection(message, "choose a shorter name", is_certain=False, effect="text")
    return _outside(path)


def _secret_name(path: str, *_: object) -> Objection | None:
    parts = [part for part in path.replace("\\", "/").strip().lower().split("/") if part not in ("", ".")]
    cause = workspace.secret_for_file_tools(parts)
    if cause is None:
        return None
    # A hole may bring a slash, and so another file name.
    return _taken_for_secret(path, cause, cause in workspace.SECRET_FOLDERS or cause in parts[-1].rpartition(HOLE)[2])


def _taken_for_secret(path: str, cause: str, is_certain: bool) -> Objection:
    message = f"Seraph takes {_shown(path)} for a secret because of {quote(cause)}"
    return Objection(message, f"choose a name without {quote(cause)}", is_certain)


def _program(text: str, parameter: Parameter, arguments: Fields) -> Objection | None:
    name = text.strip()
    if re.search(r"[|&;<>()`$]", name):
        hint = "there is no shell: run one program in each step, with its arguments in `args_json`"
        return Objection(f"{_shown(name)} is a shell line, not a single program", hint)
    if re.search(r"[ \t\r\n]", name):
        program, *words = (
            word.strip("\"'") for word in re.findall(r"\"[^\"]*\"|'[^']*'|\S+", name.replace(HOLE, "..."))
        )
        hint = f"write {quote('command: ' + program)} and {quote('args_json: ' + in_quotes(json.dumps(words)), 200)}"
        is_certain = len(name.replace(HOLE, "").split()) > 1
        return Objection(f"{_shown(name)} has arguments, but `command` is a single program", hint, is_certain)
    if "/" in name:
        return _outside(name)
    if (
        HOLE in name
        or name in parameter.values
        or (name.lower().startswith("python") and name.lower() in parameter.values)
    ):
        return None
    hint = f"use {series(parameter.values, most=len(parameter.values))}, or a script in the workspace"
    return Objection(f"Seraph does not run {quote(name)}", hint, name.lower() not in parameter.values)


def _parsed(text: str, opening: str) -> tuple[Any, Objection | None]:
    """The list or mapping in a JSON text, or why there is none. Neither, if a hole hides it."""
    what, example = ("list", '["log", "-n", "5"]') if opening == "[" else ("object", '{"key": "value"}')
    for attempt in (text, *(text.replace(HOLE, filler) for filler in ("0", '""', "[]", "{}") if HOLE in text)):
        try:
            value = json.loads(attempt)
        except (ValueError, RecursionError):
            continue
        if isinstance(value, list if opening == "[" else dict):
            return value if attempt is text else None, None
    # No hole mends a wrong first or last character, or Python's quotes before it.
    closing = "]" if opening == "[" else "}"
    is_certain = HOLE not in text or not re.fullmatch(
        rf"(?:\{opening}(?!\s*')|(?={HOLE})).*[\{closing}{HOLE}]", text.strip(), re.DOTALL
    )
    return None, Objection(
        f"this is not the text of a JSON {what}", f"write it in quotes, as `'{example}'`", is_certain
    )


def _json_object(text: str, *_: object) -> Objection | None:
    return _parsed(text, "{")[1] if text.strip() else None


def program_words(text: str) -> list[str]:
    """The arguments in an `args_json`, as far as they can be made out."""
    return [str(item) for item in _parsed(text, "[")[0] or ()]


def _program_arguments(text: str, parameter: Parameter, arguments: Fields) -> Objection | None:
    items, objection = _parsed(text.strip() or "[]", "[")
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
        if objection := _outside(path):
            is_certain = objection.is_certain and HOLE not in text
            return objection._replace(is_certain=is_certain, effect=objection.effect or "text")
    return None


def _find_action(text: str, parameter: Parameter, arguments: Fields) -> Objection | None:
    words = program_words(text.strip()) if _program_name(arguments) == "find" else []
    if action := next((word for word in words if word in ("-exec", "-execdir", "-ok", "-okdir")), None):
        return Objection(f"Seraph does not run `find` with `{action}`", "remove it", effect="text")
    return None


def _secret_argument(text: str, parameter: Parameter, arguments: Fields) -> Objection | None:
    for path in _program_paths(text, arguments):
        if cause := workspace.secret_for_programs(posixpath.normpath(path).removeprefix(_USUAL_WORKSPACE).lower()):
            return _taken_for_secret(path, cause, HOLE not in text)._replace(effect="text")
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


def _iso_date(text: str, *_: object) -> Objection | None:
    from datetime import date

    # What `fromisoformat` takes depends on the version of Python, and the verdict must not.
    match = re.fullmatch(_ISO_DATE, text)
    try:
        if match and date(int(match[1]), int(match[3] or 1), int(match[4] or 1)):
            return None
    except ValueError:
        pass
    # A date begins with its year, and has one free character: that between the day and the time.
    if HOLE in text and re.match(rf"\d{{4}}|\d*{HOLE}", text) and len(re.findall(rf"[^-+:.,\d WZ{HOLE}]", text)) < 2:
        return None
    return Objection(f"{_shown(text)} is not an ISO 8601 date", 'write it in quotes, as `"2026-06-30"`')


def _cron(text: str, *_: object) -> Objection | None:
    from seraph_validator.dialects.seraph.model.cron import job_field_error, why_job_never_runs

    fields, hint = text.split(), 'write the minute, hour, day, month and weekday, such as `"0 9 * * mon-fri"`'
    if len(text.replace(HOLE, "").split()) > 5 or (HOLE not in text and len(fields) != 5):
        return Objection(f"{_shown(text)} is not a cron expression of five fields", hint, is_certain=bool(fields))
    for position, field in enumerate(fields[:5]):
        # A hole may bring more fields or none, and so move those after it.
        is_fixed = HOLE not in "".join(fields[:position])
        if HOLE not in field and (is_fixed or len(fields) == 5) and (reason := job_field_error(position, field)):
            hint = "the week runs from `mon`, 0, to `sun`, 6" if position == 4 else hint
            return Objection(f"Seraph cannot schedule {_shown(text)}: {reason}", hint, is_fixed)
    if HOLE not in text and (reason := why_job_never_runs(fields)):
        return Objection(f"a job at {quote(text)} never runs: {reason}", "choose a day that exists", False, "none")
    return None


def _sha256(text: str, *_: object) -> Objection | None:
    digits = text.replace(HOLE, "")
    if re.fullmatch("[0-9a-f]{,64}", digits) and (HOLE in text or len(digits) in (0, 64)):
        return None
    return Objection(f"no file has the hash {_shown(text)}", "write 64 lower-case hexadecimal digits, or remove it")


def _web_address(text: str, *_: object) -> Objection | None:
    from seraph_validator.core.addresses import http_host, is_private_host

    start, hole, _rest = text.partition(HOLE)
    schemes = ("http://", "https://")
    if not start.startswith(schemes) and not (hole and any(scheme.startswith(start) for scheme in schemes)):
        message = f"{_shown(text)} does not begin with `http://` or `https://`"
        return Objection(message, "write the address in full", not start.lstrip().startswith(schemes))
    host = http_host(start) if not hole or start.count("/") > 2 else None
    if host and is_private_host(host):
        return Objection(f"Seraph does not browse {quote(host)}, a local or private host", "use a public address")
    return None


def _format_string(text: str, parameter: Parameter, arguments: Fields) -> Objection | None:
    from string import Formatter

    formatter, variables = Formatter(), arguments.get("variables")
    braces = "a brace cannot be doubled in a workflow's own text: pass text with braces as one of `variables`"
    try:
        fields = [each[1:] for each in formatter.parse(text) if each[1] is not None and HOLE not in each[1]]
    except ValueError:
        return Objection("the template has a brace without its partner", braces, HOLE not in text)
    for field, layout, conversion in fields:
        name = re.split(r"[.\[]", field or "")[0]
        if not name or name.isdigit():
            return Objection(f"the field {quote('{' + name + '}')} has no name", "name it, and add it to `variables`")
        if not isinstance(variables, dict):
            continue
        if name not in variables:
            hint = f"add {quote(name)} to `variables`" if name.isidentifier() else braces
            return Objection(f"the template names {quote(name)}, which `variables` lacks", hint, HOLE not in text)
        value = variables[name]
        if isinstance(value, Unknown) and value.type in _SAMPLES and "[" not in (field or ""):
            value = _SAMPLES[value.type]
        if any(isinstance(leaf, Unknown) for _, leaf in leaves(value)) or re.search(f"[{{{HOLE}]", layout or ""):
            continue
        try:
            found = formatter.convert_field(formatter.get_field(field or "", (), {name: value})[0], conversion)
            format(found, re.sub(r"\d{3,}", "9", layout or ""))
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
            hint = "write `{name}` for a whole value and `{name[key]}` for a part; a number's layout needs a number"
            return Objection(f"the field {quote(field)} does not fit its value in `variables`", hint, HOLE not in text)
    return None


def _whole_number(value: Any, *_: object) -> Objection | None:
    try:
        if value is not None and not isinstance(value, Unknown):
            int(value)
    except (OverflowError, TypeError, ValueError):
        return Objection(f"{quote(value)} is not a whole number", "write digits alone")
    return None


def _exactly_one(value: object, *_: object) -> Objection | None:
    if value == 1 or isinstance(value, Unknown):
        return None
    return Objection("the tool replaces exactly one occurrence, and takes only the number 1 here", "remove it")


_EMPTY = Objection("the value is empty", "give it some text")

FORM_CHECKS: Mapping[Form, _Check] = {
    "workspace path": _on_text(_workspace_file),
    "no secret name": _on_text(_secret_name),
    "workspace folder": _on_text(lambda path, *_: _outside(path.strip())),
    "not blank": _on_text(lambda text, *_: None if text.strip() else _EMPTY),
    "not empty": _on_text(lambda text, *_: None if text else _EMPTY),
    "program": _on_text(_program),
    "program arguments": _on_text(_program_arguments),
    "no find action": _on_text(_find_action),
    "no secret argument": _on_text(_secret_argument),
    "sha256": _on_text(_sha256),
    "json object": _on_text(_json_object),
    "iso date": _on_text(_iso_date),
    "cron": _on_text(_cron),
    "web address": _on_text(_web_address),
    "format string": _on_text(_format_string),
    "whole number": _whole_number,
    "exactly one": _exactly_one,
}
