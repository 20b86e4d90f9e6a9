import json
import os
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from seraph_conformance.core import processes
from seraph_conformance.core.processes import ProcessTree

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal that can be caught")

PARENT = """
import signal, subprocess, sys, time
signal.signal(signal.SIGTERM, {handler})
print(subprocess.Popen(["sleep", "60"], start_new_session=True).pid, flush=True)
time.sleep(60)
"""
TERMINATE_AT_THE_END_OF_A_CHECK = """
import signal, pytest

@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    yield
    signal.raise_signal(signal.SIGTERM)
"""


@pytest.mark.parametrize(
    ("system", "text", "words"),
    [
        ("posix", r"node 'my host.js' a\ b", ["node", "my host.js", "a b"]),
        ("nt", r'"C:\Program Files\node.exe" src\host.js', [r"C:\Program Files\node.exe", r"src\host.js"]),
    ],
)
def test_a_quoted_path_is_one_word_without_its_quotes(monkeypatch, system, text, words):
    monkeypatch.setattr(processes, "os", SimpleNamespace(name=system))
    assert processes.split_command(text) == words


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
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE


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
