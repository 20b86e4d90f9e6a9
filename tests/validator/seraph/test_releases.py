"""The checks know Seraph's tables only through the release that they are given."""

import pytest

from seraph_validator.dialects.seraph import dialect
from seraph_validator.dialects.seraph.checks.by_type import TYPE_CHECKS
from seraph_validator.dialects.seraph.releases import DEFAULT_RELEASE
from seraph_validator.dialects.seraph.releases.contribution_types import CATALOGUE, WORKFLOW_TOOLS
from tests.validator.seraph.packages import assert_one, findings, package, skill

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
