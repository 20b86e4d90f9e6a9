"""A Seraph package as a reviewer sees it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from seraph_validator.core.addresses import http_host
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Files
from seraph_validator.core.values import Fields, as_mapping, as_text, mappings_at
from seraph_validator.core.wording import quote
from seraph_validator.dialects.description import (
    SET_UP_AGAIN,
    Cause,
    Description,
    Part,
    Right,
    Setting,
    compare_permissions,
    content_digest,
)
from seraph_validator.dialects.ratings import Cost, tokens
from seraph_validator.dialects.seraph.model import digests
from seraph_validator.dialects.seraph.model.names import workflow_tool_name
from seraph_validator.dialects.seraph.model.permissions import IMPLIED_BOUNDARIES
from seraph_validator.dialects.seraph.reading.contribution import leaves_package
from seraph_validator.dialects.seraph.releases.bundled import CORE_PACKAGES
from seraph_validator.dialects.seraph.releases.contribution_types import TYPES

if TYPE_CHECKING:
    from collections.abc import Iterator

    from seraph_validator.dialects.seraph.model.package import Contribution, SeraphPackage
    from seraph_validator.dialects.seraph.model.permissions import Permissions

_KIND_OF_LIST = {
    "tools": "tool",
    "execution_boundaries": "boundary",
    "secrets": "secret",
    "env": "env",
    "data_access": "data_access",
    "mutation_rights": "mutation_right",
    "audit_events": "audit_event",
}
_CONNECTOR_ROOTS = ("mcp", "connectors/", "automation", "channels", "observers/", "workspace")
_AFTER_RENAMING = {
    "mcp_servers": "Seraph leaves the old server registered, and users must enable the new one",
    "managed_connectors": "users must set it up again, and Seraph shows its stored secrets in clear",
}
_SENT_ON_USE = {
    "workflows": "result",
    "context_packs": "instructions",
    "starter_packs": "sample_prompt",
    "runbooks": "command",
}
# Seraph gives every workflow's tool five more inputs, for resuming a run. They come to 702 characters.
_WORKFLOW_CONTROL_TOKENS = 176


def describe(package: SeraphPackage, files: Files) -> Description:
    manifest = package.manifest
    causes = (cause for each in package.contributions for cause in _causes(each))
    governance = digests.governance_digest(files)
    return Description(
        dialect="seraph",
        id=manifest.id,
        version=manifest.version,
        name=manifest.display_name,
        trust=manifest.trust,
        parts=parts(package, files),
        permissions=compare_permissions(_declared(manifest.permissions), causes, ("tool", "boundary", "network")),
        required_config=tuple(setting for each in package.contributions for setting in _required_config(each)),
        needs_approval=bool(package.lifecycle_boundaries),
        approval_reasons=package.lifecycle_boundaries,
        digests={
            "package": digests.package_digest(files),
            "governance": governance,
            "permission_fingerprint": digests.permission_fingerprint(manifest.permissions),
        },
        signature=manifest.signature and digests.signature_status(manifest.signature, governance),
        overrides_bundled=manifest.id in CORE_PACKAGES,
    )


def parts(package: SeraphPackage, files: Files) -> tuple[Part, ...]:
    return tuple(
        Part(
            type=each.type,
            name=each.name,
            path=each.path,
            risk=each.risk,
            prompt=_cost(each),
            content=_content(each, files),
            after_renaming=_after_renaming(each.type),
        )
        for each in package.contributions
    )


def _after_renaming(type_key: str) -> str:
    return _AFTER_RENAMING.get(type_key, SET_UP_AGAIN) if TYPES[type_key].root.startswith(_CONNECTOR_ROOTS) else ""


def _content(contribution: Contribution, files: Files) -> str:
    if fields := as_mapping(contribution.fields):
        return content_digest({key: value for key, value in fields.items() if key != "name"}, contribution.body)
    try:
        return "" if leaves_package(files, contribution.path) else content_digest(files.read(contribution.path))
    except ReadError:
        return ""


def _cost(contribution: Contribution) -> Cost:
    """Seraph puts every active skill into the system prompt whole, and offers every active workflow as a tool."""
    fields, body = as_mapping(contribution.fields), contribution.body
    standing = 0
    if contribution.type == "skills" and body + contribution.name:
        marker = " [user-invocable]" if fields.get("user_invocable") else ""
        standing, body = tokens(f"### Skill: {contribution.name}{marker}\n{body}"), ""
    elif contribution.type == "workflows" and fields:
        standing = tokens(_tool_text(contribution.name, fields)) + _WORKFLOW_CONTROL_TOKENS
    on_use = tokens(body + as_text(fields.get(_SENT_ON_USE.get(contribution.type, ""))))
    return Cost(standing, on_use) if fields.get("enabled", True) else Cost(0, standing + on_use)


def _tool_text(name: str, fields: Fields) -> str:
    inputs = {
        key: {"type": spec.get("type", "string"), "description": spec.get("description", ""), "nullable": False}
        for key, spec in as_mapping(fields.get("inputs")).items()
        if isinstance(spec, dict)
    }
    return f"{workflow_tool_name(name)}: {as_text(fields.get('description'))}\n{inputs}"


def _declared(permissions: Permissions) -> Iterator[Right]:
    for key, kind in _KIND_OF_LIST.items():
        yield from (Right(kind, name) for name in getattr(permissions, key))
    if permissions.network:
        yield Right("network")


def _causes(contribution: Contribution) -> Iterator[Cause]:
    label, place = TYPES[contribution.type].label, quote(contribution.path, 200)
    # One reason for the network is enough.
    network = next((need for need in contribution.needs if need.kind == "network"), None)
    for need in (need for need in contribution.needs if need.kind != "network" or need is network):
        right = Right(need.kind, "" if need.kind == "network" else need.name)
        is_whole = need.kind == "tool" or need.cause.endswith(f" {label}")
        yield Cause(right, "needed", f"the {label} {place}" if is_whole else f"{need.cause} in {place}")
    yield from (Cause(right, "implied", f"the {label} {place}") for right in _undeclarable(contribution))


def _undeclarable(contribution: Contribution) -> Iterator[Right]:
    """What Seraph allows a contribution whether or not the manifest says so."""
    fields = as_mapping(contribution.fields)
    if boundary := IMPLIED_BOUNDARIES.get(contribution.type):
        yield Right("boundary", boundary)
    for _, field in mappings_at(fields, "config_fields") if TYPES[contribution.type].schema else ():
        if as_text(field.get("input")) == "password":
            yield Right("secret", as_text(field.get("key")))
    if contribution.type == "mcp_servers":
        if host := http_host(as_text(fields.get("url"))):
            yield Right("address", host)
        for value in as_mapping(fields.get("headers")).values():
            for vault, name in re.findall(r"\$\{(vault:)?([^{}]+)\}", as_text(value)):
                yield Right("secret" if vault else "env", name)


def _required_config(contribution: Contribution) -> Iterator[Setting]:
    fields = as_mapping(contribution.fields)
    config = {as_text(field.get("key")): field.get("required") for _, field in mappings_at(fields, "config_fields")}
    if contribution.type == "automation_triggers" and as_text(fields.get("trigger_type")) == "webhook":
        config.setdefault("signing_secret", True)
    return (Setting(contribution.name, key) for key, required in config.items() if key and required is not False)
