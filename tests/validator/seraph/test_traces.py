"""Runs that were recorded on Seraph's own executor, replayed through `dry-run`.

The workflows are model-written. Every tool was a stand-in that kept its real signature.
"""

import json
from pathlib import Path

import pytest

from seraph_validator.cli import main
from tests.validator.packages import write_files

TRACES = [json.loads(line) for line in Path(__file__).with_name("workflow-traces.jsonl").read_bytes().splitlines()]


@pytest.mark.parametrize("trace", TRACES, ids=lambda trace: trace["name"])
def test_a_dry_run_does_what_seraph_did(trace, tmp_path, monkeypatch, capsys):
    write_files(tmp_path / "package", trace["files"])
    write_files(tmp_path, {name: json.dumps(trace[name]) for name in ("inputs", "tool_results")})
    monkeypatch.chdir(tmp_path)

    status = main(["dry-run", "package", "--inputs", "inputs", "--stubs", "tool_results", "--direct", "--format=json"])

    run = json.loads(capsys.readouterr().out)
    # As JSON, since Python takes 1 for true.
    assert json.dumps(run["calls"], sort_keys=True) == json.dumps(trace["calls"], sort_keys=True)
    assert (run["completed"], run["result"], status) == (
        (True, trace["result"], 0) if trace["outcome"] == "ok" else (False, None, 1)
    )
