"""The plugin beside pytest's own options and the user's own tests."""

import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

FIRST = "conformance/toy/approvals.py::test_APPR-01_risky_install_pauses"


def run_python(*arguments, cwd, root=None):
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": str(root or "")}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=300)


def test_node_ids_are_stable_and_collecting_writes_no_report(run_toy):
    run = run_toy("sound", "--collect-only", "-qq", "-v")
    assert (run.status, run.report) == (0, {})
    assert FIRST in run.output.splitlines()


@pytest.mark.parametrize(
    ("options", "passed"),
    [
        (["-k", "VAL"], ["VAL-01"]),
        (["-k", "APPR-03"], ["APPR-03"]),
        (["-k", "(APPR and not APPR-02)"], ["APPR-01", "APPR-03"]),
        (["--deselect", FIRST], ["APPR-02", "APPR-03", "VAL-01"]),
        (["--deselect", "conformance/toy/approvals.py"], ["VAL-01"]),
        (["-o", "python_functions=check_*", "-m", "conformance"], ["APPR-01", "APPR-02", "APPR-03", "VAL-01"]),
    ],
)
def test_selection(run_toy, options, passed):
    run = run_toy("sound", *options)
    assert (run.status, run.ids("passed")) == (0, passed)


def test_last_failed_reruns_ours_and_the_users(run_toy, tmp_path):
    (tmp_path / "test_mine_rerun.py").write_text("def test_bad(): assert 0\ndef test_good(): pass\n")
    assert "2 failed" in run_toy("must", ".", cwd=tmp_path).output
    run = run_toy("mended", ".", "--lf", cwd=tmp_path)
    assert run.ids("passed") == ["APPR-01"]
    assert "1 failed, 1 passed" in run.output


def test_the_users_tests_run_only_when_named_and_a_broken_one_hides_nothing(run_toy, tmp_path):
    (tmp_path / "test_broken.py").write_text("import no_such_module\n")
    assert run_toy("sound", cwd=tmp_path).status == 0
    run = run_toy("sound", "test_broken.py", cwd=tmp_path)
    assert (run.status, run.outcome("VAL-01")) == (1, "passed")


def test_the_users_tests_can_run_alone_and_show_exchanges(run_toy, tmp_path):
    (tmp_path / "test_mine_alone.py").write_text("def test_mine(toy): assert 'sound' in toy\n")
    alone = ("test_mine_alone.py", "-m", "not conformance")
    run = run_toy("sound", *alone, cwd=tmp_path, report=False)
    assert run.status == 0
    assert "1 passed" in run.output
    assert '> {"token": "***"}' in run_toy("odd", *alone, cwd=tmp_path, report=False).output


def test_junit_xml(run_toy, tmp_path):
    run_toy("hostile,should", f"--junitxml={tmp_path / 'junit.xml'}")
    cases = {case.get("name"): case for case in ElementTree.parse(tmp_path / "junit.xml").iter("testcase")}
    assert "APPR-01 (MUST) A risky install pauses." in cases["test_APPR-01_risky_install_pauses"].find("failure").text
    assert cases["test_APPR-02_pause_says_why"].find("skipped").get("message") == "SHOULD not met: Expected a reason."


@pytest.mark.parametrize(
    ("faults", "lines"),
    [
        ("must,should", ["Failed: APPR-01.", "Not conformant: 4 of 6 requirements checked.", "* POST /install"]),
        ("crash", [f"{FIRST} ended without a result.", "No verdict"]),
    ],
)
def test_xdist(tmp_path, pytestconfig, faults, lines):
    plugins = ["-p", "xdist", "-p", "tests.conformance.core.toy.plugin"]
    run = run_python("-m", "pytest", *plugins, "-n2", f"--toy={faults}", cwd=tmp_path, root=pytestconfig.rootpath)
    assert run.returncode == 1
    assert [line for line in lines if line not in run.stdout] == []


def test_without_a_target_there_are_fixtures_one_line_and_nothing_heavy(tmp_path):
    (tmp_path / "conftest.py").write_text("pytest_plugins = ['seraph_conformance']\n")
    (tmp_path / "test_mine.py").write_text(
        "import sys\n"
        "def test_mine(evidence):\n"
        "    assert not {'pydantic', 'httpx', 'hypothesis', 'jinja2', 'fastapi', 'jsonschema'} & set(sys.modules)\n"
    )
    run = run_python("-m", "pytest", "-q", "-p", "seraph_conformance", cwd=tmp_path)
    progress, hint, total = run.stdout.splitlines()[-3:]
    assert (run.returncode, progress[:2], total[:11]) == (0, ". ", "1 passed in"), run.stdout
    assert hint.startswith("seraph_conformance: no target")


@pytest.mark.parametrize(
    ("module", "arguments", "status"),
    [("pytest", ["-p", "seraph_conformance"], 4), ("seraph_conformance", ["serve"], 2)],
)
def test_without_the_extra_it_says_what_to_install(tmp_path, module, arguments, status):
    script = f"import runpy, sys; sys.modules['httpx'] = None; runpy.run_module('{module}', run_name='__main__')"
    run = run_python("-c", script, *arguments, cwd=tmp_path)
    assert run.returncode == status
    assert '(missing: httpx). Install it with: pip install "seraph-kit[conformance]"' in run.stderr
    assert "Traceback" not in run.stderr


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("sound", ["--conformance-report=out.txt"], "must end in .json, .html or .md"),
        ("sound", ["--conformance-report=file/out.md"], "file is not a folder"),
        ("sound", ["--conformance-report=folder.json"], "it is a folder"),
        ("sound", ["--conformance-report=a.json", "--conformance-baseline=a.json"], "would overwrite the baseline"),
        ("sound", ["--conformance-baseline=absent.json"], "cannot read the baseline"),
        (None, [], "--conformance-report needs a target: name one with --toy=WORDS"),
    ],
)
def test_bad_options_are_refused_before_the_run(run_toy, tmp_path, target, options, message):
    (tmp_path / "file").touch()
    (tmp_path / "folder.json").mkdir()
    run = run_toy(target, *options, cwd=tmp_path)
    assert run.status == 4
    assert message in run.output
    assert "collected" not in run.output


def test_a_report_that_cannot_be_written_after_all_fails_the_run(run_toy, tmp_path):
    class Obstacle:
        def pytest_collection_finish(self):
            (tmp_path / "out").touch()

    run = run_toy("sound", "--conformance-report=out/report.md", cwd=tmp_path, plugins=[Obstacle()])
    assert (run.status, run.outcome("VAL-01")) == (1, "passed")
    assert "Could not write" in run.output


def test_a_run_that_does_not_name_the_plugin_is_untouched(pytester):
    pytester.makepyfile("import sys\ndef test_mine(): assert 'seraph_conformance' not in sys.modules")
    result = pytester.runpytest_subprocess("-q", timeout=300)
    result.assert_outcomes(passed=1)
    result.stdout.no_fnmatch_line("*conformance*")


def test_without_a_target_nothing_is_collected(run_conformance):
    run = run_conformance(report=False)
    assert run.status == pytest.ExitCode.NO_TESTS_COLLECTED
    assert "name one with --seraph-host=URL or " in run.output
