"""The profile `amadeus-host`: the part of the protocol that the experimental Host implements."""

from collections.abc import Iterator

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.model.kinds import KINDS
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.model.protocol import TARGET_PLATFORM
from seraph_validator.dialects.amadeus.rules import manifests as rules

_ONE_CLOSES_ALL = "move it to a package of its own: one closed contribution makes the Host refuse the whole package"


def check_host_subset(manifest: Manifest) -> Iterator[Diagnostic]:
    """The Python version and the folder's name have checks of their own, which take `for_host`."""
    key_at = manifest.document.key_at
    for name, kind in KINDS.items():
        if manifest.get("contributes", name) and not kind.in_experimental_host:
            message = f"the experimental Host has not opened {quote(name)} contributions"
            yield Diagnostic(rules.CLOSED_IN_HOST, key_at("contributes", name), message, _ONE_CLOSES_ALL)
        for route, item in manifest.contributions(name):
            if label := kind.closed_shapes.get(item.get(kind.shape_key, "")):
                message = f"the experimental Host has not opened {label}"
                yield Diagnostic(rules.CLOSED_IN_HOST, manifest.at(*route, kind.shape_key), message, _ONE_CLOSES_ALL)
    if manifest.get("permissions", "host"):
        message = "the experimental Host grants no capabilities, and refuses a package that asks for any"
        yield Diagnostic(rules.CLOSED_IN_HOST, key_at("permissions", "host"), message, "remove `permissions.host`")
    platforms = manifest.get("engines", "platforms")
    if platforms and TARGET_PLATFORM not in platforms and not manifest.has_reported_error("engines", "platforms"):
        message = "`platforms` leaves out Windows, the system that the experimental Host is qualified on"
        hint = f"add {quote(TARGET_PLATFORM)}, if the package works there"
        yield Diagnostic(rules.HOST_ENVIRONMENT, manifest.at("engines", "platforms"), message, hint)
    if manifest.layout.form == "zip" and manifest.runtime("kind") != "python":
        message, hint = "the experimental Host installs only wheels", "build a wheel: one without code is fine"
        yield Diagnostic(rules.CLOSED_IN_HOST, Place(""), message, hint)
    elif manifest.layout.is_link:
        message = "the package's folder is a link, which the experimental Host's check refuses"
        yield Diagnostic(rules.LINK_IN_PACKAGE, Place(""), message, "name the folder that it points to")


def check_form(manifest: Manifest) -> Iterator[Diagnostic]:
    if manifest.layout.form == "folder":
        message = "the experimental Host installs only wheels, so this folder must become one"
        hint = "make it the import package of a project with a `pyproject.toml`, and check that or its wheel"
        yield Diagnostic(common.NOT_CHECKED, Place(manifest.layout.manifest), message, hint)
