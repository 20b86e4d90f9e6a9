"""The profile `amadeus-host`: the part of the protocol that the experimental Host implements."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.model.protocol import TARGET_PLATFORM
from seraph_validator.dialects.amadeus.rules import manifests as rules

if TYPE_CHECKING:
    from seraph_validator.dialects.amadeus.model.manifest import Manifest

_ONE_CLOSES_ALL = "move it to a package of its own: one closed contribution makes the Host refuse the whole package"


def check_host_subset(manifest: Manifest) -> None:
    """The Python version and the folder's name are judged with the other rules on them."""
    key_at = manifest.document.key_at
    for kind in ("context_source", "observer"):
        if manifest.get("contributes", kind):
            message = f"the experimental Host has not opened {quote(kind)} contributions"
            manifest.report(Diagnostic(rules.CLOSED_IN_HOST, key_at("contributes", kind), message, _ONE_CLOSES_ALL))
    for route, backend in manifest.contributions("voice_backend"):
        if backend["role"] == "asr":
            message = "the experimental Host has not opened speech recognition"
            manifest.report(Diagnostic(rules.CLOSED_IN_HOST, manifest.at(*route, "role"), message, _ONE_CLOSES_ALL))
    if manifest.get("permissions", "host"):
        message = "the experimental Host grants no capabilities, and refuses a package that asks for any"
        manifest.report(
            Diagnostic(rules.CLOSED_IN_HOST, key_at("permissions", "host"), message, "remove `permissions.host`")
        )
    platforms = manifest.get("engines", "platforms")
    if platforms and TARGET_PLATFORM not in platforms and not manifest.has_reported_error("engines", "platforms"):
        message = "`platforms` leaves out Windows, the system that the experimental Host is qualified on"
        hint = f"add {quote(TARGET_PLATFORM)}, if the package works there"
        manifest.report(Diagnostic(rules.HOST_ENVIRONMENT, manifest.at("engines", "platforms"), message, hint))
    _check_form(manifest)


def _check_form(manifest: Manifest) -> None:
    if manifest.layout.form == "zip" and manifest.runtime("kind") != "python":
        message, hint = "the experimental Host installs only wheels", "build a wheel: one without code is fine"
        manifest.report(Diagnostic(rules.CLOSED_IN_HOST, Place(""), message, hint))
    elif manifest.layout.form == "folder" and os.path.islink(manifest.context.root):
        message = "the package's folder is a link, which the experimental Host's check refuses"
        manifest.report(Diagnostic(rules.LINK_IN_PACKAGE, Place(""), message, "name the folder that it points to"))
