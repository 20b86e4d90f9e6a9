"""Whether an HTTP server's `url` is an address once its settings are filled in."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.model import config, templates
from seraph_validator.dialects.amadeus.rules import manifests as rules

if TYPE_CHECKING:
    from seraph_validator.core.diagnostics import Route
    from seraph_validator.dialects.amadeus.model.manifest import Manifest

_ADDRESS = "https://example.com"
_SAMPLES = {"url": _ADDRESS, "boolean": True, "integer": 1, "number": 1}
# What a user might type into a text setting: an address or a scheme at the start, then a host, a port or a path.
_FREE_TEXTS = ((_ADDRESS, "1"), ("http", "1"), ("http://", "1"))


def check_address(manifest: Manifest, route: Route, template: str) -> None:
    names = {variable.name for variable in templates.variables(template)}.difference(templates.PLACES)
    keys = sorted(name.removeprefix("config.") for name in names)
    if any(manifest.has_reported_error("config", key) for key in keys):
        return
    fields = {key: manifest.get("config", key) for key in keys}
    place = manifest.at(*route)
    tries = [
        {key: _sample(field, texts[not template.startswith(f"${{config.{key}}}")]) for key, field in fields.items()}
        for texts in _FREE_TEXTS
    ]
    working = next((values for values in tries if not _fault(template, values)), None)
    if working is None:
        message = "whatever the settings are, " * bool(keys) + f"the server's address {_fault(template, tries[0])}"
        hint = "write a whole address such as `https://example.com/mcp`, or take it from a setting of type `url`"
        manifest.report(Diagnostic(rules.SERVER_URL, place, message, hint))
        return
    settled = config.resolve(fields, {})
    unset = [key for key in fields if key not in (*settled.config, *settled.missing, *settled.refused)]
    if error := _fault(template, working | settled.config):
        message = f"with the default settings, the server's address {error}"
        manifest.report(
            Diagnostic(rules.SERVER_URL, place, message, "correct the setting's default", severity="warning")
        )
    elif error := _fault(template, working | dict.fromkeys(unset)):
        message = f"while the optional setting {quote(unset[0])} is unset, the server's address {error}"
        manifest.report(
            Diagnostic(rules.OPTIONAL_SETTING, place, message, 'give the setting a default, or `"required": true`')
        )


def _sample(field: config.Field, free_text: str) -> object:
    """The value most likely to make an address."""
    if options := config.option_values(field):
        return next((option for option in options if option.startswith("http")), max(options, key=str.isalnum))
    return _SAMPLES.get(field["type"], free_text)


def _fault(template: str, values: dict[str, Any]) -> str | None:
    url = templates.expand(template, package="/package", data="/data", python="/python", config=values)
    return config.url_fault(url.strip(), credentials_allowed=True) or config.url_flaw(url.strip())
