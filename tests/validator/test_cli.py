import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import jsonschema
import psutil
import pytest

import seraph_schema
from seraph_validator.cli import main
from tests.validator.packages import SKILL, amadeus_package, seraph_package

ROOT = Path(__file__).resolve().parents[2]
KIT = [sys.executable, "-m", "seraph_validator"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, pipes and terminals")


@pytest.fixture
def kit(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)

    def run(*words):
        try:
            status = main(words)
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def tree(root, count):
    for n in range(count):
        manifest = f"id: acme.p{n}\n" + "permisions: {}\n" * (n % 7 == 0)
        seraph_package(
            root / f"p{n:03}", {"manifest.yaml": manifest, "skills/notes.md": SKILL.replace("notes", f"s{n // 2}")}
        )
    return root


def test_a_finding_reads_like_a_compilers(kit, tmp_path):
    seraph_package(tmp_path / "notes", {"manifest.yaml": 'publisher: {name: "名前", homepgae: x}\n'})
    assert kit("validate", "notes/") == (
        1,
        "error[unknown-key]: unknown key `homepgae` in `publisher`\n"
        "  --> notes/manifest.yaml:10:25\n"
        "   |\n"
        '10 | publisher: {name: "名前", homepgae: x}\n'
        "   |                           ^^^^^^^^\n"
        "   = help: did you mean `homepage`?\n"
        "\n"
        "FAIL  notes  (acme.notes 1.0.0)\n"
        "\n"
        "1 package checked, 1 failed: 1 error.\n"
        "`seraph-kit validate --fix` can mend 1 finding.\n",
        "",
    )


def test_a_value_that_yaml_spoilt_is_one_error_that_names_the_cause(kit, tmp_path):
    seraph_package(tmp_path, {"manifest.yaml": "version: \u201c1.0\u201d\n"})
    (finding,) = json.loads(kit("validate", "--format=json")[1])["packages"][0]["findings"]
    assert (finding["rule"], finding["severity"], finding["upstream_code"]) == ("misread-text", "error", "manifest")


def test_json_follows_its_schema_and_names_each_target(kit, tmp_path):
    seraph_package(tmp_path / "a", {"manifest.yaml": "permisions: {}\n"})
    amadeus_package(tmp_path / "b")
    status, out, _ = kit("validate", "./a/", "--format", "json", "b", "absent")
    report = json.loads(out)
    jsonschema.validate(report, seraph_schema.load("kit/report"))
    entries = [
        (package["target"], package["path"], package["dialect"], package["ok"]) for package in report["packages"]
    ]
    assert status == 1
    assert entries == [("./a/", "a", "seraph", False), ("b", "b", "amadeus", True), ("absent", "absent", None, False)]
    (finding,) = report["packages"][0]["findings"]
    assert [finding[key] for key in ("file", "line", "column", "pointer", "upstream_code")] == [
        *("a/manifest.yaml", 12, 1, "/permisions", "manifest")
    ]


def test_warnings_fail_only_when_strict(kit, tmp_path):
    seraph_package(tmp_path, {"skills/notes.md": SKILL.replace("description:", "enabeld: true\ndescription:")})
    assert (kit("validate")[0], kit("validate", "--strict")[0]) == (0, 1)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ((), "usage"),
        (("validte",), "did you mean `validate`?"),
        (("validate", "--profile", "loose"), "invalid choice"),
        (("validate", "--seraph-version", "newest"), "not a Seraph version"),
        (("validate", "--jobs", "0"), "1 or more"),
        (("explain", "unknown-keys"), "did you mean `unknown-key`?"),
        (("schema", "manifest-v"), "`amadeus/manifest-v1` or `seraph/manifest-v2`"),
    ],
)
def test_wrong_usage_exits_2(kit, words, said):
    status, out, err = kit(*words)
    assert (status, out) == (2, "")
    assert said in err


def test_explain_and_schema(kit):
    assert "permisions:" in kit("explain", "unknown-key")[1]
    assert "yaml-syntax" in kit("explain")[1]
    assert all(name in kit("schema")[1] for name in seraph_schema.names())
    assert json.loads(kit("schema", "seraph-manifest")[1]) == seraph_schema.load("seraph/manifest")


def test_colour_yields_to_no_color(kit, tmp_path, monkeypatch):
    seraph_package(tmp_path)
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[" in kit("validate")[1]
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in kit("validate")[1]


def test_text_from_a_package_cannot_drive_a_terminal_or_a_runner(kit, tmp_path):
    seraph_package(tmp_path, {"manifest.yaml": '"\\e[2J\\n::error::x ##[error]y \u202e": 1\nid: "a\\e[1m"\n'})
    _, out, _ = kit("validate")
    assert all(line.isprintable() and not line.lstrip().startswith("::") for line in out.splitlines())
    assert "##[" not in out


def test_a_long_line_is_clipped_around_the_finding(kit, tmp_path):
    seraph_package(tmp_path, {"manifest.yaml": f"publisher: {{name: {'x' * 5000}, other: 1, support: {'y' * 5000}}}\n"})
    _, out, _ = kit("validate")
    source, carets = out.splitlines()[3:5]
    assert len(source) < 130
    assert source[carets.index("^") :].startswith("other")


def test_every_core_gives_the_same_output_in_the_same_order(tmp_path):
    tree(tmp_path, 60)
    alone, shared = (subprocess.run([*KIT, "validate", f"--jobs={n}", tmp_path], capture_output=True) for n in (1, 3))
    assert b"60 packages checked" in alone.stdout
    assert (shared.returncode, shared.stdout, shared.stderr) == (1, alone.stdout, b"")


def test_a_clean_run_imports_nothing_heavy(tmp_path):
    seraph_package(tmp_path)
    script = "import sys; from seraph_validator.cli import main; main(['validate']); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path
    ).stdout.split()
    assert "seraph_validator.dialects.seraph.dialect" in modules
    heavy = {
        "jsonschema",
        "pydantic",
        "packaging",
        "tqdm",
        "multiprocessing",
        "difflib",
        "pathlib",
        "shutil",
        "seraph_validator.dialects.amadeus",
    }
    assert heavy.intersection(modules) == set()


def test_the_script_in_tools_is_the_same_command(tmp_path):
    seraph_package(tmp_path, {"manifest.yaml": "version: 1.10\n"})
    commands = [[*KIT, "validate"], [sys.executable, ROOT / "tools/validate_manifest.py"]]
    module, script = (subprocess.run([*command, tmp_path], capture_output=True) for command in commands)
    assert (script.returncode, script.stdout) == (1, module.stdout)


def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    run = subprocess.run([*KIT, "explain"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (run.returncode, run.stderr) == (141, b"")


SLOW_RUN = """
import signal, sys, time
from seraph_validator import cli, pipeline

# A shell's background job starts with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)

def slowly(location, options, describe, check_package=pipeline.check_package):
    time.sleep(float(sys.argv[1]))
    return check_package(location, options)

pipeline.check_package = slowly
cli.run(lambda: cli.main(["validate", *sys.argv[2:]]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="workers must inherit the slowed check")
@pytest.mark.parametrize(("how", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM)])
def test_an_interrupted_run_leaves_no_worker(tmp_path, how, status):
    command = [sys.executable, "-c", SLOW_RUN, "0.5", "--jobs=2", tree(tmp_path, 60)]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while len(workers := process.children()) < 2:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(how)
        # The pipes close only when every worker that holds them has gone.
        assert process.communicate(timeout=60) == (b"", b"")
    assert process.returncode == status
    assert len(workers) == 2


@posix_only
@pytest.mark.parametrize(("ci", "shown"), [("", True), ("true", False)])
def test_a_long_run_shows_progress_on_a_terminal_but_not_in_ci(tmp_path, ci, shown):
    import fcntl
    import pty
    import struct
    import termios

    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    command = [sys.executable, "-c", SLOW_RUN, "0.03", "--jobs=1", tree(tmp_path, 50)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env={**os.environ, "CI": ci}) as process:
        os.close(terminal)
        seen = b""
        try:
            while chunk := os.read(screen, 4096):
                seen += chunk
        except OSError:
            pass
    os.close(screen)
    assert process.returncode == 1
    assert (b"Checking" in seen) == shown


@pytest.mark.parametrize("command", [["validate"], []])
def test_a_name_that_looks_like_an_option_is_shown_as_text(kit, command):
    status, _, errors = kit(*command, "--a\x1b[2J\n##[error]")
    assert status == 2
    assert errors.endswith("--a\\u001b[2J\\n##\\[error]\n")


def test_a_diff_gives_a_ci_runner_no_command(kit, tmp_path):
    skill = "---\nname: notes\ndescription: Use when: asked\n---\n  ::error file=a::forged\n::: note ::\n"
    seraph_package(tmp_path, {"skills/notes.md": skill})
    assert kit("validate", "--diff")[1].endswith("   :\\:error file=a::forged\n ::: note ::\n")
