"""What the contracts in pyproject.toml cannot say. Imports inside functions and under TYPE_CHECKING count too."""

from graphlib import TopologicalSorter

import grimp
import pytest

DOOR = {
    "seraph_validator",
    "seraph_validator.cli",
    "seraph_validator.cli.common",
    "seraph_validator.core.addresses",
    "seraph_validator.core.credentials",
    "seraph_validator.core.files.writing",
    "seraph_validator.core.values",
    "seraph_validator.core.wildcards",
    "seraph_validator.core.wording",
    "seraph_validator.dialects.amadeus.hosting",
    "seraph_validator.dialects.seraph.hosting",
    "seraph_validator.reporters.markdown_text",
}


@pytest.fixture(scope="module")
def imports():
    graph = grimp.build_graph("seraph_conformance", "seraph_validator", "seraph_schema", cache_dir=None)
    return {module: graph.find_modules_directly_imported_by(module) - {module} for module in graph.modules}


def test_there_is_no_import_circle(imports):
    assert set(TopologicalSorter(imports).static_order()) == set(imports)


def test_the_conformance_kit_enters_the_validator_by_a_narrow_door(imports):
    used = {name for module, names in imports.items() if module.startswith("seraph_conformance") for name in names}
    assert {name for name in used if name.startswith("seraph_validator")} <= DOOR
