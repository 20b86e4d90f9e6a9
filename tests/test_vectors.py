import base64
import json
import os
from pathlib import Path

import jsonschema
import pytest

import seraph_schema
from seraph_validator import validate
from tests.validator.packages import write_files

VECTORS = Path(__file__).resolve().parents[1] / "vectors"


def cases(pattern):
    for file in sorted(VECTORS.glob(pattern)):
        dialect = file.relative_to(VECTORS).parts[0]
        for case in json.loads(file.read_bytes()):
            yield pytest.param(dialect, case, id=f"{dialect}-{case['description']}")


def written(case, folder):
    if "symlinks" in case and os.name != "posix":
        pytest.skip("needs symbolic links")
    folder.mkdir()
    write_files(
        folder, case["files"] | {name: base64.b64decode(data) for name, data in case.get("files_base64", {}).items()}
    )
    for name, target in case.get("symlinks", {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(target)
    return folder


def test_the_files_follow_their_schema_and_names_are_unique():
    for file in VECTORS.rglob("*.json"):
        jsonschema.validate(json.loads(file.read_bytes()), seraph_schema.load("kit/vectors"))
    names = [case.id for case in cases("**/*.json")]
    assert len(set(names)) == len(names) == 969


@pytest.mark.parametrize(("dialect", "case"), list(cases("**/*.json")))
def test_the_reference_profile_gives_the_recorded_verdict(tmp_path, dialect, case):
    report = validate(written(case, tmp_path / "case"), "reference", dialect=dialect)
    recorded = {*case.get("codes", ()), *case.get("load_phases", ())}
    assert report.ok == case["valid"]
    if recorded:
        assert {finding.upstream_code for finding in report.findings} == recorded


@pytest.mark.parametrize(("dialect", "case"), list(cases("*/optional/*.json")))
def test_the_default_profile_catches_what_upstream_misses(tmp_path, dialect, case):
    assert list(validate(written(case, tmp_path / "case"), dialect=dialect).findings), case["comment"]
