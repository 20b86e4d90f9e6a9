"""Hosts that lose state, race, or choke."""

import itertools
import threading
from pathlib import Path

from fastapi.responses import JSONResponse

from seraph_conformance.seraph_host.checks import robustness
from seraph_conformance.seraph_host.reference import WorkspaceError, database, judge
from seraph_conformance.seraph_host.reference.errors import Refusal
from seraph_conformance.seraph_host.reference.extension import Extension
from seraph_conformance.seraph_host.reference.folders import Folders
from seraph_conformance.seraph_host.reference.host import Host, free_name
from seraph_conformance.seraph_host.reference.routes.wire import AsciiJSONResponse
from tests.conformance.seraph_host.faults import shared
from tests.conformance.seraph_host.faults.rig import fault


@fault("ROB-01", "the pending approval after a restart", own_process=True)
def keeps_approvals_for_one_run(rig):
    def start(real, host, workspace):
        real(host, workspace)
        with host.session() as session:
            session.db.execute("DELETE FROM approvals")

    rig.wrap(Host.__init__, start)


@fault("ROB-02", "but it is (4, 0)")
def checks_for_a_duplicate_and_copies_later(rig):
    all_have_checked, in_turn = threading.Barrier(4, timeout=60), threading.Lock()

    @rig.handle("POST .*/install")
    def install(call):
        verdict = call.divert("validate").json()
        all_have_checked.wait()
        with in_turn:
            if verdict["lifecycle_plan"]["install_allowed"]:
                rig.remove(verdict["extension_id"])
            return call.forward()


@fault("ROB-03", "the outcome of a parallel enable, configure and disable")
def writes_back_the_whole_state_as_it_read_it(rig):
    all_have_read, in_turn, calls = threading.Barrier(3, timeout=60), threading.Lock(), itertools.count()

    @rig.handle("POST .*/(enable|disable|configure)")
    def change(call):
        states = rig.sql("SELECT state, id FROM extensions")
        if next(calls):  # The first change comes alone.
            all_have_read.wait()
        with in_turn:
            for row in states:
                rig.sql("UPDATE extensions SET state = ? WHERE id = ?", *row)
            return call.forward()


def update_in_place(rig, order):
    """Copy over the old files, and be slow just after the manifest: the suite's kill is sure to land there."""

    def copy(real, folders, db, folder, files):
        if not (folders.installed / folder).exists():
            return real(folders, db, folder, files)
        for name in sorted(files, key=order):
            path = folders.installed / folder / name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(files[name])
            if name == "manifest.yaml":
                threading.Event().wait(60)
        return None

    rig.wrap(Folders.replace, copy)


@fault("ROB-04", "the package's status after the crash", own_process=True)
def updates_file_by_file(rig):
    update_in_place(rig, order=lambda name: name != "manifest.yaml")


@fault("ROB-05", "a record of the update", own_process=True)
def records_an_update_after_making_it(rig):
    update_in_place(rig, order=lambda name: name == "manifest.yaml")


@fault("ROB-06", "the list shows none")
def starts_afresh_from_a_damaged_database(rig):
    def check(real, host):
        try:
            database.check_integrity(host.database)
        except WorkspaceError:
            database.create(host.database)
        return real(host)

    rig.wrap(Host.session, check)


@fault("ROB-06", "the next change overwrote it")
def reports_damage_and_then_overwrites_it(rig):
    @rig.handle("POST .*/configure")
    def configure(call):
        if call.forward().status_code == 503:
            database.create(rig.host.database)
        return call.forward()


@fault("ROB-07", "after its install gave status 500")
def keeps_what_it_copied_before_the_crash(rig):
    def copy(package):
        with rig.host.session() as session:
            session.add(package, package.id)

    shared.crash_on_dangling_links(rig, before=copy)


fault("ROB-08", "the host has copied it in")(shared.follow_links_anywhere)


@fault("ROB-09", "a-b beside")
def has_one_folder_for_each_slug(rig):
    def only_name(real, name, taken):
        if real(name, set()) in taken:
            raise Refusal(409, "the folder exists")
        return real(name, taken)

    rig.wrap(free_name, only_name)


@fault("ROB-10", "after a request to configure")
def stores_what_it_cannot_send(rig):
    rig.monkeypatch.setattr(AsciiJSONResponse, "render", JSONResponse.render)

    @rig.handle("POST .*/configure")
    def configure(call):
        with rig.host.session() as session:
            extension = session.get(call.target.split("/")[3])
            extension.state.config = call.body["config"]
            session.save(extension)
        return rig.send("GET", f"/api/extensions/{extension.id}")


@fault("ROB-11", "the long-path case")
def trips_over_a_long_path(rig):
    rig.wrap(judge.find_package, lambda real, path: Path(path).stat() and real(path))


@fault("ROB-12", "/health to answer")
def serves_one_request_at_a_time(rig):
    in_turn = threading.Lock()
    rig.monkeypatch.setattr(robustness, "PATIENCE_SECONDS", 0.5)

    @rig.handle("")
    def serve(call):
        with in_turn:
            return call.forward()


@fault("MODEL-01", "The shortest sequence found")
def configure_wakes_a_disabled_package(rig):
    def is_on(real, extension, part):
        return bool(extension.state.config) or real(extension, part)

    rig.wrap(Extension.is_on, is_on)
