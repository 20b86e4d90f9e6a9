"""Reading and editing a package's files. A reference is a key among the declared files, never a path to open."""

from seraph_conformance.seraph_host.reference import approvals, plan
from seraph_conformance.seraph_host.reference.api import views
from seraph_conformance.seraph_host.reference.api.wire import Body, CurrentHost, Json, Text, new_router
from seraph_conformance.seraph_host.reference.errors import RequestRefused
from seraph_conformance.seraph_host.reference.extension import HostExtension
from seraph_conformance.seraph_host.reference.host import HostSession
from seraph_conformance.seraph_host.reference.judge import judge
from seraph_conformance.seraph_host.reference.package import SKILL, WORKFLOW

router = new_router("/api/extensions/{extension_id}/source", "sources")


class SourceEdit(Body):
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
def save_source(host: CurrentHost, extension_id: str, body: SourceEdit) -> Json:
    """Replace the manifest, a skill or a workflow, if the package as a whole is then valid."""
    with host.action("save_source", extension_id) as session:
        session.details["reference"] = body.reference
        extension = session.get(extension_id)
        _check_declared(extension, body.reference)
        if not _is_editable(extension, body.reference):
            raise RequestRefused(422, f"'{body.reference}' of extension '{extension.id}' is read-only")
        edited = judge({**extension.package.files, body.reference: body.content.encode()})
        plan.raise_if_refused(edited, plan.conflicts(session, edited))
        if edited.id != extension.id:
            raise RequestRefused(422, "an edit cannot change the extension's id")
        # Either side of the edit may be the high-risk one.
        judged = edited if edited.approval_boundaries else extension.package
        approvals.require(session.db, "save_source", judged, extension.root, [extension.package.digest, edited.digest])
        session.replace(extension, edited)
    return {"status": "saved", **_source(session, extension, body.reference)}


def _check_declared(extension: HostExtension, reference: str) -> None:
    if reference not in (extension.package.manifest_name, *(part.reference for part in extension.package.parts)):
        raise RequestRefused(422, f"the manifest of '{extension.id}' does not declare the file '{reference}'")


def _is_editable(extension: HostExtension, reference: str) -> bool:
    package = extension.package
    editable = (package.manifest_name, *(part.reference for part in package.parts_of(SKILL, WORKFLOW)))
    return extension.location == "workspace" and reference in editable


def _source(session: HostSession, extension: HostExtension, reference: str) -> Json:
    return {
        "reference": reference,
        "content": extension.package.files.get(reference, b"").decode(errors="replace"),
        "editable": _is_editable(extension, reference),
        "extension": views.extension(session, extension),
    }
