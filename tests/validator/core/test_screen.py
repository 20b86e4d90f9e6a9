"""The quick screen may never pass what `jsonschema` would refuse."""

import copy
import datetime
import random
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from seraph_validator import validate
from seraph_validator.core import schema as structure
from seraph_validator.core.schema.fast_schema import fast_schema_test
from seraph_validator.core.schema.full_schema import validator_for

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
ODD_VALUES = [
    *(None, True, False, 0, 1, -1, 1.0, 0.5, 10**6, float("nan"), float("inf"), datetime.date(2026, 1, 1), b"", ()),
    *("", " ", "a", "a\n", "x" * 600, "verified", "connector-pack", "python", "enum", "http", "webhook", "password"),
    *([], ["a"], ["a", "a"], [1, True], [{}], {}, {"a": "b"}, {"en": ""}, {1: 2}, {None: "a"}, {"a"}),
]


@pytest.fixture(scope="module")
def samples():
    """Every value that validating the examples holds against a schema."""
    seen = []
    with pytest.MonkeyPatch.context() as patch:
        screen = structure._fast_test
        patch.setattr(
            structure, "_fast_test", lambda *key: lambda value: seen.append((key, value)) or screen(*key)(value)
        )
        for folder in ("seraph", "amadeus"):
            validate(EXAMPLES / folder)
    return seen


def mutated(value, chance):
    value = copy.deepcopy(value)
    holders = [value]
    for holder in holders:
        holders += [
            item for item in (holder.values() if isinstance(holder, dict) else holder) if type(item) in (dict, list)
        ]
    holder = chance.choice([holder for holder in holders if holder])
    key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    action = chance.random()
    if action < 0.15:
        del holder[key]
    elif action < 0.3 and isinstance(holder, dict):
        holder[chance.choice(["extra", "default", "secret", "min", 7])] = chance.choice(ODD_VALUES)
    else:
        holder[key] = chance.choice(ODD_VALUES)
    return value


def test_sound_files_pass_without_jsonschema(samples):
    assert len({key for key, _ in samples}) > 20
    assert [key for key, value in samples if not structure._fast_test(*key)(value)] == []


def test_whatever_passes_is_valid_to_jsonschema(samples):
    chance, verdicts = random.Random(1), []
    for key, sound in samples:
        for _ in range(80):
            value = mutated(sound, chance)
            verdicts.append(structure._fast_test(*key)(value))
            assert not verdicts[-1] or validator_for(*key).is_valid(value), (key, value)
    assert 0.1 < sum(verdicts) / len(verdicts) < 0.9


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "integer"},
        {"enum": [0, "", [], {}, None]},
        {"const": True},
        {"const": [1, 1]},
        {"uniqueItems": True},
        {"minimum": 0, "maximum": 1},
        {"oneOf": [{"type": "number"}, {"type": "integer"}]},
        {"multipleOf": 2},
        {"prefixItems": [{}], "items": False},
    ],
    ids=str,
)
def test_a_keyword_is_exact_or_unsure_even_when_negated(schema):
    for form in (schema, {"not": schema}, {"if": schema, "then": False}):
        passed = filter(fast_schema_test(form), ODD_VALUES)
        assert [value for value in passed if not Draft202012Validator(form).is_valid(value)] == []
