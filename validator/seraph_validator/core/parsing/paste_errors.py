"""What copying from a chat, a web page or a merge does to a file, whatever its syntax."""

import re

from seraph_validator.core.diagnostics import ReadError, Rule
from seraph_validator.core.files.stand_ins import stand_in
from seraph_validator.core.parsing.text import Text

ODD_SPACES = "\u00a0\u2002\u2003\u2007\u2009\u202f\u3000"
_NEARBY = 400
# Each pattern's group is the damage: in the indentation, or around the separator after a key.
_DAMAGE = (
    (r"(<{7}|={7}|>{7})(?: |$)", "this is a marker of an unfinished merge", "resolve the conflict"),
    (
        rf" *(?:-|-? *[\w\".-]+ ?[:=]?)?([{ODD_SPACES}])",
        "this is a no-break or wide space, not an ordinary one",
        "replace every such space with an ordinary one",
    ),
    (r" *(?:- )?[\w\".-]+(\uff1a)", "this is a full-width colon", "write `:` and a space"),
)


def damage(rule: Rule, text: Text, offset: int) -> ReadError | None:
    """The real cause of a syntax error at `offset`, if pasting explains it."""
    if cause := stand_in(text.content):
        return ReadError(rule, text.at(*text.line_around(0)), f"the file is {cause[0]}", cause[1])
    if text.content.lstrip().startswith("```"):
        message = "the file is wrapped in a Markdown code fence"
        return ReadError(rule, text.at(*text.line_around(text.content.index("`"))), message, "remove both fence lines")
    # A parser often notices only on the next line.
    line_start, _ = text.line_around(offset)
    above, _ = text.line_around(max(line_start - 1, 0))
    for start in (above, line_start):
        line = text.content[start : start + _NEARBY].partition("\n")[0]
        for pattern, message, hint in _DAMAGE:
            if match := re.match(pattern, line):
                return ReadError(rule, text.at(start + match.start(1), start + match.end(1)), message, hint)
    return None
