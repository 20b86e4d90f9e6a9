"""A Runner that hangs, floods or dies ends in a verdict, and leaves nothing behind."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from seraph_conformance.amadeus_runner.harness import session
from seraph_conformance.core.processes import ProcessTree
from tests.conformance.amadeus_runner.packages import puppet_options

IMPATIENT = ("--amadeus-runner-time-scale=0.1", "--amadeus-runner-timeout=5")


@pytest.mark.parametrize(
    ("oddity", "failures", "words"),
    [
        ("dies-at-once", {"RPC-07"}, "No model found"),
        ("floods-junk", {"RPC-01", "RPC-07"}, "flooding its output"),
        ("floods-one-line", {"RPC-02", "RPC-07"}, "a line without end"),
    ],
)
def test_runner_that_cannot_start(oddity, failures, words, run_conformance, tmp_path, monkeypatch):
    monkeypatch.setattr(session, "_FLOOD_LINES", 5000)
    run = run_conformance(*puppet_options(tmp_path, oddity))
    assert (run.status, set(run.ids("failed")), run.ids("passed"), run.ids("error")) == (1, failures, [], [])
    assert words in run.output


def test_runner_that_never_reads(run_conformance, tmp_path):
    run = run_conformance(*puppet_options(tmp_path, "never-reads"), "--amadeus-runner-time-scale=0.01")
    assert run.ids("failed") == ["RPC-07"]
    assert "did not answer `initialize` within 0.3 s" in run.requirements["RPC-07"]["reason"]


@pytest.mark.parametrize(
    ("oddity", "requirement", "words"),
    [
        ("stops-reading", "RPC-10", "was not answered within"),
        ("closes-stdout", "RPC-10", "closed its stdout"),
        ("dies-at-work", "TTS-01", "exited with status 3"),
        ("never-finishes", "TTS-01", "was not answered within"),
        ("floods-audio", "TTS-01", "flooding its output"),
    ],
)
def test_runner_that_goes_wrong_later(oddity, requirement, words, run_conformance, tmp_path, monkeypatch):
    monkeypatch.setattr(session, "_FLOOD_BYTES", 2**22)
    timeout = () if oddity in ("closes-stdout", "dies-at-work", "floods-audio") else IMPATIENT
    run = run_conformance(*puppet_options(tmp_path, oddity), *timeout, "-k", f"{requirement} or TTS-10")
    assert run.ids("failed") == [requirement], run.output
    assert words in run.requirements[requirement]["reason"]
    assert run.outcome("TTS-10") == "skipped"


def test_descendant_in_its_own_session_is_reclaimed(run_conformance, tmp_path):
    record = tmp_path / "record"
    options = (*puppet_options(tmp_path, "leaves-a-stray"), f"--amadeus-runner-config=record={record}")
    assert run_conformance(*options, "-k", "RPC-10 or RPC-20").status == 0
    assert all(map(_ends_soon, record.read_text().split()))


@pytest.mark.skipif(sys.platform == "win32", reason="The Runner uses sh")
def test_runner_that_has_exited_gets_no_more_work_while_its_stdout_is_open(run_conformance, tmp_path):
    run = run_conformance(*puppet_options(tmp_path, "leaks-stdout", "asr"), "-k", "RPC-20 or ASR-01")
    assert run.ids("passed") == ["RPC-20", "ASR-01"], run.output


@pytest.mark.skipif(sys.platform != "linux", reason="It is found through /proc")
def test_stray_of_a_runner_that_died_at_once_is_reclaimed(tmp_path):
    code = "import subprocess; print(subprocess.Popen(['sleep', '60'], start_new_session=True).pid)"
    tree = ProcessTree([sys.executable, "-S", "-c", code], cwd=tmp_path, env=os.environ)
    with tree.stdin, tree.stdout, tree.stderr:
        stray = tree.stdout.readline()
        assert tree.wait(30) == 0
        tree.kill()
        assert _ends_soon(stray)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal that can be caught")
def test_terminated_run_reclaims_a_hung_runner(tmp_path):
    record = tmp_path / "record"
    record.touch()
    options = (*puppet_options(tmp_path, "hangs-with-a-stray"), f"--amadeus-runner-config=record={record}")
    command = [sys.executable, "-m", "pytest", "-p", "seraph_conformance", *options]
    variables = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    with subprocess.Popen(command, cwd=tmp_path, env=variables, stdout=subprocess.DEVNULL) as run:
        while not record.read_text() and run.poll() is None:
            time.sleep(0.02)
        run.terminate()
    assert run.returncode == pytest.ExitCode.INTERRUPTED
    assert all(map(_ends_soon, record.read_text().split()))


def _ends_soon(pid):
    """An orphan stays a zombie where nothing reaps orphans, as in many containers."""
    for _ in range(200):
        try:
            process = psutil.Process(int(pid))
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
            process.wait(0.05)
        except psutil.TimeoutExpired:
            continue
        except psutil.NoSuchProcess:
            return True
    return False
