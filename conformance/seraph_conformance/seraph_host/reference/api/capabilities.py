"""Skills and workflows as the assistant would see them, across all packages, and drafts saved from an editor."""

import re
from pathlib import Path, PurePosixPath
from typing import Literal

from seraph_conformance.seraph_host.reference import approvals, mcp_servers
from seraph_conformance.seraph_host.reference.api.wire import Body, CurrentHost, Json, Text, new_router
from seraph_conformance.seraph_host.reference.catalog import with_manifest
from seraph_conformance.seraph_host.reference.errors import RequestRefused
from seraph_conformance.seraph_host.reference.extension import HostExtension
from seraph_conformance.seraph_host.reference.host import HostSession, SeraphHost, free_name
from seraph_conformance.seraph_host.reference.judge import judge
from seraph_conformance.seraph_host.reference.package import SKILL, WORKFLOW, Package, Part
from seraph_validator.dialects.seraph.hosting import TOOLS

Kind = Literal["skills", "workflows"]

DRAFTS_ID = "seraph.workspace-capabilities"
DRAFTS_FOLDER = "workspace-capabilities"
DRAFTS_TITLE = "Workspace capabilities"
FILE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")

router = new_router("/api", "skills and workflows")


class Switch(Body):
    enabled: bool


class NewDraft(Body):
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
    def save_draft(host: CurrentHost, body: NewDraft) -> Json:
        """Keep a draft in the package `seraph.workspace-capabilities`."""
        with host.action("save_source", DRAFTS_ID) as session:
            path = _store_draft(session, kind, body.content, body.file_name)
            return {"status": "saved", "valid": True, "file_path": str(path), kind: _listing(session, kind)}

    @router.put(f"/{kind}/{{name}}", name=f"switch_one_of_{kind}")
    def switch(host: CurrentHost, name: str, body: Switch) -> Json:
        """Switch one by name. Switching on passes the same checks and gate as enabling its package."""
        return _switch(host, kind, name, body.enabled)


_add_routes("skills")
_add_routes("workflows")


def _switch(host: SeraphHost, kind: Kind, name: str, enabled: bool) -> Json:
    with host.action("enable" if enabled else "disable", name) as session:
        holder = _holders(session, kind).get(name)
        if holder is None:
            raise RequestRefused(404, f"'{name}' is not among the {kind}")
        extension, part = holder
        session.set_audit_subject(extension.id, extension.package)
        session.details["reference"] = part.reference
        if enabled:
            extension.check_can_enable([part])
            approvals.require_for(session.db, "enable", extension, scope=part.reference)
        extension.switch(part, enabled)
        session.save(extension)
    return {"status": "updated", "name": name, "enabled": enabled}


def _holders(session: HostSession, kind: str) -> dict[str, tuple[HostExtension, Part]]:
    """Of those that share a name, the first that is in use; so switching one package off never silences another."""
    holders: dict[str, tuple[HostExtension, Part]] = {}
    for extension, part in sorted(session.parts(kind), key=lambda pair: not pair[0].in_use(pair[1])):
        holders.setdefault(part.name, (extension, part))
    return holders


def _listing(session: HostSession, kind: Kind) -> list[Json]:
    active_skills = {part.name for extension, part in session.parts(SKILL) if extension.in_use(part)}
    servers = mcp_servers.by_name(session).values()
    tools = {*TOOLS, *(tool for server in servers for tool in server.connection(session.host.connections).tools)}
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


def _store_draft(session: HostSession, kind: str, content: str, file_name: str | None) -> Path:
    """Add the draft, or replace the one with the same name. Return where it is kept."""
    alone = _valid(judge(with_manifest({f"{kind}/draft.md": content.encode()}, DRAFTS_ID, DRAFTS_TITLE)))
    name = alone.parts[0].name
    drafts = session.catalog.extensions.get(DRAFTS_ID)
    if drafts and not drafts.package.manifest:
        raise RequestRefused(409, f"repair the manifest of '{DRAFTS_ID}' first: {drafts.package.faults[0]}")
    files = dict(drafts.package.files) if drafts else {}
    same_name = [part.reference for part in drafts.package.parts_of(kind) if part.name == name] if drafts else []
    for reference in same_name:
        del files[reference]
    # Compared in lower case, as some file systems do.
    taken = {PurePosixPath(path).stem.lower() for path in files if path.startswith(f"{kind}/")}
    if file_name:
        reference = f"{kind}/{_checked_stem(file_name, taken)}.md"
    else:
        reference = same_name[0] if same_name else f"{kind}/{free_name(name, taken)}.md"
    files[reference] = content.encode()
    package = _valid(judge(with_manifest(files, DRAFTS_ID, DRAFTS_TITLE)))
    if drafts:
        session.replace(drafts, package)
    else:
        drafts = session.add(package, DRAFTS_FOLDER)
    session.details["reference"] = reference
    return drafts.root / reference


def _valid(package: Package) -> Package:
    if package.faults:
        errors = [{"message": fault} for fault in package.faults]
        raise RequestRefused(400, f"the draft is invalid: {package.faults[0]}", {"valid": False, "errors": errors})
    return package


def _checked_stem(file_name: str, taken: set[str]) -> str:
    if not FILE_NAME.fullmatch(file_name):
        raise RequestRefused(400, "file_name must be a plain name of letters, digits, dots, hyphens and underscores")
    stem = file_name.removesuffix(".md")
    if stem.lower() in taken:
        raise RequestRefused(400, f"'{file_name}' holds a draft with another name; choose another file_name")
    return stem
