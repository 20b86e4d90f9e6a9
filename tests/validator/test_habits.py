"""Habits from other formats and tools: each gives one finding that names its cause."""

import json

import pytest

from seraph_validator import validate
from seraph_validator.cli import main
from tests.validator.amadeus import builders as amadeus
from tests.validator.packages import AMADEUS_MANIFEST, SKILL, seraph_package, write_files
from tests.validator.seraph.packages import HEAD, assert_one, findings, package, skill

MCP = "{execution_boundaries: [external_mcp], network: true}"
SCRIPT = "${package}/server.py"


def server(text):
    return package({"mcp/a.yaml": text}, MCP)


@pytest.mark.parametrize(
    ("files", "expected", "words"),
    [
        (package(skill(), head=HEAD.replace("display_name", "name")), "error unknown-key", "`display_name`?"),
        (package(skill(), head=HEAD.replace("publisher", "author")), "error unknown-key", "`publisher`?"),
        (package(skill("disabled: true")), "warning ignored-value", "`enabled: false`"),
        (server("mcpServers: {a: {url: 'https://a.example'}}"), "error unknown-key", "one MCP server"),
        (server("command: npx"), "error missing-key", "only connects to a `url`"),
        (server("{name: a, url: 'https://a .example'}"), "error mcp-address", "not an http"),
        (package({"starter-packs/a.json": '{"packs": []}'}), "error unknown-key", "one starter pack"),
        (package(skill("note: Use when: x\n  and more")), "error yaml-syntax", "`>-`"),
    ],
)
def test_seraph(tmp_path, files, expected, words):
    assert_one(findings(tmp_path, files), expected, words)


def running(root, **fields):
    keys = {"runtime": amadeus.PYTHON, "contributes": amadeus.stdio(**fields), "config": {"key": amadeus.SECRET}}
    return list(validate(amadeus.folder(root, {"server.py": "print()", "data/a.txt": ""}, **keys)).findings)


@pytest.mark.parametrize(
    ("fields", "expected", "words"),
    [
        pytest.param(
            {"args": ["server.py"]}, "warning script-path", f"write `{SCRIPT}`", marks=pytest.mark.fires("script-path")
        ),
        pytest.param({}, "warning empty-server", "nothing to run", marks=pytest.mark.fires("empty-server")),
        ({"args": ["-I", "-u"]}, "warning empty-server", "nothing to run"),
        ({"args": ["-u", "./server.py"]}, "warning script-path", "`./server.py` will not be found"),
        ({"args": ["${package}server.py"]}, "warning script-path", "slash"),
        ({"args": ["${package}\\absent.py"]}, "warning missing-file", "does not exist"),
        ({"args": ["$package/server.py"]}, "warning bad-variable", "write `${package}`"),
        ({"args": [SCRIPT], "env": {"A": "{{ config.key }}"}}, "warning bad-variable", "write `${config.key}`"),
        ({"args": [SCRIPT], "env": {"A": "{config.key}"}}, "warning bad-variable", "write `${config.key}`"),
    ],
)
def test_amadeus_servers(tmp_path, fields, expected, words):
    assert_one(running(tmp_path, **fields), expected, words)


@pytest.mark.parametrize(
    ("fields", "files", "expected"),
    [
        ({"args": [SCRIPT]}, {"server.py": ""}, ["warning empty-server"]),
        ({"command": SCRIPT}, {"server.py": "# Later\n"}, ["warning empty-server"]),
        ({"args": ["-m", "notes"]}, {"__init__.py": "V = 1", "__main__.py": "'Doc'\npass"}, ["warning empty-server"]),
        ({"args": ["-m", "notes.server"]}, {"server.py": ""}, ["warning empty-server"]),
        ({"args": ["-m", "notes.server"]}, {"__init__.py": "input()", "server.py": ""}, []),
        ({"command": "server.py"}, {"server.py": "input()"}, ["warning script-path"]),
        ({"command": "on-path.py"}, {}, []),
        ({"args": "server.py"}, {}, ["error wrong-type"]),
        ({"arguments": [SCRIPT]}, {}, ["error unknown-key"]),
    ],
)
def test_a_server_needs_code_to_run(tmp_path, fields, files, expected):
    keys = {
        "runtime": amadeus.PYTHON,
        "contributes": amadeus.stdio(**fields),
        "permissions": {"os": {"process": ["*"]}},
    }
    found = amadeus.findings(amadeus.folder(tmp_path / "notes", files, **keys))
    assert [f"{finding.severity} {finding.rule}" for finding in found] == expected


@pytest.mark.parametrize(
    "arguments",
    [[SCRIPT, "server.py"], ["${package}\\server.py", "data"], [SCRIPT, "--format={config.other} {package}"]],
)
def test_what_only_resembles_those_is_sound(tmp_path, arguments):
    assert running(tmp_path, args=arguments, env={"A": "${config.key}"}) == []


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (amadeus.WITH_RUNNER | {"contributes": {"voice_backend": [amadeus.VOICE | {"role": "asr"}]}}, "write `tts`"),
        ({"contributes": amadeus.http(transport="stdio")}, "write `http`"),
    ],
)
def test_the_wrong_variant_is_one_mistake(tmp_path, keys, words):
    assert_one(amadeus.findings(amadeus.wheel(tmp_path, **keys)), "error invalid-value", words)


@pytest.mark.parametrize(
    ("old", "new", "words"), [('"1.0.0",', '"1.0.0"\uff0c', "a plain `,`"), ("meeting", '"meeting"', "inside text")]
)
def test_json_slips(tmp_path, old, new, words):
    root = write_files(tmp_path, {amadeus.MANIFEST: amadeus.manifest().replace(old, new)})
    assert_one(amadeus.findings(root), "error json-syntax", words)


def test_a_zipped_seraph_package(tmp_path):
    archive = amadeus.archive(tmp_path / "notes.zip", package(skill()))
    assert_one(amadeus.findings(archive), "error archive-layout", "unpack it")


def test_a_url_setting_brings_its_own_scheme(tmp_path):
    config = {"base": {"type": "url", "title": "Address", "required": True}}
    root = amadeus.folder(tmp_path, contributes=amadeus.http("https://${config.base}/mcp"), config=config)
    assert_one(amadeus.findings(root), "error server-url", "scheme twice")


def test_a_name_for_a_display_name_is_one_mistake_in_amadeus_too(tmp_path):
    text = json.dumps(AMADEUS_MANIFEST).replace("display_name", "name")
    root = write_files(tmp_path, {amadeus.MANIFEST: text, "skills/notes/SKILL.md": SKILL})
    assert_one(amadeus.findings(root), "error unknown-key", "`display_name`?")


@pytest.mark.parametrize("name", ["acme.notes", "amadeus.extensions"])
def test_an_unquoted_dotted_name_in_toml(tmp_path, name):
    root = amadeus.project(tmp_path, amadeus.PYPROJECT.replace(f'"{name}"', name))
    assert_one(amadeus.findings(root), "error entry-point", "without quotes")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("notes/aux.py", ["warning unsafe-member"]),
        ("notes/why?.txt", ["warning unsafe-member"]),
        ("notes/auxiliary.py", []),
        ("notes/skills", ["member-clash"]),
    ],
)
def test_members_that_cannot_be_unpacked(tmp_path, name, expected):
    assert amadeus.verdicts(amadeus.wheel(tmp_path, {name: ""})) == expected


def test_naming_a_file_of_a_package_leads_to_the_package(tmp_path):
    [finding] = validate(seraph_package(tmp_path) / "skills/notes.md").findings
    assert finding.hint.endswith(f"`{tmp_path.as_posix()}`")


def test_quoting_never_turns_the_end_of_a_sentence_into_a_comment(tmp_path, capsys):
    text = SKILL.replace("Tidy meeting notes", "Use when: ticket #12 is open")
    assert main(["validate", "--fix", str(seraph_package(tmp_path, {"skills/notes.md": text}))]) == 1
    assert '`"Use when: ticket #12 is open"`' in capsys.readouterr().out
    assert (tmp_path / "skills/notes.md").read_text() == text
