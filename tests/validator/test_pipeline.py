"""One pipeline serves every command, and takes files that are not on disk."""

from collections import Counter

import pytest

from seraph_validator.core.files import Folder
from seraph_validator.core.files.memory import MemoryFiles
from seraph_validator.core.parsing.document import Document
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.options import Options
from seraph_validator.pipeline import load_package
from tests.validator.packages import amadeus_package, seraph_package, write_files

SKILL = "skills/notes.md"


def load(files):
    return load_package(PackageLocation("seraph", files.root, "manifest.yaml"), files, Options())


def test_a_package_in_memory_is_loaded_and_judged(tmp_path):
    seraph_package(tmp_path)
    contents = {name: (tmp_path / name).read_bytes() for name in ("manifest.yaml", SKILL)}
    report, package, *_ = load(MemoryFiles(contents))
    assert (report.findings, [each.path for each in package.contributions]) == ((), [SKILL])
    [finding] = load(MemoryFiles(contents | {SKILL: b"No front matter."})).report.findings
    assert (finding.rule, finding.file, finding.excerpt.marked) == ("front-matter", SKILL, "No front matter.")


def test_unsaved_text_stands_in_for_a_file_and_for_one_that_does_not_exist_yet(tmp_path):
    folder = Folder(str(seraph_package(tmp_path)))
    sound = (tmp_path / SKILL).read_bytes()
    assert not load(folder.with_unsaved({folder.real_path(SKILL): b""})).report.ok
    assert (tmp_path / SKILL).read_bytes() == sound
    (tmp_path / SKILL).unlink()
    (tmp_path / "skills").rmdir()
    assert load(folder.with_unsaved({folder.real_path(SKILL): sound})).report.findings == ()


@pytest.mark.parametrize("write", [seraph_package, amadeus_package])
@pytest.mark.parametrize("words", [["validate"], ["validate", "--fix"], ["inspect"], ["diff", "-", "pack"]])
def test_each_file_is_parsed_once(kit, tmp_path, monkeypatch, write, words):
    write(tmp_path / "pack")
    write_files(tmp_path, {"seraph-kit.toml": "[prompt-budget]\npackage = 1000\n"})
    parsed, create = Counter(), Document.__init__

    def count(document, text, *arguments, **options):
        parsed[text.name] += bool(text.content)
        create(document, text, *arguments, **options)

    monkeypatch.setattr(Document, "__init__", count)
    assert kit(*words).status == 0
    assert set((+parsed).values()) == {1}, parsed
