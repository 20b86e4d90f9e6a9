"""What comes from the schemas and the catalogue, and how it is written."""

import json

import pytest
import yaml

from seraph_validator import catalogue
from seraph_validator.commands.assist import complete, explain_rule, hover
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.parsing.tolerant_reader import spot_at
from seraph_validator.core.schema.walk import Subschema
from tests.validator.assist.editing import accepted, cursor_in, hovered, labels

YAML, JSON = "manifest.yaml", "amadeus-extension.json"


def test_required_keys_come_first_and_present_ones_are_left_out():
    found = complete(cursor_in({YAML: "id: a\nsummary: b\n§\ntrust: local\n"})).items
    required = [each.label for each in found if "required" in each.detail]
    assert set(required) == {"version", "display_name", "kind", "compatibility", "publisher", "contributes"}
    assert [each.label for each in found[:6]] == required
    assert {each.label for each in found[6:]} == {"description", "permissions", "governance"}


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        (YAML, "trust: §", ["local", "bundled", "verified"]),
        (YAML, "permissions: {network: §", ["true", "false"]),
        (YAML, 'permissions: {network: "§"}', []),
        (YAML, "id: a\nnonsense:\n  §", []),
        (YAML, "trust: local # §", []),
        (YAML, "description: |\n  trust: §", []),
        (JSON, '{"engines": {"platforms": ["linux", "§', ["win32", "darwin"]),
        (JSON, '{"runtime": {"kind": "none", "§"}}', []),
        (JSON, '{"runtime": {"§", "kind": "python"}}', ["requires_python", "entry"]),
        (JSON, '{"config": {"a": {"secret": true, "type": §', ["string"]),
        (JSON, '{"config": {"a": {"type": "boolean", "default": §', ["true", "false"]),
        (JSON, '{"contributes": {"voice_backend": [{"role": "asr", "contract": §', ["amadeus.voice.asr/v0"]),
        (JSON, '{"contributes": {"voice_backend": [{"contract": §', ["amadeus.voice.tts/v0", "amadeus.voice.asr/v0"]),
    ],
)
def test_what_is_offered(file, text, expected):
    assert labels({file: text}) == expected


@pytest.mark.parametrize(
    ("file", "text", "label", "expected"),
    [
        (YAML, "id: a\ntr§", "trust", "id: a\ntrust: "),
        (YAML, "tr§st: local", "trust", "trust: local"),
        (YAML, "pub§", "publisher", "publisher:"),
        (YAML, "trust:§", "local", "trust: local"),
        (YAML, "trust: 'lo§'", "local", "trust: 'local'"),
        (YAML, 'trust: "lo§\nid: a', "local", 'trust: "local"\nid: a'),
        (YAML, "\ufeffsummary: 🦊\r\ntrust: l§\r\n", "local", "summary: 🦊\ntrust: local\n"),
        (YAML, "permissions:\n  tools: §", "todo", "permissions:\n  tools: [todo]"),
        (YAML, "permissions:\n  tools:\n    to§", "todo", "permissions:\n  tools:\n    - todo"),
        (YAML, "permissions:\n  tools:\n    -§", "todo", "permissions:\n  tools:\n    - todo"),
        (JSON, "{§}", "id", '{"id": }'),
        (JSON, '{"i§"}', "id", '{"id": }'),
        (JSON, '{"i§}', "id", '{"id": }'),
        (JSON, '{"runtime": {"kind": "§"\n"a": 1}}', "none", '{"runtime": {"kind": "none",\n"a": 1}}'),
        (JSON, '{"engines": {"platforms": §\n"a": 1}}', "linux", '{"engines": {"platforms": ["linux"],\n"a": 1}}'),
        (JSON, '{"§": 1}', "id", '{"id": 1}'),
        (JSON, '{"runtime": {"kind": no§}}', "none", '{"runtime": {"kind": "none"}}'),
    ],
)
def test_what_is_written(file, text, label, expected):
    assert accepted({file: text}, label) == expected


@pytest.mark.parametrize("value", ["no", "*", ">=1,<2", "1.10", "a: b", "a #b", "it's", 'say "x"', "a\\b", "日本", "-"])
@pytest.mark.parametrize("marked", ["a: §", "a: [§]", "a: '§'", 'a: "§', '{"a": §}', '{"a": ["§"]}'])
def test_any_text_reads_back_as_itself(marked, value):
    is_json, text = marked.startswith("{"), marked.replace("§", "")
    spot = spot_at(Text("file", text), "json" if is_json else "yaml", marked.index("§"))
    end, written = spot.written(value)
    assert (json.loads if is_json else yaml.safe_load)(text[: spot.start] + written + text[end:])["a"] in (
        value,
        [value],
    )


def test_a_sibling_chooses_among_alternatives():
    from jsonschema import Draft202012Validator

    shapes = [{"properties": {"kind": {"const": kind}, f"{kind}_size": {}}} for kind in ("box", "ball")]
    validator = Draft202012Validator({"oneOf": shapes})

    def keys(value):
        return Subschema(validator, [(validator.schema, True)], value).allowed_keys()

    assert keys({}) == ["kind", "box_size", "ball_size"]
    assert keys({"kind": "ball"}) == ["kind", "ball_size"]


@pytest.mark.parametrize(("text", "span"), [("tru§st: local", (0, 5)), ("trust: 'lo§cal'", (8, 13))])
def test_hover_explains_the_key(text, span):
    found = hover(cursor_in({YAML: text}))
    assert found.markdown.startswith("`trust`: required\n\n")
    assert found.markdown.endswith("It takes `local`, `bundled` or `verified`.")
    assert (found.start, found.end) == span


@pytest.mark.parametrize("text", ["nons§ense: 1", "trust: §", "# tr§ust"])
def test_no_hover(text):
    assert hovered({YAML: text}) is None


def test_rules_complete_in_an_ignore_comment():
    offered = labels({YAML: "id: a  # seraph-kit: ignore[unlisted-file, §]"})
    assert "unknown-tool" in offered
    assert not {"unlisted-file", "internal-error"} & set(offered)
    assert accepted({YAML: "id: a # seraph-kit: ignore[unk§"}, "unknown-tool").endswith("ignore[unknown-tool]")
    assert labels({YAML: 'id: "# seraph-kit: ignore[§"'}) == labels({YAML: 'id: "§"'})


def test_rules_are_explained():
    assert hovered({YAML: "id: a # seraph-kit: ignore[x, unknown-t§ool]"}) == explain_rule("unknown-tool")
    assert all(
        explain_rule(rule.id).startswith(f"**{rule.id}** ({rule.severity}): ")
        for rule in catalogue.all_rules().values()
    )
    assert explain_rule("no-such-rule") == ""
