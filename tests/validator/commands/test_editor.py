import json
import re
from pathlib import Path

import pathspec
import pytest
import yaml
from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from seraph_validator import validate
from tests.validator.commands.trees import snapshot
from tests.validator.packages import AMADEUS_MANIFEST, STARTERS, scaffold, write_files

SETTINGS = Path(".vscode/settings.json")


def associations():
    settings = json.loads(SETTINGS.read_text())
    return settings["yaml.schemas"] | {entry["url"]: entry["fileMatch"] for entry in settings["json.schemas"]}


def test_each_structured_file_gets_the_one_schema_that_it_fits(kit, tmp_path):
    files = scaffold("acme.notes", "Notes", STARTERS["seraph"])
    write_files(tmp_path / "packs/notes", files)
    assert kit("editor").status == 0
    for name in (name for name in files if not name.endswith(".md") and not name.startswith("routines/")):
        fits = {
            url for url, globs in associations().items() if pathspec.GitIgnoreSpec.from_lines(globs).match_file(name)
        }
        [url] = fits
        Draft202012Validator(json.loads(Path(url).read_text())).validate(yaml.safe_load(files[name]))
    assert str(tmp_path) not in str(snapshot(tmp_path))
    assert validate(tmp_path, strict=True).ok


def test_an_amadeus_manifest_is_judged_by_the_version_that_it_names(kit):
    kit("editor")
    [file] = [Path(url) for url, globs in associations().items() if "**/amadeus-extension.json" in globs]
    beside = Registry(retrieve=lambda name: Resource.from_contents(json.loads(file.with_name(name).read_text())))
    validator = Draft202012Validator(json.loads(file.read_text()), registry=beside)
    with_icon = AMADEUS_MANIFEST | {"icon": "icon.png"}
    assert validator.is_valid(with_icon)
    assert not validator.is_valid(with_icon | {"schema": "amadeus.extension/v0"})


@pytest.mark.parametrize(
    "mine",
    [
        "",
        "// nothing yet",
        '{"a": "http://x/*y*/"}',
        '\ufeff{\r\n\t// Mine.\r\n\t"a": 1, /* } */\r\n\t"yaml.schemas": {"mine.json": "*.yml",},\r\n}',
        '{\n    "json.schemas": [\n        {"url": "mine.json"} // last\n    ]\n}\n',
    ],
)
def test_existing_settings_are_only_added_to(kit, tmp_path, mine):
    write_files(tmp_path, {SETTINGS: mine})
    assert kit("editor").status == 0
    written = SETTINGS.read_bytes().decode()
    characters = iter(written)
    assert all(character in characters for character in mine)
    assert written.count("seraph/manifest.schema.json") == written.count("amadeus/manifest.schema.json") == 1
    assert written.count('"yaml.schemas"') == written.count('"json.schemas"') == written.count('"1.1"') == 1
    once = snapshot(tmp_path)
    assert kit("editor").out == "All is up to date.\n"
    assert snapshot(tmp_path) == once


@pytest.mark.parametrize("mine", ["{", "[]", '{"yaml.schemas": []}', "{}".encode("utf-16")])
def test_settings_that_cannot_be_extended_are_left_alone(kit, tmp_path, mine):
    before = snapshot(write_files(tmp_path, {SETTINGS: mine}))
    run = kit("editor")
    assert (run.status, snapshot(tmp_path)) == (2, before)
    assert ".vscode/settings.json" in run.err


def test_modelines_lead_from_each_file_to_its_schema_and_spare_signed_packages(kit, tmp_path):
    write_files(tmp_path / "my packs/notes", scaffold("acme.notes", "Notes", ["mcp_servers", "starter_packs"]))
    signed = snapshot(write_files(tmp_path / "signed", scaffold("acme.signed", "Signed", trust="verified")))
    assert "2 YAML files" in kit("editor", "--modelines").out
    for file in (tmp_path / "my packs").rglob("*.yaml"):
        address = re.match(r"# yaml-language-server: \$schema=(\.\./\S+)\n", file.read_text())[1]
        Draft202012Validator(json.loads((file.parent / address).read_text())).validate(yaml.safe_load(file.read_text()))
    assert snapshot(tmp_path / "signed") == signed
    assert [finding.rule for finding in validate(tmp_path).findings] == ["keyless-signature"]
    assert kit("editor", "--modelines").out == "All is up to date.\n"


def test_a_read_only_file_is_not_overwritten(kit, tmp_path):
    write_files(tmp_path, {SETTINGS.as_posix(): "{}"})
    SETTINGS.chmod(0o444)
    before = snapshot(tmp_path)
    run = kit("editor")
    assert (run.status, snapshot(tmp_path)) == (2, before)
    assert "cannot be updated: it is read-only" in run.err


def test_yaml_is_read_as_the_hosts_read_it_unless_the_user_chose_otherwise(kit, tmp_path):
    write_files(tmp_path, {".github/workflows/ci.yml": "on: push", f"mine/{SETTINGS}": '{"yaml.yamlVersion": "1.2"}'})
    assert 'write `"on":`' in kit("editor").out
    assert json.loads(SETTINGS.read_text())["yaml.yamlVersion"] == "1.1"
    assert "1.1" not in kit("editor", "mine").out + ("mine" / SETTINGS).read_text()


def test_the_schema_for_saved_cases_spares_other_programs_files(kit):
    kit("editor")
    [url] = [url for url, globs in associations().items() if "**/tests/*.yaml" in globs]
    is_valid = Draft202012Validator(json.loads(Path(url).read_text())).is_valid
    assert is_valid({"cases": [{"input": 1}]})
    assert is_valid(["a list"])
    assert is_valid({"schema_version": 1, "cases": [{"name": "a", "expect": {"result": "b"}}]})
    assert not is_valid({"schema_version": 1, "cases": [{"name": "a", "expect": {"reslut": "b"}}]})
