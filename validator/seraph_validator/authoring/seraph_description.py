"""A Seraph package as a reviewer sees it."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from seraph_validator.authoring.description import (
    Cause,
    Description,
    Part,
    Right,
    Setting,
    content_digest,
    weigh_permissions,
)
from seraph_validator.authoring.prompt_cost import Cost, tokens
from seraph_validator.engine.files import Folder
from seraph_validator.engine.problems import Fault
from seraph_validator.engine.wording import quote
from seraph_validator.seraph import digests
from seraph_validator.seraph.addresses import http_host
from seraph_validator.seraph.contribution import leaves_package
from seraph_validator.seraph.contribution_types import TYPES
from seraph_validator.seraph.loading import ManifestError, load_package
from seraph_validator.seraph.names import workflow_tool_name
from seraph_validator.seraph.permissions import IMPLIED_BOUNDARIES
from seraph_validator.seraph.values import Fields, as_mapping, as_text, mappings_at

if TYPE_CHECKING:
    from collections.abc import Iterator

    from seraph_validator.engine.dialect import Candidate
    from seraph_validator.seraph.model import Contribution, Package
    from seraph_validator.seraph.permissions import Permissions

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
_SENT_ON_USE = {
    "workflows": "result",
    "context_packs": "instructions",
    "starter_packs": "sample_prompt",
    "runbooks": "command",
}
# Seraph gives every workflow's tool five more inputs, for resuming a run. They come to 702 characters.
_WORKFLOW_CONTROL_TOKENS = 176


def parts(candidate: Candidate) -> tuple[Part, ...] | None:
    package = _load(candidate)
    return package and _parts(package, candidate)


def describe(candidate: Candidate) -> Description | None:
    package = _load(candidate)
    if package is None:
        return None
    manifest, root = package.manifest, Path(candidate.root)
    causes = (cause for each in package.contributions for cause in _causes(each))
    governance = digests.governance_digest(root)
    return Description(
        dialect="seraph",
        id=manifest.id,
        version=manifest.version,
        name=manifest.display_name,
        trust=manifest.trust,
        parts=_parts(package, candidate),
        permissions=weigh_permissions(_declared(manifest.permissions), causes, ("tool", "boundary", "network")),
        required_config=tuple(setting for each in package.contributions for setting in _required_config(each)),
        needs_approval=bool(package.lifecycle_boundaries),
        approval_reasons=package.lifecycle_boundaries,
        digests={
            "package": digests.package_digest(root),
            "governance": governance,
            "permission_fingerprint": digests.permission_fingerprint(manifest.permissions),
        },
        signature=manifest.signature and digests.signature_status(manifest.signature, governance),
    )


def _load(candidate: Candidate) -> Package | None:
    try:
        return load_package(candidate.root)
    except (ManifestError, Fault):
        return None


def _parts(package: Package, candidate: Candidate) -> tuple[Part, ...]:
    folder = Folder(candidate.root)
    return tuple(
        Part(
            type=each.type,
            name=each.name,
            path=each.path,
            risk=each.risk,
            prompt=_cost(each),
            content=_content(each, folder),
            is_connector=TYPES[each.type].root.startswith(_CONNECTOR_ROOTS),
        )
        for each in package.contributions
    )


def _content(contribution: Contribution, folder: Folder) -> str:
    if fields := as_mapping(contribution.fields):
        return content_digest({key: value for key, value in fields.items() if key != "name"}, contribution.body)
    try:
        return "" if leaves_package(folder, contribution.path) else content_digest(folder.read(contribution.path))
    except Fault:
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
