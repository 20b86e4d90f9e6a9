"""The published API is valid OpenAPI, and true of the reference host and the validator."""

import json
import re
from importlib.resources import files

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

import seraph_schema
from seraph_conformance.__main__ import main
from seraph_conformance.seraph_host.api.routes import ROUTES
from seraph_conformance.seraph_host.api.tables import GENERAL_ISSUE_CODES
from seraph_conformance.seraph_host.checks import approvals, validation
from seraph_conformance.seraph_host.checks.common import BROKEN_YAML
from seraph_conformance.seraph_host.checks.features.catalog import FEATURES
from seraph_conformance.seraph_host.reference import create_app
from seraph_conformance.seraph_host.sample_packages import PackageBuilder
from seraph_validator.dialects.seraph.hosting import load_package

DOCUMENT = json.loads(files("seraph_schema").joinpath("openapi/seraph-host.json").read_bytes())
DEFECTS = {
    **validation.FILE_DEFECTS,
    "permission_mismatch": lambda package: package.set(permissions={}),
    "suspicious_context_content": lambda package: package.add_skill(body=validation.OVERRIDE_TEXT),
    "invalid_connector": lambda package: package.write(package.add_observer().reference, BROKEN_YAML),
}


def operations(document):
    return {(method, re.sub(r"{\w+}", "{}", path)) for path, methods in document["paths"].items() for method in methods}


def test_the_shipped_document_is_valid_openapi():
    validate(DOCUMENT)


def test_the_command_prints_it(capsys):
    assert main(["openapi"]) == 0
    assert json.loads(capsys.readouterr().out)["paths"] == DOCUMENT["paths"]


def test_the_reference_host_serves_every_route(tmp_path):
    assert operations(DOCUMENT) <= operations(create_app(tmp_path).openapi())
    assert {name for feature in FEATURES for name in feature.routes} <= {route.name for route in ROUTES}


def test_every_wire_schema_is_in_it():
    named = {schema.get("x-seraph-kit-schema") for schema in DOCUMENT["components"]["schemas"].values()}
    assert named - {None} == {name for name in seraph_schema.names() if name.startswith("wire/seraph-")}


def test_an_answers_schema_tells_a_good_one_from_a_bad_one():
    answer = DOCUMENT["paths"]["/api/skills"]["get"]["responses"]["2XX"]["content"]["application/json"]["schema"]
    validator = Draft202012Validator({**answer, "components": DOCUMENT["components"]})
    assert validator.is_valid({"skills": [{"name": "a", "enabled": False}]})
    assert not validator.is_valid({"skills": [{"name": "a", "enabled": "no"}]})


def test_the_suite_tries_every_boundary_that_needs_approval():
    listed = {row["boundary"] for row in DOCUMENT["x-seraph-boundaries"] if row["needs_approval"]}
    assert listed == set(approvals.HIGH_RISK_BOUNDARIES)


@pytest.mark.parametrize("code", GENERAL_ISSUE_CODES)
def test_the_validator_gives_each_general_code(tmp_path, code):
    package = PackageBuilder(tmp_path, str(tmp_path), "kit").low_risk()
    DEFECTS[code](package)
    assert {finding.upstream_code for finding in load_package(str(package.root)).report.findings} == {code}
