"""Hosts that validate, install, update or override wrongly."""

import posixpath
from dataclasses import replace
from pathlib import Path

import httpx

from seraph_conformance.seraph_host.reference import catalog, judge, plan
from seraph_conformance.seraph_host.reference.errors import Refusal
from seraph_conformance.seraph_host.reference.extension import Extension
from seraph_conformance.seraph_host.reference.folders import Folders
from seraph_conformance.seraph_host.reference.host import Session
from seraph_conformance.seraph_host.reference.package import LoadError, Part
from tests.conformance.seraph_host.faults import shared
from tests.conformance.seraph_host.faults.rig import fault

VALIDATE, INSTALL, UPDATE = "POST .*/validate", "POST .*/install", "POST .*/update"


@fault("VAL-01", "a sound package to be ok and clean")
def demands_a_readme(rig):
    rig.misjudge(load_errors=lambda package: () if "README.md" in package.files else (LoadError("layout", "README"),))


@fault("VAL-02", "the recommended action to be 'install'")
def plans_a_new_package_as_an_update(rig):
    rig.monkeypatch.setitem(plan.RECOMMENDED_ACTION, "new_install", "update")


@fault("VAL-03", "unknown after a validation")
def installs_what_it_validates(rig):
    rig.handle(VALIDATE)(lambda call: call.divert("install") and call.forward())


@fault("VAL-04", "an empty folder not to be ok")
def finds_nothing_wrong_with_nothing(rig):
    nothing = httpx.Response(200, json={"ok": True, "load_errors": [], "results": []})
    rig.handle(VALIDATE)(lambda call: nothing if is_empty(Path(call.body["path"])) else call.forward())


def is_empty(folder):
    return folder.is_dir() and not any(folder.iterdir())


@fault("VAL-05", "unknown-kind not to be ok")
def ignores_the_kind(rig):
    rig.misread_manifest(lambda manifest: manifest.update(kind="capability-pack"))


@fault("VAL-06", "skills/../skills/a.md not to be ok")
def normalises_paths_before_checking_them(rig):
    def normalise(manifest):
        manifest["contributes"]["skills"] = list(map(posixpath.normpath, manifest["contributes"]["skills"]))

    rig.misread_manifest(normalise)


@fault("VAL-07", "needs Seraph 9999 not to be ok")
def ignores_compatibility(rig):
    rig.misread_manifest(lambda manifest: manifest.update(compatibility={"seraph": ">=0"}))


fault("VAL-08", "link to an outside file not to be ok")(shared.follow_links_anywhere)


@fault("VAL-09", "ok is False with ['invalid']")
def has_one_code_for_everything(rig):
    rig.misjudge(issues=lambda package: tuple(replace(issue, code="invalid") for issue in package.issues))


@fault("VAL-10", "not ok with the issue permission_mismatch")
def grants_the_network_unasked(rig):
    rig.misread_manifest(lambda manifest: manifest["permissions"].update(network=True))


@fault("VAL-11", "no boundaries to be ok")
def does_not_derive_boundaries(rig):
    rig.misread_manifest(lambda manifest: manifest["permissions"].setdefault("execution_boundaries", []))


@fault("VAL-12", "not ok with the issue suspicious_context_content")
def does_not_scan(rig):
    rig.overlook("suspicious_context_content")


@fault("VAL-12", "in a code fence to be ok")
def scans_code_fences(rig):
    rig.wrap(judge.judge, lambda real, files: real({name: text.replace(b"```", b"") for name, text in files.items()}))


@fault("VAL-13", "was refused with status 400")
def counts_every_manifest(rig):
    def find(real, path):
        if len(list(Path(path).rglob("manifest.yaml"))) > 1:
            raise LookupError("several manifests")
        return real(path)

    rig.wrap(judge.find_package, find)


@fault("VAL-14", "the digest of a copy")
def digests_the_path_too(rig):
    rig.wrap(judge.read_package, lambda real, root: judge.judge({**real(root).files, "origin": bytes(root)}))


@fault("VAL-15", "for a lower version, which validation found ok")
def keeps_obstacles_until_the_install(rig):
    rig.edit_answer(VALIDATE, lambda body: body.update(ok=all(each["ok"] for each in body["results"]), load_errors=[]))


@fault("LIFE-01", "for a low-risk package, but it paused")
def gates_everything(rig):
    rig.misjudge(approval_boundaries=lambda package: ("workspace_read",))


@fault("LIFE-02", "the list of listed versions")
def lists_only_bundled_packages(rig):
    rig.alter(catalog.Catalog.in_priority_order, lambda found: [each for each in found if each.location == "bundled"])


fault("LIFE-03", "to be refused for a package that lacks a declared file")(shared.accept_invalid_packages)


@fault("LIFE-04", "the runtime's list of what comes from")
def loads_no_packaged_workflow(rig):
    rig.wrap(Session.parts, lambda real, session, kind: [] if kind == "workflows" else real(session, kind))


@fault("LIFE-05", "nothing to be recommended")
def always_offers_an_update(rig):
    rig.monkeypatch.setitem(plan.RECOMMENDED_ACTION, "up_to_date", "update")


@fault("LIFE-06", "for other content with an installed id")
def installs_over_the_old_copy(rig):
    rig.handle(INSTALL)(lambda call: reply if (reply := call.forward()).is_success else call.divert("update"))


@fault("LIFE-07", "what is on after disable")
def runtime_ignores_switches(rig):
    rig.edit_answer("GET /api/skills", lambda body: [skill.update(enabled=True) for skill in body["skills"]])


@fault("LIFE-08", "unknown after its removal")
def leaves_the_folder(rig):
    rig.stub(Folders.remove)


@fault("LIFE-09", "the config after a new install")
def remembers_removed_packages(rig):
    configs = {}

    def adopt(real, extension, package):
        extension.state.config = configs.get(extension.id, {})
        real(extension, package)

    rig.wrap(
        Session.remove, lambda real, session, gone: configs.update({gone.id: gone.state.config}) or real(session, gone)
    )
    rig.wrap(Extension.adopt, adopt)


@fault("LIFE-10", "to be 404, but it is 200")
def removing_nothing_succeeds(rig):
    rig.handle("DELETE")(lambda call: call.forward() and httpx.Response(200, json={"status": "removed"}))


@fault("LIFE-11", "for a body with no path, but it gave status 500")
def crashes_on_a_malformed_body(rig):
    rig.handle(VALIDATE)(lambda call: reply if (reply := call.forward()).status_code != 422 else httpx.Response(500))


@fault("LIFE-12", "to be refused for a bundled package")
def removes_bundled_packages(rig):
    bundled = shared.let_bundled_packages_change(rig)

    @rig.handle("DELETE")
    def remove(call):
        bundled[:] = [(root, package) for root, package in bundled if package.id not in call.target]
        return httpx.Response(200, json={"status": "removed"})


@fault("LIFE-13", "no bundled package to be degraded")
def bundles_packages_without_their_permissions(rig):
    bundled = shared.let_bundled_packages_change(rig)
    rig.misread_manifest(lambda manifest: manifest.pop("permissions", None))
    bundled[:] = [(root, judge.read_package(root)) for root, _ in bundled]


@fault("LIFE-14", "the config read back")
def does_not_store_the_config(rig):
    rig.stub(Session.save)


@fault("LIFE-15", "`enabled` of the skill in")
def switches_by_name_across_packages(rig):
    switches = {}
    rig.wrap(Extension.switch_all, lambda _, owner, on: switches.update({part.key: on for part in owner.switchable}))
    rig.wrap(Extension.is_on, lambda _, owner, part: switches.get(part.key, True))


@fault("LIFE-16", "to be refused once a skill needs an undeclared tool")
def enables_degraded_packages(rig):
    rig.stub(Extension.check_can_enable)


@fault("LIFE-17", "once one and the other's skill have drifted")
def keeps_using_drifted_skills(rig):
    sound = Part.sound.fget
    rig.monkeypatch.setattr(Part, "sound", property(lambda part: part.type == "skills" or sound(part)))


@fault("LIFE-18", "for a package whose manifest is broken")
def forgets_a_package_with_a_broken_manifest(rig):
    def require_manifest(extension):
        if not extension.package.manifest:
            raise Refusal(404, "not found")
        return extension

    rig.alter(Session.get, require_manifest)


@fault("UPD-01", "an edit with no new version")
def compares_versions_only(rig):
    rig.misjudge(digest=lambda package: package.version)


@fault("UPD-02", "the version on inspection")
def keeps_the_old_files(rig):
    def copy(real, folders, db, name, files):
        if not (folders.installed / name).exists():
            real(folders, db, name, files)

    rig.wrap(Folders.replace, copy)


@fault("UPD-03", "for a package that is not installed")
def update_installs(rig):
    rig.handle(UPDATE)(lambda call: reply if (reply := call.forward()).is_success else call.divert("install"))


@fault("UPD-04", "was refused with status 404")
def removes_the_old_copy_before_checking_the_new(rig):
    @rig.handle(UPDATE)
    def update(call):
        rig.remove(call.divert("validate").json()["extension_id"])
        return call.divert("install")


@fault("UPD-05", "the config and `enabled` after update")
def update_forgets_the_config(rig):
    rig.wrap(
        Extension.adopt, lambda real, extension, package: extension.state.config.clear() or real(extension, package)
    )


@fault("UPD-06", "the list of parts that are on")
def added_parts_start_on(rig):
    rig.wrap(Extension.is_on, lambda _, extension, part: extension.state.switches.get(part.key, part.starts_on))


@fault("UPD-07", "for 1.9.0 over 1.10.0")
def compares_versions_as_text(rig):
    rig.monkeypatch.setattr(plan, "Version", str)


@fault("OVR-01", "the plan's mode and recommended action")
def plans_an_override_as_a_new_install(rig):
    rig.alter(plan.lifecycle_plan, lambda found: {**found, "mode": "new_install"})


@fault("OVR-02", "the bundled package's digest afterwards")
def override_overwrites_the_bundled_files(rig):
    bundled = shared.let_bundled_packages_change(rig)

    def overwrite(added):
        bundled[:] = [(root, added.package if package.id == added.id else package) for root, package in bundled]
        return added

    rig.alter(Session.add, overwrite)


@fault("OVR-03", "was refused with status 404")
def override_takes_the_bundled_package_with_it(rig):
    bundled = shared.let_bundled_packages_change(rig)

    def remove(real, session, extension):
        bundled[:] = [(root, package) for root, package in bundled if package.id != extension.id]
        real(session, extension)

    rig.wrap(Session.remove, remove)


@fault("OVR-04", "switched off beforehand")
def override_shares_the_bundled_state(rig):
    def remove(real, session, extension):
        session.db.execute("DELETE FROM extensions WHERE id = ?", (extension.id,))
        real(session, extension)

    rig.wrap(Session.remove, remove)
