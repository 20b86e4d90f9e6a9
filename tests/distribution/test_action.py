"""The Action's steps, against temporary git repositories."""

import json
import re
import shutil
import sys

import pytest

from seraph_validator.action import runner
from tests.distribution.changes import edit
from tests.distribution.repositories import Repository
from tests.validator.ci.packages import BROKEN, DOUBTFUL, SOUND, renamed
from tests.validator.packages import amadeus_package, scaffold, write_files

GREEDY = SOUND | {"manifest.yaml": SOUND["manifest.yaml"].replace("1.0.0", "1.1.0") + "permissions: {network: true}\n"}


@pytest.fixture
def project(tmp_path):
    repository = Repository(tmp_path / "project")
    write_files(repository.root / "packs/demo", SOUND)
    repository.commit()
    return repository


def test_a_passing_tree(job, project):
    write_files(project.root, {"yaml.py": "raise SystemExit(9)"})
    run = job.run(project.root)
    assert (run.status, run.commands) == (0, []), run.log
    counts = {"packages": "1", "errors": "0", "warnings": "0", "escalations": "0"}
    assert run.outputs == {"ok": "true", "sarif-file": ""} | counts
    assert run.summary.startswith("## seraph-kit: validation passed\n\n1 package checked: no findings.")


def test_a_failing_tree_gives_annotations_summary_and_sarif_in_one_run(job, project):
    write_files(project.root / "packs/$(touch injected) é", renamed(BROKEN, "broken"))
    write_files(project.root / "packs/doubtful", renamed(DOUBTFUL, "doubtful"))
    paths = "$(touch injected) é\n\n  doubtful\n"
    run = job.run(project.root, working_directory="packs", paths=paths, sarif_file="out/kit.sarif")
    assert (run.status, run.outputs["ok"], run.outputs["errors"], run.outputs["warnings"]) == (1, "false", "1", "1")
    assert [command.partition(",")[0] for command in run.commands] == [
        "::error file=packs/$(touch injected) é/manifest.yaml",
        "::warning file=packs/doubtful/skills/notes.md",
    ]
    assert "12 | permisions: {}" in run.log
    assert "did you mean `permissions`?" in run.summary
    sarif = project.root / "packs/out/kit.sarif"
    assert run.outputs["sarif-file"] == str(sarif)
    assert len(json.loads(sarif.read_bytes())["runs"][0]["results"]) == 2
    assert not list(project.root.rglob("injected"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
@pytest.mark.parametrize("name", ["kit.sarif", "out/kit.sarif"])
def test_sarif_is_not_written_through_a_link(job, project, name):
    write_files(project.root, {"kept/kit.sarif": "mine"})
    (project.root / "kit.sarif").symlink_to("kept/kit.sarif")
    (project.root / "out").symlink_to("kept")
    run = job.run(project.root, sarif_file=name)
    assert (run.status, (project.root / "kept/kit.sarif").read_text()) == (2, "mine")


def test_inputs_beat_settings(job, project):
    write_files(project.root, {"seraph-kit.toml": "strict = true"})
    write_files(project.root / "packs/demo", DOUBTFUL)
    assert [job.run(project.root, strict=strict).status for strict in ("", "False")] == [1, 0]


def test_only_ten_of_a_level_are_annotated_and_a_package_gives_no_commands(job, project):
    keys = "".join(f'"::warning::forged ##[error]{number}": 1\n' for number in range(12))
    write_files(project.root / "packs/demo", {"manifest.yaml": SOUND["manifest.yaml"] + keys})
    run = job.run(project.root)
    assert [command[:13] for command in run.commands] == ["::error file="] * 10
    assert (run.log.count("error[unknown-key]"), run.summary.count("**error**")) == (12, 12)


@pytest.mark.parametrize(("fail", "status", "level"), [("true", 1, "error"), ("false", 0, "warning")])
def test_an_escalation_in_a_shallow_checkout(job, project, tmp_path, fail, status, level):
    project.git("switch", "--create", "change")
    write_files(project.root / "packs/demo", GREEDY)
    project.commit()
    project.git("clone", "--depth=1", project.root.as_uri(), tmp_path / "checkout")
    run = job.run(tmp_path / "checkout", base_ref="main", fail_on_escalation=fail)
    assert (run.status, run.outputs["escalations"], run.outputs["errors"]) == (status, "1", "0"), run.log
    assert run.commands[-1].startswith(f"::{level} file=packs/demo/manifest.yaml,line=1,title=seraph-kit escalation::")
    assert "network" in run.commands[-1]
    assert "Since `main`: 1 package changed, 1 asking for more." in run.summary
    assert "network" in run.summary


def test_added_moved_removed_and_mended_packages(job, project):
    packs = project.root / "packs"
    for name in ("kept", "moved", "removed", "draft"):
        write_files(packs / name, renamed(GREEDY, name))
    for name in ("mended", "still-broken"):
        write_files(packs / name, {"manifest.yaml": "id: ["})
    write_files(project.root, {"seraph-kit.toml": 'exclude = ["draft"]', ".gitattributes": "packs export-ignore"})
    base = project.commit()
    project.git("mv", "packs/moved", "packs/elsewhere")
    project.git("rm", "-r", "packs/removed")
    for name in ("added", "mended"):
        write_files(packs / name, renamed(GREEDY, name))
    write_files(packs / "demo", {"manifest.yaml": "id: ["})
    status = project.git("status", "--porcelain")

    run = job.run(project.root, base_ref=base, fail_on_escalation="true")
    escalations = [re.search("packs/([a-z]+)", command)[1] for command in run.commands if "escalation::" in command]
    assert escalations == ["added", "mended"], run.log
    changes = run.summary.partition("### Failed")[0]
    assert "5 packages changed, 2 asking for more" in changes
    assert "`packs/elsewhere/manifest.yaml`, compared with `packs/moved/manifest.yaml`" in changes
    assert "packs/removed/manifest.yaml" in changes
    assert project.git("status", "--porcelain") == status


@pytest.mark.parametrize("target", ["pack", "pack/amadeus-extension.json", "pack.zip"])
def test_an_amadeus_escalation(job, project, target):
    def release(manifest):
        folder = amadeus_package(project.root / "pack", {"amadeus-extension.json": json.dumps(manifest)})
        shutil.make_archive(folder, "zip", folder)
        return project.commit()

    base = release({})
    release({"version": "1.1.0", "permissions": {"os": {"network": ["api.example.com"]}}})
    run = job.run(project.root, paths=target, base_ref=base)
    assert run.outputs["escalations"] == "1", run.log
    assert "api.example.com" in run.commands[-1]
    assert job.run(project.root, paths=target, base_ref="HEAD").outputs["escalations"] == "0"


def test_an_unreadable_manifest_whose_errors_are_hidden_is_an_escalation(job, project):
    write_files(project.root, {"seraph-kit.toml": '[[ignore]]\npaths = ["packs"]'})
    project.commit()
    write_files(project.root, {"packs/demo/manifest.yaml": "id: ["})
    run = job.run(project.root, base_ref="HEAD", fail_on_escalation="true")
    assert (run.status, run.outputs["errors"], run.outputs["escalations"]) == (1, "0", "1")


def test_on_a_new_branch_everything_is_new(job, project):
    write_files(project.root / "packs/demo", GREEDY)
    project.commit()
    assert job.run(project.root, base_ref="0" * 40).outputs["escalations"] == "1"


@pytest.mark.parametrize(
    ("inputs", "message", "packages"),
    [
        ({"strict": "yes"}, "`strict` must be `true` or `false`", ""),
        ({"profile": "x\n::warning::forged"}, "is not a profile", ""),
        ({"fail_on_escalation": "true"}, "needs `base-ref`", ""),
        ({"sarif_file": "packs"}, "cannot be written", "1"),
        ({"base_ref": "absent"}, "is not in this checkout", "1"),
        ({"base_ref": "--all"}, "must be a commit, branch or tag", "1"),
    ],
)
def test_a_bad_input_is_one_clear_error(job, project, inputs, message, packages):
    run = job.run(project.root, **inputs)
    (command,) = run.commands
    assert (run.status, run.outputs["ok"], run.outputs["packages"]) == (2, "false", packages)
    assert message in command
    assert message in run.summary


def test_a_summary_is_cut_between_lines_to_fit(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    runner.write_summary("- 日本語\n" * 200_000)
    assert runner.SUMMARY_BYTES - 100 < (tmp_path / "summary").stat().st_size <= runner.SUMMARY_BYTES
    assert "- 日本語\n\n**This summary was cut to fit." in (tmp_path / "summary").read_text("utf-8")


def test_a_saved_case_that_fails_fails_the_step(job, project):
    flows = write_files(project.root / "packs/flows", scaffold("acme.flows", "Flows", ["workflows"]))
    assert "none failed" in job.run(project.root).summary
    edit("workflows/flows.md", "result:", "result: Changed.\n#")(flows)
    run = job.run(project.root)
    assert (run.status, run.summary.partition("\n")[0]) == (1, "## seraph-kit: failed, a workflow case fails")
    assert run.commands[0].startswith("::error file=packs/flows/tests/flows.yaml,line=")
