import os

import pytest

from seraph_validator import UsageError, dialects, validate
from seraph_validator.core import files, limits
from tests.validator.packages import SKILL, amadeus_package, rules_of, seraph_package, write_files

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and permissions")


def paths(report, root):
    return [os.path.relpath(package.path, root).replace(os.sep, "/") for package in report.packages]


@pytest.mark.fires("no-package")
@pytest.mark.parametrize("target", ["empty", "absent", "notes.txt"])
def test_a_path_without_a_package_is_one_entry_that_is_not_ok(tmp_path, target):
    write_files(tmp_path, {"empty/readme.md": "", "notes.txt": ""})
    report = validate(tmp_path / target)
    assert [(package.ok, package.dialect) for package in report.packages] == [(False, None)]
    assert rules_of(report) == ["no-package"]


def test_an_empty_path_is_not_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(seraph_package(tmp_path))
    assert rules_of(validate("")) == ["no-package"]


@pytest.mark.parametrize("folder", [".git/x", ".venv/lib/x", "venv/lib/x", "node_modules/x", "env-3.12/lib/x"])
def test_tool_folders_are_not_searched(tmp_path, folder):
    seraph_package(tmp_path / "pack")
    write_files(tmp_path, {f"{folder}/manifest.yaml": "kind: Deployment\n", "env-3.12/pyvenv.cfg": ""})
    report = validate(tmp_path)
    assert (report.ok, paths(report, tmp_path)) == (True, ["pack"])
    assert not validate(tmp_path, "reference").ok


def test_another_programs_manifest_does_not_fail_a_tree_of_the_other_dialect(tmp_path):
    amadeus_package(tmp_path / "pack")
    write_files(tmp_path, {"deploy/manifest.yaml": "apiVersion: v1\nkind: Service\n"})
    report = validate(tmp_path)
    assert (report.ok, rules_of(report)) == (True, ["foreign-manifest"])


def test_a_skipped_environment_is_named_and_can_be_checked_directly(tmp_path):
    seraph_package(tmp_path / ".venv/pack")
    assert [skipped.path for skipped in validate(tmp_path).skipped] == [(tmp_path / ".venv").as_posix()]
    assert validate(tmp_path / ".venv").ok


@pytest.mark.parametrize("name", ["venv", "build", ".hidden", "my pack (copy)", "パック", "[a]*"])
def test_a_package_is_found_whatever_its_folder_is_called(tmp_path, name):
    if os.name == "nt" and "*" in name:
        pytest.skip("Windows has no such name")
    seraph_package(tmp_path / name)
    report = validate(tmp_path)
    assert (report.ok, paths(report, tmp_path)) == (True, [name])


@pytest.mark.parametrize("name", ["Manifest.yaml", "manifest.yaml.txt", "Amadeus-Extension.json"])
def test_a_misnamed_manifest_is_not_passed_over(tmp_path, name):
    seraph_package(tmp_path / "sound")
    write_files(tmp_path, {f"other/{name}": ""})
    report = validate(tmp_path)
    assert (report.ok, rules_of(report)) == (False, ["path-case"])


@posix_only
def test_linked_folders_are_checked_once_and_loops_end(tmp_path):
    seraph_package(tmp_path / "tree/real")
    amadeus_package(tmp_path / "elsewhere")
    for link, target in {"again": "real", "outside": "../elsewhere", "up": "..", "self": "self", "here": "."}.items():
        (tmp_path / "tree" / link).symlink_to(target)
    report = validate(tmp_path / "tree")
    assert paths(report, tmp_path / "tree") == ["real", "outside"]
    assert [os.path.basename(skipped.path) for skipped in report.skipped] == ["up"]


def test_an_unreadable_folder_fails_the_run_and_hides_nothing_else(tmp_path, monkeypatch):
    seraph_package(tmp_path / "sound")
    (tmp_path / "locked").mkdir()
    scandir = os.scandir

    def refuse(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    report = validate(tmp_path)
    assert [package.ok for package in report.packages] == [True, False]
    assert rules_of(report) == ["unreadable-file"]


@posix_only
@pytest.mark.parametrize("name", ["manifest.yaml", "skills/notes.md"])
def test_a_named_pipe_is_never_opened(tmp_path, name):
    (seraph_package(tmp_path) / name).unlink()
    os.mkfifo(tmp_path / name)
    assert rules_of(validate(tmp_path)) == ["unreadable-file"]


@pytest.mark.fires("limit-exceeded")
@pytest.mark.parametrize("profile", ["runtime", "reference"])
@pytest.mark.parametrize(
    "content",
    [{"manifest.yaml": f"summary: {'[' * 300}{']' * 300}\n"}, {"skills/notes.md": SKILL + "x" * limits.FILE_BYTES}],
    ids=["deep", "large"],
)
def test_past_a_limit_the_other_packages_are_still_judged(tmp_path, content, profile):
    seraph_package(tmp_path / "excessive", content)
    seraph_package(
        tmp_path / "sound", {"manifest.yaml": "id: acme.b\n", "skills/notes.md": SKILL.replace("notes", "b")}
    )
    report = validate(tmp_path, profile)
    assert ([package.ok for package in report.packages], rules_of(report)) == ([False, True], ["limit-exceeded"])


def test_too_many_files_is_one_finding(tmp_path, monkeypatch):
    monkeypatch.setattr(files.limits, "PACKAGE_FILES", 20)
    seraph_package(tmp_path, {f"data/{n}.txt": "" for n in range(30)})
    assert rules_of(validate(tmp_path)) == ["limit-exceeded"]


@pytest.mark.fires("internal-error")
@pytest.mark.usefixtures("contained_crashes")
def test_a_bug_fails_one_package_without_quoting_it(tmp_path, monkeypatch):
    def crash(location, context):
        raise RuntimeError("text from the package")

    seraph_package(tmp_path / "a")
    amadeus_package(tmp_path / "b")
    monkeypatch.setattr(dialects.load("seraph"), "check", crash)
    report = validate(tmp_path)
    assert ([package.ok for package in report.packages], rules_of(report)) == ([False, True], ["internal-error"])
    assert "text from the package" not in repr(report)


@pytest.mark.parametrize(
    "arguments", [{"profile": "strict"}, {"dialect": "other"}, {"seraph_version": "new"}, {"installed": "absent"}]
)
def test_a_wrong_argument_is_a_usage_error(tmp_path, arguments):
    with pytest.raises(UsageError, match=next(iter(arguments.values()))):
        validate(tmp_path, **arguments)
