import pytest

from seraph_validator.core.credentials import Masker, mask, mask_source

# Put together here, so that no scanner takes this file for a leak.
ISSUED = [
    "sk-" + "live4Qx81mZp07LkT2",
    "ghp" + "_a1B2c3D4e5F6g7H8i9J0",
    "AKIA" + "J4Q7Z2M9X1K3P5R8",
    "q8Wm3Zx7Lp2Kv9Tn4Rb6Yc1Hd5",
]


@pytest.mark.parametrize("token", ISSUED)
def test_issued_tokens_are_masked_anywhere(token):
    assert mask(f"use `{token}` here") == f"use `{'*' * len(token)}` here"


@pytest.mark.parametrize(
    "line",
    [
        '"bearer_token": "opensesame"',
        '"bearer_token":\n    "opensesame"',
        "API_KEY: opensesame",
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
        "name: sk-learn-helpers-2024",
        "description: Basic instructions for a token budget",
    ],
)
def test_ordinary_text_is_left_alone(line):
    assert mask_source(line)[0] == line


def test_a_secret_is_hidden_even_when_a_message_cut_it_short():
    secret = "correct horse battery staple " * 4
    assert Masker([secret]).mask(f"it is `{secret[:40]}...`") == f"it is `{'*' * 40}...`"
    assert Masker([secret]).mask("correct horses are fine") == "correct horses are fine"
