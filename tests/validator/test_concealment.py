"""A credential in a malformed place is shown by no command."""

import pytest

from seraph_validator.cli import main
from tests.validator.amadeus.builders import MANIFEST, SECRET, http, manifest, stdio
from tests.validator.packages import SKILL, write_files
from tests.validator.seraph.packages import assert_one, findings, package, skill

SECRETS = ["Tr0ub4dor&3xyz", "550e8400-e29b-41d4-a716-446655440000"]
# Put together here, so that no scanner takes this file for a leak.
KEY_BODY = "MIIEowIBAAKCAQEA/bqxZkLmQwErTyUiOpAs/DfGhJkLzXcVbNm7"
PRIVATE_KEY = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{KEY_BODY}\n-----END RSA PRIVATE KEY-----"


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
