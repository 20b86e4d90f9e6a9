"""Requirement lists and schemas are made from the declarations, and must not drift from them."""

import json

import pytest

from seraph_conformance.__main__ import main
from seraph_conformance.generate import core_files, suite_files
from seraph_conformance.plugin import SUITES
from tests.conformance.core.toy.plugin import SUITE as TOY


def meaning(name, text):
    """A schema without the keywords that some versions of pydantic add and others leave out."""

    def plain(schema):
        optional = {"propertyNames", "enum" * ("const" in schema)}
        return {k: v for k, v in schema.items() if k not in optional and (k, v) != ("additionalProperties", True)}

    return json.loads(text, object_hook=plain) if name.endswith(".json") else text


@pytest.mark.parametrize("suite", [None, *SUITES], ids=lambda suite: suite.name if suite else "core")
def test_the_files_are_current(suite, pytestconfig):
    for name, text in (suite_files(suite) if suite else core_files()).items():
        stored = (pytestconfig.rootpath / name).read_text("utf-8")
        assert meaning(name, stored) == meaning(name, text), "run: python -m seraph_conformance generate"


def test_ids_are_unique_across_suites():
    ids = [requirement.id for suite in SUITES for requirement in suite.requirements()]
    assert len(ids) == len(set(ids))


def test_a_page_lists_needs_and_what_is_untestable():
    page = suite_files(TOY)["docs/requirements/toy.md"]
    assert "5 MUST and 1 SHOULD" in page
    assert "| disposable | pass --toy=disposable |" in page
    assert "| APPR-05 | MUST | A person is asked. | The manual | Untestable: It takes a person. |" in page


def test_generate_writes_only_in_a_clone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main(["generate"])
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "schema/seraph_schema").mkdir(parents=True)
    assert main(["generate", "packages"]) == 0
    assert (tmp_path / "schema/seraph_schema/kit/conformance-report.schema.json").is_file()
