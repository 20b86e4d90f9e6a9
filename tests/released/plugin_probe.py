"""Runs as a user's test file, beside every suite, and writes what it sees of the plugin to `seen.json`."""

import json
import re
from pathlib import Path

import pytest

from tests.released.surface import signature_of

DOCUMENTED_MEMBERS = {
    "evidence": "add conceal",
    "seraph_host": """extensions inspect find skills workflows switches connectors connector mcp_servers
        pending_approvals audit_events ledger validate install update enable disable configure remove govern source
        save_source save_draft test_connector switch_connector add_mcp_server remove_mcp_server request approve deny""",
    "reply": "result expect_success expect_pause expect_refusal status succeeded paused refused resend",
    "seraph_packages": "empty low_risk high_risk from_folder unique_name",
    "package": """add_skill add_workflow add_mcp_server add_managed_connector add_observer add_channel add_definition
        set permit declare write drop copy""",
    "part": "name",
    "seraph_workspace": "root installed_copy changed",
    "seraph_process": "stop kill start restart",
    "seraph_mcp_server": "url tool rejects_credentials stalling",
    "amadeus_runner": "synthesize transcribe query memories forget deliver notices configure grant restart data call",
}
node_ids = []


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    node_ids.extend(item.nodeid for item in items if item.get_closest_marker("conformance"))


def test_look(request, seraph_host, seraph_packages):
    package = seraph_packages.empty()
    made = {"package": package, "part": package.add_skill(), "reply": seraph_host.validate(package)}
    members = {}
    for name, documented in DOCUMENTED_MEMBERS.items():
        value = made[name] if name in made else request.getfixturevalue(name)
        members |= {f"{name}.{member}": signature_of(getattr(value, member)) for member in documented.split()}
    options = [name.replace("_", "-") for name in vars(request.config.option)]
    seen = {
        "pytest_options": sorted(
            f"--{name}"
            for name in options
            if name.startswith(("seraph", "amadeus", "conformance", "extension")) and _is_option(request.config, name)
        ),
        "requirement_ids": sorted({re.search(r"::test_([A-Z]+-\d+)", each)[1] for each in node_ids}),
        "node_ids": sorted(node_ids),
        "fixture_members": members,
    }
    Path("seen.json").write_text(json.dumps(seen))


def _is_option(config, name):
    return config.getoption(f"--{name}", default=...) is not ...
