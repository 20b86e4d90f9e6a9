"""Static checks of the Action and the workflows."""

import os
import shutil
import subprocess
import sysconfig

import pytest
import yaml


@pytest.mark.parametrize("command", ["actionlint", "zizmor --offline --strict-collection action.yml .github"])
def test_the_linters_pass(command, pytestconfig):
    name, *arguments = command.split()
    program = shutil.which(name, path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))
    if not program:
        pytest.skip(f"{name} is not on PATH")
    root = pytestconfig.rootpath
    arguments = arguments or sorted(root.glob(".github/workflows/*.yml"))
    run = subprocess.run([program, *arguments], cwd=root, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stdout + run.stderr


def test_inputs_never_reach_a_script_as_text_and_all_are_documented(pytestconfig):
    action = yaml.safe_load((pytestconfig.rootpath / "action.yml").read_bytes())
    assert [step["id"] for step in action["runs"]["steps"] if "${{" in step.get("run", "")] == []
    page = (pytestconfig.rootpath / "docs/ci.md").read_text("utf-8")
    assert [name for name in (*action["inputs"], *action["outputs"]) if f"| `{name}` |" not in page] == []
