"""Seraph's releases. The checks know their tables only through the release that they are given."""

import re
from pathlib import Path

import pytest

from seraph_validator.dialects.seraph import check, dialect
from seraph_validator.dialects.seraph.checks.by_type import TYPE_CHECKS
from seraph_validator.dialects.seraph.releases import DEFAULT_RELEASE
from seraph_validator.dialects.seraph.releases.contribution_types import CATALOGUE, WORKFLOW_TOOLS
from tests.validator.seraph.packages import HEAD, assert_one, findings, named, package, skill

READER = package(
    skill("requires: {tools: [view_soul]}"), "{tools: [view_soul], execution_boundaries: [guardian_state_read]}"
)
PROMPT = package({"prompts/tone.md": "# Tone\nBe brief.\n"})
RUNBOOK = package({"runbooks/brief.yaml": "{title: T, summary: S, workflow: web-brief-to-file}"})


def without(table, key):
    rest = {name: value for name, value in getattr(DEFAULT_RELEASE, table).items() if name != key}
    return DEFAULT_RELEASE._replace(**{table: rest})


@pytest.mark.parametrize(
    ("files", "release", "expected", "words"),
    [
        (READER, without("tools", "view_soul"), "error unknown-tool", "no tool named `view_soul`"),
        (PROMPT, without("types", "prompt_packs"), "error unknown-key", "no `prompt_packs`"),
        (RUNBOOK, without("core_packages", "seraph.core-capabilities"), "warning dangling-reference", "web-brief"),
    ],
)
def test_what_a_release_lacks_is_reported(tmp_path, monkeypatch, files, release, expected, words):
    assert findings(tmp_path, files) == []
    monkeypatch.setattr(dialect, "release_for", lambda version: release)
    assert_one(findings(tmp_path, files), expected, words)


def test_the_tables_name_only_types_that_exist():
    types = DEFAULT_RELEASE.types
    targets = {field.target for row in types.values() for field in row.references}
    assert {*TYPE_CHECKS, *targets} - {CATALOGUE, WORKFLOW_TOOLS} <= set(types)
    assert all(bool(row.references) == bool(row.if_dangling) for row in types.values())


OLD = HEAD.replace("2026.4.11", "2026.4.10")
LOCAL_SERVER = {"mcp/a.yaml": "name: a\nurl: http://127.0.0.1:9000/mcp\n"}
READS = skill("requires: {tools: [read_file]}")
SECRET = skill("requires: {tools: [get_secret]}")
PATCH = skill("requires: {tools: [preview_workspace_patch]}")


@pytest.mark.parametrize("profile", ["runtime", "reference"])
def test_a_release_before_packages_gives_one_finding(tmp_path, profile):
    found = findings(tmp_path, package(READS), profile=profile, seraph_version="2026.3.19")
    assert_one(found, "error incompatible-seraph", "has no packages")


@pytest.mark.fires("unknown-release")
@pytest.mark.parametrize(("version", "used"), [("2030.1", "2026.11.23"), ("2026.7.4", "2026.6.30")])
def test_an_unknown_version_gets_one_note(tmp_path, version, used):
    tree = named("acme.a", skill(name="a")) | named("acme.b", skill(name="b"))
    assert_one(findings(tmp_path, tree, seraph_version=version), "note unknown-release", f"tools of {used}")


@pytest.mark.parametrize("version", [None, "2026.4.10", "2026.5.1", "2026.10.7", "2026.11.23"])
def test_an_ordinary_package_suits_every_release_and_is_judged_once(tmp_path, monkeypatch, version):
    if version != "2026.4.10":
        monkeypatch.delattr(check, "read_manifest")
    files = package(READS, "{tools: [read_file], execution_boundaries: [workspace_read]}", OLD)
    assert findings(tmp_path, files, seraph_version=version) == []


@pytest.mark.parametrize(
    ("files", "version", "true_range"),
    [
        (package(skill(), "{data_access: [notes]}", OLD), None, ">=2026.4.11"),
        (package(skill(), "{data_access: []}", OLD.replace('10"', '10,<2027"')), None, ">=2026.4.11,<2027"),
        (
            package(SECRET, "{tools: [get_secret], execution_boundaries: [secret_ref_migration]}", OLD),
            None,
            ">=2026.4.11",
        ),
        (
            package(PATCH, "{tools: [preview_workspace_patch], execution_boundaries: [workspace_read]}", OLD),
            None,
            ">=2026.4.11",
        ),
        (package(READS, "{tools: [read_file]}", OLD), "2026.4.10", ">=2026.4.10,<2026.4.11"),
        (
            package(LOCAL_SERVER, "{execution_boundaries: [external_mcp], network: true}", OLD),
            "2026.4.10",
            ">=2026.4.10,<2026.4.11",
        ),
        (package(skill(), None, OLD.replace("local", "verified")), "2026.4.10", ">=2026.4.10,<2026.4.11"),
        (package(skill()) | {"README.md": Path("skills/notes.md")}, None, ">=2026.4.11,<2026.10.7"),
    ],
)
def test_a_range_that_is_too_wide_gets_the_true_one(tmp_path, files, version, true_range):
    def warnings(name, files):
        return [each for each in findings(tmp_path / name, files, seraph_version=version) if each.severity != "note"]

    assert_one(warnings("wide", files), "warning range-too-wide", f'"{true_range}"')
    manifest = re.sub(r'seraph: ".*"', f'seraph: "{true_range}"', files["manifest.yaml"])
    assert warnings("true", files | {"manifest.yaml": manifest}) == []


@pytest.mark.parametrize("version", [None, "2026.4.10"])
def test_a_link_among_installed_tools_does_not_narrow_the_range(tmp_path, version):
    files = package(skill(), None, OLD) | {".venv/python": Path("python3")}
    assert findings(tmp_path, files, seraph_version=version) == []


@pytest.mark.parametrize("target", ["absent.md", "notes.md", "../../outside.md"])
def test_a_listed_link_that_cannot_be_read_is_one_mistake(tmp_path, target):
    (tmp_path / "outside.md").touch()
    files = package(skill()) | {"skills/notes.md": Path(target)}
    assert_one(findings(tmp_path / "a", files, seraph_version="2026.10.7"), "error forbidden-file", "link")


@pytest.mark.parametrize("profile", ["runtime", "reference"])
def test_newer_releases_refuse_any_link(tmp_path, profile):
    files = package(skill()) | {"README.md": Path("skills/notes.md")}
    assert_one(findings(tmp_path, files, profile=profile, seraph_version="2026.10.7"), "error forbidden-file", "link")
