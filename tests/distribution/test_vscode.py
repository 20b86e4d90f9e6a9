"""The VS Code extension: its manifest, how it finds the program, and the VSIX that it is built into."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from seraph_validator import dialects, settings
from seraph_validator.version import __version__
from tests.validator.packages import write_files

ROOT = Path(__file__).resolve().parents[2]
EXTENSION = ROOT / "editors/vscode"
needs_node = pytest.mark.skipif(not shutil.which("node") or os.name != "posix", reason="needs Node.js and a shell")


def call(function, *arguments):
    """The result of one of program.js's functions."""
    script = """
        const [name, given] = JSON.parse(process.argv[1]);
        Promise.resolve(require("./program")[name](...given)).then((result) => console.log(JSON.stringify([result])));
    """
    command = ["node", "-e", script, json.dumps([function, arguments], default=str)]
    return json.loads(subprocess.run(command, cwd=EXTENSION, capture_output=True, check=True, timeout=120).stdout)[0]


def programs(root, scripts):
    write_files(root, scripts)
    for name in scripts:
        (root / name).chmod(0o755)


def test_the_manifest_follows_the_kit():
    manifest = json.loads((EXTENSION / "package.json").read_bytes())
    assert manifest["version"] == __version__
    # VS Code gives up a search after a few seconds. It finds a plain name without one.
    signs = [*(f"**/{name}" for name in dialects.manifest_names()), settings.OWN_FILE]
    assert manifest["activationEvents"] == [f"workspaceContains:{sign}" for sign in signs]
    assert manifest["capabilities"]["untrustedWorkspaces"]["supported"] is False
    assert (EXTENSION / "LICENSE").read_bytes() == (ROOT / "LICENSE").read_bytes()


def test_the_lock_file_names_no_registry():
    packages = json.loads((EXTENSION / "package-lock.json").read_bytes())["packages"]
    assert [
        name for name, entry in packages.items() if name and ("resolved" in entry or "integrity" not in entry)
    ] == []


@needs_node
@pytest.mark.parametrize(
    ("platform", "setting", "present", "found"),
    [
        ("linux", "", ["work/.venv/bin/seraph-kit", "bin/seraph-kit"], True),
        ("linux", "", ["bin/seraph-kit", "work/seraph-kit"], True),
        ("linux", "", ["work/seraph-kit", "work/.venv/bin/seraph-kit/a-folder"], False),
        ("linux", "seraph-kit", ["bin/seraph-kit", "work/.venv/bin/seraph-kit"], True),
        ("linux", "my tools/kit", ["work/my tools/kit", "bin/seraph-kit"], True),
        ("linux", "{root}/other/kit", ["other/kit", "bin/seraph-kit"], True),
        ("linux", "absent", ["bin/seraph-kit"], False),
        ("win32", "", ["work/.venv/Scripts/seraph-kit.exe", "bin/seraph-kit.exe"], True),
        ("win32", "", ["bin/seraph-kit.exe", "work/.venv/bin/seraph-kit"], True),
    ],
)
def test_the_program_is_found(tmp_path, platform, setting, present, found):
    """Where one is found, it is the first of those that are present."""
    programs(tmp_path, dict.fromkeys(present, ""))
    path = (";" if platform == "win32" else ":").join([".", "", str(tmp_path / "bin")])
    system = {"platform": platform, "env": {"PATH": path}}
    result = call("findProgram", setting.format(root=tmp_path), [tmp_path / "work"], system)
    assert result == (str(tmp_path / present[0]) if found else None)


@needs_node
@pytest.mark.parametrize("has_extra", [True, False])
def test_the_program_says_what_to_install_if_it_cannot_serve(tmp_path, has_extra):
    without_extra = "" if has_extra else "sys.modules['pygls'] = None; "
    code = f"import sys; {without_extra}from seraph_validator.cli import run; run()"
    programs(tmp_path, {"kit": f'#!/bin/sh\nexec "{sys.executable}" -c "{code}" "$@"'})
    reason = call("whyNoServer", tmp_path / "kit")
    assert reason is None if has_extra else 'pip install ".[lsp]"' in reason


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_the_vsix_holds_the_extension_and_what_it_requires(tmp_path):
    copy = shutil.copytree(EXTENSION, tmp_path / "source", ignore=shutil.ignore_patterns("node_modules", "*.vsix"))
    for command in (["ci", "--no-audit", "--no-fund"], ["run", "package"]):
        run = subprocess.run([shutil.which("npm"), *command], cwd=copy, capture_output=True, text=True, timeout=600)
        assert run.returncode == 0, run.stdout + run.stderr
    with zipfile.ZipFile(copy / f"seraph-kit-{__version__}.vsix") as vsix:
        vsix.extractall(tmp_path)
    built = tmp_path / "extension"
    scripts = {file.name for file in EXTENSION.glob("*.js")}
    assert set(os.listdir(built)) == {*scripts, "LICENSE.txt", "node_modules", "package.json", "readme.md"}
    locked = json.loads((EXTENSION / "package-lock.json").read_bytes())["packages"]
    shipped = {name for name in locked if name and (built / name / "package.json").is_file()}
    assert shipped == {name for name, entry in locked.items() if name and not entry.get("dev")}

    # VS Code supplies this module. Loading needs only classes to extend.
    write_files(built, {"node_modules/vscode.js": "module.exports = new Proxy({}, { get: () => class {} });"})
    script = "console.log(Object.keys(require('.')).join())"
    loaded = subprocess.run(["node", "-e", script], cwd=built, capture_output=True, text=True, timeout=120)
    assert loaded.stdout == "activate,deactivate\n", loaded.stderr
