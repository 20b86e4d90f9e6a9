"""Sound servers pass, and nothing passes, is called or is contacted without cause."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from seraph_conformance.amadeus_protocol.installing import copy_package
from seraph_conformance.amadeus_protocol.package import TargetPackage
from seraph_conformance.mcp.server import McpTestServer
from tests.conformance.amadeus_mcp.packages import SHOUT, WITH_TOKEN, puppet_server, remote_server, write_package
from tests.validator.amadeus.builders import PYPROJECT, project
from tests.validator.packages import scaffold, write_files

REMOTE = "--amadeus-mcp-remote"
ADD = '--amadeus-mcp-call=add={"a": 1, "b": 2}'
CALLS = ["MCPS-16", "MCPS-17", "MCPS-18", "MCPS-19"]
STDIO_ONLY = ["MCPS-21", "MCPS-22", "MCPS-23", "MCPS-24"]


@pytest.fixture
def remote():
    with closing(McpTestServer(("127.0.0.1", 0))) as server:
        yield server


def reason(run, id):
    return run.requirements[id]["reason"]


@pytest.mark.parametrize("behaviour", ["sound", "odd"])
def test_a_sound_server_passes_everything(run_conformance, tmp_path, behaviour):
    run = run_conformance(write_package(tmp_path, puppet_server(behaviour)), SHOUT, "--conformance-strict")
    assert (run.status, run.ids("passed")) == (0, list(run.requirements)), run.output


def test_a_server_on_the_official_sdk_passes_on_both_transports(run_conformance, tmp_path, sdk_url):
    local = {"id": "local", "transport": "stdio", "command": "${python}", "args": ["-I", "-m", "adder.sdk_server"]}
    runtime = {"kind": "python", "requires_python": ">=3.10"}
    package = write_package(tmp_path / "adder", local, remote_server(sdk_url), runtime=runtime)
    (tmp_path / "pyproject.toml").write_text('[project]\nname = "adder"\ndependencies = ["mcp"]')
    shutil.copy(Path(__file__).parents[1] / "mcp/sdk_server.py", tmp_path / "adder")
    run = run_conformance(package, ADD, REMOTE, "--conformance-strict", "--amadeus-mcp-timeout=120")
    assert (run.status, run.ids("skipped")) == (0, ["MCPS-20", "MCPS-21"]), run.output


def test_a_dependency_that_is_installed_here_but_not_declared_is_missing(run_conformance, tmp_path):
    local = {"id": "local", "transport": "stdio", "command": "${python}", "args": ["-c", "import httpx"]}
    package = write_package(tmp_path / "adder", local, runtime={"kind": "python", "requires_python": ">=3.10"})
    (tmp_path / "pyproject.toml").write_text('[project]\nname = "adder"')
    run = run_conformance(package)
    assert run.ids("failed") == ["MCPS-01"]
    assert "No module named 'httpx'" in run.output


def test_the_example_passes_as_a_wheel(run_conformance, tmp_path, pytestconfig):
    builder = WheelBuilder(str(pytestconfig.rootpath / "examples/amadeus/word-count-mcp"))
    [wheel] = builder.build(directory=str(tmp_path), versions=["standard"])
    call = '--amadeus-mcp-call=count_words={"text": "a b"}'
    run = run_conformance(f"--amadeus-mcp={wheel}", call, "--conformance-strict")
    assert (run.status, run.ids("skipped")) == (0, ["MCPS-20", "MCPS-21"]), run.output


def test_the_copy_of_a_project_holds_what_its_build_will_pack(tmp_path):
    forced = f'{PYPROJECT}[tool.hatch.build.targets.wheel.force-include]\n"words.txt" = "notes/data/words.txt"\n'
    source = project(tmp_path / "source", forced)
    write_files(source, {"words.txt": "one", ".gitignore": "*.csv\n", "src/notes/table.csv": ""})
    copy = copy_package(TargetPackage.open(source), tmp_path / "copy", tmp_path)
    assert ((copy / "data/words.txt").read_text(), (copy / "table.csv").exists()) == ("one", False)


def test_a_malformed_message_is_not_blamed_on_a_stray_print(run_conformance, tmp_path):
    files = scaffold("acme.notes", "Notes", ["mcp_stdio"], dialect="amadeus")
    faulty = {name: text.replace('{"type": "string"}', '{"maximum": float("inf")}') for name, text in files.items()}
    found = reason(run_conformance(f"--amadeus-mcp={write_files(tmp_path / 'notes', faulty)}"), "MCPS-06")
    assert "Infinity" in found
    assert "stderr" not in found


def test_no_tool_is_called_unasked_and_the_cost_is_reported(run_conformance, tmp_path):
    # This server would crash on a call to a tool.
    run = run_conformance(write_package(tmp_path, puppet_server("MCPS-19-crashes")), "--conformance-strict")
    assert (run.status, run.ids("skipped")) == (0, CALLS)
    # 152 and 89 characters of compact JSON, at four to a token.
    note, method = run.report["notes"]
    assert ("estimate" in note, method.startswith("The estimate is")) == (False, True)
    assert "2 tools take about 61 tokens of each prompt (the largest: shout 38, where 23)" in note
    assert note in run.output


@pytest.mark.parametrize(
    ("call", "text"), [("shuot", "The tools are: shout, where"), ("shout", "'text' is a required")]
)
def test_a_call_that_cannot_be_made_is_an_error_and_no_pass(run_conformance, tmp_path, call, text):
    run = run_conformance(write_package(tmp_path, puppet_server()), f"--amadeus-mcp-call={call}")
    assert (run.status, run.ids("error"), run.ids("skipped")) == (1, CALLS[:1], CALLS[1:])
    assert text in reason(run, "MCPS-16")


@pytest.mark.parametrize(("options", "advice"), [([WITH_TOKEN], REMOTE), ([REMOTE], "--amadeus-mcp-secret-env")])
def test_a_remote_server_is_contacted_only_when_told_and_able(run_conformance, tmp_path, remote, options, advice):
    package = write_package(tmp_path, remote_server(remote.url, bearer_token="${config.token}"))
    with remote.stalling():
        run = run_conformance(package, *options)
    assert not remote.stalled.is_set()
    assert (run.status, run.ids("skipped")) == (1, list(run.requirements))
    assert advice in reason(run, "MCPS-01")


def test_a_remote_server_passes_and_a_rejected_token_is_one_failure(run_conformance, tmp_path, remote):
    options = [write_package(tmp_path, remote_server(remote.url, bearer_token="${config.token}")), REMOTE, WITH_TOKEN]
    run = run_conformance(*options, "--conformance-strict")
    assert (run.status, run.ids("skipped")) == (0, CALLS + STDIO_ONLY), run.output
    remote.rejects_credentials = True
    run = run_conformance(*options)
    assert (run.ids("failed"), run.ids("passed")) == (["MCPS-01"], [])
    assert "HTTP 401" in reason(run, "MCPS-01")


def test_one_sound_server_does_not_vouch_for_another(run_conformance, tmp_path):
    package = write_package(tmp_path, puppet_server(), puppet_server("MCPS-01-crashes", id="broken"))
    run = run_conformance(package)
    assert (run.ids("failed"), len(run.ids("skipped"))) == (["MCPS-01"], len(run.requirements) - 1)
    assert "RuntimeError: cannot log in with ***" in run.output
    assert "The secret `token` had a made-up value" in run.output
    run = run_conformance(package, "--amadeus-mcp-server=local")
    assert run.status == 0
    assert "1 more left out" in run.report["suites"][0]["target"]


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"command": "no-such-program"}, "`no-such-program` cannot be run"),
        ({"command": "${python}"}, "`runtime.kind`"),
        ({"args": ["${home}"]}, "unknown template variable"),
        ({"args": ["${config.token}"]}, "refuses the secret `token`"),
        ({"args": ["amadeus-extension.json"]}, "exited with status 2"),  # It does not run in the package's folder.
    ],
)
def test_a_command_that_a_host_cannot_run_is_one_failure(run_conformance, tmp_path, fields, text):
    run = run_conformance(write_package(tmp_path, puppet_server(**fields)))
    assert (run.status, run.ids("failed"), run.ids("passed")) == (1, ["MCPS-01"], [])
    assert text in reason(run, "MCPS-01")


@pytest.mark.parametrize(
    ("option", "text"),
    [
        ("--amadeus-mcp-call=shout=[1]", "must be a JSON object"),
        ("--amadeus-mcp-server=other", "servers: local"),
        ("--amadeus-mcp-config=level=high", "must be a whole number"),
        ("--amadeus-mcp-timeout=0", "a number above 0"),
    ],
)
def test_a_wrong_option_is_a_usage_error(run_conformance, tmp_path, option, text):
    run = run_conformance(write_package(tmp_path, puppet_server()), option)
    assert run.status == 4
    assert text in run.output


OWN_TESTS = """
import os
import pytest
from seraph_conformance.amadeus_mcp.driver import ErrorResponse

def test_calls(amadeus_mcp):
    assert list(amadeus_mcp.servers["local"].tools()) == ["shout", "where"]
    result = amadeus_mcp.call("shout", text="hi")
    assert (result.text, result.structured, result.is_error) == ("HI", {"loud": "HI"}, False)
    assert amadeus_mcp.call("shout").is_error
    with pytest.raises(ErrorResponse) as refusal:
        amadeus_mcp.servers["local"].request("resources/list")
    assert refusal.value.code == -32601

def test_remote(amadeus_mcp):
    amadeus_mcp.tools()

def test_started_as_by_a_host(amadeus_mcp):
    before = amadeus_mcp.call("where").structured
    assert not {"PRIVATE", "LEVEL"} & before["env"].keys()
    assert before["env"]["DATA"] == str(amadeus_mcp.data)
    assert os.listdir(before["argv"][0]) == ["amadeus-extension.json"]
    assert os.listdir(before["cwd"]) == []
    amadeus_mcp.configure(level=3)
    after = amadeus_mcp.call("where").structured
    assert (after["env"]["LEVEL"], after["env"]["DATA"]) == ("3", before["env"]["DATA"])
"""


def test_authors_own_tests(run_conformance, tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVATE", "1")
    (tmp_path / "test_own_server.py").write_text(OWN_TESTS)
    package = write_package(tmp_path / "package", puppet_server(), remote_server("http://127.0.0.1:9/never-contacted"))
    run = run_conformance(package, "test_own_server.py", "-m", "not conformance", cwd=tmp_path, report=False)
    assert run.status == 0, run.output
    assert "2 passed, 1 skipped" in run.output


def test_a_package_without_a_server_is_no_pass(run_conformance, pytestconfig):
    run = run_conformance(f"--amadeus-mcp={pytestconfig.rootpath / 'examples/amadeus/beep-tts'}")
    assert (run.status, run.ids("passed")) == (1, [])
    assert "has no MCP server" in json.dumps(run.report)
