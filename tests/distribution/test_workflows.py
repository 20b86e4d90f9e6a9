"""Checks of the Action, of our workflows, and of the one that `init` writes."""

import os
import shutil
import subprocess
import sysconfig

import pytest
import yaml

from tests.distribution.changes import ADD_TOOL, NOTES
from tests.distribution.repositories import Repository
from tests.validator.ci.packages import SOUND
from tests.validator.packages import write_files


def lint(command, root):
    name, *arguments = command.split()
    program = shutil.which(name, path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))
    if not program:
        pytest.skip(f"{name} is not on PATH")
    arguments = arguments or sorted(root.glob(".github/workflows/*.yml"))
    run = subprocess.run([program, *arguments], cwd=root, capture_output=True, text=True, timeout=300)
    return run.returncode, run.stdout + run.stderr


@pytest.mark.parametrize("command", ["actionlint", "zizmor --offline --strict-collection action.yml .github"])
def test_the_linters_pass(command, pytestconfig):
    status, output = lint(command, pytestconfig.rootpath)
    assert status == 0, output


@pytest.mark.parametrize(
    "command",
    [
        "actionlint",
        "zizmor --offline --strict-collection .github",
        "pre-commit validate-config .pre-commit-config.yaml",
    ],
)
def test_the_linters_pass_on_what_init_writes(command, kit, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    kit("init", "--action", f"acme/kit@{'0f' * 20}")
    status, output = lint(command, tmp_path)
    assert status == 0, output


def test_the_workflow_that_init_writes_passes_its_own_arrival_and_stops_an_escalation(job, kit, tmp_path):
    project = Repository(tmp_path / "project")
    write_files(project.root / NOTES, SOUND)
    project.commit()
    kit("init", "project")
    workflow = yaml.safe_load((project.root / ".github/workflows/seraph-kit.yml").read_bytes())
    inputs = {name: str(value).lower() for name, value in workflow["jobs"]["validate"]["steps"][-1]["with"].items()}
    project.commit()
    arrival = job.run(project.root, base_ref="HEAD^", **inputs)
    assert arrival.status == 0, arrival.log
    ADD_TOOL(project.root)
    project.commit()
    assert job.run(project.root, base_ref="HEAD^", **inputs).outputs["escalations"] == "1"


def test_inputs_never_reach_a_script_as_text_and_all_are_documented(pytestconfig):
    action = yaml.safe_load((pytestconfig.rootpath / "action.yml").read_bytes())
    assert [step["id"] for step in action["runs"]["steps"] if "${{" in step.get("run", "")] == []
    page = (pytestconfig.rootpath / "docs/ci.md").read_text("utf-8")
    assert [name for name in (*action["inputs"], *action["outputs"]) if f"| `{name}` |" not in page] == []
