"""The workspace survives being killed, and a database that the host cannot read is left alone."""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from seraph_conformance.mcp.server import McpTestServer
from seraph_conformance.seraph_host.reference import WorkspaceError, audit, create_app, storage
from seraph_conformance.seraph_host.reference.files import read_files
from seraph_conformance.seraph_host.reference.host import SeraphHost
from tests.conformance.seraph_host.reference.operator import operating


def everything_in(workspace):
    host = SeraphHost(workspace)
    with host.session() as session:
        installed = [each for each in session.catalog.extensions.values() if each.location == "workspace"]
        return {
            "files": read_files(host.folders.installed),
            "leftovers": list(host.folders.staging.iterdir()),
            "events": [[event["action"] for event in each.state.events] for each in installed],
            "snapshots": [len(session.snapshots(each)) for each in installed],
            "audit": [event["summary"] for event in audit.newest(session.db, 100)],
            "approvals": [row["status"] for row in session.db.execute("SELECT status FROM approvals")],
        }


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
@pytest.mark.parametrize("action", ["install", "update", "remove"])
def test_a_kill_at_any_step_leaves_all_of_a_change_or_none(action, operator, packages, workspace, tmp_path, request):
    package = (packages.low_risk if action == "remove" else packages.high_risk)()
    if action != "install":
        operator.install(package)
        package = package.copy(version="2.0.0").drop("skill")
        package.add_skill("other")
    if action != "remove":
        operator.approve(operator.act(action, path=package.host_path))
    before, out = everything_in(workspace), tmp_path / "runs"

    driver = [sys.executable, "-m", "tests.conformance.seraph_host.reference.crashing"]
    argument = package.id if action == "remove" else package.host_path
    subprocess.run([*driver, action, argument, workspace, out], cwd=request.config.rootpath, check=True)

    *killed, after = [everything_in(run) for run in sorted(out.iterdir(), key=lambda run: int(run.name))]
    assert after["files"] != before["files"]
    undone, finished = killed.count(before), killed.count(after)
    assert min(undone, finished) >= 3
    assert killed == [before] * undone + [after] * finished


def test_a_full_disk_changes_nothing_and_spares_the_approval(operator, packages, workspace, monkeypatch):
    package = packages.high_risk()
    operator.approve(operator.act("install", path=package.host_path))

    def write_half(root, files):
        root.mkdir()
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(storage, "write_files", write_half)
        assert operator.act("install", path=package.host_path).status_code == 503
    state = everything_in(workspace)
    assert (state["files"], state["leftovers"]) == (({}, []), [])
    assert state["audit"][0].endswith("install_failed")
    assert operator.act("install", path=package.host_path).status_code == 201


def test_servers_that_are_on_are_connected_again_after_a_restart(workspace):
    with closing(McpTestServer(("127.0.0.1", 0))) as server:
        with operating(workspace) as operator:
            operator.post("/api/mcp/servers", json={"name": "notes", "url": server.url}).raise_for_status()
        with operating(workspace) as operator:
            deadline = time.monotonic() + 60
            while (status := operator.get("/api/mcp/servers").json()["servers"][0]["status"]) == "disconnected":
                assert time.monotonic() < deadline
    assert status == "connected"


def from_the_future(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 2")


def garbled(path):
    path.write_bytes(path.read_bytes().replace(b'{"folder"', b'["folder"'))


DAMAGE = {
    "halved": (lambda path: os.truncate(path, path.stat().st_size // 2), "damaged"),
    "one byte short": (lambda path: os.truncate(path, path.stat().st_size - 1), "damaged"),
    "emptied": (lambda path: os.truncate(path, 0), "damaged"),
    "text": (lambda path: path.write_text("{}" * 4096), "damaged"),
    "garbled": (garbled, "damaged"),
    "newer": (from_the_future, "has format 2 and this host reads format 1"),
}


@pytest.mark.parametrize(("damage", "complaint"), DAMAGE.values(), ids=DAMAGE)
def test_an_unreadable_database_is_reported_and_kept(damage, complaint, operator, packages, workspace):
    package, path = packages.low_risk(), workspace / "state.sqlite3"
    operator.install(package)
    good = path.read_bytes()
    damage(path)
    bad = path.read_bytes()

    for response in operator.get("/api/extensions"), operator.act(f"{package.id}/disable"):
        assert response.status_code == 503
        assert complaint in response.json()["detail"]
    with pytest.raises(WorkspaceError, match=complaint):
        create_app(workspace)
    assert path.read_bytes() == bad

    path.write_bytes(good)
    assert operator.inspect(package.id)["enabled"] is True


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_only_its_owner_can_read_the_database(operator, workspace):
    assert (workspace / "state.sqlite3").stat().st_mode & 0o077 == 0
