"""Skills and workflows saved from an editor. They live in one package that the host maintains."""

import re
from pathlib import Path, PurePosixPath

from seraph_conformance.seraph_host.reference.errors import Refusal
from seraph_conformance.seraph_host.reference.generated import with_manifest
from seraph_conformance.seraph_host.reference.host import Session, free_name
from seraph_conformance.seraph_host.reference.judge import judge
from seraph_conformance.seraph_host.reference.package import Package

DRAFTS_ID = "seraph.workspace-capabilities"
DRAFTS_FOLDER = "workspace-capabilities"
TITLE = "Workspace capabilities"
FILE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


def save(session: Session, kind: str, content: str, file_name: str | None) -> Path:
    """Add the draft, or replace the one with the same name. Return where it is kept."""
    alone = _valid(judge(with_manifest({f"{kind}/draft.md": content.encode()}, DRAFTS_ID, TITLE)))
    name = alone.parts[0].name
    drafts = session.catalog.extensions.get(DRAFTS_ID)
    if drafts and not drafts.package.manifest:
        raise Refusal(409, f"repair the manifest of '{DRAFTS_ID}' first: {drafts.package.faults[0]}")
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
    package = _valid(judge(with_manifest(files, DRAFTS_ID, TITLE)))
    if drafts:
        session.replace(drafts, package)
    else:
        drafts = session.add(package, DRAFTS_FOLDER)
    session.details["reference"] = reference
    return drafts.root / reference


def _valid(package: Package) -> Package:
    if package.faults:
        errors = [{"message": fault} for fault in package.faults]
        raise Refusal(400, f"the draft is invalid: {package.faults[0]}", {"valid": False, "errors": errors})
    return package


def _checked_stem(file_name: str, taken: set[str]) -> str:
    if not FILE_NAME.fullmatch(file_name):
        raise Refusal(400, "file_name must be a plain name of letters, digits, dots, hyphens and underscores")
    stem = file_name.removesuffix(".md")
    if stem.lower() in taken:
        raise Refusal(400, f"'{file_name}' holds a draft with another name; choose another file_name")
    return stem
