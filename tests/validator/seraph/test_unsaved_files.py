"""A package gets the same findings wherever its bytes are kept."""

import base64
import json
import os
from collections import Counter

import pytest
import yaml

from seraph_validator import pipeline
from seraph_validator.core.files import Folder
from seraph_validator.core.files.memory import MemoryFiles
from seraph_validator.core.parsing.document import Document
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.options import Options
from tests.validator.seraph.packages import REPOSITORY, SIGNED, package, skill, write


def example(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def vectors(file):
    for case in json.loads(file.read_bytes()):
        if "symlinks" not in case:
            binary = {name: base64.b64decode(data) for name, data in case.get("files_base64", {}).items()}
            yield {name: text.encode() for name, text in case["files"].items()} | binary


def findings(files):
    manifest = "manifest.yml" if "manifest.yml" in files.listing("") else "manifest.yaml"
    return pipeline.load_package(PackageLocation("seraph", files.root, manifest), files, Options()).report.findings


def assert_same_findings(folder, contents):
    root = folder.as_posix()
    in_memory = findings(MemoryFiles(contents, root))
    unsaved = findings(Folder(root, {os.path.realpath(folder / name): data for name, data in contents.items()}))
    on_disk = findings(Folder(write(folder, contents).as_posix()))
    assert in_memory == on_disk
    assert unsaved == on_disk
    return on_disk


@pytest.mark.parametrize("folder", sorted(REPOSITORY.glob("examples/broken/seraph/*")), ids=lambda path: path.name)
def test_the_broken_examples(tmp_path, folder):
    assert assert_same_findings(tmp_path, example(folder))


@pytest.mark.parametrize("file", sorted(REPOSITORY.glob("vectors/seraph/*.json")), ids=lambda path: path.stem)
@pytest.mark.slow
def test_the_vectors(tmp_path, file):
    found = [assert_same_findings(tmp_path / str(index), contents) for index, contents in enumerate(vectors(file))]
    assert any(found)


def test_a_folder_in_place_of_a_file(tmp_path):
    contents = {"manifest.yaml": package(skill())["manifest.yaml"].encode(), "skills/notes.md/old.txt": b""}
    assert [finding.rule for finding in assert_same_findings(tmp_path, contents)] == ["unreadable-file"]


def test_each_file_is_parsed_once(monkeypatch):
    parsed, construct = Counter(), Document.__init__

    def counting(document, text, *rest):
        parsed[text.name] += bool(text.content)
        construct(document, text, *rest)

    monkeypatch.setattr(Document, "__init__", counting)
    monkeypatch.delattr(yaml, "safe_load")
    found = findings(MemoryFiles({name: text.encode() for name, text in SIGNED.items()}))
    assert ([finding.rule for finding in found], +parsed) == (["keyless-signature"], {"manifest.yaml": 1})
    parsed.clear()
    contents = example(REPOSITORY / "examples/seraph/research-pack")
    assert findings(MemoryFiles(contents)) == ()
    assert set((+parsed).values()) == {1}
