"""Finding packages: folders, links, source projects, and what lies beside them."""

import shutil

import pytest

from seraph_validator import validate
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.dialects.amadeus.hosting import PackageError, open_package
from tests.validator.amadeus.builders import (
    MANIFEST,
    PYPROJECT,
    PYTHON,
    WITH_RUNNER,
    archive,
    codes,
    folder,
    manifest,
    only,
    plain_zip,
    project,
    stdio,
    verdicts,
    wheel,
)
from tests.validator.packages import SKILL, seraph_package, write_files


def paths_in(tree, **options):
    return [package.path.removeprefix(tree.as_posix()) for package in validate(tree, **options).packages]


def test_a_path_in_the_wrong_case_is_reported_with_its_fix(tmp_path):
    finding = only(
        folder(tmp_path, contributes={"skill": [{"id": "n", "contract": "amadeus.skill/v0", "path": "Skills/notes"}]})
    )
    assert (finding.rule, finding.upstream_code, finding.fix.text) == (
        "path-case",
        "P2.missing_skill",
        '"skills/notes"',
    )


def test_the_fix_for_a_command_keeps_its_variable(tmp_path):
    finding = only(folder(tmp_path, {"serve.py": ""}, contributes=stdio("${package}/Serve.py")))
    assert finding.fix.text == '"${package}/serve.py"'


def test_a_skill_file_in_the_wrong_case(tmp_path):
    (folder(tmp_path) / "skills/notes/SKILL.md").rename(tmp_path / "skills/notes/skill.md")
    assert verdicts(tmp_path) == ["path-case"]


def test_a_package_behind_a_linked_folder_is_checked_once(tmp_path):
    folder(tmp_path / "elsewhere/notes")
    (tmp_path / "tree").mkdir()
    for name in ("one", "two"):
        (tmp_path / "tree" / name).symlink_to(tmp_path / "elsewhere", target_is_directory=True)
    assert paths_in(tmp_path / "tree") == ["/one/notes"]
    assert paths_in(tmp_path) == ["/elsewhere/notes"]
    assert verdicts(tmp_path / "tree") == []


@pytest.mark.fires("link-in-package")
@pytest.mark.parametrize(
    ("link", "upstream"),
    [(MANIFEST, []), ("skills", ["P2.link_in_package"]), ("skills/notes/SKILL.md", ["P2.link_in_package"])],
)
def test_a_link_inside_a_package_is_refused(link, upstream, tmp_path):
    package = folder(tmp_path / "notes")
    (package / link).rename(tmp_path / "moved")
    (package / link).symlink_to(tmp_path / "moved")
    assert (verdicts(package), codes(package)) == (["link-in-package"], upstream)


@pytest.mark.parametrize(("name", "expected"), [("notes", []), ("other", ["entry-outside-package"])])
@pytest.mark.parametrize("spelling", [".", "./", "../{name}/", "skills/.."])
def test_the_folders_name_is_judged_however_the_path_is_typed(name, expected, spelling, tmp_path, monkeypatch):
    monkeypatch.chdir(folder(tmp_path / name, {"__init__.py": "extension = 1\n"}, **WITH_RUNNER))
    assert verdicts(spelling.format(name=name), "amadeus-host") == ["note not-checked", *expected]


def test_a_path_without_a_package_fails(tmp_path):
    archive(tmp_path / "other-1.0-py3-none-any.whl", {"other/__init__.py": ""})
    archive(tmp_path / "repository.zip", {f"repository/src/notes/{MANIFEST}": manifest()})
    write_files(tmp_path, {"broken.zip": "PK"})
    report = validate(tmp_path, dialect="amadeus")
    assert not report.ok
    assert [(f.rule, f.upstream_code) for f in report.findings] == [("no-package", "P1.missing_manifest")]


def test_archives_in_a_tree_are_checked_even_when_damaged(tmp_path):
    plain_zip(tmp_path / "a")
    cut = wheel(tmp_path / "b")
    cut.write_bytes(cut.read_bytes()[:200])
    assert [package.ok for package in validate(tmp_path).packages] == [True, False]


def test_content_of_a_package_is_not_a_package(tmp_path):
    plain_zip(folder(tmp_path / "a", {f"skills/notes/sample/{MANIFEST}": "{}"}) / "dist", version="one")
    plain_zip(seraph_package(tmp_path / "b") / "assets", version="one")
    report = validate(tmp_path)
    assert (report.ok, len(report.packages), len(report.skipped)) == (True, 2, 3)


def test_build_output_beside_a_project_raises_no_alarm(tmp_path):
    project(tmp_path)
    write_files(tmp_path, {f"build/lib/notes/{MANIFEST}": manifest(version="0.9.0")})
    shutil.copytree(tmp_path / "src", tmp_path / ".venv/lib/site-packages")
    wheel(tmp_path / "dist")
    assert verdicts(tmp_path) == []
    assert paths_in(tmp_path) == ["/dist/notes-1.0.0-py3-none-any.whl", ""]
    with open_package(str(tmp_path)) as (package, _):
        assert (package.form, package.directory) == ("project", "src/notes")


def test_a_repositorys_own_pyproject_does_not_make_its_packages_projects(tmp_path):
    folder(write_files(tmp_path, {"pyproject.toml": '[project]\nname = "tools"\nversion = "0"\n'}) / "notes")
    assert (paths_in(tmp_path), verdicts(tmp_path)) == (["/notes"], [])


@pytest.mark.fires("same-package-id")
def test_packages_that_clash(tmp_path):
    folder(tmp_path / "a")
    folder(tmp_path / "b", version="2.0.0")
    assert verdicts(tmp_path) == []
    folder(tmp_path / "c")
    folder(tmp_path / "d", id="acme.other")
    assert verdicts(tmp_path) == ["warning same-package-id", "warning skill-name-clash"]


@pytest.mark.fires("not-checked")
def test_a_manifest_named_by_itself_needs_no_files(tmp_path):
    write_files(tmp_path, {"draft.json": manifest()})
    assert (verdicts(tmp_path / "draft.json"), codes(tmp_path / "draft.json")) == (["note not-checked"], [])
    write_files(tmp_path, {"skills/notes/SKILL.md": SKILL.replace("notes", "other")})
    assert verdicts(tmp_path / "draft.json") == ["skill-folder-name"]


def test_the_reference_validator_does_not_search(tmp_path):
    folder(tmp_path / "notes")
    report = validate(tmp_path, profile="reference")
    assert (report.ok, len(report.skipped)) == (False, 1)


def changed(old, new, *expected, **keys):
    assert old in PYPROJECT
    return pytest.param(PYPROJECT.replace(old, new), keys, list(expected), id=new or f"without {old}")


VERSION = 'version = "1.0.0"\n'


@pytest.mark.parametrize("inside", ["src/notes", "notes"])
@pytest.mark.parametrize(
    ("pyproject", "keys", "expected"),
    [
        changed(VERSION, VERSION),
        changed(VERSION, 'dynamic = ["version"]\n', "note not-checked"),
        changed(VERSION, 'version = "1.0"\n', "version-mismatch"),
        changed(VERSION, 'version = "1.0.0-rc.1"\n', "version-mismatch", version="1.0.0-rc.1"),
        changed(VERSION, 'version = "one"\n', "invalid-project"),
        changed(VERSION, "", "invalid-project"),
        changed(VERSION, "version = 1.0.0\n", "invalid-project"),
        changed(VERSION, VERSION + 'dependencies = ["httpx"]\n', runtime=PYTHON),
        changed(VERSION, VERSION + 'optional-dependencies.dev = ["pytest"]\n', "wheel-dependency"),
        changed(VERSION, VERSION + 'optional-dependencies.next = ["amadeus-extension-sdk>=1"]\n', runtime=PYTHON),
        changed(VERSION, VERSION + 'requires-python = "<3.12"\n', "warning python-mismatch", runtime=PYTHON),
        changed('"acme.notes" = "notes"\n', "", "entry-point"),
        changed('"acme.notes"', "acme.notes", "entry-point"),
        changed('"amadeus.extensions"', "amadeus.extensions", "entry-point"),
        changed('name = "notes"\n', "", "invalid-project"),
        changed(VERSION, VERSION + 'scripts.notes = "notes.cli"\n', "entry-point", runtime=PYTHON),
        changed(PYPROJECT[PYPROJECT.index("[project]") :], '[tool.poetry]\nname = "notes"\n', "note not-checked"),
    ],
)
def test_a_source_project(pyproject, keys, expected, inside, tmp_path):
    assert verdicts(project(tmp_path, pyproject, inside, **keys)) == expected


@pytest.mark.fires("invalid-project")
def test_a_toml_error_has_its_place(tmp_path):
    finding = only(project(tmp_path, PYPROJECT.replace('"1.0.0"', "'1.0.0' x")))
    assert (finding.file, finding.line, finding.column) == (f"{tmp_path.as_posix()}/pyproject.toml", 7, 19)


@pytest.mark.fires("manifest-not-packed")
def test_a_project_without_a_build_system_is_built_by_setuptools(tmp_path):
    assert "package-data" in only(project(tmp_path, PYPROJECT[PYPROJECT.index("[project]") :])).hint


@pytest.mark.parametrize(
    ("build", "form", "directory"),
    [
        (folder, "folder", ""),
        (lambda root: folder(root) / MANIFEST, "manifest", ""),
        (project, "project", "src/notes"),
        (plain_zip, "zip", ""),
        (wheel, "wheel", "notes"),
    ],
)
def test_every_form_opens_alike(build, form, directory, tmp_path):
    with open_package(str(build(tmp_path))) as (package, _):
        assert (package.form, package.directory, package.manifest["id"]) == (form, directory, "acme.notes")
        assert package.read("skills/notes/SKILL.md") == SKILL.encode()
        with pytest.raises(ReadError, match="absent"):
            package.read("absent")


def test_what_is_not_one_package_does_not_open(tmp_path):
    with pytest.raises(PackageError, match="no package"), open_package(str(tmp_path)):
        pass
    with (
        pytest.raises(PackageError, match="is not valid: `version`"),
        open_package(str(folder(tmp_path / "a", version="one"))),
    ):
        pass
    with pytest.raises(PackageError, match="2 packages"), open_package(str(folder(tmp_path / "b").parent)):
        pass
