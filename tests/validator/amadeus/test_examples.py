import json
import os
import subprocess
import sys

import pytest
from hatchling.builders.wheel import WheelBuilder

from seraph_validator import cli, validate
from seraph_validator.dialects.amadeus.describe import describe
from seraph_validator.dialects.amadeus.hosting import open_package
from seraph_validator.dialects.amadeus.model import config, templates
from tests.validator.amadeus.builders import EXAMPLES, folder, verdicts
from tests.validator.packages import seraph_package

GOLDEN = sorted(path.name for path in (EXAMPLES / "amadeus").iterdir() if path.is_dir())
BROKEN = sorted(path.name for path in (EXAMPLES / "broken/amadeus").iterdir() if path.is_dir())


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.chdir(EXAMPLES.parent)
        status = cli.main(["validate", "--no-config", *arguments])
        return status, capsys.readouterr().out

    return run


@pytest.mark.parametrize("name", GOLDEN)
def test_a_golden_package_has_no_findings(name, run):
    status, output = run("--strict", f"examples/amadeus/{name}")
    assert (status, output.splitlines()[-1]) == (0, "1 package checked: no findings.")


def test_the_golden_packages_cover_every_kind():
    kinds = set()
    for name in GOLDEN:
        with open_package(str(EXAMPLES / "amadeus" / name)) as (package, _):
            kinds |= set(package.manifest["contributes"])
    assert kinds == {"voice_backend", "skill", "mcp_server", "theme", "context_source", "observer"}


@pytest.mark.parametrize("profile", ["runtime", "amadeus-host", "amadeus-catalog"])
def test_the_report_on_the_golden_packages(profile, run, file_regression):
    file_regression.check(run("--profile", profile, "examples/amadeus")[1], encoding="utf-8", newline="\n")


@pytest.mark.parametrize("name", BROKEN)
def test_the_report_on_a_broken_package(name, run, file_regression):
    status, output = run(f"examples/broken/amadeus/{name}")
    assert status == 1
    file_regression.check(output, encoding="utf-8", newline="\n")


def test_the_json_report(run, data_regression):
    data_regression.check(json.loads(run("--format", "json", "examples/broken/amadeus/stale-project")[1]))


@pytest.mark.parametrize("profile", ["runtime", "reference"])
def test_the_reference_validators_format(profile, run, file_regression):
    paths = ["examples/amadeus/minutes-skill", *(f"examples/broken/amadeus/{name}" for name in BROKEN)]
    status, output = run("--profile", profile, "--format", "amadeus", *paths)
    assert status == 1
    file_regression.check(output, encoding="utf-8", newline="\n")


@pytest.mark.parametrize("name", ["beep-tts", "word-count-mcp"])
def test_a_wheel_from_a_real_back_end_is_sound(name, tmp_path):
    (built,) = WheelBuilder(str(EXAMPLES / "amadeus" / name)).build(directory=str(tmp_path), versions=["standard"])
    assert verdicts(built, "amadeus-catalog") == []
    with open_package(built) as (package, _), open_package(str(EXAMPLES / "amadeus" / name)) as (source, _):
        assert (package.form, source.form) == ("wheel", "project")
        assert package.manifest == source.manifest
        assert describe(package).digests["package"] == describe(source).digests["package"]


def test_a_project_is_told_what_its_wheel_would_be_told(tmp_path):
    source = EXAMPLES / "broken/amadeus/stale-project"
    (built,) = WheelBuilder(str(source)).build(directory=str(tmp_path), versions=["standard"])
    assert sorted(verdicts(built)) == sorted(verdicts(source)) != []


def test_one_run_reports_both_dialects(tmp_path):
    seraph_package(tmp_path / "a", {"manifest.yaml": "version: one\n"})
    folder(tmp_path / "b", version="one")
    assert [(p.dialect, p.ok) for p in validate(tmp_path).packages] == [("seraph", False), ("amadeus", False)]
    assert [p.dialect for p in validate(tmp_path, dialect="amadeus").packages] == ["amadeus"]


def test_the_mcp_server_answers_when_started_as_its_manifest_says():
    source = EXAMPLES / "amadeus/word-count-mcp"
    with open_package(str(source)) as (package, _):
        (server,) = package.manifest["contributes"]["mcp_server"]
        settings = config.resolve(package.manifest["config"], {"words_per_minute": 50}).config

    def expand(text):
        return templates.expand(text, package="", data="", python=sys.executable, config=settings)

    messages = [
        {"id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18"}},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
        {"id": 3, "method": "tools/call", "params": {"name": "count_words", "arguments": {"text": "né " * 120}}},
        {"id": 4, "method": "tools/call", "params": {"name": "count_words"}},
    ]
    # The package is not installed, so it is found through the working directory, which -I would hide.
    command = [expand(server["command"]), "-B", *(argument for argument in server["args"] if argument != "-I")]
    done = subprocess.run(
        command,
        input="".join(
            json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False) + "\n" for message in messages
        ).encode(),
        env=os.environ | {name: expand(value) for name, value in server["env"].items()},
        cwd=source / "src",
        capture_output=True,
        check=True,
        timeout=60,
    )
    started, listed, counted, refused = map(json.loads, done.stdout.splitlines())
    assert started["result"]["capabilities"] == {"tools": {}}
    assert [tool["name"] for tool in listed["result"]["tools"]] == ["count_words"]
    assert counted["result"]["content"][0]["text"] == "120 words, 3 min"
    assert refused["error"]["code"] == -32602
