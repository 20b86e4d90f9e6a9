"""Checks across a manifest's declarations: contributions, runtime, capabilities, versions and licence."""

from collections.abc import Iterator

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.spelling import did_you_mean, proposing
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.amadeus.model import ranges
from seraph_validator.dialects.amadeus.model.kinds import KINDS, RUNNER_KINDS
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.model.protocol import HOST_API, TARGET_PYTHON, TOPIC_CAPABILITIES
from seraph_validator.dialects.amadeus.rules import manifests as rules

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


def check_declarations(manifest: Manifest) -> Iterator[Diagnostic]:
    yield from _check_ids(manifest)
    yield from _check_runner(manifest)
    yield from _check_capabilities(manifest)


def _check_ids(manifest: Manifest) -> Iterator[Diagnostic]:
    for kind in KINDS:
        first: dict[str, object] = {}
        for route, item in manifest.contributions(kind):
            if "id" in item and first.setdefault(item["id"], route[-1]) != route[-1]:
                message = f"the id {quote(item['id'])} is already that of `{kind}[{first[item['id']]}]`"
                hint = "give each contribution of one kind its own id"
                place = manifest.at(*route, "id")
                yield Diagnostic(
                    rules.REPEATED_CONTRIBUTION, place, message, hint, upstream="S1.duplicate_contribution_id"
                )


def _check_runner(manifest: Manifest) -> Iterator[Diagnostic]:
    served = [kind for kind in RUNNER_KINDS if manifest.get("contributes", kind)]
    entry = manifest.runtime("entry")
    if served and not entry and not manifest.has_reported_error("runtime"):
        message = f"{series(served, 'and')} contributions run in a Runner, but `runtime` has no `entry` to start"
        hint = 'add `"entry": "my_package:extension"`'
        if manifest.runtime("kind") == "none":
            hint = f"set `kind` to `python`, add `requires_python`, and {hint}"
        yield Diagnostic(
            rules.RUNNER_REQUIRED, manifest.document.key_at("runtime"), message, hint, upstream="S2.runner_required"
        )
    may_be_served = manifest.has_reported_error("contributes") and any(
        manifest.has_reported_error("contributes", k) for k in RUNNER_KINDS
    )
    if entry and not served and not may_be_served:
        message = "`runtime.entry` is set, but no contribution runs in a Runner"
        hint = f"remove it: only {series(RUNNER_KINDS, 'and')} use it, and an MCP server has its own `command`"
        yield Diagnostic(rules.UNUSED_ENTRY, manifest.at("runtime", "entry"), message, hint, upstream="S9.unused_entry")


def _check_capabilities(manifest: Manifest) -> Iterator[Diagnostic]:
    requested = set()
    for index, request in enumerate(manifest.get("permissions", "host", default=())):
        capability = (request or {}).get("capability")
        if capability and capability in requested:
            place = manifest.at("permissions", "host", index, "capability")
            message = f"{quote(capability)} is requested twice"
            hint = "keep one request, with all the reasons in its `reason`"
            yield Diagnostic(rules.REPEATED_CAPABILITY, place, message, hint, upstream="S7.duplicate_capability")
        requested.add(capability)
    if None in requested or (not requested and manifest.has_reported_error("permissions", "host")):
        return
    for route, observer in manifest.contributions("observer"):
        for topic in filter(None, observer.get("topics", ())):
            if (needed := TOPIC_CAPABILITIES[topic]) not in requested:
                place = manifest.document.within((*route, "topics"), topic)
                message = f"the topic {quote(topic)} needs the capability {quote(needed)}, which is not requested"
                hint = f'add `{{"capability": "{needed}", "reason": "..."}}` to `permissions.host`'
                yield Diagnostic(
                    rules.CAPABILITY_NOT_REQUESTED, place, message, hint, upstream="S5.capability_not_requested"
                )


def check_version_ranges(manifest: Manifest, *, for_host: bool) -> Iterator[Diagnostic]:
    host_api, python = manifest.get("engines", "amadeus_host_api"), manifest.runtime("requires_python")
    place = manifest.at("engines", "amadeus_host_api")
    if host_api and not ranges.is_satisfiable(host_api):
        yield _empty_range(place, host_api)
    elif host_api and not ranges.admits(host_api, HOST_API):
        message = f"{quote(host_api)} excludes {HOST_API}, the only Host API there is, so no Host accepts the package"
        yield Diagnostic(rules.IMPOSSIBLE_RANGE, place, message, proposing(host_api, ">=0.1,<0.2"))
    if python:
        yield from _check_python(manifest.at("runtime", "requires_python"), python, for_host=for_host)


def _empty_range(place: Place, text: str) -> Diagnostic:
    hint = "correct the bounds: all parts of a range must hold at once"
    return Diagnostic(rules.IMPOSSIBLE_RANGE, place, f"no version satisfies {quote(text)}", hint)


def _check_python(place: Place, text: str, *, for_host: bool) -> Iterator[Diagnostic]:
    parts = ranges.comparators(text)
    short = next((p for p in parts if p.operator in ("==", "<=", "!=") and p.version.count(".") < 2), None)
    is_refused = not ranges.admits(text, TARGET_PYTHON)
    if not ranges.is_satisfiable(text):
        yield _empty_range(place, text)
    elif short and not (is_refused and short.admits(TARGET_PYTHON)):
        yield _padded_version(place, short, is_error=is_refused and for_host)
    elif is_refused:
        message = f"{quote(text)} excludes Python {TARGET_PYTHON}, which the experimental Host runs"
        hint = "widen the range, if the code works on Python 3.12"
        yield Diagnostic(rules.HOST_ENVIRONMENT, place, message, hint, severity="error" if for_host else "warning")


def _padded_version(place: Place, short: ranges.Comparator, *, is_error: bool) -> Diagnostic:
    *fixed, last = short.version.split(".")
    following = ".".join([*fixed, str(int(last) + 1)])
    padded = short.version + ".0" * (2 - len(fixed))
    effect, hint = {
        "==": (f"admits only Python {padded}", proposing(f"=={short.version}", f">={short.version},<{following}")),
        "<=": (f"excludes everything after Python {padded}", proposing(f"<={short.version}", f"<{following}")),
        "!=": (f"excludes only Python {padded}", f"use `<{short.version}` or `>={following}`"),
    }[short.operator]
    message = f"a Host pads versions with zeros, so {quote(short)} {effect}"
    if not short.admits(TARGET_PYTHON):
        message += f", and the experimental Host runs {TARGET_PYTHON}"
    return Diagnostic(rules.PADDED_VERSION, place, message, hint, severity="error" if is_error else None)


def check_prerelease(manifest: Manifest) -> Iterator[Diagnostic]:
    """Wheels and projects state a version of their own, which is compared instead."""
    version = manifest.get("version", default="")
    if manifest.layout.form in ("manifest", "folder") and "-" in version.partition("+")[0]:
        message = f"a wheel cannot carry the pre-release version {quote(version)} unchanged, so a Host will refuse it"
        hint = "use a plain `X.Y.Z` version for a package that is to be installed from a wheel"
        yield Diagnostic(rules.PRERELEASE_VERSION, manifest.at("version"), message, hint)


def check_licence(manifest: Manifest) -> Iterator[Diagnostic]:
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
        hint = did_you_mean(licence, _LICENCE_NAMES[bare]) if bare in _LICENCE_NAMES else hint
        yield Diagnostic(
            rules.NOT_SPDX, manifest.at("license"), f"{quote(licence)} is not an SPDX licence expression", hint
        )
