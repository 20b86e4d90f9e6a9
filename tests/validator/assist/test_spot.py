"""Where the cursor is, in text that need not parse."""

import pytest

from seraph_validator.core.parsing import front_matter
from seraph_validator.core.parsing.json_reader import read_json
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.parsing.tolerant_reader import read_tolerantly, spot_at
from seraph_validator.core.parsing.yaml_reader import read_yaml
from tests.validator.assist.editing import content, examples


def spot(marked, syntax="yaml"):
    return spot_at(Text("file", marked.replace("§", "")), syntax, marked.index("§"))


@pytest.mark.parametrize(
    ("text", "role", "route", "prefix", "siblings"),
    [
        ("a: 1\n§", "key", ("",), "", ["a"]),
        ("a: 1\nb§\nc: 2", "key", ("b",), "b", ["a", "c"]),
        ("a:\nb§", "key", ("b",), "b", ["a"]),
        ("a: 1\nb§c: 2", "key", ("bc",), "b", ["a"]),
        ("a: 1\na§", "key", ("a",), "a", ["a"]),
        ("a: §\nb: 2", "value", ("a",), "", ["b"]),
        ("a:§", "value", ("a",), "", []),
        ("a: § # note", "value", ("a",), "", []),
        ("a: one §", "value", ("a",), "one ", []),
        ("a: http://x§", "value", ("a",), "http://x", []),
        ("a:\n  b: 1\n  §\n  c: 2\nd: 3", "key", ("a", ""), "", ["b", "c"]),
        ("a:\n  b: 1\n§\nd: 3", "key", ("",), "", ["a", "d"]),
        ("a:\n  - x\n  - §", "value", ("a", 1), "", ["x"]),
        ("a:\n- x\n-§\n- z", "value", ("a", 1), "", ["x", "z"]),
        ("a:\n- x\nb§", "key", ("b",), "b", ["a"]),
        ("a:\n  - x\n  y§", "value", ("a", 1), "y", ["x"]),
        ("a:\n  - b: 1\n  - b: 2\n    c§", "key", ("a", 1, "c"), "c", ["b"]),
        ("a:\n  - - x\n    - y§", "value", ("a", 0, 1), "y", ["x"]),
        ("a: [x, §]", "value", ("a", 1), "", ["x"]),
        ("a: [x, y§\nb: 1", "value", ("a", 1), "y", ["x"]),
        ("a: [x,\n  y§]", "value", ("a", 1), "y", ["x"]),
        ("a: [x,\nb: §", "value", ("b",), "", ["a"]),
        ("a: {b: 1, c§}", "key", ("a", "c"), "c", ["b"]),
        ("a: {b: [{c: §", "value", ("a", "b", 0, "c"), "", []),
        ('a: "x: # y§ z"', "value", ("a",), "x: # y", []),
        ('a: "x§\nb: "y"', "value", ("a",), "x", ["b"]),
        ("a: 'it''s\nb: §", "value", ("b",), "", ["a"]),
        ('a: "one\n  tw§o"\nb: 1', "value", ("a",), "one\n  tw", ["b"]),
        ("a: one\n  tw§o\nb: 1", "value", ("a",), "one\n  tw", ["b"]),
        ("a: |\n  b: §\nc: 1", "value", ("a",), "|\n  b: ", ["c"]),
        ("a: >-\n  text\n§", "key", ("",), "", ["a"]),
        ("a: &x !!str b§", "value", ("a",), "b", []),
        ("a: &x\n  b: §", "value", ("a", "b"), "", []),
        ("---\na: §", "value", ("a",), "", []),
        ("a: {{ b§", "value", ("a",), "{{ b", []),
        ("a: 1 # no§te", "comment", (), "# no", []),
    ],
)
def test_yaml(text, role, route, prefix, siblings):
    found = spot(text)
    assert (found.role, found.route, found.prefix, found.siblings) == (role, route, prefix, siblings)


@pytest.mark.parametrize(
    ("text", "role", "route", "prefix", "siblings"),
    [
        ("{§}", "key", ("",), "", []),
        ('{"a": 1, "b§": 2}', "key", ("b",), "b", ["a"]),
        ('{"a": 1\n "§"\n "c": 2}', "key", ("",), "", ["a", "c"]),
        ('{"a": 1, "b§, "c": 2}', "key", ("b",), "b", ["a", "c"]),
        ('{"a":§\n "c": 2}', "value", ("a",), "", ["c"]),
        ('{"a": tr§}', "value", ("a",), "tr", []),
        ('{"a": "x\\"y§"}', "value", ("a",), 'x\\"y', []),
        ('{"a": [{"b": 1}, {"b": "x§', "value", ("a", 1, "b"), "x", []),
        ('{"a": "open,\n "b": [§]}', "value", ("b", 0), "", []),
    ],
)
def test_json(text, role, route, prefix, siblings):
    found = spot(text, "json")
    assert (found.role, found.route, found.prefix, found.siblings) == (role, route, prefix, siblings)


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("---\na: 1\n§\n---\nb: 2", "key"),
        ("---\na: 1\nb§", "key"),
        ("---\n§\n---\n", "value"),
        ("---\na: 1\n---\nb: §", "body"),
        ("a: 1\nb§", "body"),
    ],
)
def test_front_matter(text, role):
    assert spot(text, "front matter").role == role


@pytest.mark.parametrize(
    "text", ["a:\n §  b: 1", "a: 1\n  §", "a:\n    b: 1\n  c§", "a:\n   §\n  b: 1", "a: [x]§", 'a: ["x" §]']
)
def test_nothing_can_be_written_out_of_line_or_after_a_value(text):
    assert spot(text) is None


def test_a_first_key_without_its_colon_has_the_following_keys_as_siblings():
    found = spot("a:\n  - b§\n    c: 1\n").as_key()
    assert (found.route, found.siblings) == (("a", 0, "b"), ["c"])


def _parsed_examples():
    for cursor in examples():
        text = Text(cursor.file, content(cursor))
        if cursor.file.endswith(".json"):
            yield "json", read_json(text)
        elif cursor.file.endswith(".yaml"):
            yield "yaml", read_yaml(text)
        elif text.content.startswith("---"):
            yield "front matter", read_yaml(text, *front_matter.locate(text)[:2])


def test_it_agrees_with_the_real_readers_while_each_value_of_the_examples_is_typed():
    for syntax, document in _parsed_examples():
        whole, tolerant = document.text.content, read_tolerantly(document.text, syntax)
        for route, node, value in document.scalars():
            assert tolerant.node(*route).start == node.start
            assert node.style in ("|", ">") or tolerant.at(*route) == document.at(*route), value
            offset = node.start + 1
            rest = whole[document.text.line_around(node.end - 1)[1] :]
            for after in ("", rest):
                found = spot_at(Text("file", whole[:offset] + after), syntax, offset)
                assert (found.role, found.route) == ("value", route), whole[:offset]
