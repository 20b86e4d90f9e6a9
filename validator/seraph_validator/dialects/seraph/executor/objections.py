"""An objection to a value, and the tests of texts and paths that several forms share."""

import json
import posixpath
import re
from typing import Any, Literal, NamedTuple

from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.executor.model import HOLE, Unknown

USUAL_WORKSPACE = "/app/data/"


class Objection(NamedTuple):
    message: str
    hint: str
    is_certain: bool = True
    effect: Literal["text", "none"] | None = None
    """Where it differs from the parameter's way of refusing."""


def known_text(value: object) -> str | None:
    """A text with its holes; None for a value of another type."""
    if isinstance(value, Unknown):
        return value.known if value.type == "string" else None
    return value if isinstance(value, str) else None


def can_be(text: str, value: str) -> bool:
    """Whether something in the holes of a text makes it this value."""
    import glob
    from fnmatch import fnmatchcase

    return fnmatchcase(value, "*".join(map(glob.escape, text.split(HOLE))))


def shown(text: str) -> str:
    return quote(text.replace(HOLE, "..."))


def outside_workspace(path: str) -> Objection | None:
    hint = "write a path relative to the workspace, such as `notes/today.md`"
    normal = posixpath.normpath(path)
    if normal.startswith("/") and not f"{normal}/".startswith(USUAL_WORKSPACE):
        return Objection(f"{shown(path)} is outside the workspace on any usual host", hint, is_certain=False)
    parts = normal.split("/")
    if climbs := parts.count(".."):
        # With the right names after it, a path comes back into the workspace.
        return Objection(
            f"{shown(path)} leads out of the workspace", hint, len(parts) <= 2 * climbs and HOLE not in path
        )
    if re.match(r"~(?:/|$)|\$\{?[A-Z_]+\}?/|[A-Za-z]:[\\/]", path):
        message = f"Seraph takes {shown(path)} as it stands, as a name inside the workspace"
        return Objection(message, hint, is_certain=False, effect="none")
    return None


def taken_for_secret(path: str, cause: str, is_certain: bool) -> Objection:
    message = f"Seraph takes {shown(path)} for a secret because of {quote(cause)}"
    return Objection(message, f"choose a name without {quote(cause)}", is_certain)


def parsed_json(text: str, opening: str) -> tuple[Any, Objection | None]:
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
