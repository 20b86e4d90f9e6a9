import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.parsing.json_reader import read_json
from seraph_validator.core.parsing.text import Text
from tests.validator.core.oracles import json_agrees_with_python

PIECES = [*'{}[],:" \n\t\\-.e0', '"a"', '"a":', "1", "true", "null", "NaN", "Infinity", "\\ud800", "é", "٣"]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_verdicts_and_values_are_those_of_pythons_parser(source):
    json_agrees_with_python(source)


@pytest.mark.parametrize(
    ("source", "position", "cause"),
    [
        ("", (1, 1), "empty"),
        ('{"a": 1,\n}', (1, 8), "trailing comma"),
        ('{\n  // why\n  "a": 1}', (2, 3), "no comments"),
        ("{'a': 1}", (1, 2), "double quotes"),
        ('{"a": 1\n "b": 2}', (2, 2), "expected `,` or `}`"),
        ('{"a": True}', (1, 7), "expected a value"),
        ('{"a": "C:\\Users"}', (1, 10), "backslash"),
        ('{"a": "x\ty"}', (1, 9), "a tab"),
        ('{"a": "x,\n"b": 1}', (1, 7), "not closed"),
        ("```json\n{}\n```", (1, 1), "code fence"),
        ('{\n\u00a0"a": 1}', (2, 1), "no-break"),
        ("{} {}", (1, 4), "the end of the file"),
        ("[" * 12_000, (1, 201), "nested deeper"),
        ("1" * 5000, (1, 1), "digits"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_the_cause_at_its_place(source, position, cause):
    text = Text("file", source)
    with pytest.raises(ReadError, match=cause) as raised:
        read_json(text)
    assert text.position(raised.value.diagnostic.place.start) == position


def test_what_python_lets_through_is_noted():
    document = read_json(Text("file", '{"a": 1e999, "b": "\\ud800", "a": "\\ud83d\\ude00"}'))
    found = [(diagnostic.rule.id, diagnostic.place.route) for diagnostic in document.diagnostics]
    assert found == [("non-finite-number", ("a",)), ("lone-surrogate", ("b",)), ("repeated-key", ("a",))]
    assert document.value["a"] == "😀"
