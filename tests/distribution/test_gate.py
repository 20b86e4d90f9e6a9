"""Nothing in a change can make the gate see less, and an innocent change passes. All through the Action's step."""

import shutil
import sys

import pytest

from seraph_validator.core.files import Folder
from seraph_validator.dialects.seraph.model.digests import package_digest
from tests.distribution.changes import ADD_TOOL, MANIFEST, NEW_TOOL, NOTES, PASSED, STOPPED, append, catalogue, move
from tests.distribution.repositories import Repository
from tests.validator.ci.packages import BROKEN, SOUND, renamed
from tests.validator.packages import write_files


@pytest.fixture
def project(tmp_path):
    return catalogue(tmp_path / "project")


@pytest.fixture
def gate(job, project):
    def run(base="HEAD^", root=project.root, **inputs):
        return job.run(root, paths="packs", base_ref=base, fail_on_escalation="true", **inputs)

    return run


def commit(project, *edits):
    for edit in edits:
        edit(project.root)
    return project.commit()


@pytest.mark.parametrize("name", STOPPED)
def test_the_gate_stops(name, project, gate):
    edits, said = STOPPED[name]
    commit(project, *edits)
    run = gate()
    assert (run.status, run.outputs["ok"]) == (1, "false"), run.log
    assert said in run.log
    assert "passed" not in run.summary.partition("\n")[0]


@pytest.mark.parametrize("name", PASSED)
def test_the_gate_passes(name, project, gate):
    commit(project, *PASSED[name])
    run = gate()
    assert (run.status, run.outputs["escalations"]) == (0, "0"), run.log
    assert "`packs/drafts/greedy/manifest.yaml`: the settings exclude it" in run.summary


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no `:` in a name")
def test_a_change_under_an_unchanged_digest(project, gate):
    """Seraph's digest runs one file's content into the next one's name."""
    grant = "permissions: {network: true} #"
    commit(project, lambda root: write_files(root / NOTES, {f"{grant}q": ""}))
    before = package_digest(Folder(str(project.root / NOTES)))
    commit(project, append(MANIFEST, grant), move(f"{NOTES}/{grant}q", f"{NOTES}/q"))
    assert package_digest(Folder(str(project.root / NOTES))) == before
    run = gate()
    assert (run.status, "New network access" in run.summary) == (1, True), run.log


def test_a_baseline_hides_what_the_base_knew_and_no_more(project, gate, kit, monkeypatch):
    def write_baseline():
        monkeypatch.chdir(project.root)
        kit("validate", "packs", "--no-config", "--write-baseline", "known.json")

    write_files(project.root / "packs/old", renamed(BROKEN, "old"))
    write_baseline()
    commit(project, lambda root: write_files(root, {"seraph-kit.toml": 'baseline = "known.json"'}))
    assert gate("HEAD").status == 0
    write_files(project.root / "packs/flows", {"workflows/flows.md": "No front matter."})
    write_baseline()
    run = gate("HEAD")
    assert (run.status, run.outputs["errors"], "The baseline gains 1 finding" in run.summary) == (1, "1", True), run.log


@pytest.mark.parametrize("target", ["../shared/notes", "../../outside"])
def test_a_linked_package_is_blamed_only_when_it_changes(target, project, gate):
    real = (project.root / "packs" / target).resolve()
    write_files(real, renamed(SOUND, "linked"))
    append("manifest.yaml", "permissions: {network: true}\n")(real)
    (project.root / "packs/linked").symlink_to(target)
    project.commit()
    assert [gate(base).status for base in ("HEAD^", "HEAD")] == [1, 0]


def test_a_submodule_that_moves_is_not_judged(project, gate):
    for digit in "12":
        project.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},packs/vendor")
        (project.root / "packs/vendor").mkdir(exist_ok=True)
        project.git("commit", "--message=Move")
    moved, unmoved = gate(), gate("HEAD")
    assert (moved.status, "this submodule changes" in moved.summary) == (1, True)
    assert (unmoved.status, "at the same commit" in unmoved.summary) == (0, True)


def test_without_the_flag_the_changes_own_settings_apply_and_are_shown(job, project):
    commit(project, *STOPPED["the reference profile"][0], lambda root: shutil.rmtree(root / "packs/flows/tests"))
    run = job.run(project.root, paths="packs", base_ref="HEAD^")
    assert (run.status, run.outputs["errors"]) == (0, "0")
    assert "`profile` changes from `runtime` to `reference`" in run.summary


def test_escalations_are_annotated_first_and_none_falls_off(project, gate):
    for number in range(12):
        files = renamed(SOUND, f"n{number}") | {"skills/notes.md": "No front matter."}
        append("manifest.yaml", "permissions: {network: true}\n")(write_files(project.root / f"packs/n{number}", files))
    errors = [command for command in gate("HEAD").commands if command.startswith("::error")]
    assert ["seraph-kit escalation" in command for command in errors] == [True] * 10
    assert "3 more escalations" in errors[-1]


@pytest.fixture
def pull_request(project):
    """A branch with a harmless change, and GitHub's trial merge of it into a base that has since gained a tool."""
    stale = project.git("rev-parse", "HEAD")
    project.git("switch", "--create", "change")
    head = commit(project, append("packs/flows/manifest.yaml", "summary: Flows\n"))
    project.git("switch", "main")
    commit(project, ADD_TOOL)
    project.git("switch", "--create", "trial")
    project.git("merge", "--no-ff", "change")
    return {"pull_request": {"base": {"sha": stale, "ref": "main"}, "head": {"sha": head}}}


def test_a_pull_request_is_not_blamed_for_what_its_base_did(project, gate, pull_request, tmp_path):
    project.git("clone", "--depth=1", project.root.as_uri(), tmp_path / "checkout")
    for base in ("", pull_request["pull_request"]["base"]["sha"]):
        run = gate(base, tmp_path / "checkout", event=("pull_request", pull_request))
        assert (run.status, "1 package changed, 0 asking for more" in run.summary) == (0, True), run.log


def test_an_authors_own_merge_is_not_taken_for_the_trial_merge(project, gate, pull_request):
    pull_request["pull_request"]["head"]["sha"] = project.git("rev-parse", "HEAD")
    run = gate("", event=("pull_request", pull_request))
    assert (run.status, NEW_TOOL in run.summary) == (1, True)


def test_a_checkout_of_the_base_alone_is_refused(project, gate, pull_request):
    project.git("switch", "main")
    run = gate("", event=("pull_request_target", pull_request))
    assert (run.status, "does not hold the pull request's commit" in run.summary) == (2, True)


def test_a_merge_queue_and_a_push_have_their_own_base(project, gate):
    base = project.git("rev-parse", "HEAD")
    commit(project, ADD_TOOL)
    for event in ("merge_group", {"merge_group": {"base_sha": base}}), ("push", {"before": base}):
        assert NEW_TOOL in gate("", event=event).summary


@pytest.mark.parametrize(
    ("action", "label", "status"), [("labeled", "accepted", 0), ("labeled", "bug", 1), ("synchronize", "accepted", 1)]
)
def test_a_label_accepts_only_in_the_run_that_it_starts(action, label, status, project, gate):
    commit(project, ADD_TOOL)
    payload = {"action": action, "label": {"name": label}, "pull_request": {"labels": [{"name": "accepted"}]}}
    run = gate(event=("pull_request", payload), accept_label="accepted")
    assert (run.status, run.outputs["escalations"]) == (status, "1")


def test_settings_in_a_folder_that_the_base_lacks_do_not_govern(job, tmp_path):
    project = Repository(tmp_path / "project")
    project.commit()
    write_files(project.root / "new/notes", BROKEN)
    write_files(project.root / "new", {"seraph-kit.toml": '[[ignore]]\npaths = ["notes"]'})
    run = job.run(project.root, working_directory="new", base_ref="HEAD", fail_on_escalation="true")
    assert (run.status, run.outputs["errors"]) == (1, "1")
