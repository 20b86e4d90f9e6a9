"""Reading and editing a package's files. A reference is a key among the declared files, never a path to open."""

from seraph_conformance.seraph_host.reference import approvals, plan, views
from seraph_conformance.seraph_host.reference.errors import Refusal
from seraph_conformance.seraph_host.reference.extension import Extension
from seraph_conformance.seraph_host.reference.host import Session
from seraph_conformance.seraph_host.reference.judge import judge
from seraph_conformance.seraph_host.reference.package import SKILL, WORKFLOW
from seraph_conformance.seraph_host.reference.routes.wire import Body, CurrentHost, Json, Text, new_router

router = new_router("/api/extensions/{extension_id}/source", "sources")


class Edit(Body):
    reference: str
    content: Text


@router.get("")
def read_source(host: CurrentHost, extension_id: str, reference: str) -> Json:
    """The manifest, or a file that it declares."""
    with host.session() as session:
        extension = session.get(extension_id)
    _check_declared(extension, reference)
    return _source(session, extension, reference)


@router.post("")
def save_source(host: CurrentHost, extension_id: str, body: Edit) -> Json:
    """Replace the manifest, a skill or a workflow, if the package as a whole is then valid."""
    with host.action("save_source", extension_id) as session:
        session.details["reference"] = body.reference
        extension = session.get(extension_id)
        _check_declared(extension, body.reference)
        if not _is_editable(extension, body.reference):
            raise Refusal(422, f"'{body.reference}' of extension '{extension.id}' is read-only")
        edited = judge({**extension.package.files, body.reference: body.content.encode()})
        plan.insist(edited, plan.conflicts(session, edited))
        if edited.id != extension.id:
            raise Refusal(422, "an edit cannot change the extension's id")
        # Either side of the edit may be the high-risk one.
        judged = edited if edited.approval_boundaries else extension.package
        approvals.require(session.db, "save_source", judged, extension.root, [extension.package.digest, edited.digest])
        session.replace(extension, edited)
    return {"status": "saved", **_source(session, extension, body.reference)}


def _check_declared(extension: Extension, reference: str) -> None:
    if reference not in (extension.package.manifest_name, *(part.reference for part in extension.package.parts)):
        raise Refusal(422, f"reference '{reference}' is not part of extension '{extension.id}'")


def _is_editable(extension: Extension, reference: str) -> bool:
    package = extension.package
    editable = (package.manifest_name, *(part.reference for part in package.parts_of(SKILL, WORKFLOW)))
    return extension.location == "workspace" and reference in editable


def _source(session: Session, extension: Extension, reference: str) -> Json:
    return {
        "reference": reference,
        "content": extension.package.files.get(reference, b"").decode(errors="replace"),
        "editable": _is_editable(extension, reference),
        "extension": views.extension(session, extension),
    }
