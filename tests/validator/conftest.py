import json

import pytest
from jsonschema import Draft202012Validator

import seraph_schema


@pytest.fixture
def kit_json(kit):
    """The output of `inspect` or `diff`, which must fit its published schema."""

    def run(command, *words):
        output = json.loads(kit(command, *words, "--format", "json").out)
        Draft202012Validator(seraph_schema.load(f"kit/{command}")).validate(output)
        return output

    return run
