"""The model behind the server, in this process."""

import codecs
import os
import random
import shutil
import zipfile
from pathlib import Path

import pytest

from seraph_validator import settings
from seraph_validator.commands.inspect import inspect_one
from seraph_validator.options import Options, UsageError
from seraph_validator.pipeline import Judge, check_package, check_targets
from seraph_validator.server import project
from seraph_validator.server.workspace import Workspace
from tests.validator.packages import SERAPH_MANIFEST, SKILL, amadeus_package, scaffold, seraph_package, write_files
from tests.validator.seraph.test_format_2 import plain

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
needs_links = pytest.mark.skipif(os.name == "nt", reason="needs links")


def workspace_of(*folders, is_watched=True):
    workspace = Workspace()
    workspace.is_watched = is_watched
    workspace.set_folders(map(str, folders))
    workspace.refresh()
    return workspace


def rules(workspace, root):
    workspace.refresh()
    problems = workspace.problems.items()
    return {Path(path).relative_to(root).as_posix(): [each.finding.rule for each in found] for path, found in problems}


def test_an_edit_rechecks_one_package(tmp_path, monkeypatch):
    for name in "abc":
        seraph_package(tmp_path / name, {"manifest.yaml": f"id: acme.{name}\n"})
    workspace, checked = workspace_of(tmp_path), []
    monkeypatch.setattr(project, "find_trees", None)
    monkeypatch.setattr(project, "check_package", lambda *both: checked.append(both[0].root) or check_package(*both))
    workspace.open(skill := str(tmp_path / "b/skills/notes.md"), SKILL)
    assert (workspace.refresh(), checked) == (set(), [])
    workspace.edit(skill, SKILL.replace("name: notes", "name: other"))
    assert (workspace.refresh(), checked) == ({skill}, ["b"])
    workspace.edit(str(tmp_path / "c/manifest.yaml"), SERAPH_MANIFEST)
    workspace.changed_on_disk(str(tmp_path / "README.md"), is_new_or_gone=True)
    workspace.refresh()
    assert checked == ["b", "c"]


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot delete the working directory")
def test_a_folder_that_is_deleted_during_a_check_loses_its_findings(tmp_path, monkeypatch):
    manifest = seraph_package(tmp_path / "a", {"manifest.yaml": "trust: locl\n"}) / "manifest.yaml"
    workspace = workspace_of(manifest.parent)
    assert workspace.problems
    monkeypatch.setattr(project, "check_package", lambda *both: shutil.rmtree(manifest.parent) or check_package(*both))
    workspace.edit(str(manifest), "trust: lcal\n")
    assert rules(workspace, tmp_path) == {}


def test_a_tree_is_related_again_only_if_facts_changed(tmp_path, monkeypatch):
    for name in "ab":
        seraph_package(tmp_path / name, {"manifest.yaml": f"id: acme.{name}\n"})
    workspace = workspace_of(tmp_path)
    monkeypatch.setattr(Judge, "relate", None)
    workspace.open(str(tmp_path / "b/skills/notes.md"), SKILL + "More.")
    assert rules(workspace, tmp_path) == {"b/skills/notes.md": ["name-clash"]}


def test_a_dependency_follows_the_content_that_it_pins(tmp_path):
    base = write_files(tmp_path / "base", plain("acme.demo", "acme.base") | {"README.md": "One."})
    digest = inspect_one(str(base), Options()).description.digests["content"]
    write_files(tmp_path / "user", plain(more=f'dependencies: [{{id: acme.base, digest: "{digest}"}}]\n'))
    workspace = workspace_of(tmp_path)
    assert "unmet-dependency" not in rules(workspace, tmp_path)["user/manifest.yaml"]
    workspace.open(str(base / "README.md"), "Two.")
    assert "unmet-dependency" in rules(workspace, tmp_path)["user/manifest.yaml"]


def test_a_package_that_was_never_saved(tmp_path):
    workspace = workspace_of(tmp_path)
    workspace.open(str(tmp_path / "new/pack/manifest.yaml"), SERAPH_MANIFEST)
    assert rules(workspace, tmp_path) == {"new/pack/manifest.yaml": ["missing-file"]}
    workspace.open(str(tmp_path / "new/pack/skills/notes.md"), SKILL)
    assert rules(workspace, tmp_path) == {}


def test_a_renamed_package_that_stays_open_is_not_its_own_rival(tmp_path):
    old = seraph_package(tmp_path / "old")
    workspace = workspace_of(tmp_path)
    workspace.open(str(old / "manifest.yaml"), SERAPH_MANIFEST)
    workspace.refresh()
    for path in (old, old.rename(tmp_path / "new")):
        workspace.changed_on_disk(str(path), is_new_or_gone=True)
    assert rules(workspace, tmp_path) == {}


@pytest.mark.parametrize(
    ("saved", "rule"), [(codecs.BOM_UTF8 + SKILL.encode(), "byte-order-mark"), (b"\xe9", "not-utf8")]
)
def test_what_the_editor_hides_of_the_encoding_is_reported_until_it_is_saved_away(tmp_path, saved, rule):
    skill = seraph_package(tmp_path, {"skills/notes.md": saved}) / "skills/notes.md"
    workspace = workspace_of(tmp_path)
    workspace.open(str(skill), SKILL)
    assert rules(workspace, tmp_path) == {"skills/notes.md": [rule]}
    skill.write_bytes(SKILL.encode())
    workspace.save(str(skill))
    assert rules(workspace, tmp_path) == {}


@pytest.mark.parametrize("folders", [[], ["elsewhere"], ["pack/skills"]])
def test_a_file_outside_the_folders_is_checked_with_its_package_while_it_is_open(tmp_path, folders):
    write_files(tmp_path, {"elsewhere/notes.md": "", "seraph-kit.toml": "[severity]\ninvalid-value = 'off'\n"})
    seraph_package(tmp_path / "pack", {"manifest.yaml": "trust: locl\npublisher: {}\n"})
    workspace = workspace_of(*(tmp_path / each for each in folders))
    workspace.open(str(tmp_path / "elsewhere/notes.md"), "")
    assert rules(workspace, tmp_path) == {}
    workspace.open(skill := str(tmp_path / "pack/skills/notes.md"), SKILL)
    assert rules(workspace, tmp_path) == {"pack/manifest.yaml": ["missing-key"]}
    workspace.close(skill)
    assert rules(workspace, tmp_path) == {}


@pytest.mark.parametrize("has_folder", [True, False])
def test_a_source_project_reaches_above_its_manifest(tmp_path, has_folder):
    files = scaffold("acme.notes", "Notes", ["memory"], dialect="amadeus")
    write_files(tmp_path, files)
    workspace, pyproject = workspace_of(*[tmp_path] * has_folder), (tmp_path / "pyproject.toml").read_text()
    workspace.open(str(tmp_path / "pyproject.toml"), pyproject)
    assert rules(workspace, tmp_path) == {}
    workspace.edit(str(tmp_path / "pyproject.toml"), pyproject.replace('version = "', 'version = "9'))
    assert rules(workspace, tmp_path)
    workspace.close(str(tmp_path / "pyproject.toml"))
    code = max(tmp_path.rglob("*.py"), key=lambda file: ("src" in file.parts, file.stat().st_size))
    workspace.open(str(code), "def (")
    assert list(rules(workspace, tmp_path)) == [code.relative_to(tmp_path).as_posix()]


def test_the_innermost_folder_has_the_say_and_excluded_packages_stay_quiet(tmp_path):
    for name in ("inner/a", "b", "vendor/c"):
        files = {
            "manifest.yaml": f"id: acme.{name[-1]}\ntrust: locl\n",
            "skills/notes.md": SKILL.replace("notes", name[-1]),
        }
        seraph_package(tmp_path / name, files)
    write_files(
        tmp_path, {"seraph-kit.toml": "exclude = ['vendor']", "inner/seraph-kit.toml": "severity.invalid-value = 'off'"}
    )
    workspace = workspace_of(tmp_path, tmp_path / "inner")
    workspace.open(str(tmp_path / "vendor/c/skills/notes.md"), "")
    assert rules(workspace, tmp_path) == {"b/manifest.yaml": ["invalid-value"]}


@pytest.mark.parametrize("content", ["paths = ['gone']", "installed = ['gone']", "baseline = 'gone'", "[", "a = 1"])
@pytest.mark.parametrize("name", ["seraph-kit.toml", "pyproject.toml"])
def test_a_mistake_in_the_settings_is_shown_on_them(tmp_path, name, content):
    head = "[tool.seraph-kit]\n" * (name == "pyproject.toml")
    workspace = workspace_of(seraph_package(tmp_path, {name: head + content}))
    assert list(rules(workspace, tmp_path)) == [name]
    (tmp_path / name).write_text(head)
    workspace.changed_on_disk(str(tmp_path / name))
    assert rules(workspace, tmp_path) == {}


def test_a_finding_inside_an_archive_is_shown_on_the_archive(tmp_path):
    package = amadeus_package(tmp_path / "package", {"amadeus-extension.json": '{"version": "one"}'})
    (tmp_path / "root").mkdir()
    with zipfile.ZipFile(tmp_path / "root/notes.zip", "w") as archive:
        for file in package.rglob("*.*"):
            archive.write(file, file.relative_to(package))
    [(path, [problem])] = workspace_of(tmp_path / "root").problems.items()
    assert (path, problem.is_moved) == (archive.filename, True)


def test_installed_packages_outside_the_folder_are_looked_at_on_save(tmp_path):
    root = seraph_package(tmp_path / "root", {"seraph-kit.toml": "installed = ['../host']"})
    (tmp_path / "host").mkdir()
    workspace = workspace_of(root)
    seraph_package(tmp_path / "host/rival", {"manifest.yaml": "id: acme.rival\n"})
    workspace.save(str(root / "manifest.yaml"))
    assert rules(workspace, root) == {"skills/notes.md": ["name-clash"]}


@needs_links
def test_an_edit_reaches_a_package_through_its_link(tmp_path):
    package = seraph_package(tmp_path / "pack")
    (package / "manifest.yaml").rename(shared := tmp_path / "shared.yaml")
    (package / "manifest.yaml").symlink_to(shared)
    workspace = workspace_of(tmp_path)
    workspace.open(str(shared), SERAPH_MANIFEST.replace("local", "locl"))
    assert "invalid-value" in rules(workspace, tmp_path)["shared.yaml"]
    owner, location = workspace.package_of(str(shared))
    assert owner.name_in(location, str(shared)) == "manifest.yaml"


SETTINGS = [
    "",
    "baseline = 'known.json'\n",
    "installed = ['packs/research-pack']\npaths = ['packs', 'packs/weekly-review']\nbaseline = 'known.json'\n",
    "exclude = ['a']\n[prompt-budget]\ntree = 60\npackage = 50\n",
    "profile = 'reference'\n",
]
SLIPS = [("name: ", "name: x"), ("name: x", "name: "), ("id: ", "id: a"), ("s:", "z:"), ("\n", "\n\n"), ('"', "")]
SLIPS += [("\nd", "  # seraph-kit: ignore[name-clash]\nd"), ("description: ", "description: " + "long " * 30)]


class Author:
    """Does things at random to a folder and an editor, and keeps a copy as it would be if everything were saved."""

    def __init__(self, seed, root, is_watched):
        self.random, self.root, self.texts, self.unedited = random.Random(seed), root, {}, set()
        self.originals = {file: file.read_bytes().decode() for file in sorted(root.glob("packs/**/*.*"))}
        self.workspace = workspace_of(root, is_watched=is_watched)

    def act(self):
        file = self.random.choice(list(self.originals))
        if self.random.random() < 0.3:
            file = self.random.choice([each for each in self.originals if each.match("manifest.yaml")])
        if self.texts and self.random.random() < 0.5:
            file = self.random.choice(list(self.texts))
        actions = [self.type, self.type, self.type, self.save, self.close, self.write, self.delete, self.copy]
        self.random.choice([*actions, self.configure])(file)

    def variation(self, file):
        text = self.texts.get(file, self.originals[file])
        return self.originals[file] if self.random.random() < 0.3 else text.replace(*self.random.choice(SLIPS), 1)

    def type(self, file):
        if file not in self.texts:
            self.workspace.open(str(file), file.read_bytes().decode() if file.exists() else "")
        self.texts[file] = self.variation(file)
        self.unedited.discard(file)
        self.workspace.edit(str(file), self.texts[file])

    def save(self, file):
        if file in self.texts:
            self.write(file, self.texts[file])
            self.unedited.add(file)
            self.workspace.save(str(file))

    def close(self, file):
        if self.texts.pop(file, None) is not None:
            self.workspace.close(str(file))

    def write(self, file, text=None):
        # A watcher reports only the outermost new folder.
        new = [each for each in (file, *file.parents) if not each.exists()]
        write_files(file.parent, {file.name: self.variation(file) if text is None else text})
        os.utime(file, (0, self.random.randrange(10**9)))  # The clock may not have moved since the last write.
        self.tell(new[-1] if new else file, bool(new))

    def delete(self, file):
        if file.exists() and self.random.random() < 0.5:
            shutil.rmtree(file.parent)
            self.tell(file.parent, True)
        elif file.exists():
            file.unlink()
            self.tell(file, True)

    def copy(self, file):
        source = self.root.joinpath(*file.relative_to(self.root).parts[:2])
        if source.exists() and not (copy := self.root / "packs" / self.random.choice("abz")).exists():
            shutil.copytree(source, copy)
            self.originals |= {each: each.read_bytes().decode() for each in sorted(copy.rglob("*.*"))}
            self.tell(copy, True)

    def configure(self, _):
        self.write(self.root / "seraph-kit.toml", self.random.choice(SETTINGS))

    def tell(self, path, is_new_or_gone):
        if self.workspace.is_watched:
            self.workspace.changed_on_disk(str(path), is_new_or_gone=is_new_or_gone)
        else:
            self.workspace.save(str(self.root / "unrelated.txt"))

    def save_all_in(self, copy):
        shutil.copytree(self.root, copy)
        kept = {file: text for file, text in self.texts.items() if file not in self.unedited or file.exists()}
        return write_files(copy, {file.relative_to(self.root): text for file, text in kept.items()})


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 30))])
def test_after_any_changes_the_findings_are_those_of_a_fresh_run(kit, tmp_path, monkeypatch, seed):
    root = tmp_path / "workspace"
    for name in ("seraph/research-pack", "seraph/weekly-review", "amadeus/minutes-skill", "amadeus/beep-tts"):
        shutil.copytree(EXAMPLES / name, root / "packs" / Path(name).name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(root / "packs/weekly-review", root / "packs/twin")
    monkeypatch.chdir(root)
    kit("validate", "--write-baseline", "known.json")
    author, seen = Author(seed, root, is_watched=seed % 2 == 0), set()
    for step in range(20):
        for _ in range(author.random.randint(1, 3)):
            author.act()
        author.workspace.refresh()
        shown = {each.finding for problems in author.workspace.problems.values() for each in problems}
        monkeypatch.chdir(author.save_all_in(tmp_path / str(step)))
        try:
            report, results = check_targets(*settings.resolve([], settings.find()))
        except UsageError:  # The installed package was deleted.
            shown.remove(author.workspace.problems[str(root / "seraph-kit.toml")][0].finding)
            report, results = check_targets(["."], Options())
        packages = zip(report.packages, results, strict=True)
        found = [each.findings for each, result in packages if not (result and result.summary.is_foreign)]
        found = {each for findings in found for each in findings}
        assert shown == {each for each in found if each.rule != "no-package" or not os.path.exists(each.file)}, step
        seen.add(frozenset(shown))
    assert len(seen) > 1
