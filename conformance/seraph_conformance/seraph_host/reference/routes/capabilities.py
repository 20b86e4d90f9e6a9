"""Skills and workflows as the assistant would see them, across all packages."""

from typing import Literal

from seraph_conformance.seraph_host.reference import approvals, drafts, mcp_servers
from seraph_conformance.seraph_host.reference.errors import Refusal
from seraph_conformance.seraph_host.reference.extension import Extension
from seraph_conformance.seraph_host.reference.host import Host, Session
from seraph_conformance.seraph_host.reference.package import SKILL, WORKFLOW, Part
from seraph_conformance.seraph_host.reference.routes.wire import Body, CurrentHost, Json, Text, new_router
from seraph_validator.dialects.seraph.hosting import TOOLS

Kind = Literal["skills", "workflows"]

router = new_router("/api", "skills and workflows")


class Switch(Body):
    enabled: bool


class Draft(Body):
    content: Text
    file_name: str | None = None


def _add_routes(kind: Kind) -> None:
    @router.get(f"/{kind}", name=f"list_{kind}")
    def list_all(host: CurrentHost) -> Json:
        """One entry for each name. Disabled ones stay listed."""
        with host.session() as session:
            return {kind: _listing(session, kind)}

    @router.post(f"/{kind}/reload", name=f"reload_{kind}")
    def reload(host: CurrentHost) -> Json:
        """The same as listing: this host reads its workspace for every request."""
        return {"status": "reloaded", **list_all(host)}

    @router.post(f"/{kind}/save", name=f"save_draft_in_{kind}")
    def save_draft(host: CurrentHost, body: Draft) -> Json:
        """Keep a draft in the package `seraph.workspace-capabilities`."""
        with host.action("save_source", drafts.DRAFTS_ID) as session:
            path = drafts.save(session, kind, body.content, body.file_name)
            return {"status": "saved", "valid": True, "file_path": str(path), kind: _listing(session, kind)}

    @router.put(f"/{kind}/{{name}}", name=f"switch_one_of_{kind}")
    def switch(host: CurrentHost, name: str, body: Switch) -> Json:
        """Switch one by name. Switching on passes the same checks and gate as enabling its package."""
        return _switch(host, kind, name, body.enabled)


_add_routes("skills")
_add_routes("workflows")


def _switch(host: Host, kind: Kind, name: str, enabled: bool) -> Json:
    with host.action("enable" if enabled else "disable", name) as session:
        holder = _holders(session, kind).get(name)
        if holder is None:
            raise Refusal(404, f"'{name}' is not among the {kind}")
        extension, part = holder
        session.concerns(extension.id, extension.package)
        session.details["reference"] = part.reference
        if enabled:
            extension.check_can_enable([part])
            approvals.require_for(session.db, "enable", extension, scope=part.reference)
        extension.switch(part, enabled)
        session.save(extension)
    return {"status": "updated", "name": name, "enabled": enabled}


def _holders(session: Session, kind: str) -> dict[str, tuple[Extension, Part]]:
    """Of those that share a name, the first that is in use; so switching one package off never silences another."""
    holders: dict[str, tuple[Extension, Part]] = {}
    for extension, part in sorted(session.parts(kind), key=lambda pair: not pair[0].in_use(pair[1])):
        holders.setdefault(part.name, (extension, part))
    return holders


def _listing(session: Session, kind: Kind) -> list[Json]:
    active_skills = {part.name for extension, part in session.parts(SKILL) if extension.in_use(part)}
    servers = mcp_servers.by_name(session).values()
    tools = {*TOOLS, *(tool for server in servers for tool in server.link(session.host.links).tools)}
    entries = []
    for name, (extension, part) in sorted(_holders(session, kind).items()):
        required = part.names("requires", "skills") if kind == WORKFLOW else []
        missing_skills = [skill for skill in required if skill not in active_skills]
        missing_tools = [tool for tool in part.tools if tool not in tools]
        entries.append(
            {
                "name": name,
                "description": part.text("description"),
                "enabled": extension.is_on(part),
                "extension_id": extension.id,
                "source": "legacy" if extension.location == "legacy" else "manifest",
                "file_path": str(extension.root / part.reference),
                "requires_tools": part.tools,
                "permission_status": "granted" if part.permitted else "insufficient",
                "missing_skills": missing_skills,
                "missing_tools": missing_tools,
                "is_available": extension.can_use(part) and not missing_skills and not missing_tools,
            }
        )
    return entries
