"""Rules across a manifest's declarations: contributions, runtime, capabilities, versions and licence."""

from __future__ import annotations

from typing import TYPE_CHECKING

from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.amadeus.model import ranges
from seraph_validator.dialects.amadeus.model.protocol import (
    HOST_API,
    KINDS,
    RUNNER_KINDS,
    TARGET_PYTHON,
    TOPIC_CAPABILITIES,
)
from seraph_validator.dialects.amadeus.rules import manifests as rules

if TYPE_CHECKING:
    from seraph_validator.dialects.amadeus.model.manifest import Manifest

# Spares most packages the import of the whole SPDX list.
_COMMON_LICENCES = ("MIT", "MIT-0", "Apache-2.0", "ISC", "BSD-2-Clause", "BSD-3-Clause", "MPL-2.0", "CC0-1.0")
_LICENCE_NAMES = {
    "apache2": "Apache-2.0",
    "apache20": "Apache-2.0",
    "bsd": "BSD-3-Clause",
    "gpl3": "GPL-3.0-only",
    "gplv3": "GPL-3.0-only",
    "agplv3": "AGPL-3.0-only",
    "mit": "MIT",
    "proprietary": "LicenseRef-Proprietary",
    "unlicensed": "LicenseRef-Proprietary",
}


def check_declarations(manifest: Manifest) -> None:
    _check_ids(manifest)
    _check_runner(manifest)
    _check_capabilities(manifest)
    if not manifest.context.options.reference:
        _check_host_api(manifest)
        _check_python(manifest)
        _check_version(manifest)
        _check_licence(manifest)


def _check_ids(manifest: Manifest) -> None:
    for kind in KINDS:
        first: dict[str, object] = {}
        for route, item in manifest.contributions(kind):
            if "id" in item and first.setdefault(item["id"], route[-1]) != route[-1]:
                message = f"the id {quote(item['id'])} is already that of `{kind}[{first[item['id']]}]`"
                hint = "give each contribution of one kind its own id"
                place = manifest.at(*route, "id")
                manifest.report(
                    Diagnostic(
                        rules.REPEATED_CONTRIBUTION, place, message, hint, upstream="S1.duplicate_contribution_id"
                    )
                )


def _check_runner(manifest: Manifest) -> None:
    served = [kind for kind in RUNNER_KINDS if manifest.get("contributes", kind)]
    entry = manifest.runtime("entry")
    if served and not entry and not manifest.has_reported_error("runtime"):
        message = f"{series(served, 'and')} contributions run in a Runner, but `runtime` has no `entry` to start"
        hint = 'add `"entry": "my_package:extension"`'
        if manifest.runtime("kind") == "none":
            hint = f"set `kind` to `python`, add `requires_python`, and {hint}"
        manifest.report(
            Diagnostic(
                rules.RUNNER_REQUIRED, manifest.document.key_at("runtime"), message, hint, upstream="S2.runner_required"
            )
        )
    in_doubt = manifest.has_reported_error("contributes") and any(
        manifest.has_reported_error("contributes", k) for k in RUNNER_KINDS
    )
    if entry and not served and not in_doubt:
        message = "`runtime.entry` is set, but no contribution runs in a Runner"
        hint = f"remove it: only {series(RUNNER_KINDS, 'and')} use it, and an MCP server has its own `command`"
        manifest.report(
            Diagnostic(rules.UNUSED_ENTRY, manifest.at("runtime", "entry"), message, hint, upstream="S9.unused_entry")
        )


def _check_capabilities(manifest: Manifest) -> None:
    requested = set()
    for index, request in enumerate(manifest.get("permissions", "host", default=())):
        capability = (request or {}).get("capability")
        if capability and capability in requested:
            place, message = (
                manifest.at("permissions", "host", index, "capability"),
                f"{quote(capability)} is requested twice",
            )
            hint = "keep one request, with all the reasons in its `reason`"
            manifest.report(
                Diagnostic(rules.REPEATED_CAPABILITY, place, message, hint, upstream="S7.duplicate_capability")
            )
        requested.add(capability)
    if None in requested or (not requested and manifest.has_reported_error("permissions", "host")):
        return
    for route, observer in manifest.contributions("observer"):
        for topic in filter(None, observer.get("topics", ())):
            if (needed := TOPIC_CAPABILITIES[topic]) not in requested:
                place = manifest.document.within((*route, "topics"), topic)
                message = f"the topic {quote(topic)} needs the capability {quote(needed)}, which is not requested"
                hint = f'add `{{"capability": "{needed}", "reason": "..."}}` to `permissions.host`'
                manifest.report(
                    Diagnostic(
                        rules.CAPABILITY_NOT_REQUESTED, place, message, hint, upstream="S5.capability_not_requested"
                    )
                )


def _satisfiable_range(manifest: Manifest, *route: str) -> str | None:
    text: str | None = manifest.get(*route)
    if text and not ranges.is_satisfiable(text):
        hint = "correct the bounds: all parts of a range must hold at once"
        manifest.report(
            Diagnostic(rules.IMPOSSIBLE_RANGE, manifest.at(*route), f"no version satisfies {quote(text)}", hint)
        )
        return None
    return text


def _check_host_api(manifest: Manifest) -> None:
    text = _satisfiable_range(manifest, "engines", "amadeus_host_api")
    if text and not ranges.admits(text, HOST_API):
        message = f"{quote(text)} excludes {HOST_API}, the only Host API there is, so no Host accepts the package"
        manifest.report(
            Diagnostic(
                rules.IMPOSSIBLE_RANGE, manifest.at("engines", "amadeus_host_api"), message, "write `>=0.1,<0.2`"
            )
        )


def _check_python(manifest: Manifest) -> None:
    text = manifest.runtime("requires_python") and _satisfiable_range(manifest, "runtime", "requires_python")
    if not text:
        return
    place = manifest.at("runtime", "requires_python")
    parts = ranges.comparators(text)
    short = next((p for p in parts if p.operator in ("==", "<=", "!=") and p.version.count(".") < 2), None)
    is_refused = not ranges.admits(text, TARGET_PYTHON)
    for_host = manifest.context.options.profile != "runtime"
    if short and not (is_refused and short.admits(TARGET_PYTHON)):
        _report_short_version(manifest, short, is_error=is_refused and for_host)
    elif is_refused:
        message = f"{quote(text)} excludes Python {TARGET_PYTHON}, which the experimental Host runs"
        hint = "widen the range, if the code works on Python 3.12"
        manifest.report(
            Diagnostic(rules.HOST_ENVIRONMENT, place, message, hint, severity="error" if for_host else "warning")
        )


def _report_short_version(manifest: Manifest, short: ranges.Comparator, *, is_error: bool) -> None:
    *fixed, last = short.version.split(".")
    following = ".".join([*fixed, str(int(last) + 1)])
    padded = short.version + ".0" * (2 - len(fixed))
    effect, hint = {
        "==": (f"admits only Python {padded}", f"write `>={short.version},<{following}`"),
        "<=": (f"excludes everything after Python {padded}", f"write `<{following}`"),
        "!=": (f"excludes only Python {padded}", f"use `<{short.version}` or `>={following}`"),
    }[short.operator]
    message = f"a Host pads versions with zeros, so {quote(short)} {effect}"
    if not short.admits(TARGET_PYTHON):
        message += f", and the experimental Host runs {TARGET_PYTHON}"
    place = manifest.at("runtime", "requires_python")
    manifest.report(Diagnostic(rules.PADDED_VERSION, place, message, hint, severity="error" if is_error else None))


def _check_version(manifest: Manifest) -> None:
    """Wheels and projects state a version of their own, which is compared instead."""
    version = manifest.get("version", default="")
    is_unbuilt = (
        manifest.layout.form in ("manifest", "folder") and manifest.context.options.profile != "amadeus-catalog"
    )
    if is_unbuilt and "-" in version.partition("+")[0]:
        message = f"a wheel cannot carry the pre-release version {quote(version)} unchanged, so a Host will refuse it"
        hint = "use a plain `X.Y.Z` version for a package that is to be installed from a wheel"
        manifest.report(Diagnostic(rules.PRERELEASE_VERSION, manifest.at("version"), message, hint))


def _check_licence(manifest: Manifest) -> None:
    licence = manifest.get("license")
    if licence is None or licence in _COMMON_LICENCES:
        return
    from packaging.licenses import canonicalize_license_expression

    try:
        canonicalize_license_expression(licence)
    except (ValueError, SyntaxError, RecursionError, MemoryError):
        bare = "".join(filter(str.isalnum, licence.lower())).replace("license", "").replace("version", "")
        hint = (
            "use an identifier such as `MIT`, join several with `OR` or `AND`, or write `LicenseRef-NAME` for your own"
        )
        hint = f"did you mean {quote(_LICENCE_NAMES[bare])}?" if bare in _LICENCE_NAMES else hint
        manifest.report(
            Diagnostic(
                rules.NOT_SPDX, manifest.at("license"), f"{quote(licence)} is not an SPDX licence expression", hint
            )
        )
