"""The tokens of YAML or JSON that somebody is still typing. No text is refused, and a mistake spoils only its line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

SCALAR, COMMENT, LEAVE_FLOW = "scalar", "comment", "leave flow"

_SPACE = re.compile(r"[ \t\n]*")
_ANCHOR_OR_TAG = re.compile(r"(?:&[\w-]+|![\w!:/-]+)(?![^ \t\n])")
_BLOCK_HEADER = re.compile(r"[|>][-+0-9]{0,2}(?=[ \t]*(?:\n|\Z)|[ \t]+#)")
_COLON = re.compile(r"[ \t]*:")
_NEXT_LINE = re.compile(r"[ \t]*\n(?:[ \t]*\n)*( *)(?=[^ \n])")
_ENTRY = re.compile(r"-(?![^ \n])|[^\n:#,\[\]{}]*:(?![^ \n])")
_AFTER_QUOTE = re.compile(r"[ \t]*(?:[\n,:\]}#]|\Z)")
_QUOTED = {'"': re.compile(r'"(?:[^"\\]|\\[\s\S])*"'), "'": re.compile(r"'(?:[^']|'')*'(?!')")}
_JSON_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')
_END_OF_PLAIN = re.compile(r"\n|:(?![^ \t\n])|[ \t]#")
_END_OF_PLAIN_IN_FLOW = re.compile(r"[\n,\[\]{}]|:(?![^ \t\n,\[\]{}])|[ \t]#")
_TEMPLATES_IN_FLOW = re.compile(r"(?:\{\{[^\n,\[\]{}:#]*(?:\}\}[^\n,\[\]{}:#]*)?)*")
_END_OF_JSON_WORD = re.compile(r'[ \t\n,:\[\]{}"]')


class Token(NamedTuple):
    kind: str
    """`SCALAR`, `COMMENT`, `LEAVE_FLOW` where brackets were left open, or one of the characters `-:,[]{}`."""
    start: int
    end: int
    column: int
    begins_line: bool
    style: str = ""
    """As in `Node`."""
    is_closed: bool = True
    is_key: bool = False
    """Whether a colon follows."""


class Tokenizer:
    """Where `cursor` stands between two tokens, an empty scalar is put there."""

    def __init__(self, content: str, start: int, end: int, *, is_json: bool, cursor: int | None) -> None:
        self._content = content[:end]
        self._start = start
        self._is_json = is_json
        self._cursor = cursor
        self._brackets = 0
        self._owner = -1
        """The column of the last key or dash outside brackets. What continues its value is indented further."""

    def __iter__(self) -> Iterator[Token]:
        content, done, line_start = self._content, self._start, self._start
        previous: Token | None = None
        while True:
            start = _match_end(_SPACE, content, done)
            is_gap = self._is_in_gap(done, start)
            if is_gap and self._cursor is not None:
                start, self._cursor = self._cursor, None
            elif start >= len(content):
                return
            line_start = content.rfind("\n", done, start) + 1 or line_start
            here = Token(SCALAR, start, start, start - line_start, previous is None or previous.end <= line_start)
            if here.begins_line and self._leaves_flow(here, is_gap=is_gap):
                self._brackets = 0
                yield here._replace(kind=LEAVE_FLOW)
            if not is_gap and not self._is_json and (skipped := _ANCHOR_OR_TAG.match(content, start)):
                done = skipped.end()
                continue
            token = here._replace(is_key=bool(_COLON.match(content, start))) if is_gap else self._read(here, previous)
            if token.kind in (SCALAR, COMMENT) and self._cursor is not None and start <= self._cursor <= token.end:
                self._cursor = None
            if not self._brackets and (token.is_key or token.kind == "-"):
                self._owner = token.column
            yield token
            previous, done = token, token.end

    def _is_in_gap(self, start: int, end: int) -> bool:
        """Not in the indentation of a line that holds something, nor at the first character of a scalar."""
        cursor, content = self._cursor, self._content
        if cursor is None or not start <= cursor <= end:
            return False
        following = content[end : end + 1]
        return following in ",:]}" or "\n" in content[cursor:end] or (following == "#" and cursor < end)

    def _leaves_flow(self, here: Token, *, is_gap: bool) -> bool:
        is_outdented = self._brackets > 0 and here.column <= self._owner
        return is_outdented and (is_gap or bool(_ENTRY.match(self._content, here.start)))

    def _read(self, here: Token, previous: Token | None) -> Token:
        content, start = self._content, here.start
        character, is_alone = content[start], content[start + 1 : start + 2] in " \t\n"
        in_flow = self._is_json or self._brackets > 0
        if character == "#" and not self._is_json:
            return here._replace(kind=COMMENT, end=self._line_end(start))
        # Unquoted, `{{ name }}` is no YAML that anybody means.
        is_template = not self._is_json and content.startswith("{{", start)
        if (character in "[{" and not is_template) or (in_flow and character in "]},:"):
            self._brackets = max(self._brackets + (character in "[{") - (character in "]}"), 0)
            return here._replace(kind=character, end=start + 1)
        if not in_flow and character in "-:" and (is_alone or (previous and previous.is_key)):
            return here._replace(kind=character, end=start + 1)
        if not in_flow and (header := _BLOCK_HEADER.match(content, start)):
            return here._replace(end=self._block_end(header.end()), style=character)
        if character == '"' or (character == "'" and not self._is_json):
            token = self._quoted(here)
        else:
            token = here._replace(end=self._plain_end(start))
        if _COLON.match(content, token.end):
            return token._replace(is_key=True)
        if in_flow or token.style or here.column <= self._owner:
            return token
        return token._replace(end=self._folded_end(token.end))

    def _quoted(self, here: Token) -> Token:
        content, start = self._content, here.start
        style, line_end = content[start], None
        whole = (_JSON_STRING if self._is_json else _QUOTED[style]).match(content, start)
        if whole and "\n" in whole[0]:
            line_end = self._line_end(start)
            outdented = re.search(rf"\n(?! {{{self._owner + 1}}}) *[^ \n]", whole[0])
            whole = None if outdented and _ENTRY.match(whole[0], outdented.end() - 1) else whole
        if whole and _AFTER_QUOTE.match(content, whole.end()):
            return here._replace(end=whole.end(), style=style)
        # The next quote opens another scalar, or there is none.
        end = line_end or (whole.end() if whole else self._line_end(start))
        if self._cursor is not None and start < self._cursor <= end and (self._is_json or self._brackets):
            return here._replace(end=self._cursor, style=style, is_closed=False)
        return here._replace(end=end, style=style, is_closed=bool(whole) and not line_end)

    def _plain_end(self, start: int) -> int:
        ending = _END_OF_JSON_WORD if self._is_json else _END_OF_PLAIN_IN_FLOW if self._brackets else _END_OF_PLAIN
        templates_end = _match_end(_TEMPLATES_IN_FLOW, self._content, start) if self._brackets else start
        found = ending.search(self._content, max(start + 1, templates_end))
        end = found.start() if found else len(self._content)
        trimmed = start + max(len(self._content[start:end].rstrip(" \t")), 1)
        # A space that was just typed belongs to the scalar.
        return self._cursor if self._cursor is not None and trimmed < self._cursor <= end else trimmed

    def _folded_end(self, end: int) -> int:
        while (line := _NEXT_LINE.match(self._content, end)) and len(line[1]) > self._owner >= 0:
            if self._content[line.end()] == "#" or _ENTRY.match(self._content, line.end()):
                break
            end = self._plain_end(line.end())
        return end

    def _block_end(self, header_end: int) -> int:
        end = self._line_end(header_end)
        while end < len(self._content):
            line = self._content[end + 1 : self._line_end(end + 1)]
            holds_cursor = self._cursor is not None and end < self._cursor <= end + 1 + len(line)
            if (line.strip() or holds_cursor) and len(line) - len(line.lstrip(" ")) <= self._owner:
                break
            end += 1 + len(line)
        return end

    def _line_end(self, offset: int) -> int:
        end = self._content.find("\n", offset)
        return len(self._content) if end < 0 else end


def _match_end(pattern: re.Pattern[str], content: str, start: int) -> int:
    match = pattern.match(content, start)
    return match.end() if match else start
