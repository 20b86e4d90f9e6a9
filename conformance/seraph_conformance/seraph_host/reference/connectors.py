"""The state of each connector, in one shape for every type."""

from typing import Any

from seraph_conformance.seraph_host.reference import config, mcp_servers
from seraph_conformance.seraph_host.reference.extension import Extension
from seraph_conformance.seraph_host.reference.host import Session
from seraph_conformance.seraph_host.reference.package import CONFIGURABLE, MCP, SELECTED_BY, Part

# A connector's `status` is also its `health.state`, except for these.
HEALTH_STATE = {"active": "ready", "connected": "ready", "auth_required": "requires_auth", "error": "degraded"}


def selected(session: Session, kind: str) -> dict[str, tuple[Extension, Part]]:
    """The winner for each source type or transport. With no candidate there is no winner, and no fallback."""
    winners: dict[str, tuple[Extension, Part]] = {}
    for extension, part in session.parts(kind):
        if extension.in_use(part):
            winners.setdefault(part.text(SELECTED_BY[kind]), (extension, part))
    return winners


def status_of(session: Session, extension: Extension, part: Part) -> tuple[str, str]:
    """Return the status and a sentence about it."""
    if not extension.can_use(part):
        return "invalid", "The definition is unusable, or needs permissions that the manifest does not declare."
    if part.type == MCP:
        link = mcp_servers.packaged(extension, part).link(session.host.links)
        return link.status, link.message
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


def describe(session: Session, extension: Extension, part: Part) -> dict[str, Any]:
    status, summary = status_of(session, extension, part)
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
        details = mcp_servers.packaged(extension, part).describe(session.host.links)
    elif part.type in CONFIGURABLE:
        details = {"config_fields": [{"key": key, **field} for key, field in config.fields_of(part).items()]}
    else:
        details = {SELECTED_BY[part.type]: part.text(SELECTED_BY[part.type])}
    return {**details, "status": status, "health": health}
