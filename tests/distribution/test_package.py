"""The sdist and the wheel, and the pre-commit hook that installs from the same files."""

import subprocess
import sys
import tarfile
import zipfile
from email import message_from_bytes

import pytest

from tests.distribution.repositories import Repository
from tests.validator.ci.packages import BROKEN, SOUND, renamed
from tests.validator.packages import write_files


def python(*arguments, **options):
    run = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=600, **options)
    return run.returncode, run.stdout + run.stderr


@pytest.fixture(scope="module")
def dist(tmp_path_factory, pytestconfig):
    """The wheel is built from the sdist, so a file that the sdist lacks is missed here too."""
    folder = tmp_path_factory.mktemp("dist")
    status, output = python("-m", "build", "--no-isolation", "--outdir", folder, pytestconfig.rootpath)
    assert status == 0, output
    return folder


def test_twine_accepts_the_sdist_and_the_wheel(dist):
    status, output = python("-m", "twine", "check", "--strict", *dist.iterdir())
    assert (status, output.count("PASSED")) == (0, 2), output


def test_the_wheel_holds_every_file_of_the_packages_and_nothing_else(dist, pytestconfig):
    root = pytestconfig.rootpath
    packages = [
        root / "schema/seraph_schema",
        root / "validator/seraph_validator",
        root / "conformance/seraph_conformance",
    ]
    files = {
        file.relative_to(package.parent).as_posix()
        for package in packages
        for file in package.rglob("[!.]*.*")
        if file.suffix != ".pyc"
    }
    vectors = (file.relative_to(root) for file in root.glob("vectors/**/*") if file.is_file())
    files |= {f"seraph_conformance/validator/{file.as_posix()}" for file in vectors}
    with zipfile.ZipFile(next(dist.glob("*-py3-none-any.whl"))) as wheel:
        about = {name.partition("/")[2]: wheel.read(name) for name in wheel.namelist() if ".dist-info/" in name}
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == files
    assert {f"{package.name}/py.typed" for package in packages} <= files
    assert "licenses/LICENSE" in about
    assert b"pytest11" not in about["entry_points.txt"], "other people's pytest runs must not load the plugin"
    metadata = message_from_bytes(about["METADATA"])
    assert (metadata["Requires-Python"], metadata["License-Expression"]) == (">=3.10", "MIT")
    assert "conformance" in metadata.get_all("Provides-Extra")


def test_the_pre_commit_hook_notices_a_deleted_and_an_untracked_file(dist, tmp_path, offline_environment):
    with tarfile.open(next(dist.glob("*.tar.gz"))) as sdist:
        sdist.extractall(tmp_path / "kit", filter="data")
    kit = Repository(next((tmp_path / "kit").iterdir()))
    kit.commit()
    project = Repository(tmp_path / "project")
    write_files(project.root / "packs/sound", SOUND)
    write_files(project.root / "packs/other", renamed(SOUND, "other"))
    write_files(project.root / "drafts/broken", BROKEN)
    write_files(project.root, {"seraph-kit.toml": 'paths = ["packs"]'})
    project.commit()
    project.git("rm", "packs/other/skills/notes.md")
    write_files(project.root / "packs/new", renamed(SOUND, "new"))
    write_files(project.root / "packs/scratch", BROKEN)
    project.git("add", "packs/new/manifest.yaml")

    environment = offline_environment | {"PRE_COMMIT_HOME": str(tmp_path / "cache")}
    status, output = python("-m", "pre_commit", "try-repo", kit.root, cwd=project.root, env=environment)
    assert status == 1, output
    assert output.count("error[missing-file]") == 2
    assert "3 packages checked, 2 failed" in output

    (project.root / "message").write_text("Change")
    stage = ["--hook-stage=commit-msg", "--commit-msg-filename=message"]
    status, output = python("-m", "pre_commit", "try-repo", kit.root, *stage, cwd=project.root, env=environment)
    assert (status, "packages checked" in output) == (0, False), output
