"""How extensions, their parts and the state of each connector look on the wire."""

from copy import deepcopy
from dataclasses import asdict
from typing import Any

from seraph_conformance.seraph_host.reference import config, mcp_servers
from seraph_conformance.seraph_host.reference.extension import HostExtension
from seraph_conformance.seraph_host.reference.host import HostSession
from seraph_conformance.seraph_host.reference.judge import HOST_VERSION
from seraph_conformance.seraph_host.reference.package import (
    CONFIGURABLE,
    CONNECTORS,
    MCP,
    SELECTED_BY,
    SWITCHABLE,
    Package,
    Part,
)

# A connector's `status` is also its `health.state`, except for these.
HEALTH_STATE = {"active": "ready", "connected": "ready", "auth_required": "requires_auth", "error": "degraded"}


def package(subject: Package) -> dict[str, Any]:
    """What a candidate and an installed package have in common."""
    manifest = subject.manifest
    return {
        "version": subject.version,
        "display_name": manifest.display_name if manifest else "",
        "kind": manifest.kind if manifest else "",
        "package_digest": subject.digest,
        "compatibility": {
            "current_version": HOST_VERSION,
            "compatible": all(error.phase != "compatibility" for error in subject.load_errors),
        },
        "approval_profile": {
            "requires_lifecycle_approval": bool(subject.approval_boundaries),
            "lifecycle_boundaries": subject.approval_boundaries,
            "risk_level": subject.risk,
        },
        "load_errors": [asdict(error) for error in subject.load_errors],
    }


def extension(session: HostSession, subject: HostExtension) -> dict[str, Any]:
    switches = [subject.is_on(each) for each in subject.switchable]
    shown = deepcopy(subject.state.config)
    config.hide_secrets(subject.package, shown, {})  # An edit on disk may have made a field secret.
    return {
        "id": subject.id,
        **package(subject.package),
        "trust": trust(subject),
        "location": subject.location,
        "root_path": str(subject.root),
        "manifest_path": str(subject.root / subject.package.manifest_name),
        "removable": subject.location == "workspace",
        "status": subject.status,
        "enabled": all(switches) if switches else None,
        "config": shown,
        "contributions": [part(session, subject, each) for each in subject.package.parts],
        "issues": [asdict(issue) for issue in subject.package.issues],
    }


def trust(subject: HostExtension) -> str:
    """`bundled` is a fact about where a package lives, which no manifest can claim."""
    if subject.location == "bundled":
        return "bundled"
    manifest = subject.package.manifest
    return "verified" if manifest and manifest.trust == "verified" and not subject.package.faults else "local"


def part(session: HostSession, owner: HostExtension, subject: Part) -> dict[str, Any]:
    view: dict[str, Any] = {"type": subject.type, "reference": subject.reference}
    if subject.type in CONNECTORS:
        view |= _connector(session, owner, subject)
    if subject.type in SWITCHABLE or subject.name:
        view |= {"name": subject.name, "description": subject.text("description")}
    if subject.type in SWITCHABLE:
        view["enabled"] = bool(subject.definition) and owner.is_on(subject)
    return view


def change(owner: HostExtension, subject: Part) -> dict[str, Any]:
    kind = subject.type.removesuffix("s")
    return {
        "type": kind,
        "name": subject.name,
        "reference": subject.reference,
        "enabled": owner.is_on(subject),
        "ok": True,
    }


def selected(session: HostSession, kind: str) -> dict[str, tuple[HostExtension, Part]]:
    """The winner for each source type or transport. With no candidate there is no winner, and no fallback."""
    winners: dict[str, tuple[HostExtension, Part]] = {}
    for extension, part in session.parts(kind):
        if extension.in_use(part):
            winners.setdefault(part.text(SELECTED_BY[kind]), (extension, part))
    return winners


def connector_status(session: HostSession, extension: HostExtension, part: Part) -> tuple[str, str]:
    """Return the status and a sentence about it."""
    if not extension.can_use(part):
        return "invalid", "The definition is unusable, or needs permissions that the manifest does not declare."
    if part.type == MCP:
        connection = mcp_servers.packaged(extension, part).connection(session.host.connections)
        return connection.status, connection.message
    if errors := extension.config_errors(part):
        return "invalid" if config.values_of(part, extension.state.config) else "requires_config", "; ".join(errors)
    if not extension.is_on(part):
        return "disabled", "The connector is switched off."
    if part.type in CONFIGURABLE:
        return "ready", "The configuration is complete."
    slot = part.text(SELECTED_BY[part.type])
    owner, winner = selected(session, part.type)[slot]
    if (owner.id, winner.reference) != (extension.id, part.reference):
        return "overridden", f"'{winner.name}' of {owner.id} serves {slot}."
    if slot == "native_notification":
        return "degraded", "Selected, but no desktop daemon is connected."
    return "active", f"Selected for {slot}."


def _connector(session: HostSession, extension: HostExtension, part: Part) -> dict[str, Any]:
    status, summary = connector_status(session, extension, part)
    enabled = extension.is_on(part)
    state = "disabled" if status == "disconnected" and not enabled else HEALTH_STATE.get(status, status)
    health = {
        "state": state,
        "ready": state == "ready",
        "summary": summary,
        "enabled": enabled,
        "configured": not extension.config_errors(part),
        "connected": status == "connected",
        "supports_test": True,
        "supports_configure": part.type in CONFIGURABLE,
        "supports_enable": True,
        "supports_disable": True,
    }
    if part.type == MCP:
        details = mcp_servers.packaged(extension, part).describe(session.host.connections)
    elif part.type in CONFIGURABLE:
        details = {"config_fields": [{"key": key, **field} for key, field in config.fields_of(part).items()]}
    else:
        details = {SELECTED_BY[part.type]: part.text(SELECTED_BY[part.type])}
    return {**details, "status": status, "health": health}
