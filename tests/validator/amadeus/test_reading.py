"""The checks read only through `Files`, and parse each file once."""

import base64
import json
import os
from unittest import mock

import pytest

from seraph_validator import pipeline
from seraph_validator.core.files import Folder
from seraph_validator.core.files.memory import MemoryFiles
from seraph_validator.core.parsing import yaml_reader
from seraph_validator.options import Options
from seraph_validator.search import search
from tests.validator.amadeus.builders import EXAMPLES, folder, project
from tests.validator.packages import write_files

VECTORS = EXAMPLES.parent / "vectors/amadeus"


def compare_with_disk(contents, root, profiles):
    """Returns the rules that fired. The folder is moved away, so that a check which looks at the disk finds nothing."""
    write_files(root, contents)
    runs = [
        (location, options, pipeline.load_package(location, Folder(location.root), options).report)
        for options in (Options(profile, "amadeus") for profile in profiles)
        for location in search(str(root), options).packages
        if location.root == root.as_posix()
    ]
    root.rename(root.with_name("moved"))
    unsaved = {os.path.realpath(root / name): data for name, data in contents.items()}
    for location, options, on_disk in runs:
        for files in (MemoryFiles(contents, location.root), Folder(location.root, unsaved)):
            assert pipeline.load_package(location, files, options).report == on_disk
    return [{finding.rule for finding in report.findings} for _, _, report in runs]


def contents_of(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("**/amadeus/*/")), ids=lambda path: path.name)
def test_an_example_gets_the_same_findings_off_the_disk(example, tmp_path):
    assert compare_with_disk(contents_of(example), tmp_path / example.name, ["runtime", "amadeus-catalog"])


@pytest.mark.parametrize("file", sorted(VECTORS.rglob("*.json")), ids=lambda path: path.stem)
@pytest.mark.slow
def test_the_vectors_get_the_same_findings_off_the_disk(file, tmp_path):
    compared = []
    for index, case in enumerate(json.loads(file.read_bytes())):
        contents = {name: text.encode() for name, text in case["files"].items()}
        contents |= {name: base64.b64decode(data) for name, data in case.get("files_base64", {}).items()}
        if contents and "symlinks" not in case:
            compared += compare_with_disk(contents, tmp_path / str(index) / "case", ["runtime", "reference"])
    assert any(compared)


def test_native_code_is_recognised_off_the_disk(tmp_path):
    project(tmp_path / "source")
    contents = contents_of(tmp_path / "source") | {"src/notes/tool": b"\x7fELF"}
    assert compare_with_disk(contents, tmp_path / "notes", ["amadeus-catalog"]) == [{"catalog-policy", "not-checked"}]


@pytest.mark.parametrize("profile", ["runtime", "reference"])
@pytest.mark.parametrize("files", [{}, {"skills/notes/SKILL.md": "---\nname: [\n---\n"}], ids=["valid", "broken"])
def test_a_skill_is_parsed_once_for_checks_budget_and_description(profile, files, tmp_path):
    folder(tmp_path, files)
    with mock.patch.object(yaml_reader, "read_yaml", wraps=yaml_reader.read_yaml) as read_yaml:
        checked = pipeline.check_targets([str(tmp_path)], Options(profile, package_prompt_budget=1000), describe=True)
    assert [part.prompt.always > 0 for part in checked.results[0].description.parts] == [not files]
    assert read_yaml.call_count == 1
