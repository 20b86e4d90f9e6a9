"""A credential is reported wherever it ships, and shown by no command."""

import pytest

from seraph_validator import validate
from seraph_validator.cli import main
from seraph_validator.core import limits
from tests.validator.amadeus.builders import MANIFEST, PYTHON, SECRET, folder, http, manifest, stdio, verdicts, wheel
from tests.validator.packages import SKILL, write_files
from tests.validator.seraph.packages import assert_one, findings, package, skill
from tests.validator.tokens import ISSUED, TOKEN, fill

SECRETS = ["Tr0ub4dor&3xyz", "550e8400-e29b-41d4-a716-446655440000"]
PRIVATE_KEY = fill(ISSUED["private key"])
KEY_BODY = PRIVATE_KEY.splitlines()[1]


def server(text):
    return package({"mcp/a.yaml": f"name: a\n{text}\n"}, "{execution_boundaries: [external_mcp], network: true}")


def headers(text):
    return server(f"url: https://a.example\nheaders: {text}")


PLACES = {
    "headers as a list": headers('["Authorization: Token SECRET"]'),
    "headers as text": headers('"X-Key: SECRET"'),
    "unclosed headers": headers("{Authorization: Token SECRET"),
    "cookie": headers("\n  Cookie: sid=SECRET: x"),
    "beside a variable": headers('{Authorization: "${USER}:SECRET", X-Version: 1}'),
    "user of an address": server('url: "http://SECRET@localhost/"'),
    "secrets with values": package(skill(), '{secrets: {mine: "SECRET"}}'),
    "env with a value": package(skill(), '{env: ["API_KEY=SECRET"]}'),
    "value of a secret": {MANIFEST: manifest(contributes=http(), config={"a": SECRET | {"value": "SECRET"}})},
    "secret itself": {MANIFEST: manifest(contributes=http(), config={"a": SECRET | {"secret": "SECRET"}})},
    "setting as text": {MANIFEST: manifest(contributes=http(), config={"service_key": "SECRET"})},
    "command": {MANIFEST: manifest(contributes=stdio("server --token SECRET"))},
}


@pytest.mark.parametrize("secret", SECRETS)
@pytest.mark.parametrize("place", PLACES)
def test_no_command_shows_it(tmp_path, capsys, place, secret):
    write_files(tmp_path, {name: text.replace("SECRET", secret) for name, text in PLACES[place].items()})
    for command in (["validate"], ["validate", "--format=json"], ["validate", "--diff"], ["inspect"], ["diff", "-"]):
        main([*command, str(tmp_path)])
    shown = "".join(capsys.readouterr())
    assert "***" in shown
    assert secret[:8] not in shown
    assert secret[-8:] not in shown


def test_a_private_key_is_reported_and_not_shown(tmp_path):
    found = findings(tmp_path, package(skill(body=PRIVATE_KEY)))
    assert_one(found, "warning literal-credential", "real credential")
    assert KEY_BODY[:12] not in repr(found)


def test_a_private_key_is_not_migrated(tmp_path):
    write_files(
        tmp_path / "old", {"skills/notes.md": SKILL, "skills/key.md": SKILL.replace("notes", "key") + PRIVATE_KEY}
    )
    assert main(["migrate", str(tmp_path / "old"), str(tmp_path / "new"), "--id=acme.notes", "--name=Notes"]) == 0
    assert [path.name for path in (tmp_path / "new/skills").iterdir()] == ["notes.md"]


@pytest.mark.parametrize("name", [".env", "scripts/sync.sh", "notes/todo"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_a_token_in_an_unlisted_file_is_reported_once_at_its_place(tmp_path, name, encoding):
    extra = {name: f"# é\r\nGITHUB_TOKEN={TOKEN}\r\nAGAIN={TOKEN}\r\n".encode(encoding)}
    for root in (write_files(tmp_path / "seraph", package(skill()) | extra), folder(tmp_path / "amadeus", extra)):
        (found,) = validate(root).findings
        assert (found.file, found.line, found.column, found.severity) == ((root / name).as_posix(), 2, 14, "warning")
        assert TOKEN[4:12] not in repr(found)
        assert not list(validate(root, "reference").findings)


def test_a_token_in_a_wheel_is_reported(tmp_path):
    built = wheel(tmp_path, {"notes/settings.py": f'KEY = "{TOKEN}"'})
    assert verdicts(built) == ["warning pasted-credential"]


def test_of_a_project_only_what_ships_is_searched(tmp_path):
    main(["new", str(tmp_path / "notes"), "--dialect=amadeus", "--wheel", "--id=acme.notes", "--name=Notes"])
    (shipped,) = (path.parent for path in tmp_path.rglob(MANIFEST))
    write_files(tmp_path / "notes", {".env": TOKEN})
    assert verdicts(tmp_path / "notes") == []
    write_files(shipped, {"notes.txt": TOKEN})
    assert verdicts(tmp_path / "notes") == ["warning pasted-credential"]


@pytest.mark.parametrize(
    "keys",
    [
        {"contributes": http(bearer_token=TOKEN)},
        {"contributes": http(f"https://a.example/?token={TOKEN}")},
        {"contributes": stdio(args=["--api-key", fill("<h32>")]), "runtime": PYTHON},
        {"config": {"key": SECRET | {"default": TOKEN}}},
        {"config": {"to": {"type": "url", "title": "To", "default": f"https://me:{TOKEN}@a.example"}}},
        {"description": f"Uses {TOKEN}."},
    ],
)
def test_a_token_in_a_manifest_gives_one_finding(tmp_path, keys):
    assert len(verdicts(folder(tmp_path, **keys))) == 1


def test_binary_files_and_tool_folders_are_not_searched(tmp_path):
    assert not findings(tmp_path, package(skill()) | {"model": f"\0 {TOKEN}", "a.png": TOKEN, ".git/config": TOKEN})


def test_a_file_past_the_limit_is_named_and_hides_no_small_one(tmp_path):
    found = findings(tmp_path, package(skill()) | {"a.csv": " " * limits.SEARCHED_BYTES, "z.env": TOKEN})
    assert sorted((each.severity, "`a.csv`" in each.message) for each in found) == [("note", True), ("warning", False)]
    assert [each.rule for each in found if each.severity == "note"] == ["not-checked"]


@pytest.mark.parametrize("value", ["|\n  opensesame", ">\n  opensesame", "[opensesame]", "opensesame now"])
def test_a_password_of_plain_words_is_shown_by_no_command(tmp_path, capsys, value):
    text = f"---\nname: notes\ndescription: Notes: all\npassword: {value}\n---\nWrite.\n"
    write_files(tmp_path, package({"skills/notes.md": text}))
    for command in (["validate"], ["validate", "--format=json"], ["validate", "--diff"]):
        main([*command, str(tmp_path)])
    shown = "".join(capsys.readouterr())
    assert '+description: "Notes: all"' in shown
    assert "opensesame" not in shown
