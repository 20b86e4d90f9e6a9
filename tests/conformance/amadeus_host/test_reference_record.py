"""The reference Host's workspace: damage, crashes, and input that it must refuse without changing anything."""

import json
import multiprocessing
import os
import shutil
from pathlib import Path

import pytest

from seraph_conformance.amadeus_host import Refused, Status
from seraph_conformance.amadeus_host.probe.contributions import mcp_server, setting
from seraph_conformance.amadeus_host.probe.package import ProbePackage
from seraph_conformance.amadeus_host.reference import Host

ID = "seraph-kit.probe-tools"
SERVER = f"{ID}/tool"


@pytest.fixture
def package(tmp_path):
    def make(version="1.0.0", secret=True):
        server = mcp_server("tool", transport="stdio", command="${package}/tool", env={"KEY": "${config.key}"})
        package = ProbePackage(tmp_path, "tools", version, [server])
        package.files["tool"] = version.encode()
        package.manifest["config"] = {"key": setting(secret=secret), "size": setting(type="integer", max=9)}
        return package.folder()

    return make


@pytest.fixture
def workspace(tmp_path, package):
    with Host(tmp_path / "workspace") as host:
        host.install(package())
        host.configure(ID, {"key": "hunter2", "size": 3})
        host.enable(ID)
    return tmp_path / "workspace"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".log"}


def edited(change):
    def edit(file):
        record = json.loads(file.read_text())
        change(record)
        file.write_text(json.dumps(record))

    return edit


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.write_text(""), "is damaged"),
        (lambda file: file.write_text("{}"), "is damaged"),
        (lambda file: file.write_text("[1]"), "is damaged"),
        (lambda file: file.write_text('{"format": 1}'), "is damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:100]), "put record.previous.json in its place"),
        (lambda file: file.unlink(), "has no record.json"),
        (edited(lambda record: record.update(format=2, news=[])), "has format 2"),
        (edited(lambda record: record["packages"][ID]["install"].update(folder="../data")), "is damaged"),
        (edited(lambda record: record["packages"][ID]["install"].update(manifest={})), "is damaged"),
        (lambda file: file.with_name("secrets").joinpath(f"{ID}.json").write_text("{"), "enter the secrets again"),
    ],
)
def test_unreadable_workspace_is_reported_and_left_alone(workspace, damage, message):
    damage(workspace / "record.json")
    before = contents(workspace)
    with pytest.raises(Refused, match=message):
        Host(workspace)
    assert contents(workspace) == before


def test_previous_record_is_the_state_before_the_last_change(workspace):
    (workspace / "record.previous.json").replace(workspace / "record.json")
    with Host(workspace) as host:
        assert host.status(ID).state == "inactive"
        host.enable(ID)
        assert host.mcp_server(SERVER).env == {"KEY": "hunter2"}


def test_version_that_must_wait_leaves_the_old_one_serving(workspace, package):
    newer = package("2.0.0")
    edited(lambda manifest: manifest["config"].update(place=setting(required=True)))(newer / "amadeus-extension.json")
    with Host(workspace) as host:
        host.update(newer)
        assert host.status(ID) == Status("active", "1.0.0", "Version 2.0.0 waits. Set place.")
        assert Path(host.mcp_server(SERVER).command).read_text() == "1.0.0"
        host.configure(ID, {"place": "here"})
        assert Path(host.mcp_server(SERVER).command).read_text() == "2.0.0"


def test_deleted_package_files_are_reported(workspace):
    shutil.rmtree(workspace / "packages")
    with Host(workspace) as host, pytest.raises(Refused, match="are missing"):
        host.mcp_server(SERVER)


def test_secrets_are_kept_out_of_the_record(workspace):
    holders = [path.parent.name for path, content in contents(workspace).items() if b"hunter2" in content]
    assert holders == ["secrets"]
    assert os.name == "nt" or (workspace / "secrets").stat().st_mode & 0o077 == 0


def test_update_cannot_turn_a_secret_into_a_plain_value(workspace, package):
    with Host(workspace) as host:
        host.update(package("2.0.0", secret=False))
        assert host.mcp_server(SERVER).env == {}


def die_during_update(workspace, source, writes):
    replace, left = os.replace, iter(range(writes))

    def replace_or_die(*paths):
        if next(left, None) is None:
            os._exit(9)
        replace(*paths)

    host = Host(workspace)
    os.replace = replace_or_die
    host.update(source)
    os._exit(9)


@pytest.mark.skipif(os.name == "nt", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(("writes", "version"), [(0, "1.0.0"), (1, "1.0.0"), (2, "2.0.0")])
def test_crash_during_an_update_leaves_one_whole_version(workspace, package, writes, version):
    child = multiprocessing.get_context("fork").Process(
        target=die_during_update, args=(workspace, package("2.0.0"), writes)
    )
    child.start()
    child.join(60)
    assert child.exitcode == 9
    with Host(workspace) as host:
        assert host.status(ID).version == version
        assert Path(host.mcp_server(SERVER).command).read_text() == version
    assert len(list((workspace / "packages").iterdir())) == 1


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda host, folder: host.configure(ID, {"key": "new", "size": 10}), "`size` is above the maximum"),
        (lambda host, folder: host.configure(ID, {"colour": "red"}), "`colour` is not a setting"),
        (lambda host, folder: host.decide(ID, "presentation:notify", True), "does not request"),
        (lambda host, folder: host.enable("org.example.absent"), "is not installed"),
        (lambda host, folder: host.uninstall("../packages", keep_data=False), "is not installed"),
        (lambda host, folder: host.install(folder), "installed already"),
        (lambda host, folder: host.install(folder / "absent.whl"), "is not a wheel, a ZIP or a folder"),
        (lambda host, folder: host.install(folder.parent), "is not a wheel, a ZIP or a folder"),
        (lambda host, folder: host.update(folder, sha256="0" * 64), "has the SHA-256"),
        (lambda host, folder: host.select_theme(SERVER), "No active package offers"),
        (lambda host, folder: host.events.emit("work.item.updated", {}), "`work_item_ref` is missing"),
    ],
)
def test_refusal_changes_nothing(workspace, package, action, message):
    before = contents(workspace)
    with Host(workspace) as host, pytest.raises(Refused, match=message):
        action(host, package())
    assert contents(workspace) == before


def test_workspace_serves_one_host_at_a_time(workspace):
    with Host(workspace), pytest.raises(Refused, match="in use by another Host"):
        Host(workspace)
    Host(workspace).close()


def test_closed_host_takes_no_changes(workspace):
    host = Host(workspace)
    host.close()
    host.close()
    with pytest.raises(Refused, match="is closed"):
        host.enable(ID)
