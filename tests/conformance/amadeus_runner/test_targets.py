"""Naming a package, choosing its Runner, and giving it values."""

import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from seraph_conformance.amadeus_protocol.launch import PrivateEnvironment
from seraph_conformance.amadeus_protocol.package import RunnerManifest
from seraph_conformance.amadeus_runner import reference
from seraph_conformance.amadeus_runner.target.launcher import parse_command
from seraph_conformance.amadeus_runner.target.resolve import most_remote_calls
from seraph_conformance.core.command_lines import join_command
from tests.conformance.amadeus_runner.packages import EXAMPLES, puppet_options, write_package
from tests.validator.packages import amadeus_package, write_files

BEEP = EXAMPLES / "beep-tts"
SECRET = "hunter2 \\ or so"
# Like the Amadeus SDK, it keeps the cause of a failed start to itself.
SECRETIVE_SDK = {
    "amadeus_extension/__init__.py": "",
    "amadeus_extension/runner.py": """\
import json
print(json.dumps({"jsonrpc": "2.0", "id": json.loads(input())["id"], "error": {"code": -32010, "message": "failed"}}))
""",
}


def beep_wheel(folder, requires="", extra_files=()):
    wheel = folder / "beep_tts-1.0.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for file in (BEEP / "src/beep_tts").glob("*.*"):
            archive.write(file, f"beep_tts/{file.name}")
        archive.writestr("beep_tts-1.0.0.dist-info/METADATA", f"Name: beep-tts\nVersion: 1.0.0\n{requires}")
        for name, text in extra_files:
            archive.writestr(name, text)
    return wheel


def target(run):
    return run.report["suites"][0]["target"]


def only_problem(run):
    assert run.status == 1
    assert not run.ids("passed")
    (id,) = run.ids("failed") + run.ids("error")
    return run.requirements[id]["checks"][0]["detail"]


@pytest.mark.parametrize("form", ["folder", "manifest", "renamed folder", "wheel"])
def test_package_forms(form, run_conformance, tmp_path):
    package = {
        "folder": lambda: BEEP / "src/beep_tts",
        "manifest": lambda: BEEP / "src/beep_tts/amadeus-extension.json",
        "renamed folder": lambda: shutil.copytree(BEEP / "src/beep_tts", tmp_path / "my voice"),
        "wheel": lambda: beep_wheel(tmp_path, extra_files=[("../escaped.py", "")]),
    }[form]()
    run = run_conformance(f"--amadeus-runner={package}", "-k", "TTS-09")
    assert run.outcome("TTS-09") == "passed", run.output


def test_package_that_needs_the_sdk_is_not_given_a_substitute(run_conformance, tmp_path):
    wheel = beep_wheel(tmp_path, "Requires-Dist: Amadeus_Extension.SDK>=0.1\n")
    assert "depends on amadeus-extension-sdk" in only_problem(run_conformance(f"--amadeus-runner={wheel}"))
    run = run_conformance(f"--amadeus-runner={wheel}", "--amadeus-runner-sdk=reference", "-k", "RPC-07")
    assert run.status == 0


def test_source_project_that_needs_the_sdk(run_conformance, tmp_path):
    project = shutil.copytree(BEEP, tmp_path / "beep")
    settings = project / "pyproject.toml"
    settings.write_text(
        settings.read_text().replace("license =", 'dependencies = ["amadeus-extension-sdk"]\nlicense =')
    )
    assert "--amadeus-runner-sdk" in only_problem(run_conformance(f"--amadeus-runner={project}"))


def test_sdk_of_the_interpreter_wins(run_conformance, tmp_path):
    environment = PrivateEnvironment.create(tmp_path / "environment")
    write_files(environment.site_packages, SECRETIVE_SDK)
    run = run_conformance(f"--amadeus-runner={BEEP}", f"--amadeus-runner-python={environment.python}")
    assert "on the SDK installed at" in target(run)
    assert "-32010 (failed)" in only_problem(run)


def test_sdk_of_the_package_wins(run_conformance, tmp_path):
    files = [
        (f"amadeus_extension/{file.name}", file.read_text()) for file in Path(reference.__file__).parent.glob("*.py")
    ]
    run = run_conformance(f"--amadeus-runner={beep_wheel(tmp_path, extra_files=files)}", "-k", "RPC-07")
    assert run.status == 0
    assert "the package's own `amadeus_extension`" in target(run)


@pytest.mark.parametrize("sdk", ["reference", "secretive"])
def test_failed_import_is_one_failure_with_its_traceback(sdk, run_conformance, tmp_path):
    package = write_package(tmp_path, code="import no_such_dependency\n")
    sdk = sdk if sdk == "reference" else write_files(tmp_path / "sdk", SECRETIVE_SDK)
    run = run_conformance(f"--amadeus-runner={package}", f"--amadeus-runner-sdk={sdk}")
    assert "No module named 'no_such_dependency'" in only_problem(run)
    assert '__init__.py", line 1' in run.output


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--amadeus-runner=absent"], "does not exist"),
        (["--amadeus-runner=skills"], "has no Runner"),
        (["--amadeus-runner=puppet"], "required setting `voice`"),
        ([f"--amadeus-runner={BEEP}", "--amadeus-runner-command=./absent"], "cannot be run"),
        ([f"--amadeus-runner={BEEP}", "--amadeus-runner-python=absent"], "cannot be run"),
        ([f"--amadeus-runner={BEEP}", "--amadeus-runner-sdk=skills"], "neither a wheel nor"),
    ],
)
def test_unavailable_target(options, words, run_conformance, tmp_path):
    amadeus_package(tmp_path / "skills")
    write_package(tmp_path, config={"voice": {"type": "string", "title": "Voice", "required": True}})
    assert words in only_problem(run_conformance(*options, cwd=tmp_path))


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("config=pitch=high", "must be a whole number"),
        (f"secret={SECRET}", "takes KEY=VALUE"),
        (f"secret=pitch={SECRET}", "is not a secret"),
        ("secret-env=api_key=NO_SUCH_VARIABLE", "is not set"),
        ("timeout=nan", "a number above 0"),
        ("endpoint=pitch", "key of a `url`"),
        ("command= ", "cannot be read"),
        pytest.param(
            "command='unclosed",
            "cannot be read",
            marks=pytest.mark.skipif(os.name != "posix", reason="on Windows a quote need not be closed"),
        ),
    ],
)
def test_wrong_option(option, words, run_conformance, tmp_path):
    run = run_conformance(f"--amadeus-runner={write_package(tmp_path)}", f"--amadeus-runner-{option}")
    assert run.status == pytest.ExitCode.USAGE_ERROR
    assert words in run.output
    assert "hunter2" not in run.output


def test_command_needs_a_package(run_conformance):
    assert "needs the package" in run_conformance("--amadeus-runner-command=node x.js", report=False).output


def test_failure_shows_the_transcript_without_secret_or_audio(run_conformance, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", SECRET)
    options = (*puppet_options(tmp_path, "RPC-21-in-data"), "--amadeus-runner-secret-env=api_key=MY_KEY")
    run = run_conformance(*options, "-k", "RPC-21")
    assert '"sent": {"api_key": "***"}' in run.output
    assert "more)" in run.output
    assert "hunter2" not in run.output + json.dumps(run.report)


def test_runner_sees_only_allowed_variables_and_a_copy_of_the_seed(run_conformance, tmp_path, monkeypatch):
    monkeypatch.setenv("HOST_TOKEN", "private")
    seed = write_files(tmp_path / "seed", {"note.txt": "sown"})
    code = """import os
note = open("note.txt").read()
os.remove("note.txt")
raise OSError(note, "HOST_TOKEN" in os.environ)
"""
    run = run_conformance(f"--amadeus-runner={write_package(tmp_path, code=code)}", f"--amadeus-runner-data={seed}")
    assert "[Errno sown] False" in only_problem(run)
    assert (seed / "note.txt").exists()


def test_remote_backend_gets_no_more_than_announced_and_nothing_long(run_conformance, tmp_path):
    record = tmp_path / "record"
    options = puppet_options(tmp_path, "records-work", "tts asr", deployment="remote")
    run = run_conformance(*options, f"--amadeus-runner-config=record={record}", "--conformance-strict")
    assert run.status == 0, run.output
    announced = most_remote_calls(RunnerManifest(json.loads((tmp_path / "puppet/amadeus-extension.json").read_bytes())))
    assert f"up to {announced} requests go to a remote backend" in target(run)
    calls = [line.split() for line in record.read_text().splitlines()]
    assert announced / 2 < len(calls) <= announced
    assert all(int(size) <= (300 if method == "tts.synthesize" else 500_000) for method, size in calls)
    assert all("--amadeus-runner-long" in run.requirements[id]["reason"] for id in ("TTS-08", "ASR-04"))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("node runner.js tts", "node HERE/runner.js tts"),
        ("./start --model=tts/voice.bin absent.txt", "HERE/start --model=HERE/tts/voice.bin absent.txt"),
        ("sh start .", "sh HERE/start HERE"),
        ("python -m tts", "python -m tts"),
        ('sh -c "exec node runner.js 2>log; echo tts"', "sh -c exec node HERE/runner.js 2>log; echo tts"),
    ],
)
def test_relative_paths_in_a_command(typed, meant, tmp_path):
    write_files(tmp_path, {"runner.js": "", "start": "", "tts/voice.bin": ""})
    command = parse_command(typed, tmp_path)
    # In a shell's script, a path with backslashes is quoted.
    words = " ".join(command.words).replace(os.sep, "/").replace("'", "")
    assert words == meant.replace("HERE", tmp_path.as_posix())
    assert command.variables == ({"PYTHONPATH": str(tmp_path)} if "-m" in command.words else {})


def test_write_beside_the_users_own_script_is_seen_but_a_log_of_the_run_is_not(run_conformance, tmp_path):
    package, command = puppet_options(tmp_path)
    with (tmp_path / "puppet/pytest.log").open("w") as log:

        class Logger:
            def pytest_runtest_call(self):
                print("running", file=log, flush=True)

        assert run_conformance(package, command, "-k", "RPC-35", plugins=[Logger()]).outcome("RPC-35") == "passed"
    script = f"import subprocess, sys; open({str(tmp_path / 'puppet/state')!a}, 'w'); subprocess.run(sys.argv[1:])"
    (tmp_path / "start.py").write_text(script)
    start = join_command([sys.executable, "-S", str(tmp_path / "start.py")])
    run = run_conformance(package, command.replace("=", f"={start} ", 1), "-k", "RPC-35")
    assert "`state` in the package's folder" in run.requirements["RPC-35"]["reason"]
