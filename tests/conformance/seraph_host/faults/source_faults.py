"""Hosts that read, save or govern a package's files wrongly."""

import shutil
from dataclasses import replace
from pathlib import Path

import httpx

from seraph_conformance.seraph_host.reference import approvals, catalog, judge
from seraph_conformance.seraph_host.reference import host as host_module
from seraph_conformance.seraph_host.reference.api import capabilities, sources, views
from seraph_conformance.seraph_host.reference.extension import HostExtension
from seraph_conformance.seraph_host.reference.host import HostSession
from seraph_validator.core.values import slug
from tests.conformance.faults import Fault, Patch, before, instead, skips, takes
from tests.conformance.seraph_host.faults.patches import ACCEPTS_INVALID_PACKAGES, edits_answer, handles, misjudges

READ, SAVE, SCAFFOLD = "GET .*/source", "POST .*/source", "POST .*/scaffold"
SWITCHES_IGNORE_QUARANTINE = instead(
    HostExtension, "is_on", lambda owner, part: owner.state.switches.get(part.key, True)
)


def save_as_cp1252(call):
    return call.forward(content=call.body["content"].encode("cp1252", "replace").decode("cp1252"))


def saves_to_the_origin_too():
    origins = []

    def save(call):
        Path(origins[-1], call.body["reference"]).write_text(call.body["content"], encoding="utf-8")
        return call.forward()

    return [before(judge, "find_package", origins.append), handles(SAVE, save)]


def take_for_a_workspace_package(original, extension, reference):
    return original(replace(extension, location="workspace"), reference)


def get_by_slug(original, session, wanted):
    return original(session, next((id for id in session.catalog.extensions if slug(id) == slug(wanted)), wanted))


def store_as_a_loose_file(session, kind, content, file_name):
    path = session.host.workspace / kind / "draft.md"
    path.write_text(content, encoding="utf-8")
    return path


def read_the_present_files(original, session, extension, snapshot_id):
    return original(session, extension, snapshot_id)[0], extension.package.files


def without_signature_errors(package):
    return tuple(error for error in package.load_errors if error.phase != "governance")


def scaffold_a_second_folder(call):
    response = call.forward()
    if response.is_success:
        return response
    folder = call.host.folders.installed
    shutil.copytree(folder / call.body["extension_id"], folder / call.body["package_name"])
    return httpx.Response(201, json={"status": "scaffolded"})


FAULTS = [
    Fault(
        "SRC-01",
        "serves-a-skill-without-its-front-matter",
        "the content of skills/skill.md",
        [edits_answer(READ, lambda body: body.update(content=body["content"].split("---\n")[-1]))],
    ),
    Fault("SRC-02", "saves-in-a-legacy-code-page", "after a save", [handles(SAVE, save_as_cp1252)]),
    Fault("SRC-03", "saves-to-the-origin-too", "the file in the origin folder", saves_to_the_origin_too()),
    Fault(
        "SRC-04", "serves-undeclared-files", "to be refused for an undeclared file", [skips(sources, "_check_declared")]
    ),
    Fault(
        "SRC-05",
        "accepts-invalid-packages",
        "to be refused for a skill with no front matter",
        [ACCEPTS_INVALID_PACKAGES],
    ),
    Fault(
        "SRC-06",
        "only-says-that-a-definition-is-read-only",
        "to be refused for a read-only file",
        [skips(sources, "_is_editable", True), edits_answer(READ, lambda body: body.update(editable=False))],
    ),
    Fault(
        "SRC-07",
        "edits-bundled-packages",
        "`editable` of manifest.yaml",
        [Patch(sources, "_is_editable", take_for_a_workspace_package)],
    ),
    Fault(
        "SRC-08",
        "ties-a-save-to-no-text",
        "again for other text",
        [Patch(approvals, "fingerprint_of", lambda original, action, path, *_: original(action, path, "", None))],
    ),
    Fault("SRC-09", "finds-packages-by-slug", "a.b is installed", [Patch(HostSession, "get", get_by_slug)]),
    Fault(
        "SRC-10",
        "saves-drafts-as-loose-files",
        "file_path to be in workspace-capabilities/",
        [instead(capabilities, "_store_draft", store_as_a_loose_file)],
    ),
    Fault(
        "SRC-11",
        "saves-invalid-drafts",
        "a draft with no front matter",
        [instead(capabilities, "_valid", lambda package: package)],
    ),
    Fault(
        "SRC-12",
        "names-a-draft-by-its-slug-alone",
        "to outlast the saving",
        [takes(host_module, "free_name", lambda taken: set())],
    ),
    Fault("SRC-13", "ignores-loose-files", "to be listed after a reload", [skips(catalog, "_loose_files")]),
    Fault(
        "SRC-15",
        "loose-files-lack-permissions",
        "but it is [False]",
        [Patch(HostExtension, "can_use", lambda original, owner, part: owner.location != "legacy")],
    ),
    Fault(
        "GOV-09",
        "ignores-the-types",
        "for the type `gadgets`",
        [handles(SCAFFOLD, lambda call: call.forward(contributions=["skills"]))],
    ),
    Fault(
        "GOV-01",
        "reviews-no-particular-revision",
        "review.reviewed_digest",
        [edits_answer("POST .*/review", lambda body: body["review"].pop("reviewed_digest"))],
    ),
    Fault(
        "GOV-02",
        "enables-quarantined-packages",
        "to be refused for a quarantined package",
        [instead(HostExtension, "check_can_enable", lambda owner, _: owner.state.quarantine.update(active=False))],
    ),
    Fault(
        "GOV-03",
        "raw-switch-ignores-quarantine",
        "to switch a quarantined skill on",
        [skips(HostExtension, "check_can_enable"), SWITCHES_IGNORE_QUARANTINE],
    ),
    Fault("GOV-03", "update-ignores-quarantine", "adds a skill to a quarantined package", [SWITCHES_IGNORE_QUARANTINE]),
    Fault(
        "GOV-04",
        "rolls-back-to-the-same-files",
        "the version and digest after rollback",
        [Patch(HostSession, "read_snapshot", read_the_present_files)],
    ),
    Fault(
        "GOV-05",
        "does-not-check-signatures",
        "a signature that does not match",
        [misjudges("load_errors", without_signature_errors)],
    ),
    Fault(
        "GOV-06",
        "believes-the-declared-trust",
        "not to believe `trust: bundled`",
        [instead(views, "trust", lambda extension: extension.package.manifest.trust)],
    ),
    Fault(
        "GOV-07",
        "scaffolds-over-a-package",
        "for a name that is taken",
        [handles(SCAFFOLD, lambda call: call.remove(call.body["extension_id"]) and call.forward())],
    ),
    Fault(
        "GOV-08",
        "scaffolds-a-second-folder-for-one-id",
        "an id that is taken",
        [handles(SCAFFOLD, scaffold_a_second_folder)],
    ),
]
