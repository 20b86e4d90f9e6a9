import pytest

from seraph_validator.core.spelling import Vocabulary

KEYS = Vocabulary(["description", "display_name", "mode", "integer", "tools"])


@pytest.mark.parametrize(
    ("word", "typo", "guess"),
    [
        ("displayName", "display_name", "display_name"),
        ("descripiton", "description", "description"),
        ("tool", "tools", "tools"),
        ("int", None, "integer"),
        ("decsrption", None, "description"),
        ("author", None, None),
    ],
)
def test_a_typo_is_surer_than_a_guess(word, typo, guess):
    assert (KEYS.typo_of(word), KEYS.nearest(word)) == (typo, guess)


def test_another_short_word_is_no_typo():
    assert KEYS.typo_of("node") is None


def test_two_candidates_give_no_sure_answer():
    assert Vocabulary(["secret", "secrets"]).typo_of("secrett") is None


def test_a_slip_is_found_among_thousands():
    assert Vocabulary(f"read_{n}" for n in range(5000)).nearest("raed_4321") == "read_4321"
