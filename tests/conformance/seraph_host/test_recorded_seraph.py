"""The suite agrees with what was recorded from a real Seraph."""

import json
import re
from pathlib import Path

import pytest

from seraph_conformance.core import baseline
from seraph_conformance.seraph_host import models, options
from seraph_conformance.seraph_host.suite import SUITE

BASELINE = Path(__file__).parents[3] / "examples" / "baselines" / "seraph-2026.6.30.json"
NEEDS = {"W": options.WORKSPACE, "R": options.PROCESS, "M": options.MCP, "D": options.DISPOSABLE}
MODELS = {
    r"GET /api/extensions": models.ExtensionList,
    r"POST /api/extensions/validate": models.Validation,
    r"POST /api/extensions/(install|update|[^/]+/(enable|disable))": models.ExtensionReply,
    r"POST .*/configure": models.ConfigureReply,
    r"(GET|POST) /api/extensions/[^/]+/source": models.Source,
    r"GET /api/extensions/[^/]+/connectors": models.ConnectorList,
    r"POST .*/connectors/enabled": models.ConnectorReply,
    r"POST .*/connectors/test": models.ConnectorTest,
    r"GET /api/skills": models.SkillList,
    r"GET /api/workflows": models.WorkflowList,
    r"POST /api/(skills|workflows)/save": models.SavedDraft,
    r"GET /api/mcp/servers": models.McpServerList,
    r"GET /api/approvals/pending": models.PendingApprovals,
    r"GET /api/audit/events": models.AuditEvents,
    r"GET /api/activity/ledger": models.Ledger,
}


@pytest.fixture
def catalogue(shared):
    """Each requirement's level, needs and result on the real host, by id."""
    lines = (shared / "protocol" / "seraph-host-api.md").read_text(encoding="utf-8").splitlines()
    rows = [[cell.strip() for cell in line.split("|")] for line in lines if re.match(r"\| [A-Z]+-\d\d \|", line)]
    return {row[1]: (row[2], {NEEDS[key] for key in row[6].split(", ") if key in NEEDS}, row[7]) for row in rows}


def test_every_requirement_has_its_level_and_needs(catalogue):
    declared = {each.id: each for each in SUITE.requirements()}
    assert declared.keys() >= catalogue.keys()
    for id, (level, needs, _) in catalogue.items():
        assert declared[id].level == level, id
        assert declared[id].untestable or set(declared[id].needs) == needs, id


def test_the_baseline_lists_the_recorded_failures(catalogue):
    assert baseline.read(BASELINE).keys() & catalogue.keys() == {
        id for id, (_, _, result) in catalogue.items() if "fail" in result
    }


def test_the_baseline_names_only_requirements():
    assert baseline.read(BASELINE).keys() < {each.id for each in SUITE.requirements()}


@pytest.mark.parametrize("route", MODELS)
def test_the_models_accept_seraphs_answers(shared, route):
    lines = (shared / "protocol" / "seraph-host-transcripts.jsonl").read_text(encoding="utf-8").splitlines()
    answers = [
        entry["response"]
        for entry in map(json.loads, lines)
        if entry["status"] < 300 and re.fullmatch(route, f"{entry['method']} {entry['path'].partition('?')[0]}")
    ]
    assert [MODELS[route].model_validate(answer) for answer in answers]
