import json
import os

import jsonschema
import pytest

import seraph_schema
from seraph_conformance.validator.checks.common import vectors_of
from seraph_conformance.validator.suite import AMADEUS_VALIDATOR, SERAPH_VALIDATOR
from seraph_conformance.validator.vector_files import (
    DEFAULT_SERAPH_RELEASE,
    DIALECTS,
    load_vectors,
    read_vectors,
    seraph_releases,
    vectors_folder,
)
from seraph_validator import validate

VECTORS = [vector for dialect in DIALECTS for vector in load_vectors(dialect)]


def name_of(vector):
    return f"{vector.dialect}-{vector.name}"


def versions_to_name(vector):
    """Format 2 was recorded with no version named, and its range is then not tested."""
    return [None if release == "2026.11.23" else release for release in vector.seraph_releases]


def written(vector, folder):
    if vector.symlinks and os.name != "posix":
        pytest.skip("needs symbolic links")
    return vector.write(folder)


def test_the_files_follow_their_schema_and_names_are_unique():
    for file in vectors_folder().rglob("*.json"):
        jsonschema.validate(json.loads(file.read_bytes()), seraph_schema.load("kit/vectors"))
    assert len(set(map(name_of, VECTORS))) == len(VECTORS) == 1355


def test_every_vector_with_a_binding_verdict_belongs_to_a_requirement():
    requirements = [each for suite in (SERAPH_VALIDATOR, AMADEUS_VALIDATOR) for each in suite.requirements()[1:]]
    covered = {
        vector
        for requirement in requirements
        if requirement.group == "verdicts"
        for release in seraph_releases()
        for vector in vectors_of(requirement, release)
    }
    assert covered == {vector for vector in VECTORS if not vector.optional}


def test_a_file_or_a_case_may_state_its_releases(tmp_path):
    case = {"description": "a", "valid": True, "codes": [], "files": {}}
    stated = {"schema_version": 1, "seraph_releases": ["1", "2"], "cases": [case, case | {"seraph_releases": ["3"]}]}
    for data, releases in (([case], [(DEFAULT_SERAPH_RELEASE,)]), (stated, [("1", "2"), ("3",)])):
        jsonschema.validate(data, seraph_schema.load("kit/vectors"))
        (tmp_path / "a.json").write_text(json.dumps(data))
        assert [vector.seraph_releases for vector in read_vectors(tmp_path / "a.json", "seraph")] == releases


@pytest.mark.parametrize("vector", VECTORS, ids=name_of)
def test_the_reference_profile_gives_the_recorded_verdict(tmp_path, vector):
    folder = written(vector, tmp_path / "case")
    for release in versions_to_name(vector):
        report = validate(folder, "reference", dialect=vector.dialect, seraph_version=release)
        assert report.ok == vector.valid
        if vector.codes:
            assert {finding.upstream_code for finding in report.findings} - {"files"} == vector.codes


@pytest.mark.parametrize("vector", [vector for vector in VECTORS if vector.optional], ids=name_of)
def test_the_default_profile_catches_what_upstream_misses(tmp_path, vector):
    folder = written(vector, tmp_path / "case")
    for release in versions_to_name(vector):
        found = {finding.rule for finding in validate(folder, dialect=vector.dialect, seraph_version=release).findings}
        assert found - {"no-install-route", "range-too-wide"}, vector.comment
