"""Starting a new package in the workspace."""

from pydantic import Field

from seraph_conformance.seraph_host.reference import approvals, plan
from seraph_conformance.seraph_host.reference.errors import Refusal
from seraph_conformance.seraph_host.reference.judge import judge
from seraph_conformance.seraph_host.reference.routes.lifecycle import validation
from seraph_conformance.seraph_host.reference.routes.wire import Body, CurrentHost, Json, new_router
from seraph_validator import UsageError
from seraph_validator.core.values import slug
from seraph_validator.dialects.seraph.hosting import scaffold

router = new_router("/api/extensions", "lifecycle")


class NewPackage(Body):
    package_name: str = Field(pattern="^[A-Za-z0-9][A-Za-z0-9 ._-]*$", max_length=100, description="Names its folder.")
    display_name: str = Field(max_length=200)
    extension_id: str | None = Field(default=None, max_length=plan.LONGEST_ID)
    kind: str = "capability-pack"
    contributions: list[str] = Field(default=["skills"], description="It gets one working file of each type.")


@router.post("/scaffold", status_code=201)
def scaffold_package(host: CurrentHost, body: NewPackage) -> Json:
    """Write a package into the workspace, through the same checks and gate as an install."""
    folder = slug(body.package_name)
    extension_id = body.extension_id or f"seraph.{folder}"
    with host.action("scaffold", extension_id) as session:
        try:
            files = scaffold(extension_id, body.display_name, body.contributions, body.kind)
        except UsageError as error:
            raise Refusal(422, str(error)) from None
        package, root = judge(files), host.folders.installed / folder
        if package.id in session.catalog.extensions or root.exists():
            raise Refusal(409, f"the id '{package.id}' or the folder '{folder}' is already in use")
        plan.insist(package, plan.conflicts(session, package))
        approvals.require(session.db, "scaffold", package, root)
        root = session.add(package, folder).root
        preview = validation(session, root, package)
    created = [part.reference for part in package.parts]
    return {"status": "scaffolded", "path": str(root), "created_files": created, "preview": preview}
