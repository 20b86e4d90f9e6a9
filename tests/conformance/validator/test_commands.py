"""Real commands: how their ends are read, and how bad options are refused."""

import os
import sys

import psutil
import pytest

from seraph_conformance.core.command_lines import join_command
from seraph_conformance.validator.answers import Answer

needs_signals = pytest.mark.skipif(os.name != "posix", reason="Windows ends no process by a signal")
needs_posix_quotes = pytest.mark.skipif(os.name != "posix", reason="on Windows a quote need not be closed")

PYTHON = f"--validator-command={join_command([sys.executable])}"
HAS_ID = "os.path.isfile(file := sys.argv[1] + '/manifest.yaml') and any(s[:3] == b'id:' for s in open(file, 'rb'))"
WAITS_FOR_A_CHILD = """
import subprocess
child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
open("pid", "w").write(str(child.pid))
child.wait()
"""


@pytest.fixture
def run_script(run_conformance, tmp_path):
    def run(script, *options, tail="", **settings):
        (file := tmp_path / "my validator.py").write_text(f"import os, sys\n{script}")
        command = join_command([sys.executable, "-S", str(file)])
        return run_conformance(f"--validator-command={command} {tail}", *options, **settings)

    return run


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("pass", "Expected it to refuse `manifest-id-missing`, but it accepted it."),
        ("sys.exit(1)", "Expected it to accept `manifest-minimal`, but it refused it."),
        ("sys.exit(127)", "but it ended with status 127, which is not a refusal"),
        pytest.param(f"{HAS_ID} or os.kill(os.getpid(), 9)", "but it was killed by signal 9.", marks=needs_signals),
        (f"{HAS_ID} or 1 / 0", "but it crashed with a stack trace."),
    ],
)
def test_a_validator_that_tells_nothing_apart_fails_once_and_passes_nothing(run_script, script, reason):
    run = run_script(script, "--validator-dialect=seraph")
    assert (run.status, run.ids("failed"), run.ids("passed")) == (1, ["SVEC-01"], [])
    assert reason in run.requirements["SVEC-01"]["reason"]


def test_the_time_limit_ends_its_children_too(run_script, tmp_path):
    options = ("--validator-dialect=seraph", "--validator-timeout=4", "-k", "SVEC-01")
    run = run_script(WAITS_FOR_A_CHILD, *options, cwd=tmp_path)
    assert "did not end within the time limit" in run.requirements["SVEC-01"]["reason"]
    pid = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_placeholders_and_another_status_for_a_refusal(run_script):
    script = f"sys.argv[2:] == ['seraph@2026.6.30'] and {HAS_ID} or sys.exit(65)"
    options = ("--validator-refusal-status=65", "-k", "SVEC-01 or AVEC-01 or SVEC-30")
    run = run_script(script, *options, tail="{path} {dialect}@{release}")
    assert (run.status, run.ids("passed"), run.report["complete"]) == (0, ["SVEC-01"], False)
    assert "it accepts only Seraph packages" in run.requirements["AVEC-01"]["reason"]
    assert "judged by its exit status alone" in run.requirements["SVEC-30"]["reason"]


def test_a_named_dialect_is_never_skipped(run_script):
    run = run_script(
        f"{HAS_ID} or sys.exit(1)", "--validator-dialect=seraph", "--validator-dialect=amadeus", "-k", "control"
    )
    assert (run.status, run.ids("passed"), run.ids("failed")) == (1, ["SVEC-01"], ["AVEC-01"])


@pytest.mark.parametrize(
    ("stdout", "stderr", "refused"),
    [
        ("", "error: manifest.yaml is wrong\n  at line 3\n", True),
        ("", "error: no id\n    at manifest.yaml:3:1\n", True),
        ("", "TypeError: x\n    at main (/v/index.js:3:9)\n\nNode.js v22.1.0\n", False),
        ("", "TypeError: x\n    at main (file:///v/index.ts:3:9)\n", False),
        ("", 'Exception in thread "main" java.lang.NullPointerException\n', False),
        ("", "v.rb:2:in `f': x (RuntimeError)\n\tfrom v.rb:4:in `<main>'\n", False),
        ('{"ok": false, "results": [], "load_errors": []}', "Traceback (most recent call last):\n", True),
        ("p: ok\n", "Traceback (most recent call last):\n", False),
    ],
)
def test_status_1_is_a_refusal_unless_it_comes_with_a_stack_trace(stdout, stderr, refused):
    assert Answer((), 1, stdout, stderr, 0, True).refused == refused


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--validator-command=no-such-program x"], "'no-such-program' was not found"),
        (["--validator-command="], "is empty"),
        pytest.param(["--validator-command=sh 'x"], "cannot be split", marks=needs_posix_quotes),
        (["--validator-jobs=2"], "needs a validator to test"),
        ([PYTHON, "--validator-jobs=0"], "must be 1 or more"),
        ([PYTHON, "--validator-timeout=nan"], "above 0"),
        ([PYTHON, "--validator-refusal-status=0"], "must be 1 or more"),
        ([PYTHON, "--validator-seraph-release=1.0"], "no vectors for '1.0', only for "),
    ],
)
def test_bad_options(run_conformance, options, message):
    run = run_conformance(*options)
    assert run.status == 4
    assert message in run.output
