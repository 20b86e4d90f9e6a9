"""Whether a generator made a word, or a person did: by English letter pairs, sequences and words such as `example`."""

import re
from functools import lru_cache
from operator import add, sub

_MARKERS = "example sample placeholder dummy fake mock demo test your changeme replace insert redacted qwerty xxxx"
_MARKER_SPELLINGS = [form(word) for word in _MARKERS.split() for form in (str.lower, str.upper, str.title)]
# Each letter, then those that often follow it in English. A quarter of random pairs are among them.
_FOLLOWERS = (
    "abcdgilmnprstuvy baeiloruy cacehiklortu dadeiosu eacdefglmnprstvwxy faefiloru gaehinoru haeiot iabcdefglmnoprstvz "
    "jeo kaei ladeilostuy mabeimopu nacdefginostu oabcdfgklmnoprstuvw paeiloprtu qu raceimnorstuvy sacehiopstu "
    "taehioprstuy uacelmnprst vaei waehio xpt yps ze"
)
_PAIRS = " ".join(row[0] + letter for row in _FOLLOWERS.split() for letter in row[1:])
_ENGLISH_PAIRS = frozenset(f"{_PAIRS} {_PAIRS.title()} {_PAIRS.upper()}".split())
_SHORTEST_RANDOM = 16
_JUDGED_LENGTH = 64
_PUNCTUATION = dict.fromkeys(b"_+/!@#$%^&*~.-", " ")
_MOST_JUDGED = 1000


def has_random_word(text: str) -> bool:
    """A quick look, which in doubt says yes. Digests do not count: every wheel lists some."""
    if "sha256=" in text:
        text = re.sub(r"sha256=[\w-]{43},", "", text)
    words = set(re.findall(r"[A-Za-z0-9_+/!@#$%^&*~.-]{16,}", text))
    # A token may hold punctuation, or stand beside some.
    parts = " ".join(words).translate(_PUNCTUATION).split()
    words.update(part for part in parts if len(part) >= _SHORTEST_RANDOM)
    return len(words) > _MOST_JUDGED or any(map(looks_random, words))


def has_example_marker(text: str) -> bool:
    return any(map(text.__contains__, _MARKER_SPELLINGS))


@lru_cache(maxsize=64)
def looks_random(value: str) -> bool:
    """Whether a generator made this, and not a person: it is long, and neither words nor a pattern."""
    text = value[-_JUDGED_LENGTH:]
    if len(text) < _SHORTEST_RANDOM or (text.islower() and not any(map(str.isdigit, text))):
        return False
    pairs = list(filter(str.isalnum, map(add, text, text[1:])))
    # Words of a few characters, as in a date or a path, have fewer pairs than a token of their length.
    if len(pairs) < 0.5 * len(text) or all(map(str.isdigit, pairs)):
        return False
    # Punctuation is a sign of a name, such as `base64.b64decode`, so fewer pairs settle it then.
    enough = len(pairs) / 2 + 2 if text.isalnum() else len(pairs) * 0.45
    if sum(map(_ENGLISH_PAIRS.__contains__, pairs)) >= enough or has_example_marker(text):
        return False
    repeats = {index for index in range(len(text) - 3) if text[index : index + 4] in text[:index]}
    steps = _steps(text, 1)
    has_long_sequence = b"\0" * 5 in steps or b"\1" * 5 in steps
    return not has_long_sequence and len(repeats | in_sequences(text, 1) | in_sequences(text, 2)) < 0.45 * len(text)


def in_sequences(text: str, stride: int) -> set[int]:
    """The indexes that lie in `aaa`, `abc` or `321`; with a stride of two, in `a1b2c3`."""
    steps = _steps(text, stride)
    starts = (
        index for index, step in enumerate(steps[:-stride]) if step in (0, 1, 255) and step == steps[index + stride]
    )
    return {start + place * stride for start in starts for place in range(3)}


def _steps(text: str, stride: int) -> bytes:
    """How far each character is from the one before it in the alphabet."""
    codes = text.encode("ascii", "replace").lower()
    return bytes([step % 256 for step in map(sub, codes[stride:], codes)])
