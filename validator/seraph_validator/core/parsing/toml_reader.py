"""TOML, without positions for its values."""

import re
import sys
from typing import Any

from seraph_validator.core import limits
from seraph_validator.core.diagnostics import Place, ReadError
from seraph_validator.core.diagnostics.rules import LIMIT_EXCEEDED
from seraph_validator.core.parsing.paste_errors import damage

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

from seraph_validator.core.diagnostics import Rule
from seraph_validator.core.parsing.text import Text

# Closing quotes are optional, so that nothing is scanned twice.
_PART = r"""[\w-]+|"(?:[^"\\\n]+|\\.)*"?|'[^'\n]*'?"""
_LONG_TEXT = r'"""(?:[^"\\]+|\\[\s\S]|"(?!""))*"{0,5}' + r"|'''(?:[^']+|'(?!''))*'{0,5}"
_TOKEN = rf"#.*|{_LONG_TEXT}|(?P<dot>\.[ \t]*)?(?P<part>{_PART})"


def read_toml(text: Text, rule: Rule) -> dict[str, Any]:
    """Raises a `ReadError` of `rule` for a text that is not TOML, and another for one that passes a limit."""
    _require_within_limits(text)
    try:
        return tomllib.loads(text.content)
    except (ValueError, RecursionError) as error:
        cause, _, where = str(error).partition(" (at line ")
    text.require_narrow()
    place = Place(text.name)
    if position := re.match(r"([0-9]+), column ([0-9]+)", where):
        before = text.content.split("\n")[: int(position[1]) - 1]
        offset = sum(len(line) + 1 for line in before) + int(position[2]) - 1
        if read_error := damage(rule, text, offset):
            raise read_error
        place = text.at(offset)
    raise ReadError(rule, place, f"this is not valid TOML: {cause[:1].lower()}{cause[1:100]}", "correct its syntax")


def _require_within_limits(text: Text) -> None:
    parts = count = 0
    for token in re.finditer(_TOKEN, text.content):
        parts = parts + 1 if token["dot"] else 1
        count += bool(token["part"])
        if parts > limits.TOML_KEY_PARTS:
            message = f"this key has more than the limit of {limits.TOML_KEY_PARTS} parts"
            raise ReadError(LIMIT_EXCEEDED, text.at(token.start()), message, "flatten the structure")
        if count > limits.VALUES:
            message = f"the file has more than the limit of {limits.VALUES:,} keys and values"
            raise ReadError(LIMIT_EXCEEDED, Place(text.name), message, "shorten it")
