import base64

import pytest

from seraph_validator.core.credentials import (
    Confidence,
    Masker,
    certain_in_text,
    in_address,
    in_header,
    in_text,
    mask,
    mask_source,
)
from seraph_validator.core.randomness import has_random_word
from tests.validator.tokens import ISSUED, NAMED, TOKEN, fill, jwt

SHAPES = ISSUED | NAMED


def confidence(found):
    return max((each.confidence for each in found), default=None)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_real_token_is_found_once_and_masked(shape):
    for seed in range(10):
        text = f"Use {fill(SHAPES[shape], seed)} here."
        assert has_random_word(text)
        (found,) = certain_in_text(text)
        assert text[found.start : found.end] == found.value
        assert found.value[-12:] not in mask_source(text)[0]


@pytest.mark.parametrize("around", ["`{}`", "密钥是{}。", '"one\\n{}"', "${{GH:-{}}}", "https://{}@github.com/a/b"])
def test_a_token_is_found_and_masked_whatever_stands_beside_it(around):
    text = around.format(TOKEN)
    assert [found.value for found in certain_in_text(text)] == [TOKEN]
    assert mask(text) == around.format("*" * len(TOKEN))


@pytest.mark.parametrize(
    "example",
    [
        "sk_live_abc123...",
        "ghp_<a36>...",
        "ghp_<a12>",
        "ghp_" + "x" * 36,
        "ghp_<a12>" + "X" * 24,
        "ghp_" + "1234567890abcdefghijklmnopqrstuvwxyz",
        "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8",
        "ghp_" + "q7Zp2L" * 6,
        "sk-" + "abc123def456ghi789jkl012mno345",
        "sk-proj-" + "ThisIsWhereTheProjectKeyBelongs2024",
        "sk_test_<a24>",
        "AKIA" + "IOSFODNN7EXAMPLE",
        "your-api-key",
        "YOUR_API_KEY_HERE",
        "SERVICE_TOKEN_V2",
        "<token>",
        "0" * 40,
        "00000000-0000-0000-0000-000000000000",
        base64.b64encode(b"username:password").decode(),
        jwt({"sub": "1234567890", "name": "John Doe", "iat": 1516239022}),
        jwt({"sub": "u_90817"}).rpartition(".")[0],
    ],
)
def test_an_example_is_no_alarm_wherever_it_stands(example):
    value = fill(example)
    assert not list(certain_in_text(f"{value}\nAPI_KEY={value}\nAuthorization: Bearer {value}"))
    assert confidence(in_header("Authorization", f"Bearer {value}")) is not Confidence.CERTAIN
    assert confidence(in_address(f"https://me:{value}@a.example/?api_key={value}")) is not Confidence.CERTAIN


@pytest.mark.parametrize(
    "text",
    [
        "Call `hf_hub_download_v2` and read `npm_config_cache_dir2`.",
        "token = request.pcm_s16le",
        "MODEL_KEY=claude-sonnet-4-20250514",
        "nextPageToken: <a32>",
        "STRIPE_KEY=pk_live_<a24>",
        "token: 0x<h40>",
        "token = readAccessTokenFromOAuth2Store",
        "a.py,sha256=hf_<u40>,12",
        "-----BEGIN " + "PRIVATE KEY-----\n<b64>\n...\n-----END PRIVATE KEY-----",
    ],
)
def test_what_opens_nothing_is_no_alarm(text):
    assert not list(certain_in_text(fill(text)))


@pytest.mark.parametrize(
    ("text", "is_likely"),
    [
        ("api_key: <h40>", True),
        ("api_key: " + "1a2b" * 10, True),
        ("password: opensesame", True),
        ("password: |\n  open sesame", True),
        ("Fetch https://a.example/v1/<h40>/feed.", True),
        ("Fetch https://a.example/s/<u20>/feed.", True),
        ("See https://github.com/a/b/commit/<h40> and <h40>.", False),
        ("See https://a.example/blog/2026-01-15-release-notes-for-v2.", False),
        ("Token: the text that the service gave you", False),
        ("token = os.environ['NOTES_TOKEN']", False),
        ("A key looks like `sk_live_abc123...`, so set api_key: your-api-key", False),
    ],
)
def test_what_must_not_be_copied(text, is_likely):
    assert ((confidence(in_text(fill(text))) or 0) >= Confidence.LIKELY) == is_likely


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "value",
    [
        "|\n    open\n\n    sesame",
        ">-  # why\n    open\n      sesame",
        "!!str &a |2\n    open\n    sesame",
        "open sesame",
        "open\n    sesame",
        "\n    open\n    sesame",
        '"open\n    sesame"',
        "'open ''\n    sesame'",
        '"open \\" sesame"',
        "[open,\n    'sesame']",
        "{live: open, old: [sesame]}",
        "\n  - open\n  - sesame",
        "\n    live: open\n    old: sesame",
        "\n    type: basic\n    secret: |\n      open\n      sesame",
        "{type: string, default: open sesame}",
    ],
)
def test_every_form_of_a_yaml_value_is_masked_and_no_more(value, ending):
    text = f"- before: kept\n  password: {value}\n  after: kept\n".replace("\n", ending)
    masked, _ = mask_source(text)
    assert ("open" in masked, "sesame" in masked, masked.count(": kept")) == (False, False, 2)
    assert list(map(len, masked.split(ending))) == list(map(len, text.split(ending)))


def test_a_text_with_countless_secrets_is_masked_whole():
    assert mask_source("token: [" + "a," * 20_001 + "]\nlast")[0].endswith("**\n****")


@pytest.mark.parametrize(
    "line",
    [
        '"bearer_token": "opensesame"',
        '"bearer_token":\n    "opensesame"',
        "API_KEY: opensesame",
        "{user: me, password: an opensesame, port: 1}",
        "**Password:** opensesame",
        "Authorization: 'Bearer opensesame'",
        "Authorization: Bearer opensesame",
        '["--api-key", "opensesame"]',
        '["--token=opensesame"]',
        "url: https://user:opensesame@example.com/",
        "url: https://example.com/?api_key=opensesame&x=1",
    ],
)
def test_a_value_under_a_telling_name_is_masked_in_place(line):
    masked, _ = mask_source(line)
    assert "opensesame" not in masked
    assert len(masked) == len(line)


@pytest.mark.parametrize(
    "line",
    [
        '"bearer_token": "${config.token}"',
        "Authorization: Bearer ${vault:token}",
        '"secret": true, "max_tokens": 2000',
        "digest: " + "2bfa09d1" * 8,
        '"api_key": {"type": "string", "title": "Key", "secret": true}',
        "token:\n  type: string\n  description: What to send",
        "name: sk-learn-helpers-2024",
        "description: Basic instructions for a token budget",
    ],
)
def test_ordinary_text_is_left_alone(line):
    assert mask_source(line)[0] == line


def test_a_secret_is_hidden_even_when_a_message_cut_it_short():
    secret = "correct horse battery staple " * 4
    assert Masker([secret]).mask(f"it is `{secret[:40]}...`") == f"it is `{'*' * 40}...`"
    assert Masker([secret]).mask(secret[:61]) == "*" * 61
    assert Masker([secret]).mask("correct horses are fine") == "correct horses are fine"
