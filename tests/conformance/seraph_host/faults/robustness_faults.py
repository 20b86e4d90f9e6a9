"""Hosts that lose state, race, or choke."""

import itertools
import threading
from pathlib import Path

from fastapi.responses import JSONResponse

from seraph_conformance.seraph_host.reference import WorkspaceError, judge, plan, storage
from seraph_conformance.seraph_host.reference import host as host_module
from seraph_conformance.seraph_host.reference.api.wire import AsciiJSONResponse
from seraph_conformance.seraph_host.reference.errors import RequestRefused
from seraph_conformance.seraph_host.reference.extension import HostExtension
from seraph_conformance.seraph_host.reference.host import SeraphHost
from seraph_conformance.seraph_host.reference.storage import InstalledFolders
from tests.conformance.faults import Fault, Patch, after, before, instead, skips
from tests.conformance.seraph_host.faults.patches import (
    CONFIGURE,
    FOLLOWS_LINKS_ANYWHERE,
    INSTALL,
    crashes_on_dangling_links,
    handles,
)


def forget_approvals(host, workspace):
    with host.session() as session:
        session.db.execute("DELETE FROM approvals")


def checks_for_a_duplicate_and_copies_later():
    all_have_checked, in_turn, calls = threading.Barrier(4, timeout=60), threading.Lock(), itertools.count()

    def install(call):
        verdict = call.divert("validate").json()
        if next(calls) < 4:  # Later installs come alone.
            all_have_checked.wait()
        with in_turn:
            if verdict["lifecycle_plan"]["install_allowed"]:
                call.remove(verdict["extension_id"])
            return call.forward()

    return [handles(INSTALL, install)]


def writes_back_the_whole_state_as_it_read_it():
    all_have_read, in_turn, calls = threading.Barrier(3, timeout=60), threading.Lock(), itertools.count()

    def change(call):
        states = call.sql("SELECT state, id FROM extensions")
        if 1 <= next(calls) <= 3:  # The first change comes alone, and so do later ones.
            all_have_read.wait()
        with in_turn:
            for row in states:
                call.sql("UPDATE extensions SET state = ? WHERE id = ?", *row)
            return call.forward()

    return [handles("POST .*/(enable|disable|configure)", change)]


def updates_in_place(order):
    """Copy over the old files, and be slow just after the manifest: the suite's kill is sure to land there."""

    def copy(original, folders, db, folder, files):
        if not (folders.installed / folder).exists():
            return original(folders, db, folder, files)
        for name in sorted(files, key=order):
            path = folders.installed / folder / name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(files[name])
            if name == "manifest.yaml":
                threading.Event().wait(60)
        return None

    return Patch(InstalledFolders, "replace", copy)


def replace_a_damaged_database(host):
    try:
        storage.check_integrity(host.database)
    except WorkspaceError:
        storage.create_database(host.database)


def overwrite_after_a_503(call):
    if call.forward().status_code == 503:
        storage.create_database(call.host.database)
    return call.forward()


def add_to_the_workspace(host, package):
    with host.session() as session:
        session.add(package, package.id)


def refuse_a_taken_slug(original, name, taken):
    if original(name, set()) in taken:
        raise RequestRefused(409, "the folder exists")
    return original(name, taken)


def store_any_config(call):
    with call.host.session() as session:
        extension = session.get(call.target.split("/")[3])
        extension.state.config = call.body["config"]
        session.save(extension)
    return call.send("GET", f"/api/extensions/{extension.id}")


def serves_one_request_at_a_time():
    in_turn = threading.Lock()

    def serve(call):
        with in_turn:
            return call.forward()

    return [handles("", serve)]


FAULTS = [
    Fault(
        "ROB-01",
        "keeps-approvals-for-one-run",
        "the pending approval after a restart",
        [after(SeraphHost, "__init__", forget_approvals)],
    ),
    Fault(
        "ROB-02",
        "checks-for-a-duplicate-and-copies-later",
        "but it is (4, 0)",
        checks_for_a_duplicate_and_copies_later(),
    ),
    Fault(
        "ROB-03",
        "writes-back-the-whole-state-as-it-read-it",
        "the outcome of a parallel enable, configure and disable",
        writes_back_the_whole_state_as_it_read_it(),
    ),
    Fault(
        "ROB-04",
        "updates-file-by-file",
        "the package's status after the crash",
        [updates_in_place(order=lambda name: name != "manifest.yaml")],
    ),
    Fault(
        "ROB-05",
        "records-an-update-after-making-it",
        "a record of the update",
        [updates_in_place(order=lambda name: name == "manifest.yaml")],
    ),
    Fault(
        "ROB-06",
        "starts-afresh-from-a-damaged-database",
        "the list shows none",
        [before(SeraphHost, "session", replace_a_damaged_database)],
    ),
    Fault(
        "ROB-06",
        "reports-damage-and-then-overwrites-it",
        "the next change overwrote it",
        [handles(CONFIGURE, overwrite_after_a_503)],
    ),
    Fault(
        "ROB-07",
        "keeps-what-it-copied-before-the-crash",
        "after its install gave status 500",
        [crashes_on_dangling_links(first=add_to_the_workspace)],
    ),
    Fault("ROB-08", "follows-links-anywhere", "the host has copied it in", [FOLLOWS_LINKS_ANYWHERE]),
    Fault(
        "ROB-09", "has-one-folder-for-each-slug", "a-b beside", [Patch(host_module, "free_name", refuse_a_taken_slug)]
    ),
    Fault(
        "ROB-10",
        "stores-what-it-cannot-send",
        "after a request to configure",
        [instead(AsciiJSONResponse, "render", JSONResponse.render), handles(CONFIGURE, store_any_config)],
    ),
    Fault(
        "ROB-11",
        "trips-over-a-long-path",
        "the long-path case",
        [before(judge, "find_package", lambda path: Path(path).stat())],
    ),
    Fault("ROB-12", "serves-one-request-at-a-time", "/health to answer", serves_one_request_at_a_time()),
    Fault("ROB-13", "reserves-no-id", "GET /api/extensions/diagnostics shows", [skips(plan, "conflicts", [])]),
    Fault(
        "MODEL-01",
        "configure-wakes-a-disabled-package",
        "The shortest sequence found",
        [
            Patch(
                HostExtension, "is_on", lambda original, owner, part: bool(owner.state.config) or original(owner, part)
            )
        ],
    ),
]
