"""The reference Host as a library, with the example packages built by a real back end."""

import os
import shutil
import subprocess
import sys
import zipfile
from array import array
from pathlib import Path

import pytest
from hatchling.build import build_wheel

from seraph_conformance.amadeus_host import Refused
from seraph_conformance.amadeus_host.probe import contributions
from seraph_conformance.amadeus_host.probe.package import ProbePackage
from seraph_conformance.amadeus_host.reference import Host
from seraph_conformance.amadeus_host.waiting import wait_until
from seraph_conformance.amadeus_protocol.constants import TURN_TOPIC, USER_TEXT_GRANT

EXAMPLES = Path(__file__).parents[3] / "examples/amadeus"
BEEP = "org.example.beep-tts"


@pytest.fixture
def wheel_of(tmp_path, monkeypatch):
    def build(project):
        monkeypatch.chdir(project)
        return tmp_path / build_wheel(str(tmp_path))

    return build


@pytest.fixture
def host(tmp_path):
    (tmp_path / "wheelhouse").mkdir()
    with Host(tmp_path / "workspace", wheelhouse=tmp_path / "wheelhouse") as host:
        yield host


def start(host, wheel, *grants):
    package_id = host.install(wheel)
    for capability in grants:
        host.decide(package_id, capability, granted=True)
    host.enable(package_id)
    host.wait_until_started(package_id)
    return package_id


def library(folder, name, version, files, requires=(), tag="py3-none-any"):
    metadata = f"Name: {name}\nVersion: {version}\n" + "".join(f"Requires-Dist: {each}\n" for each in requires)
    with zipfile.ZipFile(folder / f"{name}-{version}-{tag}.whl", "w") as wheel:
        for member, text in {f"{name}-{version}.dist-info/METADATA": metadata, **files}.items():
            wheel.writestr(member, text)


def tool_package(tmp_path, *requires):
    server = contributions.mcp_server("tool", transport="stdio", command="${python}", args=["${package}/tool.py"])
    package = ProbePackage(tmp_path, "tool", "1.0.0", [server])
    package.use_python()
    package.files["tool.py"] = b"import first; print(first.ANSWER)"
    package.requires += requires
    return package


def test_beep_example_speaks_and_follows_a_live_setting(host, wheel_of):
    start(host, wheel_of(EXAMPLES / "beep-tts"))
    speech = host.voice.speak("Hello there")
    assert speech.error is None
    assert max(array("h", speech.audio)) > 1000
    assert host.voice.speak("Hello there").audio == speech.audio

    host.configure(BEEP, {"pitch": 880})
    higher = host.voice.speak("Hello there")
    assert len(higher.audio) == len(speech.audio)
    assert higher.audio != speech.audio


def test_asr_example_transcribes(host, wheel_of):
    backend = start(host, wheel_of(EXAMPLES / "level-asr")) + "/level"
    assert host.voice.transcribe("quiet", backend, bytes(32000), 16000, "final") is None
    assert "50" in host.voice.transcribe("loud", backend, b"\x00\x40\x00\xc0" * 8000, 16000, "final")


def test_memory_example_learns_recalls_and_forgets(host, wheel_of):
    grants = USER_TEXT_GRANT, contributions.READ_HISTORY
    source = start(host, wheel_of(EXAMPLES / "journal-memory"), *grants) + "/recall"
    host.events.emit(TURN_TOPIC, contributions.turn_event(user_text="My cat is called Miso."))

    def recalled():
        return [item.text for item in host.context.gather("session", "How is my cat?").items]

    assert wait_until(lambda: recalled() == ["My cat is called Miso."], 30)
    assert "Miso" in host.context.export_memories(source).read_text()
    refs = [item.ref for item in host.context.list_memories(source, 10)]
    assert host.context.forget_memories(source, refs) == refs
    assert host.context.list_memories(source, 10) == []


def test_package_that_cannot_be_imported_fails_with_its_traceback_in_the_log(host, wheel_of, tmp_path):
    project = shutil.copytree(EXAMPLES / "beep-tts", tmp_path / "project")
    (project / "src/beep_tts/__init__.py").write_text("extension = __import__('absent_library')\n")
    with pytest.raises(Refused, match="is failed"):
        start(host, wheel_of(project))
    assert wait_until(lambda: "absent_library" in host.logs(BEEP), 30)


def test_zip_from_finder_installs_without_its_litter(host, tmp_path):
    folder = ProbePackage(tmp_path, "notes", "1.0.0", [contributions.skill()]).folder()
    archive = shutil.make_archive(tmp_path / "notes", "zip", folder)
    with zipfile.ZipFile(archive, "a") as finder:
        finder.writestr("__MACOSX/._amadeus-extension.json", b"\0")
    start(host, Path(archive))
    installed = {path.name for path in (tmp_path / "workspace/packages").rglob("*") if path.is_file()}
    assert installed == {"amadeus-extension.json", "SKILL.md"}


def test_python_package_must_be_a_wheel(host):
    with pytest.raises(Refused, match="installed from a wheel"):
        host.install(EXAMPLES / "beep-tts/src/beep_tts")


def test_dependencies_come_from_the_wheelhouse(host, tmp_path):
    wheelhouse = tmp_path / "wheelhouse"
    code = {"first.py": "from second import ANSWER"}
    library(wheelhouse, "first", "1.0", code, ["second<3; extra == 'more'", "absent; python_version < '3'"])
    for version in ("1", "2", "3"):
        library(wheelhouse, "second", version, {f"second-{version}.data/purelib/second.py": f"ANSWER = {version}"})
    library(wheelhouse, "second", "2.5", {"second.py": "ANSWER = 'foreign'"}, tag="cp27-none-sunos")
    server = host.mcp_server(start(host, tool_package(tmp_path, "First[more]").wheel()) + "/tool")
    assert subprocess.check_output([server.command, *server.args], text=True).strip() == "2"


@pytest.mark.parametrize(
    ("requires", "message"),
    [(["absent"], "needs absent. Put a wheel"), (["first", "first<1"], "1.0 was chosen"), (["torn"], "cannot be")],
)
def test_unmet_dependency_refuses_the_install(host, tmp_path, requires, message):
    library(tmp_path / "wheelhouse", "first", "1.0", {})
    (tmp_path / "wheelhouse/torn-1.0-py3-none-any.whl").write_text("half a download")
    with pytest.raises(Refused, match=message):
        host.install(tool_package(tmp_path, *requires).wheel())
    assert not list(tmp_path.glob("workspace/packages/*"))


def test_probe_takes_over_from_an_installed_sdk(run_conformance, tmp_path, monkeypatch):
    files = {"amadeus_extension/__init__.py": "", "amadeus_extension/runner.py": "raise SystemExit('the SDK ran')"}
    library(tmp_path, "amadeus_extension_sdk", "0.1.0", files)
    monkeypatch.setattr("seraph_conformance.amadeus_host.reference.adapter.Host", lambda *args: Host(*args, tmp_path))
    assert run_conformance("--amadeus-host=reference", "-k", "HOST-17").outcome("HOST-17") == "passed"


def test_sdk_in_the_wheelhouse_replaces_the_reference_runner(host, wheel_of, tmp_path):
    files = {"amadeus_extension/__init__.py": "", "amadeus_extension/runner.py": "raise SystemExit('the SDK ran')"}
    library(tmp_path / "wheelhouse", "amadeus_extension_sdk", "0.1.0", files)
    with pytest.raises(Refused, match="exited with status 1"):
        start(host, wheel_of(EXAMPLES / "beep-tts"))
    assert wait_until(lambda: "the SDK ran" in host.logs(BEEP), 30)


@pytest.mark.skipif(sys.platform == "win32", reason="needs execute permissions")
def test_command_in_a_zip_stays_executable(host, tmp_path):
    server = contributions.mcp_server("tool", transport="stdio", command="${package}/tool")
    script = zipfile.ZipInfo("tool")
    script.external_attr = 0o100755 << 16
    package_id = start(host, ProbePackage(tmp_path, "tool", "1.0.0", [server]).zip([(script, b"#!/bin/sh\n")]))
    assert os.access(host.mcp_server(f"{package_id}/tool").command, os.X_OK)
