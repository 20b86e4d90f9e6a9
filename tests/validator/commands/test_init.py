import os
import re
from pathlib import Path

import pytest
import yaml

from seraph_validator import settings
from seraph_validator.settings.reading import read
from tests.validator.commands.trees import snapshot
from tests.validator.packages import scaffold, write_files

ROOT = Path(__file__).resolve().parents[3]
WORKFLOW = Path(".github/workflows/seraph-kit.yml")
HOOKS = Path(".pre-commit-config.yaml")
ACTION = f"acme/kit@{'0f' * 20}"


def test_a_new_repository_gets_every_part_and_a_second_run_changes_nothing(kit, tmp_path):
    first = kit("init", "--action", ACTION)
    assert (first.status, first.out.count("Created"), "Replace" in first.out) == (0, 5, False)
    once = snapshot(tmp_path)
    assert kit("editor").out == "All is up to date.\n"
    second = kit("init")
    assert (second.out.count("Kept"), "To do" in second.out, snapshot(tmp_path)) == (5, False, once)


def test_the_command_that_it_suggests_makes_the_repository_pass(kit):
    [folder] = re.findall(r'seraph-kit new (\S+) --id acme.notes --name "Acme Notes"', kit("init", "shop").out)
    kit("new", folder, "--id", "acme.notes", "--name", "Acme Notes")
    assert kit("validate", "--strict", "--config", "shop/seraph-kit.toml", "shop").status == 0
    assert "no package" not in kit("init", "shop").out


def test_the_settings_are_sound_with_their_examples_switched_on(kit):
    kit("init")
    file = Path("seraph-kit.toml")
    assert Path(re.match(r"#:schema (.*)", file.read_text())[1]).is_file()
    assert read(str(file)) == {"version": 1}
    file.write_text(re.sub(r"(?m)^# (?=\[|\w+ = )", "", file.read_text()))
    assert read(str(file)).keys() == {"version", "paths", "exclude", "strict", "policy"}


def test_the_workflow_and_the_hook_agree_with_the_published_ones(kit):
    kit("init", "--action", ACTION)
    *_, step = yaml.safe_load(WORKFLOW.read_text())["jobs"]["validate"]["steps"]
    assert step["uses"] == ACTION
    assert step["with"].keys() <= yaml.safe_load((ROOT / "action.yml").read_bytes())["inputs"].keys()
    [hook] = yaml.safe_load(HOOKS.read_text())["repos"][0]["hooks"]
    [published] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
    assert {key for key in hook if hook[key] != published[key]} == {"language"}


def test_the_missing_address_is_asked_for_until_it_is_filled_in(kit):
    assert "Replace OWNER/seraph-kit@COMMIT with the GitHub repository" in kit("init").out
    assert f"Replace OWNER/seraph-kit@COMMIT with {ACTION}." in kit("init", "--action", ACTION).out
    WORKFLOW.write_text(WORKFLOW.read_text().replace("OWNER/seraph-kit@COMMIT", ACTION))
    assert "Replace" not in kit("init").out


def test_existing_files_stay_and_the_advice_for_them_works(kit, tmp_path):
    mine = {
        "seraph-kit.toml": "strict = true\n",
        WORKFLOW: "# fail-on-escalation: true\njobs:\n  a:\n    steps:\n",
        HOOKS: "# id: seraph-kit\nrepos:\n",
        ".vscode/settings.json": '{"a": 1}',
        ".seraph-kit/schemas/seraph/manifest.schema.json": "{}",
    }
    before = snapshot(write_files(tmp_path, mine))
    out = kit("init", "--action", ACTION).out
    assert before.items() <= snapshot(tmp_path).items()
    assert out.count("Run `seraph-kit editor`") == 2
    for file, lines in zip((WORKFLOW, HOOKS), re.findall(r":\n\n((?: {4}.*\n)+)", out), strict=True):
        file.write_text(mine[file] + lines)
        assert "seraph-kit" in str(yaml.safe_load(file.read_text())).replace(ACTION, "seraph-kit")
    kit("editor")
    assert "To do" not in kit("init").out


@pytest.mark.parametrize(("gate", "is_enough"), [("true", True), ("false", False), ("'false'", False)])
def test_a_gate_in_another_workflow_is_enough(kit, tmp_path, gate, is_enough):
    write_files(tmp_path, {".github/workflows/ci.yaml": f"with:\n  fail-on-escalation: {gate}\n"})
    kit("init")
    assert WORKFLOW.exists() != is_enough


@pytest.mark.parametrize(
    ("pyproject", "governs"), [("[tool.seraph-kit]\nstrict = true", "pyproject.toml"), ("[project]", "seraph-kit.toml")]
)
def test_settings_in_pyproject_are_not_shadowed(kit, tmp_path, pyproject, governs):
    write_files(tmp_path, {"pyproject.toml": pyproject})
    assert governs in kit("init").out
    assert os.path.basename(settings.find(tmp_path)) == governs


@pytest.mark.parametrize(
    ("files", "words", "said"),
    [
        ({}, ["--action", "acme/kit"], "must have the form"),
        ({}, ["--action", "acme/kit@v1\n      - run: id"], "must have the form"),
        ({}, [""], "is not a folder"),
        ({"notes": ""}, ["notes"], "is not a folder"),
        ({".git/HEAD": ""}, ["packs"], "is not its repository's root"),
        ({".vscode": ""}, [], "cannot be created"),
        ({"pyproject.toml": "[tool.seraph-kit"}, [], "pyproject.toml"),
    ],
)
def test_a_refusal_writes_nothing(kit, tmp_path, files, words, said):
    before = snapshot(write_files(tmp_path, files))
    run = kit("init", *words)
    assert (run.status, snapshot(tmp_path)) == (2, before)
    assert said in run.err


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_nothing_is_written_through_a_link(kit, tmp_path):
    write_files(tmp_path / "shop/packs/notes", scaffold("acme.notes", "Notes"))
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "shop/.github").symlink_to(tmp_path / "elsewhere")
    assert (kit("init", "shop").status, os.listdir("elsewhere")) == (2, [])


def test_settings_that_would_stop_every_check_are_pointed_out(kit, tmp_path):
    write_files(tmp_path, {"pyproject.toml": "[tool.seraph-kit]\nstrikt = true\n"})
    assert "did you mean `strict`?" in kit("init").out.partition("To do for pyproject.toml:")[2]


def test_a_folder_outside_git_is_pointed_out(kit):
    assert "`shop` is not a git repository yet" in kit("init", "shop").out
    Path("shop/.git").mkdir()
    assert "git repository" not in kit("init", "shop").out
