"""`*` and `?` in paths, which the shells of Windows pass on as they are."""

import json
import os

import pytest

from tests.validator.packages import seraph_package


@pytest.fixture(autouse=True)
def packages(tmp_path):
    for name in ("a1", "a2", "b[1]", "b1", ".a3"):
        seraph_package(tmp_path / "[packs]" / name)


def checked(run):
    return [package["path"] for package in json.loads(run.out)["packages"]]


@pytest.mark.parametrize(
    ("pattern", "names"),
    [("*", ["a1", "a2", "b1", "b[1]"]), ("a?", ["a1", "a2"]), ("b[1]", ["b[1]"]), ("b[*/*.yaml", ["b[1]"])],
)
def test_a_pattern_stands_for_its_matches_and_a_bracket_for_itself(kit, pattern, names):
    run = kit("validate", "--format=json", os.path.join("[packs]", pattern))
    assert (run.status, checked(run)) == (0, [f"[packs]/{name}" for name in names])


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no `?` in a name")
def test_a_path_that_exists_is_no_pattern(kit, tmp_path):
    seraph_package(tmp_path / "[packs]/a?")
    assert checked(kit("validate", "--format=json", "[packs]/a?")) == ["[packs]/a?"]


@pytest.mark.parametrize("command", ["validate", "inspect", "test", "dry-run", "editor"])
def test_a_pattern_that_matches_nothing_is_an_error(kit, command):
    run = kit(command, "[packs]/*.whl")
    assert run.status != 0
    assert "*.whl" in run.out + run.err


@pytest.mark.parametrize(
    "words",
    [
        ["inspect", "*/a*"],
        ["diff", "*/a?"],
        ["diff", "-", "*/?2"],
        ["editor", "?packs?"],
        ["validate", "*/a1", "--installed=*/b*", "--installed", "*/?2"],
    ],
)
def test_other_commands_and_options_take_patterns(kit, words):
    assert kit(*words).status == 0


def test_where_one_path_is_wanted_several_are_refused(kit, capsys):
    with pytest.raises(SystemExit, match="2"):
        kit("dry-run", "*/a?")
    assert "`*/a?` must name one path, but it matches" in capsys.readouterr().err
