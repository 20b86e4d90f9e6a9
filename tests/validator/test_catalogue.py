import re
from importlib import import_module
from pathlib import Path

import pytest

from seraph_validator import catalogue, validate
from seraph_validator.cli import main
from seraph_validator.core.diagnostics import rules_in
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
    ids = [rule.id for _, rule in RULES]
    assert sorted(ids) == sorted(set(ids))
    assert [name for name in ids if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name)] == []


def test_every_declared_rule_is_listed_under_the_dialect_whose_folder_holds_it():
    for file in (ROOT / "validator").rglob("*.py"):
        if "rules" in (file.stem, file.parent.name):
            module = import_module(".".join(file.relative_to(ROOT / "validator").with_suffix("").parts))
            owner = file.parts[file.parts.index("dialects") + 1] if "dialects" in file.parts else None
            assert {(owner, rule.id) for rule in rules_in(module)} <= {(dialect, rule.id) for dialect, rule in RULES}


def test_the_rules_page_is_current(capsys):
    main(["explain", "--format", "markdown"])
    page = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
    assert capsys.readouterr().out == page, "run: seraph-kit explain --format markdown > docs/rules.md"
