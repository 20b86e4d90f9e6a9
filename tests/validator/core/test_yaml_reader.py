import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from seraph_validator.core import limits
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.parsing.yaml_reader import read_yaml
from seraph_validator.core.parsing.yaml_surprises import altered
from tests.validator.core.oracles import yaml_agrees_with_pyyaml

PIECES = [
    *("a", "k: ", "- ", " ", "\n", "\n  ", "\n- ", ": ", ":", "[", "]", "{", "}", ", ", '"', "'", "#", " #", "\t"),
    *("|", ">", "|-", "|2", "?", "? ", "&x ", "*x", "!", "!!str ", "!!set ", "!!omap ", "<<: ", "---", "...", "%"),
    *("\\", "\\n", "1.10", "0x1f", "9:30", "2026-02-30", "é", "😀", "~", "=", "@", "\x85", "\u2028", "\ufeff", "\x7f"),
]


def read(source):
    return read_yaml(Text("file", source))


def refusal(source):
    text = Text("file", source)
    with pytest.raises(ReadError) as raised:
        read_yaml(text)
    return raised.value.diagnostic, text.position(raised.value.diagnostic.place.start)


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
@example("a:\tb")
@example("a: |2#b")
@example("!a%")
@example("[a?b, c:d, {e:}]")
def test_verdicts_and_values_are_those_of_the_python_parser(source):
    yaml_agrees_with_pyyaml(source)


def test_it_works_without_libyaml(monkeypatch):
    monkeypatch.setattr(yaml, "__with_libyaml__", False)
    monkeypatch.delattr(yaml, "CBaseLoader", raising=False)
    assert read("a: [1, b]").value == {"a": [1, "b"]}


def test_positions_count_characters_after_a_mark_and_crlf():
    document = read("\ufeffé😀: x\r\nlist:\r\n  - {k: 1.10}\r\n")
    assert document.text.position(document.at("é😀").start) == (1, 5)
    assert document.text.position(document.at("list", 0, "k").start) == (3, 9)
    assert document.typed("list", 0, "k") == "1.10"


@pytest.mark.parametrize(
    ("source", "position", "cause", "fixed"),
    [
        ("a: use when: asked\n", (1, 12), "a colon and a space", '"use when: asked"'),
        ("a: one: two\n  three\n", (1, 7), "a colon and a space", None),
        ("a: >=2026.4\n", (1, 4), "`>` starts a block", '">=2026.4"'),
        ("a: !=1.0\n", (1, 4), "`!` starts a tag", '"!=1.0"'),
        ("a: {{ name }}\n", (1, 4), "read as a mapping", '"{{ name }}"'),
        ("a: @team # who\n", (1, 4), "`@` is reserved", '"@team"'),
        ("a: *other\n", (1, 4), "refers to an anchor", None),
        ("a: [WIP] notes\n", (1, 4), "closing bracket", None),
        ("a: 'it's'\n", (1, 8), "follows the closing quote", None),
        ('a: "open\nb: "x"\n', (1, 4), "never closed", None),
        ('a: "C:\\Users"\n', (1, 7), "backslash", None),
        ("a:\tb\n", (1, 3), "tab", " "),
        ("a: b\t\n", (1, 5), "tab", ""),
        ("a:\n\tb: 1\n", (2, 1), "indented with a tab", None),
        ("```yaml\na: b\n```\n", (1, 1), "code fence", None),
        ("a: 1\nb:\u00a02\nc: 3\n", (2, 3), "no-break", None),
        ("a: 1\nb\uff1a2\nc: 3\n", (2, 2), "full-width colon", None),
        ("a: 1\n<<<<<<< HEAD\nc: 3\n", (2, 1), "merge", None),
        ("a:\n  * one\n", (2, 3), "starts with `-`", None),
        ("a:b\nc: d\n", (1, 2), "a colon and a space after it", None),
        ("a: [x\nb: 1\n", (1, 4), "not closed", None),
        ("a:\n  - x\n b: 1\n", (3, 2), "indentation", None),
        ("a: 1\n---\nb: 2\n", (2, 1), "second YAML document", None),
        ("a: x\x1b\n", (1, 5), "control character `\\u001b`", None),
        ("a: 2026-02-30\n", (1, 4), "as a date", None),
        ("a: !!bool maybe\n", (1, 4), "as a boolean", None),
        ('a: "\\UFFFFFFFF"\n', (1, 7), "out of range", None),
        ("a: 0x" + "f" * 4000, (1, 4), "as an integer", None),
        ("a: b".encode("utf-16-le").decode(), (1, 1), "UTF-16", None),
    ],
)
def test_a_refusal_names_the_cause_at_its_place(source, position, cause, fixed):
    diagnostic, where = refusal(source)
    assert cause in diagnostic.message
    assert where == position
    assert (diagnostic.fix and diagnostic.fix.text) == fixed


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("a: Post to #general\n", "starts a comment"),
        ("a: #fff\n", "starts a comment"),
        ('a: "C:\\notes\\today"\n', "backslashes"),
        ("a: &co makes tools\n", "drops it"),
        ("a: ! important\n", "drops it"),
        ("a:\n  - one\n    - two\n", "joined"),
        ("a: \u201chello\u201d\n", "curly quotes"),
    ],
)
def test_text_that_yaml_changes_is_reported(source, cause):
    (diagnostic,) = read(source).diagnostics
    assert diagnostic.rule.id == "misread-text"
    assert cause in diagnostic.message


@pytest.mark.parametrize(
    "source",
    [
        "a: some words # a comment\n",
        "a: false #off\n",
        'a: "Post to #general"\n',
        "a: &name text\nb: *name\n",
        "a: |\n  - one\n  - two #1\n",
        "a: R&D! yes\n",
        "base: &base {k: 1}\nother:\n  <<: *base\n  k: 2\n",
    ],
)
def test_ordinary_yaml_is_left_alone(source):
    assert read(source).diagnostics == []


@pytest.mark.parametrize(
    ("typed", "reading"), [("9:30", "the number 570"), ("012", "the number 10"), ("no", "false"), ("12", None)]
)
def test_an_untyped_value_is_reported_only_if_it_changed(typed, reading):
    document = read(f"a: {typed}")
    diagnostic = altered(document, ("a",), document.value["a"])
    assert diagnostic is None if reading is None else reading in diagnostic.message


def test_a_repeated_key_names_both_positions():
    document = read("a:\n  k: 1\n  k: 2\n")
    (diagnostic,) = document.diagnostics
    assert "line 2, column 3" in diagnostic.message
    assert document.text.position(diagnostic.place.start) == (3, 3)


def test_list_items_that_ran_together_are_one_mistake():
    (diagnostic,) = read("- id: a\n  tool: x\n  id: b\n  tool: y\n").diagnostics
    assert "begin it with `- `" in diagnostic.hint


def test_a_recursive_alias_leaves_a_finite_value():
    document = read("a: &a [1, *a]")
    assert document.value == {"a": [1, []]}
    assert [diagnostic.rule.id for diagnostic in document.diagnostics] == ["recursive-alias"]


@pytest.mark.parametrize(
    "source",
    [
        "[" * 40_000,
        "l0: &l0 [x]\n" + "".join(f"l{n}: &l{n} [{f'*l{n - 1}, ' * 9}]\n" for n in range(1, 12)),
        "m0: &m0 {k: v}\n" + "".join(f"m{n}: &m{n} {{<<: [*m{n - 1}, *m{n - 1}]}}\n" for n in range(1, 40)),
        "d0: &d0 []\n" + "".join(f"d{n}: &d{n} [*d{n - 1}]\n" for n in range(1, 300)),
        f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 200}]",
    ],
    ids=["nesting", "aliases", "merges", "nesting through aliases", "long text through aliases"],
)
def test_past_a_limit_reading_stops(source):
    assert refusal(source)[0].rule.id == "limit-exceeded"


def test_nesting_up_to_the_limit_is_read():
    assert read("[" * limits.NESTING + "]" * limits.NESTING).diagnostics == []
