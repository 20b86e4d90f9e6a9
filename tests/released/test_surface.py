"""Everything that the last release offered is still there. Additions are fine."""

import json
from pathlib import Path

import pytest

from tests.released import surface

RELEASED = json.loads(Path(__file__).with_name("surface.json").read_bytes())


@pytest.fixture(scope="module")
def plugin():
    return surface.plugin()


def keeps(old, new):
    """Whether every call that fits the parameters `old` also fits `new`."""
    if old is None or new is None:
        return old is None
    positional = old[: old.index("*")] if "*" in old else [each for each in old if each != "**kwargs"]
    in_place = [each.rstrip("=") for each in new[: len(positional)]] == [each.rstrip("=") for each in positional]
    still_there = all(each in new or f"{each}=" in new for each in old if each != "*")
    additions_are_optional = all(each in old or each.endswith("=") or each.startswith("*") for each in new)
    return in_place and still_there and additions_are_optional


def broken(released, current):
    return {
        name: f"was {old}, is {current.get(name, 'gone')}"
        for name, old in released.items()
        if name not in current or not keeps(old, current[name])
    }


@pytest.mark.parametrize("kind", surface.NAME_READERS)
def test_released_names_remain(kind):
    assert set(RELEASED[kind]) - set(surface.NAME_READERS[kind]()) == set()


@pytest.mark.parametrize("kind", ["pytest_options", "requirement_ids", "node_ids"])
def test_released_plugin_names_remain(kind, plugin):
    assert set(RELEASED[kind]) - set(plugin[kind]) == set()


def test_fixtures_keep_their_documented_members(plugin):
    assert broken(RELEASED["fixture_members"], plugin["fixture_members"]) == {}


def test_python_names_keep_their_parameters_and_fields():
    assert broken(RELEASED["python_names"], surface.python_names()) == {}


@pytest.mark.parametrize(
    ("new", "is_kept"),
    [
        ("a b= * c=", True),
        ("a= b= d= * e= c=", True),
        ("a b= c=", True),
        ("x b= * c=", False),
        ("a d= b= * c=", False),
        ("a b * c=", False),
        ("a * b= c=", False),
        ("a b= * c= d", False),
        ("a b=", False),
    ],
)
def test_what_counts_as_the_same_parameters(new, is_kept):
    assert keeps(["a", "b=", "*", "c="], new.split()) is is_kept
