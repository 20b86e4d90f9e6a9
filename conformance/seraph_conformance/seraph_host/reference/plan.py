"""What installing a candidate would mean on this host, and why it would be refused.

Validation, install and update all ask here, so a package that validates can always take its recommended action.
"""

from collections import Counter
from dataclasses import replace
from typing import Any

from packaging.version import Version

from seraph_conformance.seraph_host.reference import mcp_servers
from seraph_conformance.seraph_host.reference.catalog import LOOSE_ID
from seraph_conformance.seraph_host.reference.errors import RequestRefused
from seraph_conformance.seraph_host.reference.extension import HostExtension
from seraph_conformance.seraph_host.reference.host import HostSession
from seraph_conformance.seraph_host.reference.judge import MISSING_SERVER
from seraph_conformance.seraph_host.reference.mcp_servers import address_error
from seraph_conformance.seraph_host.reference.package import MCP, RUNBOOK, WORKFLOW, Issue, Package

LONGEST_ID = 200
RESERVED_IDS = ("diagnostics", "channel-routing", LOOSE_ID)
RECOMMENDED_ACTION = {
    "new_install": "install",
    "workspace_override": "install",
    "update_workspace": "update",
    "up_to_date": "none",
}


def lifecycle_plan(session: HostSession, candidate: Package) -> dict[str, Any]:
    current = session.catalog.extensions.get(candidate.id)
    changed = current is None or current.package.digest != candidate.digest
    if current is None:
        mode = "new_install"
    elif current.location != "workspace":
        mode = "workspace_override"
    else:
        mode = "update_workspace" if changed else "up_to_date"
    return {
        "mode": mode,
        "recommended_action": RECOMMENDED_ACTION[mode],
        "install_allowed": RECOMMENDED_ACTION[mode] == "install",
        "update_supported": RECOMMENDED_ACTION[mode] == "update",
        "package_changed": changed,
        "current_location": current.location if current else None,
        "current_version": current.package.version if current else None,
        "candidate_version": candidate.version,
        "version_relation": _version_relation(current, candidate),
    }


def with_servers_resolved(session: HostSession, candidate: Package) -> Package:
    """A toolset preset may name the candidate's own MCP servers, or any other that the host has."""
    known = {*_others_servers(session, candidate), *(part.name for part in candidate.parts_of(MCP))}
    issues = [
        Issue(MISSING_SERVER, f"there is no MCP server named '{name}'", part.type, part.reference, "add that server")
        for part in candidate.parts_of("toolset_presets")
        for name in part.names("include_mcp_servers")
        if name not in known
    ]
    return replace(candidate, issues=(*candidate.issues, *issues))


def refusals(session: HostSession, candidate: Package) -> list[RequestRefused]:
    """Why this host would not take the recommended action, although the package itself may be sound."""
    found = conflicts(session, candidate)
    plan = lifecycle_plan(session, candidate)
    if plan["recommended_action"] == "update":
        if plan["version_relation"] == "downgrade":
            message = f"version {candidate.version} is lower than the installed {plan['current_version']}"
            found.append(RequestRefused(422, f"{message}; roll back, or remove the extension first"))
        found += _dangling_runbooks(session, candidate)
    return found


def conflicts(session: HostSession, candidate: Package) -> list[RequestRefused]:
    """Why these files cannot be in the workspace, however they would get there."""
    found = []
    if candidate.id in RESERVED_IDS or len(candidate.id) > LONGEST_ID:
        found.append(RequestRefused(422, f"the id is reserved by the host, or longer than {LONGEST_ID} characters"))
    servers = [part for part in candidate.parts_of(MCP) if part.definition]
    holders = Counter(_others_servers(session, candidate) + [part.name for part in servers])
    for part in servers:
        if holders[part.name] > 1:
            found.append(RequestRefused(409, f"the MCP server name '{part.name}' is already in use"))
        if error := address_error(part.text("url")):
            found.append(RequestRefused(422, f"MCP server '{part.name}': {error}"))
    return found


def raise_if_refused(package: Package, refusals: list[RequestRefused]) -> None:
    if package.faults:
        raise RequestRefused(422, f"the package failed validation: {package.faults[0]}")
    if refusals:
        raise refusals[0]


def _others_servers(session: HostSession, candidate: Package) -> list[str]:
    return [name for name, server in mcp_servers.by_name(session).items() if server.extension_id != candidate.id]


def _version_relation(current: HostExtension | None, candidate: Package) -> str:
    if current is None or not current.package.manifest:
        return "new"
    old, new = Version(current.package.version), Version(candidate.version)
    return "same" if new == old else "upgrade" if new > old else "downgrade"


def _dangling_runbooks(session: HostSession, candidate: Package) -> list[RequestRefused]:
    known = {part.name for owner, part in session.parts(WORKFLOW) if owner.id != candidate.id}
    known |= {part.name for part in candidate.parts_of(WORKFLOW)}
    return [
        RequestRefused(422, f"{part.reference} names the workflow '{part.text('workflow')}', which would not exist")
        for part in candidate.parts_of(RUNBOOK)
        if part.text("workflow") and part.text("workflow") not in known
    ]
