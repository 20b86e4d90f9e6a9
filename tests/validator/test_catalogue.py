import re
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import pytest

from seraph_validator import catalogue, rules, validate
from seraph_validator.cli import main
from tests.validator.packages import amadeus_package, rules_of, seraph_package

ROOT = Path(__file__).resolve().parents[2]
RULES = [(dialect, rule) for dialect, group in catalogue.by_dialect().items() for rule in group]
SHOWN_BY_FILES = [pytest.param(*pair, id=pair[1].id) for pair in RULES if not isinstance(pair[1].example, str)]


@pytest.mark.parametrize("write", [seraph_package, amadeus_package])
def test_the_packages_under_the_examples_are_sound(tmp_path, write):
    assert rules_of(validate(write(tmp_path))) == []


@pytest.mark.parametrize(("dialect", "rule"), SHOWN_BY_FILES)
def test_a_rules_example_makes_it_fire(tmp_path, dialect, rule):
    is_amadeus = dialect == "amadeus" or "amadeus-extension.json" in rule.example
    package = (amadeus_package if is_amadeus else seraph_package)(tmp_path / "notes", rule.example)
    assert rule.id in rules_of(validate(package, rule.profile))


def test_every_other_rule_has_a_test_that_is_checked_to_fire_it():
    sources = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "tests").rglob("*.py"))
    marked = set(re.findall(r'"([a-z0-9-]+)"', " ".join(re.findall(r"mark\.fires\(([^)]*)\)", sources))))
    assert {rule.id for _, rule in RULES if isinstance(rule.example, str)} - marked == set()


def test_ids_are_unique_and_plain():
    modules = [import_module(f"{rules.__name__}.{module.name}") for module in iter_modules(rules.__path__)]
    ids = [rule.id for module in modules for rule in vars(module).values() if isinstance(rule, rules.Rule)]
    assert sorted(ids) == sorted(set(ids))
    assert [name for name in ids if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name)] == []


def test_the_rules_page_is_current(capsys):
    main(["explain", "--format", "markdown"])
    page = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
    assert capsys.readouterr().out == page, "run: seraph-kit explain --format markdown > docs/rules.md"
