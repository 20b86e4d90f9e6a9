"""Hosts that install, update or override wrongly."""

from dataclasses import replace

import httpx

from seraph_conformance.seraph_host.reference import catalog, judge, plan
from seraph_conformance.seraph_host.reference.errors import RequestRefused
from seraph_conformance.seraph_host.reference.extension import HostExtension
from seraph_conformance.seraph_host.reference.host import HostSession
from seraph_conformance.seraph_host.reference.package import Part
from seraph_conformance.seraph_host.reference.storage import InstalledFolders
from tests.conformance.faults import Fault, Patch, after, before, instead, returns, skips, takes
from tests.conformance.seraph_host.faults.patches import (
    ACCEPTS_INVALID_PACKAGES,
    BUNDLED,
    INSTALL,
    UPDATE,
    VALIDATE,
    edits_answer,
    handles,
    misjudges,
    misreads_manifest,
    recommends,
)


def falls_back_on(action):
    def handler(call):
        response = call.forward()
        return response if response.is_success else call.divert(action)

    return handler


def crash_in_place_of_422(call):
    response = call.forward()
    return httpx.Response(500) if response.status_code == 422 else response


def remembers_removed_packages():
    configs = {}

    def restore(extension, package):
        extension.state.config = configs.get(extension.id, {})

    return [
        before(HostSession, "remove", lambda session, removed: configs.update({removed.id: removed.state.config})),
        before(HostExtension, "set_package", restore),
    ]


def removes_bundled_packages():
    bundled = list(BUNDLED)

    def remove(call):
        bundled[:] = [(root, package) for root, package in bundled if package.id not in call.target]
        return httpx.Response(200, json={"status": "removed"})

    return [skips(catalog, "_bundled", bundled), handles("DELETE .*/seraph", remove)]


def switches_by_name_across_packages():
    switches = {}
    return [
        instead(HostExtension, "switch_all", lambda owner, on: switches.update({p.key: on for p in owner.switchable})),
        instead(HostExtension, "is_on", lambda owner, part: switches.get(part.key, True)),
    ]


def require_a_manifest(extension):
    if not extension.package.manifest:
        raise RequestRefused(404, "not found")
    return extension


def copy_only_when_new(original, folders, db, name, files):
    if not (folders.installed / name).exists():
        original(folders, db, name, files)


def remove_and_install(call):
    call.remove(call.divert("validate").json()["extension_id"])
    return call.divert("install")


def override_overwrites_the_bundled_files():
    bundled = list(BUNDLED)

    def overwrite(session, added, name):
        bundled[:] = [(root, added if package.id == added.id else package) for root, package in bundled]

    return [skips(catalog, "_bundled", bundled), after(HostSession, "add", overwrite)]


def override_takes_the_bundled_package_with_it():
    bundled = list(BUNDLED)

    def forget(session, extension):
        bundled[:] = [(root, package) for root, package in bundled if package.id != extension.id]

    return [skips(catalog, "_bundled", bundled), before(HostSession, "remove", forget)]


def delete_every_state(session, extension):
    session.db.execute("DELETE FROM extensions WHERE id = ?", (extension.id,))


FAULTS = [
    Fault(
        "LIFE-01",
        "gates-everything",
        "for a low-risk package, but it paused",
        [misjudges("approval_boundaries", lambda package: ("workspace_read",))],
    ),
    Fault(
        "LIFE-02",
        "lists-only-bundled-packages",
        "the list of listed versions",
        [returns(catalog.Catalog, "in_priority_order", lambda found: [e for e in found if e.location == "bundled"])],
    ),
    Fault(
        "LIFE-03",
        "accepts-invalid-packages",
        "to be refused for a package that lacks a declared file",
        [ACCEPTS_INVALID_PACKAGES],
    ),
    Fault(
        "LIFE-04",
        "loads-no-packaged-workflow",
        "the runtime's list of what comes from",
        [returns(HostSession, "parts", lambda found: [pair for pair in found if pair[1].type != "workflows"])],
    ),
    Fault("LIFE-05", "always-offers-an-update", "nothing to be recommended", [recommends("update", "up_to_date")]),
    Fault(
        "LIFE-06",
        "installs-over-the-old-copy",
        "for other content with an installed id",
        [handles(INSTALL, falls_back_on("update"))],
    ),
    Fault(
        "LIFE-07",
        "runtime-ignores-switches",
        "what is on after disable",
        [edits_answer("GET /api/skills", lambda body: [skill.update(enabled=True) for skill in body["skills"]])],
    ),
    Fault("LIFE-08", "leaves-the-folder", "unknown after its removal", [skips(InstalledFolders, "remove")]),
    Fault("LIFE-09", "remembers-removed-packages", "the config after a new install", remembers_removed_packages()),
    Fault(
        "LIFE-10",
        "removing-nothing-succeeds",
        "to be 404, but it is 200",
        [handles("DELETE", lambda call: call.forward() and httpx.Response(200, json={"status": "removed"}))],
    ),
    Fault(
        "LIFE-11",
        "crashes-on-a-malformed-body",
        "for a body with no path, but it gave status 500",
        [handles(VALIDATE, crash_in_place_of_422)],
    ),
    Fault("LIFE-12", "removes-bundled-packages", "to be refused for a bundled package", removes_bundled_packages()),
    Fault(
        "LIFE-13",
        "bundles-packages-without-their-permissions",
        "no bundled package to be degraded",
        [
            misreads_manifest(lambda manifest: manifest["trust"] == "bundled" and manifest.pop("permissions", None)),
            instead(catalog, "_bundled", lambda: [(root, judge.read_package(root)) for root, _ in BUNDLED]),
        ],
    ),
    Fault("LIFE-14", "does-not-store-the-config", "the config read back", [skips(HostSession, "save")]),
    Fault(
        "LIFE-15", "switches-by-name-across-packages", "`enabled` of the skill in", switches_by_name_across_packages()
    ),
    Fault(
        "LIFE-16",
        "enables-degraded-packages",
        "to be refused once a skill needs an undeclared tool",
        [skips(HostExtension, "check_can_enable")],
    ),
    Fault(
        "LIFE-17",
        "keeps-using-drifted-skills",
        "once one and the other's skill have drifted",
        [Patch(Part, "sound", lambda original, part: part.type == "skills" or original(part))],
    ),
    Fault(
        "LIFE-18",
        "forgets-a-package-with-a-broken-manifest",
        "for a package whose manifest is broken",
        [returns(HostSession, "get", require_a_manifest)],
    ),
    Fault(
        "UPD-01",
        "compares-versions-only",
        "an edit with no new version",
        [misjudges("digest", lambda package: package.version)],
    ),
    Fault(
        "UPD-02",
        "keeps-the-old-files",
        "the version on inspection",
        [Patch(InstalledFolders, "replace", copy_only_when_new)],
    ),
    Fault(
        "UPD-03", "update-installs", "for a package that is not installed", [handles(UPDATE, falls_back_on("install"))]
    ),
    Fault(
        "UPD-04",
        "removes-the-old-copy-before-checking-the-new",
        "was refused with status 404",
        [handles(UPDATE, remove_and_install)],
    ),
    Fault(
        "UPD-05",
        "update-forgets-the-config",
        "the config and `enabled` after update",
        [before(HostExtension, "set_package", lambda extension, package: extension.state.config.clear())],
    ),
    Fault(
        "UPD-06",
        "added-parts-start-on",
        "the list of parts that are on",
        [instead(HostExtension, "is_on", lambda owner, part: owner.state.switches.get(part.key, part.starts_on))],
    ),
    Fault("UPD-07", "compares-versions-as-text", "for 1.9.0 over 1.10.0", [instead(plan, "Version", str)]),
    Fault(
        "UPD-08",
        "looks-for-a-runbooks-workflow-elsewhere-only",
        "a runbook whose workflow is in the package",
        [takes(plan, "_dangling_runbooks", lambda package: replace(package, parts=package.parts_of("runbooks")))],
    ),
    Fault(
        "OVR-01",
        "plans-an-override-as-a-new-install",
        "the plan's mode and recommended action",
        [returns(plan, "lifecycle_plan", lambda found: {**found, "mode": "new_install"})],
    ),
    Fault(
        "OVR-02",
        "override-overwrites-the-bundled-files",
        "the bundled package's digest afterwards",
        override_overwrites_the_bundled_files(),
    ),
    Fault(
        "OVR-03",
        "override-takes-the-bundled-package-with-it",
        "was refused with status 404",
        override_takes_the_bundled_package_with_it(),
    ),
    Fault(
        "OVR-04",
        "override-shares-the-bundled-state",
        "switched off beforehand",
        [before(HostSession, "remove", delete_every_state)],
    ),
]
