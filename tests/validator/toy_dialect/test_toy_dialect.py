"""A format is one folder and one registration: every command works with it, or says what it lacks."""

import json

import pytest

from seraph_validator import catalogue
from seraph_validator.dialects import DIALECTS, Registration
from tests.validator.packages import seraph_package, write_files


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    monkeypatch.setitem(DIALECTS, "toy", Registration("Toy", "tests.validator.toy_dialect.dialect", ("toy.json",)))
    monkeypatch.setattr(catalogue, "all_rules", catalogue.all_rules.__wrapped__)  # Its cache knows two formats.


def toy(folder, version="1", greeting="hello", spells=()):
    fields = {"id": "greeter", "version": version, "phrases": {"greeting": greeting}, "spells": list(spells)}
    return write_files(folder, {"toy.json": json.dumps(fields, indent=2)})


def test_validate_finds_it_beside_other_formats(kit, tmp_path):
    toy(tmp_path / "loud", greeting="HELLO")
    seraph_package(tmp_path / "notes")
    run = kit("validate")
    assert run.status == 1
    assert "error[toy-shouting]: this shouts\n  --> loud/toy.json:5:17" in run.out
    assert "2 packages checked, 1 failed" in run.out
    assert kit("validate", "--dialect", "toy", "notes").status == 1


@pytest.mark.parametrize("output_format", ["json", "github", "sarif", "junit", "markdown"])
def test_every_reporter_shows_its_findings(kit, tmp_path, output_format):
    toy(tmp_path, greeting="HELLO")
    assert "this shouts" in kit("validate", "--format", output_format).out


def test_inspect(kit, tmp_path):
    toy(tmp_path, spells=["fly"])
    run = kit("inspect")
    assert run.status == 0
    assert "greeter 1: greeter (Toy, in .)" in run.out
    assert "spell `fly`" in run.out


def test_diff(kit, tmp_path):
    toy(tmp_path / "old", version="9")
    toy(tmp_path / "new", version="10", spells=["fly"])
    run = kit("diff", "old", "new", "--fail-on-escalation", "--format", "json")
    change = json.loads(run.out)
    assert (run.status, change["version_relation"], change["escalations"]) == (1, "upgrade", ["New spell `fly`."])
    assert "New spell `fly`" in kit("diff", "old", "new").out


def test_explain(kit):
    assert "The toy host refuses to shout." in kit("explain", "toy-shouting").out
    assert "\nToy\n  toy-shouting" in kit("explain").out


def test_a_prompt_budget(kit, tmp_path):
    toy(tmp_path, greeting="hello " * 100)
    write_files(tmp_path, {"seraph-kit.toml": "[prompt-budget]\npackage = 100\n"})
    run = kit("validate")
    assert (run.status, "puts about 150 tokens into every prompt" in run.out) == (1, True)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["new", "pack", "--id", "a.b", "--name", "B", "--dialect", "toy"], "no scaffold"),
        (["validate", "--format", "toy"], "no report of its own"),
    ],
)
def test_what_it_lacks_is_a_usage_error(kit, tmp_path, words, said):
    toy(tmp_path)
    run = kit(*words)
    assert (run.status, said in run.err) == (2, True)


@pytest.mark.parametrize("words", [["validate", "--fix"], ["editor", "--modelines"]])
def test_commands_that_have_nothing_to_do_for_it_still_run(kit, tmp_path, words):
    toy(tmp_path)
    assert kit(*words).status == 0
