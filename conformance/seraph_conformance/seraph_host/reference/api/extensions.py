"""Listing, inspecting, switching and configuring the packages that the host holds."""

import json
from collections import Counter

from seraph_conformance.seraph_host.reference import approvals, config, mcp_servers
from seraph_conformance.seraph_host.reference.api import views
from seraph_conformance.seraph_host.reference.api.wire import Body, CurrentHost, Json, new_router
from seraph_conformance.seraph_host.reference.errors import RequestRefused
from seraph_conformance.seraph_host.reference.host import SeraphHost
from seraph_conformance.seraph_host.reference.package import CONFIGURABLE

LARGEST_CONFIG = 256 * 1024

router = new_router("/api/extensions", "extensions")


class Configuration(Body):
    config: Json = {}  # noqa: RUF012 (pydantic copies it)


@router.get("")
@router.get("/diagnostics")
def list_extensions(host: CurrentHost) -> Json:
    """One entry for each id, and the folders that could not be loaded."""
    with host.session() as session:
        extensions = session.catalog.in_priority_order()
    failures = list(session.catalog.unloadable.items())
    failures += [(each.root, error.message) for each in extensions for error in each.package.load_errors]
    counts = Counter(label for each in extensions for label in (each.status, each.location))
    return {
        "extensions": [views.extension(session, each) for each in extensions],
        "load_errors": [{"source": str(root), "message": message} for root, message in failures],
        "summary": {
            "total": len(extensions),
            **{label: counts[label] for label in ("ready", "degraded", "quarantined", "bundled", "workspace")},
            "load_error_count": len(failures),
        },
    }


@router.get("/{extension_id}")
def inspect(host: CurrentHost, extension_id: str) -> Json:
    with host.session() as session:
        return {"extension": views.extension(session, session.get(extension_id))}


@router.post("/{extension_id}/enable")
def enable(host: CurrentHost, extension_id: str) -> Json:
    """Switch every part on, or none."""
    return _switch(host, extension_id, enabled=True)


@router.post("/{extension_id}/disable")
def disable(host: CurrentHost, extension_id: str) -> Json:
    """Switch every part off, those that a later update adds included."""
    return _switch(host, extension_id, enabled=False)


@router.post("/{extension_id}/configure")
def configure(host: CurrentHost, extension_id: str, body: Configuration) -> Json:
    """Replace the whole configuration. Send a secret's mask back to keep its value."""
    with host.action("configure", extension_id) as session:
        extension = session.get(extension_id)
        if len(json.dumps(body.config)) > LARGEST_CONFIG:
            raise RequestRefused(422, f"a configuration may take at most {LARGEST_CONFIG >> 10} KiB")
        session.details["config_keys"] = sorted(body.config)
        state = extension.state
        secrets = config.accept(extension.package, body.config, state.secrets)
        changed = [kind for kind in CONFIGURABLE if body.config.get(kind, {}) != state.config.get(kind, {})]
        if changed or secrets != state.secrets:
            approvals.require_for(session.db, "configure", extension, scope=[body.config, secrets])
        state.config, state.secrets = body.config, secrets
        session.save(extension)
    return {"status": "configured", "extension": views.extension(session, extension)}


def _switch(host: SeraphHost, extension_id: str, enabled: bool) -> Json:
    action = "enable" if enabled else "disable"
    with host.action(action, extension_id) as session:
        extension = session.get(extension_id)
        if enabled:
            extension.check_can_enable(extension.switchable)
        approvals.require_for(session.db, action, extension)
        extension.switch_all(enabled)
        session.save(extension)
    mcp_servers.connect(host.connections, extension)
    return {
        "status": f"{action}d",
        "extension": views.extension(session, extension),
        "changed": [views.change(extension, part) for part in extension.switchable],
    }
