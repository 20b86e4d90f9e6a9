import json
import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from seraph_conformance.core.processes import ProcessTree

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal that can be caught")

PARENT = """
import signal, subprocess, sys, time
signal.signal(signal.SIGTERM, {handler})
print(subprocess.Popen(["sleep", "60"], start_new_session=True).pid, flush=True)
time.sleep(60)
"""
LEAVES_AN_ORPHAN = """
import subprocess, sys
print(subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(120)"]).pid)
"""
TERMINATE_AT_THE_END_OF_A_CHECK = """
import signal, pytest

@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    yield
    signal.raise_signal(signal.SIGTERM)
"""


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def test_an_orphan_ends_with_the_tree(tmp_path):
    log = tmp_path / "log"
    tree = ProcessTree([sys.executable, "-S", "-c", LEAVES_AN_ORPHAN], log=log)
    assert tree.wait(60) == 0
    orphan = psutil.Process(int(log.read_text()))
    tree.kill()
    deadline = time.monotonic() + 30
    while not has_ended(orphan) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert has_ended(orphan)


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has batch files")
@pytest.mark.parametrize("by_path", [False, True])
def test_a_batch_file_is_found_and_gets_its_arguments_whole(tmp_path, monkeypatch, by_path):
    (folder := tmp_path / "my tools").mkdir()
    (folder / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    (folder / "npx").write_text("#!/bin/sh\n")
    (folder / "npx.cmd").write_text(f'@"{sys.executable}" "%~dp0echo.py" %*\n')
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    arguments = [r"--voice=C:\My Voices\a b", "http://127.0.0.1/?a=1&b=2", "", '{"a": "b|c"}', "C:\\a b\\"]
    tree = ProcessTree([str(folder / "npx") if by_path else "npx", *arguments], log=tmp_path / "log")
    assert tree.wait(60) == 0
    tree.kill()
    assert json.loads((tmp_path / "log").read_text()) == arguments


@posix_only
@pytest.mark.parametrize(
    ("handler", "grace", "status"), [("lambda *_: sys.exit(7)", 30, 7), ("signal.SIG_IGN", 0.05, -9)]
)
def test_terminate_asks_first_and_then_kills_the_whole_tree(tmp_path, handler, grace, status):
    log = tmp_path / "log"
    tree = ProcessTree([sys.executable, "-S", "-c", PARENT.format(handler=handler)], log=log)
    while not log.read_text() and tree.wait(0) is None:
        time.sleep(0.01)
    child = psutil.Process(int(log.read_text()))
    tree.terminate(grace)
    assert tree.wait(0) == status
    assert has_ended(child)


@posix_only
@pytest.mark.parametrize(
    ("target", "requirement"),
    [
        ("--seraph-host=reference", "VAL-01"),
        ("--amadeus-runner={root}/examples/amadeus/work-observer", "RPC-04"),
        ("--amadeus-host=reference", "HOST-13"),
    ],
)
def test_sigterm_gives_a_report_and_leaves_nothing_behind(tmp_path, pytestconfig, target, requirement):
    (temp := tmp_path / "temp").mkdir()
    (tmp_path / "terminate.py").write_text(TERMINATE_AT_THE_END_OF_A_CHECK)
    command = [sys.executable, "-m", "pytest", "-p", "seraph_conformance", target.format(root=pytestconfig.rootpath)]
    command += ["-p", "terminate", "-k", requirement, "--conformance-report=report.json"]
    variables = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "TMPDIR": str(temp)}
    run = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert run.returncode == pytest.ExitCode.INTERRUPTED, run.stdout + run.stderr
    assert "The run was interrupted." in json.loads((tmp_path / "report.json").read_bytes())["problems"]
    assert [path for path in temp.rglob("*") if path.is_file()] == []
    assert [each for each in psutil.process_iter(["cwd"]) if str(tmp_path) in (each.info["cwd"] or "")] == []
