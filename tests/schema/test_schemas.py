import json
import shutil
import subprocess
from collections import defaultdict

import pytest
from jsonschema import Draft202012Validator

import seraph_schema
from seraph_validator.dialects.amadeus.themes import palettes
from seraph_validator.dialects.seraph.releases import DEFAULT_RELEASE

NAMES = seraph_schema.names()
AUTHORED = [name for name in NAMES if name.startswith(("seraph/", "amadeus/"))]
EDITED = [*AUTHORED, "kit/settings", "kit/baseline", "kit/workflow-cases"]
CONDITIONS = ("if", "then", "else", "not", "anyOf", "oneOf", "allOf", "contains", "dependentSchemas")


def subschemas(schema, *, skipping=()):
    if isinstance(schema, dict):
        yield schema
        for key, value in schema.items():
            if key in ("properties", "$defs", "patternProperties"):
                value = list(value.values())
            if key not in (*skipping, "default", "examples", "const", "enum"):
                for inner in value if isinstance(value, list) else [value]:
                    yield from subschemas(inner, skipping=skipping)


def patterns():
    schemas = (inner for name in AUTHORED for inner in subschemas(seraph_schema.load(name)))
    return sorted({schema["pattern"] for schema in schemas if "pattern" in schema})


@pytest.mark.parametrize("name", NAMES)
def test_a_schema_is_valid_named_and_self_contained(name):
    schema = seraph_schema.load(name)
    Draft202012Validator.check_schema(schema)
    assert schema["$schema"] == "https://json-schema.org/draft/2020-12/schema"
    assert schema["$id"] == f"urn:seraph-kit:{name.replace('/', ':')}"
    assert schema["title"]
    assert schema["description"]
    references = {inner["$ref"] for inner in subschemas(schema) if "$ref" in inner}
    assert references <= {f"#/$defs/{key}" for key in schema.get("$defs", ())}


@pytest.mark.parametrize("name", NAMES)
def test_every_field_has_a_description(name):
    declaring = subschemas(seraph_schema.load(name), skipping=CONDITIONS)
    fields = [(key, field) for schema in declaring for key, field in schema.get("properties", {}).items()]
    assert [key for key, field in fields if isinstance(field, dict) and not field.get("description")] == []


@pytest.mark.parametrize("name", EDITED)
def test_editors_are_given_words_in_place_of_each_pattern(name):
    """Nothing below `if` or `not` is ever reported. The alternatives of an `anyOf` speak for the whole."""
    reported = list(subschemas(seraph_schema.load(name), skipping=("if", "not")))
    whole = {id(part): schema for schema in reported for part in schema.get("anyOf", ())}
    for schema in reported:
        prose = whole.get(id(schema), schema)
        message = f"Must be {prose.get('title')}. {prose.get('description')}"
        assert schema.get("patternErrorMessage") == (message if "pattern" in schema else None)
        # Only the JSON service has a message for `not`, and only Amadeus's files are JSON with a `not`.
        assert schema.get("errorMessage") == (message if "not" in schema and name.startswith("amadeus/") else None)


@pytest.mark.parametrize("name", EDITED)
def test_every_value_that_is_offered_is_valid_and_every_choice_is_offered(name):
    root = seraph_schema.load(name)
    for schema in subschemas(root):
        validator = Draft202012Validator({"$defs": root.get("$defs", {})} | schema)
        assert [value for value in schema.get("examples", ()) if not validator.is_valid(value)] == []
        if "enum" in schema.get("else", ()):  # where the YAML language server does not look
            assert schema["examples"] == schema["else"]["enum"]


def field(name, path):
    """The subschema for a path of keys, where `*` stands for a list's items."""
    schema = root = seraph_schema.load(name)
    for key in path.split("."):
        schema = schema["items"] if key == "*" else schema["properties"][key]
        if "$ref" in schema:
            schema = root["$defs"][schema["$ref"].rpartition("/")[2]] | schema
    return schema


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("seraph/manifest", "permissions.tools.*"),
        ("seraph/skill", "requires.tools.*"),
        ("seraph/toolset-preset", "include_tools.*"),
        ("seraph/toolset-preset", "exclude_tools.*"),
        ("kit/settings", "policy.tools.*"),
        ("kit/workflow-cases", "cases.*.expect.calls.*.tool"),
    ],
)
def test_the_tools_that_are_offered_are_the_releases(name, path):
    assert field(name, path)["examples"] == list(DEFAULT_RELEASE.tools)


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("seraph/manifest", "permissions.execution_boundaries.*"),
        ("seraph/toolset-preset", "execution_boundaries.*"),
        ("kit/settings", "policy.boundaries.*"),
    ],
)
def test_the_boundaries_that_are_offered_are_the_releases(name, path):
    assert field(name, path)["examples"] == sorted(DEFAULT_RELEASE.boundaries - {"unknown"})


@pytest.mark.parametrize("name", ["amadeus/manifest-v0", "amadeus/manifest-v1"])
def test_the_theme_tokens_and_grants_that_are_offered_are_the_hosts(name):
    tokens = field(name, "contributes.theme.*.tokens")["properties"]
    assert list(tokens) == [*palettes.COLOUR_TOKENS, *palettes.FONT_TOKENS]
    for token, (light, dark) in palettes.SETTABLE.items():
        assert tokens[token]["description"] == f"By default {light} (light) or {dark} (dark)."
    assert field("kit/settings", "policy.grants.*")["examples"] == field(name, "permissions.host.*.capability")["enum"]


def test_a_definition_that_several_files_repeat_is_the_same_in_each():
    versions = defaultdict(set)
    for name in AUTHORED:
        for key, definition in seraph_schema.load(name).get("$defs", {}).items():
            versions[name.partition("/")[0], key].add(json.dumps(definition))
    assert [key for key, texts in versions.items() if len(texts) > 1] == []


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_patterns_mean_the_same_in_ecma_262_and_python():
    import re

    bases = ["", "a", "acme.notes", "1.0.0", "skills/a.md", ">=0.1", "https://a.b", "a@b", "a.b:c", "--bg", "en", "1"]
    odd = ["", "\n", "\r", " ", "\x1c", "\x85", "\ufeff", "\u2028", "٣", "é", "K", "😀"]
    texts = sorted({form for base in bases for c in odd for form in (base + c, c + base, base[:1] + c + base[1:])})
    script = """
        const [patterns, texts] = JSON.parse(require("fs").readFileSync(0, "utf8"));
        console.log(JSON.stringify(patterns.map(p => texts.filter(t => new RegExp(p, "u").test(t)))));
    """
    run = subprocess.run(["node", "-e", script], input=json.dumps([patterns(), texts]).encode(), capture_output=True)
    assert json.loads(run.stdout) == [[text for text in texts if re.search(pattern, text)] for pattern in patterns()]


def test_the_registry_resolves_ids_offline():
    validator = Draft202012Validator({"$ref": "urn:seraph-kit:seraph:skill"}, registry=seraph_schema.registry())
    assert validator.is_valid({"name": "notes", "description": "Tidy notes"})
    assert not validator.is_valid({"name": "notes"})


@pytest.mark.parametrize("name", ["manifest", "seraph/absent", "../seraph/manifest"])
def test_an_unknown_name_is_a_key_error(name):
    with pytest.raises(KeyError):
        seraph_schema.load(name)
