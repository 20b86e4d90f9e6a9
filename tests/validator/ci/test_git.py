"""What a search makes of environments, ignored folders and untracked files, in real repositories."""

import os
import subprocess
import sys

import pytest

from seraph_validator import validate
from tests.distribution.repositories import Repository
from tests.validator.ci.packages import BROKEN, SOUND, renamed
from tests.validator.packages import amadeus_package, write_files


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = Repository(tmp_path / "project")
    monkeypatch.chdir(project.root)
    write_files(project.root / "sound", renamed(SOUND, "sound"))
    return project


def searched(target="."):
    report = validate(target)
    return {package.path for package in report.packages} - {"sound"}, [each.path for each in report.skipped]


@pytest.mark.parametrize("name", [".venv", "node_modules", ".hypothesis", "__pycache__", ".hg", "marked"])
def test_a_folder_with_its_own_manifest_is_a_package(project, name):
    write_files(project.root / name, SOUND | {"pyvenv.cfg": "", "conda-meta/x": ""})
    write_files(project.root / name / "lib/site-packages/kit", SOUND)
    assert searched() == ({name}, [f"{name}/lib/site-packages"])


@pytest.mark.parametrize(
    ("files", "folder", "skipped"),
    [
        ({}, "node_modules/a/é", "node_modules"),
        ({}, ".venv/lib/site-packages/a", ".venv"),
        ({"packs/pyvenv.cfg": ""}, "packs/a", "packs"),
        ({".gitignore": ".worktrees/\r\n"}, ".worktrees/b/a", ".worktrees"),
        ({".gitignore": "bad\\\n*.bak\n"}, "packs/a.bak", "packs/a.bak"),
        ({".git/info/exclude": "/copy\n"}, "copy/a", "copy"),
        ({"packs/.gitignore": "*\n"}, "packs/a", "packs/a"),
        ({".gitignore": "packs/**\n"}, "packs/a", "packs/a"),
    ],
)
def test_a_package_is_skipped_and_listed_only_while_it_is_untracked(project, files, folder, skipped):
    write_files(project.root, files)
    write_files(project.root / folder, BROKEN)
    assert searched() == (set(), [skipped])
    assert searched(folder) == ({folder}, [])
    project.git("add", "--force", folder)
    assert searched() == ({folder}, [])


@pytest.mark.parametrize(
    "files",
    [
        {".gitignore": "packs/*\n!packs/a\n"},
        {".gitignore": "packs/**\n!packs/a/\n!packs/a/**\n"},
        {".gitignore": "*\n!*/\n"},
        {".gitignore": "a\n", "packs/.gitignore": "!a\n"},
        {".gitignore": "/a\n#packs\n*.yaml\n"},
        {"packs/a/.gitignore": "*\n"},
        {"../.gitignore": "packs\n"},
    ],
)
def test_a_folder_that_is_not_ignored_is_searched(project, files):
    write_files(project.root, files)
    write_files(project.root / "packs/a", SOUND)
    assert searched() == ({"packs/a"}, [])


@pytest.mark.parametrize("pattern", ["vendor/", "vendor/*", "a"])
def test_a_named_folder_is_searched_however_it_is_ignored(project, pattern):
    write_files(project.root, {".gitignore": pattern})
    write_files(project.root / "vendor/a", SOUND)
    assert searched("vendor") == ({"vendor/a"}, [])


def test_a_second_checkout_is_a_copy_though_it_tracks_its_own_files(project):
    write_files(project.root, {".gitignore": ".worktrees"})
    project.commit()
    project.git("worktree", "add", ".worktrees/b")
    assert searched() == (set(), [".worktrees"])
    assert searched(".worktrees") == ({".worktrees/b/sound"}, [])


@pytest.mark.parametrize("folder", ["node_modules/inner", "ignored/inner"])
def test_a_submodule_counts_as_tracked(project, folder):
    write_files(project.root, {".gitignore": "ignored"})
    inner = Repository(project.root / folder)
    write_files(inner.root / "a", SOUND)
    inner.commit()
    project.git("add", "--force", folder)
    assert searched() == ({f"{folder}/a"}, [])


def test_a_tracked_package_is_no_copy_that_a_build_left(project):
    amadeus_package(write_files(project.root, {"pyproject.toml": ""}) / "build/lib/a")
    assert searched()[0] == set()
    project.commit()
    assert searched() == ({"build/lib/a"}, [])


def test_nothing_ignored_is_skipped_if_git_cannot_say_what_is_tracked(project, monkeypatch):
    write_files(project.root, {".gitignore": "copy"})
    write_files(project.root / "copy", SOUND)
    monkeypatch.setenv("PATH", "")
    assert searched() == ({"copy"}, [])


@pytest.mark.skipif(os.name != "posix", reason="needs a shell")
def test_a_repositorys_own_settings_get_no_program_run(project):
    write_files(project.root / "node_modules/a", SOUND)
    project.commit()
    project.git("config", "core.fsmonitor", "touch was-run; false")
    assert searched()[0] == {"node_modules/a"}
    assert not (project.root / "was-run").exists()


def test_git_and_the_matcher_are_left_alone_when_nothing_can_be_ignored(project):
    write_files(project.root, {".gitignore": "dist/\n*.py[cod]\n.venv\n*.egg-info/\n", "__pycache__/a.pyc": ""})
    script = "import sys; from seraph_validator.cli import main; main(['validate']); print(*sys.modules)"
    words = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "checked:" in words
    assert not {"subprocess", "pathspec", "seraph_validator.suppression"} & set(words)


def test_tracked_only_judges_what_a_clone_would_have(project, validate_command):
    project.git("add", "sound/manifest.yaml")
    write_files(project.root / "scratch", BROKEN)
    run = validate_command("--tracked-only")
    assert (run.status, "error[missing-file]" in run.out, "`git add`" in run.out) == (1, True, True)
    project.git("add", "sound")
    write_files(project.root / "sound", {"skills/draft.md": "---\n"})
    run = validate_command("--tracked-only", "--strict", "--installed=scratch")
    assert (run.status, "skip  scratch/manifest.yaml: git does not track it" in run.out) == (0, True), run.out


def test_tracked_only_needs_a_repository(tmp_path, monkeypatch, validate_command):
    monkeypatch.chdir(write_files(tmp_path, SOUND))
    assert validate_command("--tracked-only").status == 2
