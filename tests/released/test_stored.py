"""What users stored with a release opens whole.

`stored/` holds files as 0.1.0 wrote or read them, with the workspaces made in a folder /srv/sample. Never remake them:
a new version of a format gets a sample of its own.
"""

import json
import shutil
from pathlib import Path

import httpx
import pytest

from seraph_conformance.host import McpServer, Status
from seraph_conformance.host.reference import Host
from seraph_conformance.seraph.reference import create_app
from seraph_conformance.seraph.reference.serve import running
from seraph_validator import cli

STORED = Path(__file__).with_name("stored")
NOTES = "/extensions/example.notes"
SEARCH = "org.example.search"


def write_package(folder, *, front_matter="", seraph="<2026.5", skills="skills/a.md"):
    (folder / "skills").mkdir(parents=True)
    (folder / "manifest.yaml").write_text(
        f"id: example.{folder.name}\nversion: 1.0.0\ndisplay_name: Sample\nkind: capability-pack\ntrust: local\n"
        f"compatibility: {{seraph: '{seraph}'}}\npublisher: {{name: Sample}}\ncontributes: {{skills: [{skills}]}}\n"
    )
    write_skill(folder / "skills/a.md", f"{folder.name}-skill", front_matter)


def write_skill(file, name, front_matter=""):
    file.write_text(f"---\nname: {name}\ndescription: Tidy up the notes of the week\n{front_matter}---\nGroup them.\n")


@pytest.mark.parametrize("form", ["own-file", "pyproject"])
def test_settings_take_effect(form, tmp_path, monkeypatch, capsys):
    root = shutil.copytree(STORED / "settings" / form, tmp_path / "repository")
    write_package(root / "packs/typo", front_matter="user_invokable: true\n")
    write_skill(root / "packs/typo/skills/unlisted.md", "unlisted")
    write_package(root / "packs/legacy", front_matter="description: Tidy up the notes of the month\n")
    write_package(root / "installed/other", seraph=">=0")
    write_skill(root / "installed/other/skills/a.md", "typo-skill")
    write_package(root / "packs/drafts", skills="missing.md")
    write_package(root / "elsewhere", skills="missing.md")
    shutil.copytree(next(STORED.glob("amadeus-workspace/packages/*")), root / "packs/amadeus")
    monkeypatch.chdir(root)

    assert cli.main(["validate", "--format=json"]) == 1
    packages = json.loads(capsys.readouterr().out)["packages"]
    errors = {
        package["path"]: {each["rule"] for each in package["findings"] if each["severity"] == "error"}
        for package in packages
    }
    assert errors == {
        "packs/legacy": {"package-prompt-budget", "tree-prompt-budget"},
        "packs/typo": {"package-prompt-budget", "name-clash", "misspelt-key"},
    }
    assert [package["suppressed"] for package in packages] == [1, 1]


def test_a_baseline_excuses_its_failure(pytester):
    shutil.copy(STORED / "seraph-workspace/extensions/example-notes/manifest.yaml", pytester.mkdir("pack"))
    shutil.copy(STORED / "baseline.json", pytester.path)
    result = pytester.runpytest_subprocess(
        "-pseraph_conformance",
        "--extension-packages=pack",
        "--conformance-baseline=baseline.json",
        "--conformance-write-baseline=baseline.json",
        "--conformance-report=report.json",
    )
    report = json.loads((pytester.path / "report.json").read_bytes())
    assert (result.ret, report["ok"], report["conformant"]) == (0, True, False)
    assert report["counts"]["known-failure"] == 1
    kept, stored = (json.loads((folder / "baseline.json").read_bytes()) for folder in (pytester.path, STORED))
    assert kept["known_failures"] == stored["known_failures"]


@pytest.fixture
def api(tmp_path):
    workspace = shutil.copytree(STORED / "seraph-workspace", tmp_path / "workspace")
    with running(create_app(workspace)) as url, httpx.Client(base_url=f"{url}/api", trust_env=False) as client:
        yield client


def approved_post(api, path, body):
    approval_id = api.post(path, json=body).json()["detail"]["approval_id"]
    api.post(f"/approvals/{approval_id}/approve").raise_for_status()
    return api.post(path, json=body).raise_for_status().json()


def test_a_seraph_workspace_keeps_its_package_switches_and_config(api):
    extension = api.get(NOTES).json()["extension"]
    assert (extension["version"], extension["status"]) == ("1.1.0", "ready")
    assert extension["package_digest"] == "d12628c7e9c8b099ecacb6fde558b13c7196422b3a0f68935875b2d5115e06eb"
    assert {each["type"]: each["enabled"] for each in extension["contributions"]} == {
        "skills": False,
        "workflows": True,
        "managed_connectors": True,
        "mcp_servers": False,
    }
    values = {"account": "team", "token": "__SERAPH_STORED_SECRET__"}
    assert extension["config"] == {"managed_connectors": {"sample-0001-service": values}}


def test_a_seraph_workspace_keeps_its_servers_approvals_and_audit_log(api):
    servers = api.get("/mcp/servers").json()["servers"]
    assert {each["name"]: (each["url"], each["has_headers"]) for each in servers} == {
        "sample-0001-server": ("https://mcp.example.invalid/mcp", False),
        "manual": ("https://manual.example.invalid/mcp", True),
    }
    [pending] = api.get("/approvals/pending").json()
    assert (pending["tool_name"], pending["extension_id"]) == ("extension_quarantine", "example.notes")
    history = [each["details"].get("status", each["event_type"]) for each in api.get("/audit/events").json()]
    assert history[::-1] == [
        *("approval_approved", "installed"),
        *("approval_approved", "updated"),
        *("approval_approved", "configured"),
        *("approval_approved", "enabled"),
        "disabled",
    ]


def test_a_seraph_workspace_rolls_back_to_its_snapshot(api):
    [snapshot] = api.get(f"{NOTES}/lifecycle").json()["rollback"]["snapshots"]
    restored = approved_post(api, f"{NOTES}/rollback", {})["extension"]
    assert (restored["version"], restored["package_digest"]) == ("1.0.0", snapshot["digest"])


def test_an_amadeus_workspace_keeps_its_record_config_grants_and_secrets(tmp_path):
    with Host(shutil.copytree(STORED / "amadeus-workspace", tmp_path / "workspace")) as host:
        host.wait_until_started(SEARCH)
        # A package that had lost its grant would be `awaiting_grant`.
        assert host.status(SEARCH) == Status("active", "1.0.0")
        server = McpServer(url="https://search.example.invalid/mcp", bearer_token="sample-token")
        assert host.mcp_server(f"{SEARCH}/notes") == server
