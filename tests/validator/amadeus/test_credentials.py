"""A token pasted into a manifest appears in no output, whatever its shape and whatever else is wrong."""

import json

import pytest

from seraph_validator import validate
from seraph_validator.reporters import formats, render
from tests.validator.amadeus.builders import MANIFEST, PYTHON, SECRET, folder, http, manifest, stdio, verdicts, wheel
from tests.validator.tokens import fill

TOKENS = [
    fill("sk-<a48>"),
    "9f86d081884c7d659a2feaa0c55ad015",
    "123e4567-e89b-12d3-a456-426614174000",
    "Zm9vYmFy+YmF6cXV4==",
    "correcthorsebatterystaple",
    "Tr0ub4dor!3",
]
PLACES = {
    "bearer": lambda token: {"contributes": http(bearer_token=token)},
    "bearer with prefix": lambda token: {"contributes": http(bearer_token=f"Bearer {token}")},
    "bearer as a variable": lambda token: {"contributes": http(bearer_token=f"${{{token}}}")},
    "secret's default": lambda token: {"config": {"x": {"default": token} | SECRET}},
    "default of a key": lambda token: {
        "config": {"api_key": {"type": "enum", "title": "T", "options": ["a"], "default": token}}
    },
    "url default": lambda token: {
        "config": {"x": {"type": "url", "title": "T", "default": f"https://me:{token}@a.example"}}
    },
    "env": lambda token: {"contributes": stdio(env={"PAT": token, "B": "${nope}"})},
    "env with a bad name": lambda token: {"contributes": stdio(env={"MY-PAT": token})},
    "env as a variable": lambda token: {"contributes": stdio(env={"API_KEY": f"${{{token}}}"})},
    "args": lambda token: {"contributes": stdio(args=["-k", token, "${nope}"])},
    "args with a flag": lambda token: {"contributes": stdio(args=[f"--auth={token}", 5])},
    "args as text": lambda token: {"contributes": stdio(args=f"--auth {token}")},
    "command": lambda token: {"contributes": stdio(f"server --auth {token}")},
    "url query": lambda token: {"contributes": http(f"wss://a.example/mcp?k={token}")},
    "url path": lambda token: {"contributes": http(f"wss://a.example/{token}/mcp")},
    "url user": lambda token: {"contributes": http(f"wss://{token}@a.example/mcp")},
    "headers": lambda token: {"contributes": http(headers={"X-Auth": token})},
}


def spoilt(text, token):
    """The manifest on one line, so that every code frame is near the token, and with faults beside it."""
    line = json.dumps(json.loads(text))
    end = line.index('"', line.index(token)) + 1
    start = line.rindex('"', 0, line.index(token))
    yield text
    yield line
    yield line[:end] + " oops" + line[end:]
    yield line[:end]
    yield line[:start] + line[start + 1 : end - 1] + line[end:]
    yield line[:start] + line[start + 1 :]
    yield line[:start] + "'" + line[start + 1 : end - 1] + "'" + line[end:]
    yield line[:-1] + ', "contributes": {}, "config": {}}'
    yield (line[:end] + "é" + line[end:]).encode("latin-1")


def assert_hidden(path, token, profile="runtime"):
    report = validate(path, profile=profile)
    assert list(report.findings) or profile == "reference"
    for output_format in formats():
        output = render(report, output_format)
        assert token[:8] not in output, output
        assert token[-8:] not in output, output


@pytest.mark.parametrize("place", PLACES)
def test_a_token_is_never_shown(place, tmp_path):
    for token in TOKENS:
        text = manifest(runtime=PYTHON, **PLACES[place](token))
        for variant in spoilt(text, token):
            folder(tmp_path / "notes").joinpath(MANIFEST).write_bytes(
                variant if isinstance(variant, bytes) else variant.encode()
            )
            assert_hidden(tmp_path / "notes", token)
        assert_hidden(folder(tmp_path / "notes", {MANIFEST: text}), token, "reference")
        assert_hidden(wheel(tmp_path, {f"notes/{MANIFEST}": text}), token)


@pytest.mark.parametrize("token", ["hunter", 'two "quoted" words', "pässwörd\\"])
@pytest.mark.parametrize("place", ["bearer", "secret's default"])
def test_where_only_a_secret_can_stand_even_a_word_is_hidden(place, token, tmp_path):
    assert_hidden(folder(tmp_path, **PLACES[place](token)), token)


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        ({"ANY": TOKENS[0]}, ["warning pasted-credential"]),
        ({"API_TOKEN": TOKENS[1]}, ["warning pasted-credential"]),
        ({"API_TOKEN": "${config.key}", "DB": "postgres://me:${config.key}@localhost/db"}, []),
        ({"SORT_KEY": "modified", "MAX_TOKENS": "2000", "REVISION": TOKENS[1]}, []),
    ],
)
def test_a_credential_where_text_is_allowed_is_pointed_out(env, expected, tmp_path):
    server = stdio(args=["-m", "a"], env=env)
    assert verdicts(folder(tmp_path, runtime=PYTHON, config={"key": SECRET}, contributes=server)) == expected


@pytest.mark.parametrize(
    ("query", "expected"), [("api_key=opensesame", ["warning pasted-credential"]), ("project=opensesame", [])]
)
def test_a_credential_in_an_address_is_pointed_out(query, expected, tmp_path):
    assert verdicts(folder(tmp_path, contributes=http(f"https://a.example/mcp?{query}"))) == expected


def test_masking_leaves_the_packages_name_and_a_mistaken_variable_readable(tmp_path):
    server = stdio(args=["notes-server"], env={"API_KEY": "${OPENAI_API_KEY}"})
    (package,) = validate(folder(tmp_path, id="acme.notes-server", runtime=PYTHON, contributes=server)).packages
    assert package.id == "acme.notes-server"
    assert [finding.message for finding in package.findings] == ["`${OPENAI_API_KEY}` is not a template variable"]


def test_a_folder_in_the_users_home_is_not_masked(tmp_path):
    server = stdio(args=["-m", "a", "~/Documents"])
    assert "~/Documents" in repr(list(validate(folder(tmp_path, runtime=PYTHON, contributes=server)).findings))
