import json
import shutil
import subprocess
from collections import defaultdict

import pytest
from jsonschema import Draft202012Validator

import seraph_schema

NAMES = seraph_schema.names()
AUTHORED = [name for name in NAMES if name.startswith(("seraph/", "amadeus/"))]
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
