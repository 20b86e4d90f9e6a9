"""PyYAML's errors, in the author's words."""

import re
from typing import Any, NamedTuple

from yaml.reader import ReaderError

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.parsing.paste_errors import damage
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.wording import in_quotes, quote
from seraph_validator.results import Replace

_BEFORE_VALUE = re.compile(r" *(?:- +)*(?:[\w.-]+: +|(?<=- ))")
_INDENT_HINT = "indent it with spaces, in line with the keys or items that it belongs with"
_MARKERS = {
    ">": "starts a block of text",
    "|": "starts a block of text",
    "*": "refers to an anchor",
    "&": "names an anchor",
    "!": "starts a tag",
    "@": "is reserved",
    "`": "is reserved",
    "%": "is reserved",
    "=": "is a special value",
    "<": "can be a merge key",
    ",": "separates items",
    "?": "starts a key",
    "-": "starts a list item",
}
# Matched against PyYAML's "context problem": whether to point at the context, the message, the hint.
_PHRASES = (
    ("another document", False, "`---` starts a second YAML document, and only one is read", "remove this line"),
    ("quoted scalar", True, "this quote is never closed", "add the closing quote"),
    (
        "expected ':'",
        True,
        "this line is not `key: value`",
        "put a colon and a space after the key, or indent the line",
    ),
    ("duplicate anchor", False, "this anchor name is used twice", "rename one of the two"),
    ("undefined alias", False, "this alias names no earlier anchor", "define the anchor first, or use quotes"),
    ("for the tag", False, "this is not a standard YAML tag", "remove the tag, or put the value in quotes"),
    ("unhashable key", False, "a list or mapping stands where a key belongs", "put the text in quotes"),
    ("for merging", False, "`<<` can merge only mappings", "point it at a mapping, or a list of mappings"),
    ("flow sequence", True, "this `[` list is not closed, or lacks a comma", "add `]` or `,`, and quote odd items"),
    ("flow mapping", True, "this `{` mapping is not closed, or lacks a comma", "add `}` or `,`, and quote odd values"),
    ("flow node", False, "a value is missing, or a `[` or `{` above is not closed", "add what is missing"),
    ("<block end>", False, "this line's indentation does not fit the lines above it", _INDENT_HINT),
    ("<document start>", False, "this line does not belong to the value above it", _INDENT_HINT),
)


class _Value(NamedTuple):
    """What follows `key:` or `-` on one line."""

    start: int
    text: str
    continues: bool


def explain(error: Any, text: Text, start: int, end: int) -> ReadError:
    """`start` and `end` bound the part of `text` that was parsed."""
    if isinstance(error, ReaderError):
        offset = start + error.position
        message = f"YAML does not allow the control character {quote(text.content[offset])}"
        return ReadError(common.YAML_SYNTAX, text.at(offset), message, "remove it")
    offset = min(start + error.problem_mark.index, end)
    context = start + error.context_mark.index if error.context_mark else offset
    said = f"{error.context or ''} {error.problem}"
    if read_error := refused_tab(text, offset) or damage(
        common.YAML_SYNTAX, text, context if "':'" in said else offset
    ):
        return read_error
    if read_error := _unclosed_quote(text, start, offset) or _needs_quotes(text, offset, end, said):
        return read_error
    if "alias" in said and not text.content[text.line_around(context)[0] : context].strip():
        return ReadError(common.YAML_SYNTAX, text.at(context), "a list item starts with `-`, not `*`", "write `- `")
    if "double-quoted" in said and "escape" in said:
        backslash = text.at(text.content.rfind("\\", start, offset))
        message = "in double quotes a backslash starts an escape"
        return ReadError(common.YAML_SYNTAX, backslash, message, "use single quotes, or write `\\\\`")
    if "mapping values are not allowed" in said:
        return _misplaced_key(text, offset, start)
    if "flow" in said and text.content[offset : offset + 1] == "?":
        message = "inside brackets or braces, YAML ends an unquoted value at `?`"
        return ReadError(common.YAML_SYNTAX, text.at(offset), message, "put that value in quotes")
    for phrase, at_context, message, hint in _PHRASES:
        if phrase in said:
            return ReadError(common.YAML_SYNTAX, text.at(context if at_context else offset), message, hint)
    message = "YAML cannot read this"
    return ReadError(common.YAML_SYNTAX, text.at(offset), message, "put the value in quotes, and check the indentation")


def refused_tab(text: Text, offset: int) -> ReadError | None:
    if text.content[offset : offset + 1] != "\t":
        return None
    line_start, line_end = text.line_around(offset)
    before, after = text.content[line_start:offset], text.content[offset:line_end]
    if not before.strip() and after.strip():
        return ReadError(
            common.YAML_SYNTAX, text.at(offset), "YAML cannot be indented with a tab", "indent with spaces"
        )
    width = len(after) - len(after.lstrip("\t "))
    fix = None
    if not after.strip() or before.rstrip(" ").endswith(":"):
        fix = Replace(text.name, offset, offset + width, " " if after.strip() else "", "replaced a tab")
    hint = "replace the tab with a space" if after.strip() else "remove the tab"
    return ReadError(common.YAML_SYNTAX, text.at(offset), "the host's YAML parser refuses a tab here", hint, fix)


def _unclosed_quote(text: Text, start: int, offset: int) -> ReadError | None:
    """An unclosed quote swallows lines up to the next quote, and the parser complains only after that one."""
    line_start, _ = text.line_around(offset)
    for mark in "\"'":
        if text.content.count(mark, line_start, offset) != 1:
            continue
        opening = text.content.rfind(mark, start, line_start)
        if opening > start and text.content[max(opening - 2, 0) : opening] in (": ", "- "):
            return ReadError(
                common.YAML_SYNTAX, text.at(opening), "this quote is never closed", "add the closing quote"
            )
    return None


def _needs_quotes(text: Text, offset: int, end: int, said: str) -> ReadError | None:
    value = _value_on_line(text, offset, end)
    if value is None or not value.start <= offset <= value.start + len(value.text):
        return None
    first, place, safe = value.text[0], text.at(value.start), not value.continues and " #" not in value.text
    if first in "\"'" and ("<block end>" in said or "mapping values" in said):
        message, place, safe = "text follows the closing quote", text.at(offset), False
        if value.text.endswith(first):
            value = value._replace(text=value.text[1:-1])
    elif value.text.startswith("{{"):
        message = "an unquoted value that starts with `{{` is read as a mapping"
    elif first in "[{" and "<block end>" in said:
        message, safe = f"an unquoted value that starts with {quote(first)} must end at its closing bracket", False
    elif first in _MARKERS and "duplicate" not in said and "merging" not in said:
        message = f"at the start of an unquoted value, {quote(first)} {_MARKERS[first]} in YAML"
        safe = safe and value.text.startswith(("@", "`", "%", ">=", "!=", "**", "*/", "* "))
    elif "mapping values are not allowed" in said:
        message, place = "a colon and a space end an unquoted value in YAML", text.at(offset)
    else:
        return None
    written = in_quotes(value.text)
    fix = Replace(text.name, value.start, value.start + len(value.text), written, f"quoted {quote(value.text, 40)}")
    hint = f"put the whole value in quotes: {quote(written, 200)}"
    if value.continues and "mapping values" in said and first not in "\"'":
        hint = "if the text goes on below, write `>-` after the key and indent all of it; else remove the extra colon"
    return ReadError(common.YAML_SYNTAX, place, message, hint, fix if safe else None)


def _value_on_line(text: Text, offset: int, end: int) -> _Value | None:
    line_start, line_end = text.line_around(offset)
    line = text.content[line_start : min(line_end, end)]
    before = _BEFORE_VALUE.match(line[:400])
    # `ticket #12` is more likely a part of the value than a comment.
    value = re.split(r" #(?=[ #]|$)", line[before.end() :], maxsplit=1)[0].rstrip() if before else ""
    if not before or not value:
        return None
    following = text.content[line_end:end].lstrip("\n")
    key_column = len(line) - len(line.lstrip(" -"))
    continues = len(following) - len(following.lstrip(" ")) > key_column
    return _Value(line_start + before.end(), value, continues)


def _misplaced_key(text: Text, offset: int, start: int) -> ReadError:
    """The line was taken as more of the unquoted text above it."""
    line_start, _ = text.line_around(offset)
    above = text.content[start:line_start].rstrip()
    above_start = start + above.rfind("\n") + 1
    if unspaced := re.match(r" *(?:- )?[\w.-]+([:=])[^ \n]", text.content[above_start : above_start + 400]):
        message = "a key needs a colon and a space after it"
        return ReadError(common.YAML_SYNTAX, text.at(above_start + unspaced.start(1)), message, "write `key: value`")
    message = "this line is read as more of the unquoted text above it, where a colon and a space cannot stand"
    hint = "if it is a key, line it up with its neighbours and end the line above with `:`; if it is text, use quotes"
    return ReadError(common.YAML_SYNTAX, text.at(offset), message, hint)
