"""Clearer messages for a manifest's schema errors: reserved names, habits from other formats, a wrong shape."""

import copy
import re

from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.schema import schema_errors
from seraph_validator.core.schema.model import SchemaError
from seraph_validator.core.spelling import did_you_mean, proposing
from seraph_validator.core.wording import quote, series, subject
from seraph_validator.dialects.amadeus.model.kinds import KINDS
from seraph_validator.dialects.amadeus.model.protocol import SCHEMAS
from seraph_validator.dialects.amadeus.rules import manifests as rules

_RESERVED_KINDS = (
    "surface",
    "channel",
    "proactive",
    "provider",
    "auip_app",
    "character_pack",
    "role_template",
    "visual_pack",
)
_RESERVED_VALUES = {
    "kind": ("node",),
    "role": ("wake",),
    "capability": ("presentation:speak_verbatim", "audio.mic:stream", "screen:capture", "character.assets:read"),
}
_LOCALIZED = ("display_name", "description", "title", "summary", "label", "reason")
_FOREIGN_KEYS = {
    "$schema": "remove it: a Host refuses it. Tie the schema to the file's name in the editor's settings instead",
    "dependencies": "remove it: Python dependencies belong in the wheel's metadata",
    "cwd": "remove it: a server's working directory cannot be chosen, so use `${package}` or `${data}` in paths",
    "headers": "remove it: the only header that can be set is the token, through `bearer_token`",
}
_SAMPLES = {
    "schema": '"amadeus.extension/v0"',
    "author": '{"name": "..."}',
    "engines": '{"amadeus_host_api": ">=0.1,<0.2"}',
    "amadeus_host_api": '">=0.1,<0.2"',
    "runtime": '{"kind": "none"}',
    "requires_python": '">=3.12"',
}
# What other manifest formats call a key.
_SYNONYMS = {"name": ("display_name", "title"), "description": ("summary",), "label": ("title",)}
_PLATFORMS = {"windows": "win32", "win64": "win32", "win": "win32", "macos": "darwin", "mac": "darwin", "osx": "darwin"}


def explain(error: SchemaError, document: Document) -> Diagnostic:
    """The diagnostic for an error, chosen by its keyword, route and value."""
    diagnostic, route = error.diagnostic, error.route
    if not route:
        return diagnostic
    if error.keyword == "additionalProperties":
        return _unknown_key(error)
    if error.keyword == "not" and not error.schema["not"]:
        # The key is wrong, whatever its value.
        message = f"{subject(route)} must be {getattr(error.schema, 'title', 'left out')}"
        return diagnostic._replace(rule=common.UNKNOWN_KEY, place=document.key_at(*route), message=message)
    if route == ("schema",) and error.keyword != "required":
        message = f"`schema` is {quote(document.typed('schema').strip(chr(34)))}, which is not a known manifest format"
        return diagnostic._replace(message=message, hint=f"use {series(SCHEMAS)}")
    if error.keyword == "required":
        return _missing_key(error)
    if error.keyword == "pattern" and (path := _plain_path(error)):
        fix = document.rewrite(route, path, f"changed the path {quote(error.value)} to {quote(path)}")
        return diagnostic._replace(hint=proposing(error.value, path), fix=fix)
    return _text_value(error) if isinstance(error.value, str) else diagnostic


def _missing_key(error: SchemaError) -> Diagnostic:
    key = str(error.route[-1])
    constant = error.schema.get("properties", {}).get(key, {}).get("const")
    sample = _SAMPLES.get(key) or (constant and f'"{constant}"')
    return error.diagnostic._replace(hint=f'add `"{key}": {sample}`') if sample else error.diagnostic


def _plain_path(error: SchemaError) -> str | None:
    """The same path without `./`, backslashes or a final slash, if that is all that is wrong with it."""
    if error.route[-1] not in ("path", "image", "icon") or error.value.startswith(("/", "\\")):
        return None
    path = "/".join(part for part in error.value.replace("\\", "/").split("/") if part not in ("", "."))
    return path if path != error.value and re.search(error.schema["pattern"], path) else None


def _unknown_key(error: SchemaError) -> Diagnostic:
    diagnostic, key = error.diagnostic, str(error.route[-1])
    if error.route[:-1] == ("contributes",) and key in _RESERVED_KINDS:
        message = f"the contribution kind {quote(key)} is reserved for a later version of the protocol"
        hint = f"remove it; the open kinds are {series(error.schema['properties'], 'and')}"
        return diagnostic._replace(rule=rules.RESERVED_NAME, message=message, hint=hint, fix=None)
    if meant := next((name for name in _SYNONYMS.get(key, ()) if name in error.schema["properties"]), None):
        return diagnostic._replace(hint=did_you_mean(key, meant))
    return diagnostic._replace(hint=_FOREIGN_KEYS[key], fix=None) if key in _FOREIGN_KEYS else diagnostic


def _text_value(error: SchemaError) -> Diagnostic:
    diagnostic, route, value = error.diagnostic, error.route, error.value
    key = str(route[-1])
    if error.keyword == "enum" and value in _RESERVED_VALUES.get(key, ()):
        message = f"the {key} {quote(value)} is reserved for a later version of the protocol"
        return diagnostic._replace(
            rule=rules.RESERVED_NAME, message=message, hint=f"use {series(error.schema['enum'])}"
        )
    if route == ("id",) and value.startswith("amadeus."):
        message = "package ids that begin with `amadeus.` are reserved for the Amadeus project"
        hint = "begin the id with a domain of yours, reversed, as in `com.example.notes`"
        return diagnostic._replace(rule=rules.RESERVED_NAME, message=message, hint=hint)
    if error.keyword == "maxLength" and len(route) > 1 and route[-2] in _LOCALIZED and _is_tag(route):
        limit = error.schema["maxLength"]
        length = f"{len(value):,} characters in the language {quote(key)}"
        message = f"{subject(route[:-1])} has {length}, and the limit is {limit}"
        return diagnostic._replace(message=message)
    if route[:2] == ("engines", "platforms") and value.lower() in _PLATFORMS:
        return diagnostic._replace(hint=proposing(value, _PLATFORMS[value.lower()]))
    if key in ("amadeus_host_api", "requires_python") and (meant := _plain_range(value)):
        return diagnostic._replace(hint=proposing(value, meant))
    return diagnostic


def _plain_range(text: str) -> str | None:
    """What a range in npm's or pip's shorthand would be with plain comparisons."""
    match = re.fullmatch(r"(\^|~=?|==?|) *([0-9]{1,9}(?:\.[0-9]{1,9}){0,3})(\.[*x])?", text.strip(" "))
    if not match:
        spaced = re.sub(r"(?<=[0-9]) +(?=[<>!=])", ",", text[:200])
        return spaced if spaced != text[:200] and re.fullmatch(r"[0-9.,<>!= ]+", spaced) else None
    sign, version = match[1], match[2]
    numbers = [int(number) for number in version.split(".")]
    if sign == "^":
        fixed = next((index for index, number in enumerate(numbers) if number), len(numbers) - 1) + 1
    else:
        fixed = max(1, len(numbers) - 1) if sign == "~=" else min(2, len(numbers))
    return f">={version},<{'.'.join(map(str, [*numbers[: fixed - 1], numbers[fixed - 1] + 1]))}"


def _is_tag(route: Route) -> bool:
    """A setting may be called `title` too, and the keys below it are no languages."""
    return route[:-2] != ("config",)


def merge_shape_errors(document: Document, schema: str, errors: list[SchemaError]) -> list[SchemaError]:
    """A contribution that is valid but for its `role` or `transport` gets one error, not one for each field."""
    swapped, merged = copy.deepcopy(document.value), {}
    for owner in dict.fromkeys(e.route[:3] for e in errors if e.route[:1] == ("contributes",) and e.route[3:]):
        kind, fields = KINDS[str(owner[1])], swapped["contributes"][owner[1]][owner[2]]
        if (written := fields.get(kind.shape_key)) in kind.shapes:
            meant = fields[kind.shape_key] = next(shape for shape in kind.shapes if shape != written)
            route = (*owner, kind.shape_key)
            message = f"`{kind.shape_key}` is `{written}`, but the other fields are those of `{meant}`"
            hint = proposing(written, meant, f"write `{meant}`, or change the fields")
            diagnostic = Diagnostic(common.INVALID_VALUE, document.at(*route), message, hint)
            merged[owner] = SchemaError(diagnostic, "const", route, written, {})
    if merged:
        for error in schema_errors(document, schema, swapped):
            merged.pop(error.route[:3], None)
    return [*(error for error in errors if error.route[:3] not in merged), *merged.values()]
