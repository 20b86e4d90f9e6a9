"""Hosts that read, save or govern a package's files wrongly."""

import shutil
from dataclasses import replace
from pathlib import Path

import httpx

from seraph_conformance.seraph_host.reference import approvals, catalog, drafts, snapshots, views
from seraph_conformance.seraph_host.reference.extension import Extension
from seraph_conformance.seraph_host.reference.host import Session, free_name
from seraph_conformance.seraph_host.reference.routes import sources
from seraph_validator.core.values import slug
from tests.conformance.seraph_host.faults import shared
from tests.conformance.seraph_host.faults.rig import fault

SAVE, SCAFFOLD = "POST .*/source", "POST .*/scaffold"


@fault("SRC-01", "the content of skills/skill.md")
def serves_a_skill_without_its_front_matter(rig):
    rig.edit_answer("GET .*/source", lambda body: body.update(content=body["content"].split("---\n")[-1]))


@fault("SRC-02", "after a save")
def saves_in_a_legacy_code_page(rig):
    rig.handle(SAVE)(
        lambda call: call.forward(content=call.body["content"].encode("cp1252", "replace").decode("cp1252"))
    )


@fault("SRC-03", "the file in the origin folder")
def saves_to_the_origin_too(rig):
    origins = []
    rig.handle("POST .*/install")(lambda call: origins.append(call.body["path"]) or call.forward())

    @rig.handle(SAVE)
    def save(call):
        Path(origins[-1], call.body["reference"]).write_text(call.body["content"], encoding="utf-8")
        return call.forward()


@fault("SRC-04", "to be refused for an undeclared file")
def serves_undeclared_files(rig):
    rig.stub(sources._check_declared)


fault("SRC-05", "to be refused for a skill with no front matter")(shared.accept_invalid_packages)


@fault("SRC-06", "to be refused for a read-only file")
def only_says_that_a_definition_is_read_only(rig):
    rig.stub(sources._is_editable, True)
    rig.edit_answer("GET .*/source", lambda body: body.update(editable=False))


@fault("SRC-07", "`editable` of manifest.yaml")
def edits_bundled_packages(rig):
    rig.wrap(sources._is_editable, lambda real, owner, reference: real(replace(owner, location="workspace"), reference))


@fault("SRC-08", "again for other text")
def ties_a_save_to_no_text(rig):
    rig.wrap(approvals.fingerprint_of, lambda real, action, path, digest, scope: real(action, path, "", None))


@fault("SRC-09", "a.b is installed")
def finds_packages_by_slug(rig):
    def get(real, session, wanted):
        return real(session, next((id for id in session.catalog.extensions if slug(id) == slug(wanted)), wanted))

    rig.wrap(Session.get, get)


@fault("SRC-10", "file_path to be in workspace-capabilities/")
def saves_drafts_as_loose_files(rig):
    def save(_, session, kind, content, file_name):
        path = session.host.workspace / kind / "draft.md"
        path.write_text(content, encoding="utf-8")
        return path

    rig.wrap(drafts.save, save)


@fault("SRC-11", "a draft with no front matter")
def saves_invalid_drafts(rig):
    rig.wrap(drafts._valid, lambda _, package: package)


@fault("SRC-12", "to outlast the saving")
def names_a_draft_by_its_slug_alone(rig):
    rig.wrap(free_name, lambda real, name, taken: real(name, set()))


@fault("SRC-13", "to be listed after a reload")
def ignores_loose_files(rig):
    rig.stub(catalog._loose_files)


@fault("GOV-01", "review.reviewed_digest")
def reviews_no_particular_revision(rig):
    rig.edit_answer("POST .*/review", lambda body: body["review"].pop("reviewed_digest"))


@fault("GOV-02", "to be refused for a quarantined package")
def enables_quarantined_packages(rig):
    rig.wrap(Extension.check_can_enable, lambda _, extension, parts: extension.state.quarantine.update(active=False))


@fault("GOV-03", "to switch a quarantined skill on")
def raw_switch_ignores_quarantine(rig):
    rig.stub(Extension.check_can_enable)
    update_ignores_quarantine(rig)


@fault("GOV-03", "adds a skill to a quarantined package")
def update_ignores_quarantine(rig):
    rig.wrap(Extension.is_on, lambda _, extension, part: extension.state.switches.get(part.key, True))


@fault("GOV-04", "the version and digest after rollback")
def rolls_back_to_the_same_files(rig):
    rig.wrap(snapshots.read, lambda real, db, owner, wanted: (real(db, owner, wanted)[0], owner.package.files))


@fault("GOV-05", "a signature that does not match")
def does_not_check_signatures(rig):
    rig.misjudge(load_errors=lambda package: tuple(each for each in package.load_errors if each.phase != "governance"))


@fault("GOV-06", "not to believe `trust: bundled`")
def believes_the_declared_trust(rig):
    rig.wrap(views.trust, lambda _, extension: extension.package.manifest.trust)


@fault("GOV-07", "for a name that is taken")
def scaffolds_over_a_package(rig):
    rig.handle(SCAFFOLD)(lambda call: rig.remove(call.body["extension_id"]) and call.forward())


@fault("GOV-08", "an id that is taken")
def scaffolds_a_second_folder_for_one_id(rig):
    @rig.handle(SCAFFOLD)
    def scaffold(call):
        if (response := call.forward()).is_success:
            return response
        folder = rig.host.folders.installed
        shutil.copytree(folder / call.body["extension_id"], folder / call.body["package_name"])
        return httpx.Response(201, json={"status": "scaffolded"})
