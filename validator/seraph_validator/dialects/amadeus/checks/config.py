"""Checks of the settings under `config`: options, bounds and defaults."""

from collections.abc import Iterator

from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.amadeus.model import config
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.rules import manifests as rules

_MAX_SAFE_INTEGER = 2**53 - 1
# The key of each type without which a default would be judged too harshly.
_LIMITS = {"enum": "options", "string": "max_length", "url": "max_length"}
# The upstream code and the hint for each way in which a default is refused.
_DEFAULT_ERRORS = {
    "option": ("S6.default_not_in_options", None),
    "range": ("S6.default_out_of_range", "choose a default within the bounds, or widen them"),
    "length": ("S6.default_too_long", "shorten it, or raise `max_length`"),
    "type": (None, "write a whole number"),
    "url": (None, "give a whole `https://` address, and keep credentials in a secret setting"),
}


def check_config(manifest: Manifest, *, reference: bool) -> Iterator[Diagnostic]:
    for key, field in manifest.settings().items():
        if field["type"] in _LIMITS and manifest.has_reported_error("config", key, _LIMITS[field["type"]]):
            continue
        yield from _check_options(manifest, key, field)
        is_inverted = "min" in field and "max" in field and field["min"] > field["max"]
        if is_inverted:
            place = manifest.at("config", key, "min")._replace(route=("config", key))
            message = f"the minimum of {quote(key)}, {field['min']}, is above its maximum, {field['max']}"
            yield Diagnostic(rules.INVERTED_BOUNDS, place, message, "swap or correct them", upstream="S6.invalid_range")
        # No default can satisfy inverted bounds, but the reference validator says so as well.
        if "default" in field and (reference or not is_inverted):
            yield from _check_default(manifest, key, field)


def check_numbers(manifest: Manifest, *, for_host: bool) -> Iterator[Diagnostic]:
    """The experimental Host's installer reads the manifest in JavaScript, and compares what it wrote back."""
    for key, field in manifest.settings().items():
        for name in ("default", "min", "max"):
            if type(number := field.get(name)) is int and abs(number) > _MAX_SAFE_INTEGER and _is_rounded(number):
                message = f"JavaScript rounds the `{name}` of {quote(key)}, which fails the experimental Host's install"
                hint = f"keep within {_MAX_SAFE_INTEGER} either way, or leave it out"
                place = manifest.at("config", key, name)
                yield Diagnostic(rules.UNSAFE_INTEGER, place, message, hint, severity=None if for_host else "warning")


def _is_rounded(number: int) -> bool:
    """JavaScript writes a double's shortest digits, and fills up with zeros below 1e21."""
    from decimal import Decimal

    double = float(Decimal(number))
    return number != (Decimal(repr(double)) if abs(double) < 1e21 else double)


def _check_options(manifest: Manifest, key: str, field: config.Field) -> Iterator[Diagnostic]:
    seen = set()
    for index, value in enumerate(config.option_values(field)):
        if value in seen:
            place = manifest.at("config", key, "options", index)._replace(route=("config", key, "options"))
            message, hint = f"{quote(key)} has the option {quote(value)} twice", "remove this one, or change its value"
            yield Diagnostic(rules.REPEATED_OPTION, place, message, hint, upstream="S6.duplicate_option")
        seen.add(value)


def _check_default(manifest: Manifest, key: str, field: config.Field) -> Iterator[Diagnostic]:
    default = config.default_of(field)
    refusal = config.limit_refusal(field, default) or config.refusal(field, default)
    if refusal:
        code, hint = _DEFAULT_ERRORS[refusal.kind]
        message = f"the default of {quote(key)} {refusal.reason}"
        place = manifest.at("config", key, "default")
        yield Diagnostic(rules.INVALID_DEFAULT, place, message, hint or _option_hint(field), upstream=code)
    elif field["type"] == "url" and (reason := config.why_unreachable(default)):
        place, message = manifest.at("config", key, "default"), f"the default of {quote(key)} {reason}"
        yield Diagnostic(rules.INVALID_DEFAULT, place, message, "correct the address", severity="warning")


def _option_hint(field: config.Field) -> str:
    from seraph_validator.core.spelling import Vocabulary, proposing

    for option in field["options"]:
        label = option.get("label") if isinstance(option, dict) else None
        if field["default"] in (label.values() if isinstance(label, dict) else [label]):
            return proposing(
                field["default"], option["value"], f"that is a label; write its value, {quote(option['value'])}"
            )
    values = config.option_values(field)
    return Vocabulary(values).hint(field["default"], f"use {series(values)}")
