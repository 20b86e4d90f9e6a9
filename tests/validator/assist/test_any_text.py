"""What holds for every text and every place in it."""

import random
import re

import pytest

from seraph_validator import pipeline
from seraph_validator.commands.assist import complete, definitions, hover
from seraph_validator.core.files import Folder
from tests.validator.assist.editing import (
    answers_are_well_formed,
    applied,
    content,
    cursor_in,
    examples,
    hovered,
    with_text,
)
from tests.validator.packages import write_files

DAMAGE = [*"\"'[]{}:,-#|>&*!?\\\t\n\0\x85", "\n  ", "\n- ", "{{ ", "${", "---\n", ": ", "# seraph-kit: ignore[", "🦊"]
# A sound value may call for another elsewhere, such as a permission. These rules judge the value itself.
ABOUT_THE_VALUE = {
    *("yaml-syntax", "json-syntax", "wrong-type", "invalid-value", "misread-text", "repeated-key", "unknown-key"),
    *("missing-file", "contribution-path", "unknown-tool", "dangling-reference", "template-path", "refused-argument"),
    *("bad-variable", "undefined-setting", "secret-exposed", "bearer-not-secret", "python-without-runtime"),
    *("command-location", "undisclosed-process", "skill-folder-name"),
}


@pytest.mark.parametrize("rounds", [3, pytest.param(100, marks=pytest.mark.slow)])
def test_nothing_raises_in_truncated_and_damaged_examples(rounds):
    chance = random.Random(17)
    for cursor in examples():
        for _ in range(rounds):
            text = content(cursor)
            for _ in range(chance.randrange(4)):
                at = chance.randrange(len(text) + 1)
                text = text[:at] + chance.choice(DAMAGE) + text[at + chance.choice((0, 1, 9)) :]
            offset = chance.randrange(len(text) + 1)
            answers_are_well_formed(with_text(cursor, text[: chance.choice((offset, None))], offset))


@pytest.mark.parametrize("text", ["[" * 300, "- " * 300, "a: " * 300, '"' * 301, "{a: " * 300, "\0", ""], ids=len)
@pytest.mark.parametrize("file", ["manifest.yaml", "amadeus-extension.json"])
def test_nothing_raises_in_extreme_texts(file, text):
    for offset in (-1, 0, len(text) // 2, len(text), len(text) + 1):
        answers_are_well_formed(cursor_in({file: f"§{text}"})._replace(offset=offset))


def test_a_file_that_cannot_be_read_has_no_answers(tmp_path):
    cursor = cursor_in({"manifest.yaml": "trust: §"})
    cursor = cursor._replace(files=Folder(str(write_files(tmp_path, {"manifest.yaml/inside": ""}))))
    assert (complete(cursor).items, hover(cursor), definitions(cursor)) == ([], None, [])


def _faults(cursor, line):
    findings = pipeline.load_package(cursor.location, cursor.files, cursor.options).report.findings
    here = (each for each in findings if each.file.endswith(cursor.file) and each.rule in ABOUT_THE_VALUE)
    return {(each.rule, each.message) for each in here if each.line == line or each.rule.endswith("-syntax")}


def test_the_rules_about_a_value_exist():
    from seraph_validator.catalogue import all_rules

    assert set(all_rules()) >= ABOUT_THE_VALUE


def _places():
    """The start of each value, placeholder and path in the examples, with its line."""
    for cursor in examples():
        text = content(cursor)
        for start in re.finditer(r'(?:: |- |, |\[|\{\{ |\$\{|\}/)"?(?=[^\s\[{])', text):
            # These two decide which other keys there must be.
            if not text[: start.start()].endswith(('"role"', '"transport"')):
                yield cursor._replace(offset=start.end()), text.count("\n", 0, start.end()) + 1


@pytest.mark.parametrize("is_sample", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_an_accepted_value_has_no_finding(is_sample):
    chance, tried, faults = random.Random(17), 0, set()
    for cursor, line in chance.sample(list(_places()), 150) if is_sample else _places():
        # A key still needs its value, and `${package}` a path.
        values = [each for each in complete(cursor).items if each.kind != "key" and each.label != "package"]
        for each in [chance.choice(values)] if is_sample and values else values:
            tried += 1
            faults |= _faults(with_text(cursor, applied(cursor, each), 0), line)
    assert tried > 30
    assert not faults


@pytest.mark.parametrize("is_sample", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_an_accepted_key_on_a_new_line_is_known_there(is_sample):
    chance, tried = random.Random(17), 0
    ends = [(each, end.end()) for each in examples() for end in re.finditer("\n", content(each))]
    ends = [(cursor, end) for cursor, end in ends if not cursor.file.endswith(".json")]
    for cursor, end in chance.sample(ends, 25) if is_sample else ends:
        text = content(cursor)
        # A key that is less indented than the next line would take that line for its value.
        least = len(re.match(r"\n*( *(?:- )?)", text[end:])[1])
        for indent in range(least, least + 5):
            opened = with_text(cursor, text[:end] + " " * indent + "\n" + text[end:], end + indent)
            if keys := [each for each in complete(opened).items if each.kind == "key"]:
                tried += 1
                edited = with_text(cursor, applied(opened, chance.choice(keys)), 0)
                rules = {rule for rule, _ in _faults(edited, text.count("\n", 0, end) + 1)}
                assert not rules & {"yaml-syntax", "unknown-key", "repeated-key"}, content(edited)
    assert tried > 10


def _skill(description):
    return {
        "manifest.yaml": "contributes: {skills: [skills/a.md]}",
        "skills/a.md": f"---\nname: notes\ndescription: {description}\n---\n",
        "workflows/a.md": "---\nrequires: {skills: [no§tes]}",
    }


def test_the_text_of_a_package_stays_text():
    files = _skill('"[run](command:x) <img src=x> **now**\\n# Title\\u202e"')
    expected = r"\[run\](command:x) \<img src=x\> \*\*now\*\* # Title\\u202e"
    assert hovered(files) == f"`notes`: skill of this package\n\n{expected}"
    assert complete(cursor_in(files)).items[0].documentation == expected


def test_no_secret_is_shown():
    token, password = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6", "Zq8#vLp2x9Tr"
    files = _skill(f'"Use {token} or {password}"\npassword: "{password}"')
    named = files | {"skills/a.md": f"---\nname: {token}\n---\n"}
    setting = f'{{"config": {{"key": {{"secret": true, "default": "{password}"}}}}, "contributes": {{"mcp_server": ['
    shown = [complete(cursor_in(each)).items for each in (files, named)]
    shown += [hovered(files), hovered({"amadeus-extension.json": setting + '{"bearer_token": "${config.k§ey}"'})]
    assert all(shown)
    assert token not in str(shown)
    assert password not in str(shown)
