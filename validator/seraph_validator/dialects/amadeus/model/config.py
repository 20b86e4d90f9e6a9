"""What a Host accepts as the value of a setting. Messages never hold the value, which may be a secret."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

DEFAULT_MAX_LENGTH = 4096

Field = Mapping[str, Any]

_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "string": ((str,), "text"),
    "url": ((str,), "text"),
    "enum": ((str,), "text"),
    "boolean": ((bool,), "true or false"),
    "integer": ((int,), "a whole number, written without a decimal point or exponent"),
    "number": ((int, float), "a number"),
}


class Refusal(NamedTuple):
    """Why a value is refused. `reason` completes "The value ..."."""

    kind: str  # type, option, range, length or url
    reason: str


class Resolved(NamedTuple):
    """The settings of one package, split as `initialize` sends them."""

    config: dict[str, Any]
    secrets: dict[str, str]
    missing: list[str]  # required, and without a value
    refused: dict[str, str]  # key to reason


def is_unset(value: object) -> bool:
    return value is None or value == ""


def default_of(field: Field) -> Any:
    """A Host's installer turns `5.0` and `1e3` into integers before anything judges them."""
    default = field.get("default")
    is_whole = (
        field["type"] == "integer" and isinstance(default, float) and default.is_integer() and abs(default) < 1e21
    )
    return int(field["default"]) if is_whole else default


def option_values(field: Field) -> list[str]:
    """The values of an enum, whichever form each option is written in."""
    return [option if isinstance(option, str) else option["value"] for option in field.get("options", ())]


def why_not_http(url: str, *, credentials_allowed: bool = False) -> str | None:
    """Why a Host would not take this for an HTTP address, as words that complete "The URL ..."."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "has a malformed host"
    if parts.scheme not in ("http", "https"):
        return "does not begin with `http://` or `https://`"
    if not parts.hostname:
        return "has no host"
    if not credentials_allowed and (parts.username or parts.password):
        return "holds a user name or password"
    return None


def why_unreachable(url: str) -> str | None:
    """Why no connection can be made to an address that a Host takes."""
    parts = urlsplit(url)
    if any(character.isspace() or character in '<>"{}\\' for character in parts.hostname or ""):
        return "has a space or bracket in its host"
    if parts.netloc.lower() in ("http:", "https:"):
        return "names its scheme twice"
    try:
        _ = parts.port
    except ValueError:
        return "has a port that is not a number from 0 to 65535"
    return None


def limit_refusal(field: Field, value: Any) -> Refusal | None:
    """Judge a value of the right type against the field's options, bounds and length."""
    if field["type"] == "enum":
        return None if value in option_values(field) else Refusal("option", "is not one of the options")
    if isinstance(value, str):
        limit = int(field.get("max_length", DEFAULT_MAX_LENGTH))
        too_long = len(value) > limit
        return Refusal("length", f"has {len(value):,} characters, and the limit is {limit:,}") if too_long else None
    if "min" in field and value < field["min"]:
        return Refusal("range", f"is below the minimum, {field['min']}")
    if "max" in field and value > field["max"]:
        return Refusal("range", f"is above the maximum, {field['max']}")
    return None


def refusal(field: Field, value: Any) -> Refusal | None:
    """Why a Host refuses this value for this field, or None. An unset value is never refused."""
    if is_unset(value):
        return None
    types, wanted = _TYPES[field["type"]]
    if type(value) not in types:
        return Refusal("type", f"must be {wanted}")
    if isinstance(value, float) and not math.isfinite(value):
        return Refusal("type", "must be a finite number")
    if beyond_limit := limit_refusal(field, value):
        return beyond_limit
    error = why_not_http(value) if field["type"] == "url" else None
    return Refusal("url", error) if error else None


def resolve(fields: Mapping[str, Field], values: Mapping[str, Any]) -> Resolved:
    """Lay the user's values over the defaults of a manifest's `config`, and judge the result."""
    resolved = Resolved({}, {}, [], {key: "is not a setting of this package" for key in values if key not in fields})
    for key, field in fields.items():
        value: Any = default_of(field) if is_unset(values.get(key)) else values[key]
        if is_unset(value):
            if field.get("required"):
                resolved.missing.append(key)
        elif refused := refusal(field, value):
            resolved.refused[key] = refused.reason
        else:
            (resolved.secrets if field.get("secret") else resolved.config)[key] = value
    return resolved
