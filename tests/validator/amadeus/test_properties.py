"""What holds for any manifest, range, template or setting."""

import copy
import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from packaging.specifiers import SpecifierSet

import seraph_schema
from seraph_validator import validate
from seraph_validator.dialects.amadeus.model import config, ranges, templates
from tests.validator.amadeus.builders import (
    LIGHT,
    MANIFEST,
    SECRET,
    VOICE,
    WITH_RUNNER,
    findings,
    folder,
    http,
    manifest,
    png,
    stdio,
    theme,
)

SERVERS = [
    stdio(args=["-m", "notes", "${package}/back.png"], env={"KEY": "${config.key}"})["mcp_server"][0],
    http("${config.base}/${config.mode}", bearer_token="${config.key}", id="remote")["mcp_server"][0],
]
EVERYTHING = json.loads(
    manifest(
        schema="amadeus.extension/v1",
        icon="back.png",
        license="MIT",
        display_name={"en": "Notes", "fr": "Notes"},
        runtime=WITH_RUNNER["runtime"],
        contributes={
            "voice_backend": [VOICE],
            "skill": [{"id": "notes", "contract": "amadeus.skill/v0", "path": "skills/notes"}],
            "mcp_server": SERVERS,
            "theme": [theme(LIGHT, background={"image": "back.png", "fit": "cover", "dim": 0.5})],
            "observer": [{"id": "o", "contract": "amadeus.events.observer/v0", "topics": ["work.item.updated"]}],
        },
        config={
            "key": SECRET,
            "base": {"type": "url", "title": "Base", "default": "https://example.com", "max_length": 99},
            "mode": {"type": "enum", "title": "Mode", "options": ["a", {"value": "b", "label": "B"}], "default": "b"},
            "size": {"type": "integer", "title": "Size", "min": 1, "max": 9, "default": 5},
        },
        permissions={"host": [{"capability": "events.work:read", "reason": "To log"}], "os": {"process": ["node"]}},
    )
)
FILES = {"back.png": png(), "__init__.py": "extension = 1\n"}
SCHEMA = Draft202012Validator(seraph_schema.load("amadeus/manifest-v1"))


def routes(value, route=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield (*route, key), child
        yield from routes(child, (*route, key))


ROUTES, PARTS = zip(*routes(EVERYTHING), strict=True)
ODD = [
    None,
    True,
    0,
    -1,
    1.5,
    10**400,
    float("inf"),
    "",
    " ",
    "\ud800",
    "\0",
    "a\n",
    "${",
    "${config.size}",
    "..",
    [],
    {},
    [None],
    [{}],
    {"": None},
]
REMOVE, MISSPELL = object(), object()
CHANGES = st.tuples(
    st.sampled_from(ROUTES), st.sampled_from(PARTS) | st.sampled_from(ODD) | st.sampled_from([REMOVE, MISSPELL])
)


def changed(changes):
    value = copy.deepcopy(EVERYTHING)
    for (*above, last), replacement in changes:
        owner = dict(routes(value)).get(tuple(above), None if above else value)
        if (*above, last) not in dict(routes(value)):
            continue
        if replacement is MISSPELL and isinstance(owner, dict):
            owner[last + last[-1:]] = owner.pop(last)
        elif replacement in (REMOVE, MISSPELL):
            del owner[last]
        else:
            owner[last] = copy.deepcopy(replacement)
    return value


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return folder(tmp_path_factory.mktemp("properties") / "notes", FILES)


def written(package, value, **style):
    (package / MANIFEST).write_bytes(json.dumps(value, **style).encode())
    return package


def test_the_manifest_that_is_changed_is_sound(package):
    assert findings(written(package, EVERYTHING)) == []


@settings(max_examples=120)
@given(st.lists(CHANGES, min_size=1, max_size=3))
def test_any_manifest_gets_placed_findings_and_each_profile_adds_to_the_last(package, changes):
    value = changed(changes)
    written(package, value, indent=1)
    reports = [validate(package, profile=profile) for profile in ("reference", "runtime", "amadeus-catalog")]
    assert reports[0].ok >= reports[1].ok >= reports[2].ok
    assert SCHEMA.is_valid(value) >= reports[1].ok
    for finding in reports[1].findings:
        assert finding.line
        assert finding.hint
        assert finding.message.isprintable()
        assert "(?" not in finding.message


@settings(max_examples=50)
@given(CHANGES)
def test_layout_and_key_order_do_not_change_the_verdict(package, change):
    value = changed([change])
    plain = sorted((f.rule, f.pointer) for f in findings(written(package, value)))
    assert (
        sorted((f.rule, f.pointer) for f in findings(written(package, value, indent="\r\n\t", sort_keys=True))) == plain
    )


VERSIONS = st.lists(st.integers(0, 2), min_size=1, max_size=3).map(lambda numbers: ".".join(map(str, numbers)))
RANGES = st.lists(
    st.tuples(st.sampled_from([">=", "<=", "==", "!=", ">", "<"]), VERSIONS).map(" ".join), min_size=1, max_size=4
).map(",".join)


@given(RANGES, VERSIONS)
def test_plain_ranges_mean_what_they_mean_to_pip(version_range, version):
    assert ranges.admits(version_range, version) == SpecifierSet(version_range).contains(version)


@given(RANGES)
def test_satisfiability_agrees_with_trying_every_version(version_range):
    every = (".".join(map(str, numbers)) for numbers in itertools.product(range(3), range(3), range(3), range(2)))
    assert ranges.is_satisfiable(version_range) == any(ranges.admits(version_range, version) for version in every)


def test_expansion_is_one_pass_and_spells_values_as_json():
    values = {"a": "${data}", "b": True, "c": 1.5}
    text = "$${package}|${config.a}|${config.b}|${config.c}|${config.unset}|$HOME|${python}"
    assert templates.expand(text, package="P", data="D", python="Y", config=values) == "$P|${data}|true|1.5||$HOME|Y"
    with pytest.raises(ValueError, match="unknown template variable"):
        templates.expand("${HOME}", package="", data="", python="", config={})


def test_settings_are_resolved_as_a_host_resolves_them():
    fields = EVERYTHING["config"]
    assert config.resolve(fields, {"key": "k", "mode": "a", "base": ""}) == (
        {"base": "https://example.com", "mode": "a", "size": 5},
        {"key": "k"},
        [],
        {},
    )
    resolved = config.resolve(fields, {"size": True, "mode": "B", "base": "https://me@example.com", "other": 1})
    assert (resolved.missing, set(resolved.refused)) == (["key"], {"size", "mode", "base", "other"})
