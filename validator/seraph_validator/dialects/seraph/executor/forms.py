"""The forms that tools demand of a value. An objection is certain only if nothing in the holes of a text helps."""

import posixpath
import re
from collections.abc import Callable, Mapping
from typing import Any

from seraph_validator.core.values import Fields, leaves
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.executor import workspace
from seraph_validator.dialects.seraph.executor.model import HOLE, Unknown
from seraph_validator.dialects.seraph.executor.objections import (
    Objection,
    known_text,
    outside_workspace,
    parsed_json,
    shown,
    taken_for_secret,
)
from seraph_validator.dialects.seraph.executor.programs import (
    check_arguments,
    check_find_action,
    check_program,
    check_secret_argument,
)
from seraph_validator.dialects.seraph.releases.signatures import Form, Parameter

_NAME_BYTES = 255
_ISO_TIME = r"(?:[01]\d|2[0-3])(?::?[0-5]\d){0,2}(?:[.,]\d+)? ?(?:Z|[-+][\d:.]+)?"
_ISO_DATE = r"(\d{4})(-?)(?:(\d\d)\2(\d\d)|W\d\d(?:\2\d)?)" + f"(?:.{_ISO_TIME})?"
_SAMPLES: Mapping[str, object] = {"string": "", "integer": 0, "number": 0, "boolean": False}


_Check = Callable[[Any, Parameter, Fields], Objection | None]


def _on_text(check: _Check) -> _Check:
    def checked(value: object, parameter: Parameter, arguments: Fields) -> Objection | None:
        text = known_text(value)
        return None if text in (None, HOLE) else check(text, parameter, arguments)

    return checked


def _workspace_file(path: str, *_: object) -> Objection | None:
    if posixpath.normpath(path) == ".":
        return Objection(f"{quote(path)} is the workspace itself, not a file", "name a file", effect="text")
    if "\0" in path:
        return Objection("the path holds a zero character", "remove it; in double quotes, YAML reads `\\0` as one")
    if any(len(name.encode(errors="replace")) > _NAME_BYTES for name in re.split(f"[/{HOLE}]", path)):
        message = f"a name in the path has more than the {_NAME_BYTES} bytes that usual file systems allow"
        return Objection(message, "choose a shorter name", is_certain=False, effect="text")
    return outside_workspace(path)


def _secret_name(path: str, *_: object) -> Objection | None:
    parts = [part for part in path.replace("\\", "/").strip().lower().split("/") if part not in ("", ".")]
    cause = workspace.secret_for_file_tools(parts)
    if cause is None:
        return None
    # A hole may bring a slash, and so another file name.
    return taken_for_secret(path, cause, cause in workspace.SECRET_FOLDERS or cause in parts[-1].rpartition(HOLE)[2])


def _json_object(text: str, *_: object) -> Objection | None:
    return parsed_json(text, "{")[1] if text.strip() else None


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
    return Objection(f"{shown(text)} is not an ISO 8601 date", 'write it in quotes, as `"2026-06-30"`')


def _cron(text: str, *_: object) -> Objection | None:
    from seraph_validator.dialects.seraph.model.cron import job_field_error, why_job_never_runs

    fields, hint = text.split(), 'write the minute, hour, day, month and weekday, such as `"0 9 * * mon-fri"`'
    if len(text.replace(HOLE, "").split()) > 5 or (HOLE not in text and len(fields) != 5):
        return Objection(f"{shown(text)} is not a cron expression of five fields", hint, is_certain=bool(fields))
    for position, field in enumerate(fields[:5]):
        # A hole may bring more fields or none, and so move those after it.
        is_fixed = HOLE not in "".join(fields[:position])
        if HOLE not in field and (is_fixed or len(fields) == 5) and (reason := job_field_error(position, field)):
            hint = "the week runs from `mon`, 0, to `sun`, 6" if position == 4 else hint
            return Objection(f"Seraph cannot schedule {shown(text)}: {reason}", hint, is_fixed)
    if HOLE not in text and (reason := why_job_never_runs(fields)):
        return Objection(f"a job at {quote(text)} never runs: {reason}", "choose a day that exists", False, "none")
    return None


def _sha256(text: str, *_: object) -> Objection | None:
    digits = text.replace(HOLE, "")
    if re.fullmatch("[0-9a-f]{,64}", digits) and (HOLE in text or len(digits) in (0, 64)):
        return None
    return Objection(f"no file has the hash {shown(text)}", "write 64 lower-case hexadecimal digits, or remove it")


def _web_address(text: str, *_: object) -> Objection | None:
    from seraph_validator.core.addresses import http_host, is_private_host

    start, hole, _rest = text.partition(HOLE)
    schemes = ("http://", "https://")
    if not start.startswith(schemes) and not (hole and any(scheme.startswith(start) for scheme in schemes)):
        message = f"{shown(text)} does not begin with `http://` or `https://`"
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
    "workspace folder": _on_text(lambda path, *_: outside_workspace(path.strip())),
    "not blank": _on_text(lambda text, *_: None if text.strip() else _EMPTY),
    "not empty": _on_text(lambda text, *_: None if text else _EMPTY),
    "program": _on_text(check_program),
    "program arguments": _on_text(check_arguments),
    "no find action": _on_text(check_find_action),
    "no secret argument": _on_text(check_secret_argument),
    "sha256": _on_text(_sha256),
    "json object": _on_text(_json_object),
    "iso date": _on_text(_iso_date),
    "cron": _on_text(_cron),
    "web address": _on_text(_web_address),
    "format string": _on_text(_format_string),
    "whole number": _whole_number,
    "exactly one": _exactly_one,
}
