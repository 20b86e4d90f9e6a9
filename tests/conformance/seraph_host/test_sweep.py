"""Sweeping up after an interrupted run."""

import socket
import subprocess
import sys

import pytest

from seraph_conformance.seraph_host.sample_packages import UNREACHABLE_URL, PackageBuilder
from seraph_conformance.seraph_host.sweep import main
from tests.conformance.seraph_host.hosts import live_host

FIRST, SECOND = "kit-test-0a1b2c3d", "kit-test-ffffffff"


def abandon_run(host, prefix):
    packages = PackageBuilder(host.packages.root, host.packages.host_root, prefix)
    host.operator.install(packages.high_risk()).result()
    host.operator.install(packages.high_risk()).expect_pause()
    host.operator.add_mcp_server(packages.unique_name(), UNREACHABLE_URL).result()


def test_it_takes_the_suites_leftovers_and_nothing_else(tmp_path, capsys):
    with live_host(tmp_path) as host:
        abandon_run(host, "operator-own")
        abandon_run(host, "kit-test-20260101x")
        clean = host.listings()
        abandon_run(host, FIRST)
        after_first = host.listings()
        abandon_run(host, SECOND)
        after_second = host.listings()

        assert main([host.option, "--dry-run"]) == 0
        assert capsys.readouterr().out.count("would remove") == 6
        assert host.listings() == after_second

        assert main([host.option, f"--prefix={SECOND}"]) == 0
        assert host.listings() == after_first
        capsys.readouterr()

        assert main([host.option]) == 0
        assert capsys.readouterr().out.splitlines() == [
            f"removed package {FIRST}.p0001",
            f"removed MCP server {FIRST}-0003",
            f"removed pending approval for {FIRST}.p0002",
        ]
        assert host.listings() == clean

        assert main([host.option]) == 0
        assert capsys.readouterr().out == "nothing to sweep\n"


def test_it_says_what_stays(tmp_path, capsys):
    def refuse_removal(answer):
        if answer.method == "DELETE":
            answer.status, answer.body = 423, {"detail": "Locked."}

    with live_host(tmp_path, refuse_removal) as host:
        abandon_run(host, FIRST)
        assert main([host.option]) == 1
    assert f"the host would not remove package {FIRST}.p0001" in capsys.readouterr().out


def test_an_absent_host_is_a_plain_error(capsys):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        assert main([f"--seraph-host=http://127.0.0.1:{unlistening.getsockname()[1]}"]) == 1
    assert capsys.readouterr().err.startswith("error: GET /api/extensions had no answer")


def test_a_broad_prefix_is_refused(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["--seraph-host=http://host.invalid", "--prefix=k"])
    assert "expected a run's prefix" in capsys.readouterr().err


def test_a_run_that_is_terminated_needs_no_sweep(tmp_path):
    (tmp_path / "test_cancelled.py").write_text(
        "import signal\n"
        "def test_cancelled(seraph_host, seraph_packages):\n"
        "    seraph_host.install(seraph_packages.high_risk()).result()\n"
        "    signal.raise_signal(signal.SIGTERM)\n"
    )
    with live_host(tmp_path) as host:
        before = host.listings()
        options = ["-p", "seraph_conformance", host.option, "test_cancelled.py", "-m", "not conformance"]
        run = subprocess.run([sys.executable, "-m", "pytest", *options], cwd=tmp_path, capture_output=True)
        assert run.returncode == pytest.ExitCode.INTERRUPTED
        assert host.listings() == before
