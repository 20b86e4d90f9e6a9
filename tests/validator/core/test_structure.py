import pytest

from seraph_validator.core.parsing.text import Text
from seraph_validator.core.parsing.yaml_reader import read_yaml
from seraph_validator.core.schema import schema_errors
from tests.validator.packages import SERAPH_MANIFEST


def diagnostics(source, schema):
    return [error.diagnostic for error in schema_errors(read_yaml(Text("file", source)), schema)]


@pytest.mark.parametrize(
    ("old", "new", "rule", "said"),
    [
        ("display_name:", "displayName:", "unknown-key", "did you mean `display_name`?"),
        ("  seraph:", "seraph:", "unknown-key", "move it under `compatibility`"),
        ("  name: Acme", "\u00a0\u00a0name: Acme", "unknown-key", "ordinary spaces"),
        ("  name: Acme", "  name: Acme\n  summary: Notes", "unknown-key", "top level"),
        ("[skills/notes.md]", "\n    -skills/notes.md", "wrong-type", "hyphen and a space"),
        ("trust: local", "trust: \uff4c\uff4f\uff43\uff41\uff4c", "invalid-value", "did you mean `local`?"),
        ("trust: local\n", "", "missing-key", "add `trust`"),
        ("trust: local", "trust: Local", "invalid-value", "did you mean `local`?"),
        ("1.0.0", "1.10", "unquoted-value", '`"1.10"`'),
        ("[skills/notes.md]", "skills/notes.md", "wrong-type", '`["skills/notes.md"]`'),
        ("publisher:\n  name: Acme", "publisher:\n  name:Acme", "wrong-type", "a space after the colon"),
        ("trust: local", "trust: local\n~: 1", "unknown-key", "remove it"),
    ],
)
def test_one_mistake_is_one_problem_with_its_remedy(old, new, rule, said):
    (diagnostic,) = diagnostics(SERAPH_MANIFEST.replace(old, new), "seraph/manifest")
    assert diagnostic.rule.id == rule
    assert said in diagnostic.hint


def test_an_open_object_is_told_only_of_likely_misspellings():
    (diagnostic,) = diagnostics("name: a\ndescription: b\nenabeld: true\nauthor: c\n", "seraph/skill")
    assert (diagnostic.rule.id, diagnostic.fix.text) == ("misspelt-key", "enabled")


def test_quotes_are_not_offered_where_text_would_not_help():
    source = "name: a\nprovider: b\nconfig_fields: [{key: a, label: A, secret: true}]\n"
    (diagnostic,) = diagnostics(source, "seraph/managed-connector")
    assert (diagnostic.rule.id, diagnostic.fix) == ("invalid-value", None)
