"""Runs every `cases/*.jsonl`: packages with one fault, or with none, each with the right verdict.

A case is one line of JSON:

files              path -> text, or {"base64": ...}
target, args       what to validate, from the case's folder (default "."), and further options
expect             error | warning | flagged (either) | clean (neither) | no-error
file, line, says   one finding must be in that file, on that line, and hold any one of those words
most               at most that many errors and warnings
name, kind, why    its name, the kind of fault, and the evidence
"""

import base64
import json
from pathlib import Path

import pytest

from seraph_validator.cli import main

SEVERITIES = {"error": {"error"}, "warning": {"warning"}, "flagged": {"error", "warning"}}


def cases():
    for file in sorted(Path(__file__).with_name("cases").glob("*.jsonl")):
        for line in filter(bytes.strip, file.read_bytes().splitlines()):
            case = json.loads(line)
            yield pytest.param(case, id=f"{file.stem}-{case['name']}")


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(
            content.encode() if isinstance(content, str) else base64.b64decode(content["base64"])
        )


def fits(finding, case):
    text = f"{finding['message']} {finding.get('hint')}".lower()
    return (
        finding["severity"] in SEVERITIES[case["expect"]]
        and finding["file"].endswith(case.get("file", ""))
        and case.get("line") in (None, finding["line"])
        and any(word.lower() in text for word in case.get("says", [""]))
    )


@pytest.mark.parametrize("case", list(cases()))
def test_case_gets_its_verdict(case, tmp_path, monkeypatch, capsys):
    folder = tmp_path / "case"
    write(folder, case["files"])
    monkeypatch.chdir(folder)

    main(["validate", "--no-config", "--format", "json", *case.get("args", []), case.get("target", ".")])

    packages = json.loads(capsys.readouterr().out)["packages"]
    found = [finding for package in packages for finding in package["findings"] if finding["severity"] != "note"]
    if case["expect"] == "clean":
        assert not found
    elif case["expect"] == "no-error":
        assert not [finding for finding in found if finding["severity"] == "error"]
    else:
        assert any(fits(finding, case) for finding in found), found
    assert len(found) <= case.get("most", len(found)), found
