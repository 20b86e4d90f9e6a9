"""TOML, without positions for its values."""

import re
import sys
from typing import Any

from seraph_validator.core.diagnostics import Place, ReadError
from seraph_validator.core.parsing.paste_errors import damage

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

from seraph_validator.core.diagnostics import Rule
from seraph_validator.core.parsing.text import Text


def read_toml(text: Text, rule: Rule) -> dict[str, Any]:
    """Raises a `ReadError` of `rule` for a text that is not TOML."""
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
