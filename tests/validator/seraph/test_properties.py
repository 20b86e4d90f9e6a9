import tempfile
from contextlib import nullcontext
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.version import InvalidVersion, Version

import seraph_schema
from benchmarks.differential.compare import judge
from benchmarks.differential.generator import generate
from seraph_validator import validate
from seraph_validator.dialects.seraph.releases import DEFAULT_RELEASE
from tests.validator.seraph.packages import package, skill, write

MANIFEST_SCHEMA = seraph_schema.load("seraph/manifest")
VERSION_SCHEMA = jsonschema.Draft202012Validator(MANIFEST_SCHEMA["$defs"]["version"])


def joined(*parts):
    return st.tuples(*(st.sampled_from(part) for part in parts)).map("".join)


def padded(values):
    return st.tuples(st.sampled_from(["", " ", "\u3000"]), values, st.sampled_from(["", "\n"])).map("".join)


texts = st.text(min_size=1, max_size=8).filter(str.strip)
manifests = st.fixed_dictionaries(
    {
        "id": padded(joined("a7", ["", ".", "-_", ".notes."], "z0")),
        "version": padded(joined(["", "v", "2!"], ["1", "1.0.0"], ["", "-beta.1", "RC2", ".post"], ["", "+a.1"])),
        "display_name": texts,
        "kind": st.just("capability-pack"),
        "compatibility": st.fixed_dictionaries(
            {"seraph": padded(joined(["", ","], [">= 1", "~=2026.1", "==2026.*", "!=1.0a1"], ["", ",", ", <3000"]))}
        ),
        "publisher": st.fixed_dictionaries({"name": texts}, optional={"homepage": st.none() | st.text(max_size=4)}),
        "trust": st.just("local"),
        "contributes": st.fixed_dictionaries(
            {"skills": st.tuples(joined(["", ".//"], ["skills/", "skills/.//"], ["notes.md"], ["", "/."])).map(list)},
            optional={"runbooks": st.just([])},
        ),
    },
    optional={
        "summary": st.none() | st.text(max_size=8),
        "governance": st.none() | st.fixed_dictionaries({"provenance": st.fixed_dictionaries({"source": texts})}),
        "permissions": st.fixed_dictionaries(
            {}, optional={"env": st.lists(texts, max_size=2), "network": st.sampled_from([True, 0, 1.0, "Yes", "f"])}
        ),
    },
)


def reports(files):
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, "target"), files)
        return validate(Path(folder, "target")), validate(Path(folder, "target"), "reference")


def assert_well_formed(runtime, reference):
    for finding in (*runtime.findings, *reference.findings):
        assert finding.message
        assert finding.hint
        assert not finding.message.endswith(".")
    assert all(finding.upstream_code or finding.rule == "no-package" for finding in reference.findings)


@settings(max_examples=60)
@given(manifests, st.booleans())
def test_valid_manifests_pass_the_schema_alone_and_the_validator(manifest, flow):
    jsonschema.Draft202012Validator(MANIFEST_SCHEMA).validate(manifest)
    for report in reports(skill() | {"manifest.yaml": yaml.safe_dump(manifest, default_flow_style=flow)}):
        # Some of the ranges allow a release that lacks some of the keys.
        assert [finding for finding in report.findings if finding.rule != "range-too-wide"] == []


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"10.-_+! va", "RC", "post", "dev", "preview", "1.0"]), max_size=6).map("".join))
def test_the_schema_takes_the_versions_that_packaging_takes(text):
    with nullcontext() if VERSION_SCHEMA.is_valid(text) else pytest.raises(InvalidVersion):
        Version(text)


@settings(max_examples=120)
@given(
    st.sampled_from(["manifest.yaml", *(f"{kind.root}/a.txt" for kind in DEFAULT_RELEASE.types.values())]),
    st.binary(max_size=40) | st.lists(st.sampled_from([*"[]{}:,-\n a1", "---\n", "name: ", "steps"])).map("".join),
)
def test_any_bytes_give_findings_and_never_an_exception(path, content):
    runtime, reference = reports(package(skill() | {path: content}))
    assert_well_formed(runtime, reference)
    assert reference.ok or not runtime.ok


@pytest.mark.parametrize("first_seed", range(0, 400, 100))
def test_mutated_packages_never_pass_by_default_when_seraph_would_refuse_them(first_seed):
    verdicts = set()
    for files in map(generate, range(first_seed, first_seed + 100)):
        runtime, reference = reports(files)
        assert_well_formed(runtime, reference)
        # In a tree the two profiles search differently.
        if "manifest.yaml" in files and sum(name.endswith("manifest.yaml") for name in files) == 1:
            assert reference.ok or not runtime.ok, files
        verdicts.add(reference.ok)
    assert verdicts == {True, False}


def test_the_differential_comparison_can_fail():
    def report(*codes):
        issues = [{"code": code, "contribution_type": "skills", "reference": "skills/a.md"} for code in codes]
        return {"ok": not codes, "load_errors": [], "results": [{"extension_id": "a", "issues": issues}]}

    assert judge(report(), report()) == "accepted by both"
    assert judge(report(), report("invalid_skill")) == judge(report(), None) == "DIFFERENT VERDICT"
    assert judge(report("missing_reference"), report("invalid_skill")) == "DIFFERENT FINDINGS"
