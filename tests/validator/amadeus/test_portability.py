"""What works on an author's machine and not in a Host: links to absent files, shell syntax, files that Git replaced."""

import pytest

from seraph_validator.dialects.amadeus.model import config
from tests.validator.amadeus.builders import MANIFEST, PYTHON, folder, manifest, only, png, stdio, verdicts, wheel
from tests.validator.packages import SKILL, write_files

SKILL_FILE = "skills/notes/SKILL.md"
LFS = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12\n"


def skill(root, body):
    return folder(root, {SKILL_FILE: SKILL + body, "skills/notes/more/my guide.md": "", "shared.md": ""})


@pytest.mark.parametrize(
    "body",
    [
        "[a](more/my%20guide.md#top) [b](<./more/my guide.md> 'Guide') [c](more/) [d](../../shared.md) [e](#top)",
        "[a](more/my guide.md) [b](see the notes) [1](Smith et al. 2020) calls[0](a, b.c) \\[c](my gone.md)",
        "[a line](../../shared.md:12)",
        "[a](https://example.com/a.md) [b](mailto:a@example.com) [c](url) [d]({folder}/a.md) [e](/etc/hosts)",
        "`[a](gone.md)` <!-- [b](gone.md) --> \\[c](gone.md)\n\n    [d](gone.md)\n",
        "1. Write:\n   ````md\n   ```\n   [a](gone.md)\n   ```\n   ````\n~~~\n[b](gone.md)\n~~~\n",
        "1. Write:\n\n       [a](gone.md)\n\nThen:\n\n    <img src='gone.png'>\n",
        "[^1]: notes.txt\n[Note]: see gone.md for more\n",
    ],
)
def test_links_that_are_alive_or_no_links(body, tmp_path):
    assert verdicts(skill(tmp_path, f"\n{body}")) == []


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('![a](assets/logo.png "Logo") and [again](assets/logo.png)', "add the file"),
        ("```\ncode\n```\n- a\n\n    - [`gone`](gone.md)", "add the file"),
        ("1. First\n\n    Read [this](gone.md).", "add the file"),
        ('<img alt="Logo" src="gone.png">', "add the file"),
        ("[![a](../../shared.md)](gone.md)", "add the file"),
        ("[a](file:///C:/Users/me/guide.md)", "copy the file"),
        ("[a](my file.md#top)", "add the file"),
        ("![a](More/my guide.md)", "`more/my guide.md`?"),
        ("[guide]: gone.md", "add the file"),
        ("[a](More/my%20guide.md)", "`more/my guide.md`?"),
        ("[a](shared.md)", "`../../shared.md`?"),
        ("[a](../../../README.md)", "copy the file"),
    ],
)
def test_a_dead_link(body, words, tmp_path):
    finding = only(skill(tmp_path, f"\n{body}"))
    assert (finding.rule, finding.severity) == ("dead-link", "warning")
    assert words in finding.hint


@pytest.mark.parametrize(
    "argument",
    [
        "--port 8080",
        "$HOME/notes",
        "--in=%APPDATA%\\x",
        "~",
        "--root=~/a",
        "&&",
        "2>&1",
        '"a b"',
        "$(pwd)",
        ">>${data}/log",
    ],
)
def test_shell_syntax_in_an_argument(argument, tmp_path):
    assert verdicts(folder(tmp_path, runtime=PYTHON, contributes=stdio(args=[argument]))) == ["warning shell-syntax"]


@pytest.mark.parametrize(
    "server",
    [
        stdio(
            args=["--title=My notes", "a b", "^a|b$", "$5", "%Y-%m-%d", "caf%C3%A9%20x", "a~b", "$.items", "${data}/a"]
        ),
        stdio(args=["-c", "import os; print('$HOME')"], env={"OPTIONS": "--max-old-space-size 4096"}),
        stdio(args=["--separator", "|", "--end", ";"]),
        stdio("cmd", args=["/c", "notes", "%APPDATA%", "&&", "exit"]),
    ],
)
def test_what_is_no_shell_syntax_or_has_a_shell(server, tmp_path):
    assert (
        verdicts(folder(tmp_path, runtime=PYTHON, contributes=server, permissions={"os": {"process": ["cmd"]}})) == []
    )


@pytest.mark.parametrize("name", [MANIFEST, SKILL_FILE, "icon.png"])
@pytest.mark.parametrize(("content", "words"), [(LFS, "Git LFS pointer"), ("../shared/file.ext", "link")])
def test_a_file_that_git_replaced_is_named_as_such(name, content, words, tmp_path):
    package = folder(tmp_path)
    write_files(package, {MANIFEST: manifest(schema="amadeus.extension/v1", icon="icon.png"), "icon.png": png()})
    assert words in only(write_files(package, {name: content})).message


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        (2**53, []),
        (10**18, []),
        (2**53 + 1, ["unsafe-integer"]),
        (-(2**63), ["unsafe-integer"]),
        (10**400, ["unsafe-integer"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_integer_must_survive_javascript(number, expected, tmp_path):
    package = wheel(tmp_path, config={"size": {"type": "integer", "title": "Size", "max": number}})
    assert verdicts(package, "amadeus-host") == expected


def test_a_whole_default_with_a_decimal_point_becomes_an_integer():
    assert repr(config.resolve({"size": {"type": "integer", "default": 1e3}}, {}).config) == "{'size': 1000}"
