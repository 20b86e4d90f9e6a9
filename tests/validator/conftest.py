import json
from typing import NamedTuple

import pytest
from jsonschema import Draft202012Validator

import seraph_schema
from seraph_validator.cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def kit(capsys, monkeypatch, tmp_path):
    """Runs `seraph-kit` in the test's own folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*words):
        status = main([str(word) for word in words])
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def kit_json(kit):
    """The output of `inspect` or `diff`, which must fit its published schema."""

    def run(command, *words):
        output = json.loads(kit(command, *words, "--format", "json").out)
        Draft202012Validator(seraph_schema.load(f"kit/{command}")).validate(output)
        return output

    return run
