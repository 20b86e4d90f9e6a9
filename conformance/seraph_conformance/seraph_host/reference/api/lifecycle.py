"""Getting packages into the workspace and out of it. Each route checks, then asks for approval, then changes."""

from dataclasses import asdict
from pathlib import Path

from pydantic import Field

from seraph_conformance.seraph_host.reference import approvals, mcp_servers, plan
from seraph_conformance.seraph_host.reference.api import views
from seraph_conformance.seraph_host.reference.api.wire import Body, CurrentHost, Json, new_router
from seraph_conformance.seraph_host.reference.errors import RequestRefused
from seraph_conformance.seraph_host.reference.host import HostSession
from seraph_conformance.seraph_host.reference.judge import find_package, judge, read_package
from seraph_conformance.seraph_host.reference.package import Package
from seraph_validator import UsageError
from seraph_validator.core.values import slug
from seraph_validator.dialects.seraph.hosting import scaffold

router = new_router("/api/extensions", "lifecycle")


class PackagePath(Body):
    path: str = Field(description="A package's folder or manifest, on the host's file system.")


class ScaffoldBody(Body):
    package_name: str = Field(pattern="^[A-Za-z0-9][A-Za-z0-9 ._-]*$", max_length=100, description="Names its folder.")
    display_name: str = Field(max_length=200)
    extension_id: str | None = Field(default=None, max_length=plan.LONGEST_ID)
    kind: str = "capability-pack"
    contributions: list[str] = Field(default=["skills"], description="It gets one working file of each type.")


@router.post("/validate")
def validate(host: CurrentHost, body: PackagePath) -> Json:
    """Judge a package and say what installing it would mean. Changes nothing."""
    with host.action("validate", body.path) as session:
        root, package = _candidate(session, body.path, status=400)
        verdict = _validation(session, root, package)
        session.details.update(ok=verdict["ok"], issue_count=len(package.issues))
    return verdict


@router.post("/install", status_code=201)
def install(host: CurrentHost, body: PackagePath) -> Json:
    """Copy a package into the workspace. A bundled package with the same id is hidden, not changed."""
    with host.action("install", body.path) as session:
        root, package = _candidate(session, body.path, status=422)
        mode = plan.lifecycle_plan(session, package)["mode"]
        if mode == "up_to_date":
            raise RequestRefused(409, f"extension '{package.id}' is already installed")
        if mode == "update_workspace":
            raise RequestRefused(422, f"extension '{package.id}' is already installed with other content; use update")
        plan.raise_if_refused(package, plan.refusals(session, package))
        approvals.require(session.db, "install", package, root)
        extension = session.add(package, package.id)
    return {"status": "installed", "extension": views.extension(session, extension)}


@router.post("/update")
def update(host: CurrentHost, body: PackagePath) -> Json:
    """Replace an installed package as a whole, keeping its settings and a snapshot of the old files."""
    with host.action("update", body.path) as session:
        root, package = _candidate(session, body.path, status=422)
        mode = plan.lifecycle_plan(session, package)["mode"]
        if mode == "up_to_date":
            raise RequestRefused(422, f"extension '{package.id}' is already up to date")
        if mode != "update_workspace":
            raise RequestRefused(422, f"extension '{package.id}' is not in the workspace; use install")
        plan.raise_if_refused(package, plan.refusals(session, package))
        approvals.require(session.db, "update", package, root)
        extension = session.catalog.extensions[package.id]
        snapshot_id = session.take_snapshot(extension)
        session.replace(extension, package)
        extension.log("update", "updated", snapshot_id=snapshot_id)
        session.save(extension)
    mcp_servers.connect(host.connections, extension)
    return {"status": "updated", "extension": views.extension(session, extension)}


@router.delete("/{extension_id}")
def remove(host: CurrentHost, extension_id: str) -> Json:
    """Delete the installed copy, with its settings, secrets and snapshots."""
    with host.action("remove", extension_id) as session:
        extension = session.get(extension_id)
        if extension.location != "workspace":
            raise RequestRefused(409, f"extension '{extension.id}' is {extension.location} and cannot be removed")
        approvals.require_for(session.db, "remove", extension)
        session.remove(extension)
    return {"status": "removed", "name": extension.id}


@router.post("/scaffold", status_code=201)
def scaffold_package(host: CurrentHost, body: ScaffoldBody) -> Json:
    """Write a package into the workspace, through the same checks and gate as an install."""
    folder = slug(body.package_name)
    extension_id = body.extension_id or f"seraph.{folder}"
    with host.action("scaffold", extension_id) as session:
        try:
            files = scaffold(extension_id, body.display_name, body.contributions, body.kind)
        except UsageError as error:
            raise RequestRefused(422, str(error)) from None
        package, root = judge(files), host.folders.installed / folder
        if package.id in session.catalog.extensions or root.exists():
            raise RequestRefused(409, f"the id '{package.id}' or the folder '{folder}' is already in use")
        plan.raise_if_refused(package, plan.conflicts(session, package))
        approvals.require(session.db, "scaffold", package, root)
        root = session.add(package, folder).root
        preview = _validation(session, root, package)
    created = [part.reference for part in package.parts]
    return {"status": "scaffolded", "path": str(root), "created_files": created, "preview": preview}


def _validation(session: HostSession, root: Path, package: Package) -> Json:
    view = views.package(package)
    view["load_errors"] += [{"phase": "install", "message": str(each)} for each in plan.refusals(session, package)]
    issues = [asdict(issue) for issue in package.issues]
    return {
        "ok": not issues and not view["load_errors"],
        "extension_id": package.id,
        "path": str(root),
        **view,
        "results": [] if package.load_errors else [{"extension_id": package.id, "ok": not issues, "issues": issues}],
        "lifecycle_plan": plan.lifecycle_plan(session, package),
    }


def _candidate(session: HostSession, path: str, status: int) -> tuple[Path, Package]:
    session.details["path"] = path
    try:
        root = find_package(path)
    except LookupError as error:
        raise RequestRefused(status, str(error)) from None
    package = read_package(root)
    if not package.manifest:
        raise RequestRefused(status, package.faults[0])
    session.set_audit_subject(package.id, package)
    return root, plan.with_servers_resolved(session, package)
