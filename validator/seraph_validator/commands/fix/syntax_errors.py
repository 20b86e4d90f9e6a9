"""The fixes of all the syntax errors in a YAML text, found in one pass. A parser would stop at the first."""

import re
from contextlib import suppress
from typing import Literal

import yaml

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.parsing.yaml_errors import refused_tab
from seraph_validator.core.parsing.yaml_full import read_full
from seraph_validator.results import Replace

# Only a line with one of these can have a value that needs quotes.
_SUSPECT = re.compile(r"[:-][ \t]+[{@`%>!*]|:[ \t].*:(?:\s|$)")
_HARMLESS_TABS = re.compile(r"^[ \w.-]+:[ \t]+")
_LINE = re.compile(r"\n(.*)")
_NEXT_INDENT = re.compile(r"\n*( *)")


def syntax_fixes(text: Text, start: int, end: int) -> list[Replace]:
    """For the YAML between two offsets, as far as the first error that has no fix."""
    fixes: list[Replace] = []
    with suppress(yaml.YAMLError, ValueError, OverflowError):
        scanner = _Scanner(text, start, end, fixes)
        while scanner.get_token():
            pass
    return fixes


class _Scanner(yaml.SafeLoader):
    """Steps over each mistake that has a fix. It takes a scanner to tell a key's line from a line of block text."""

    def __init__(self, text: Text, start: int, end: int, fixes: list[Replace]) -> None:
        super().__init__(text.content[start:end])
        self._text = text
        self._start = start
        self._end = end
        self._fixes = fixes
        self._tried_line = -1
        self._quoting: Replace | None = None
        self._open_text: Literal["plain", "block"] | None = None
        """Set while the last token is a text that more lines can continue."""

    def scan_to_next_token(self) -> None:
        super().scan_to_next_token()
        while fix := self._fix_at(self._start + self.index):
            self._fixes.append(fix)
            self.forward(fix.end - fix.start)
            if self._open_text and not fix.text:
                self._skip_rest_of_text(fix.end)
            super().scan_to_next_token()
        self._open_text = None

    def fetch_plain(self) -> None:
        super().fetch_plain()
        self._open_text = None if self.flow_level else "plain"

    def fetch_block_scalar(self, style: str) -> None:
        super().fetch_block_scalar(style)
        self._open_text = "block"

    def _skip_rest_of_text(self, line_end: int) -> None:
        """A tab cut the text short. Without it, the deeper lines below are a part of the text."""
        last = line_end
        for line in _LINE.finditer(self._text.content, line_end, self._end):
            filled, is_shallow = line[1].rstrip(" \t"), len(line[1]) - len(line[1].lstrip(" ")) <= self.indent
            if filled and is_shallow:
                break
            last = line.end()
            # Within a block or a comment, a tab is a character like any other.
            is_refused = is_shallow or (self._open_text == "plain" and "#" not in filled)
            if is_refused and (tab := line[1].find("\t", len(filled))) >= 0:
                self._fixes += filter(None, [self._tab_fix(line.start(1) + tab)])
        self.forward(last - line_end)
        self._open_text = None

    def _tab_fix(self, offset: int) -> Replace | None:
        error = refused_tab(self._text, offset)
        return error.diagnostic.fix if error and isinstance(error.diagnostic.fix, Replace) else None

    def _fix_at(self, offset: int) -> Replace | None:
        if self.peek() == "\t":
            return self._tab_fix(offset)
        if self.line != self._tried_line:
            self._tried_line = self.line
            start, end = self._text.line_around(offset)
            opens_line = not self.flow_level and not self._text.content[start:offset].strip()
            self._quoting = self._quoting_fix(start, end) if opens_line else None
        return self._quoting if self._quoting and self._quoting.start == offset else None

    def _quoting_fix(self, start: int, end: int) -> Replace | None:
        """What the reader says of this line alone, given how far the next one is indented."""
        line = self._text.content[start:end].rstrip(" \t")
        if not _SUSPECT.search(line):
            return None
        line = _HARMLESS_TABS.sub(lambda match: match[0].replace("\t", " "), line)
        below = _NEXT_INDENT.match(self._text.content, end)
        alone = Text(self._text.name, f"{line}\n{below[1] if below else ''}")
        try:
            read_full(alone, alone.content, 0)
        except ReadError as error:
            if isinstance(fix := error.diagnostic.fix, Replace):
                return fix._replace(start=start + fix.start, end=start + fix.end)
        return None
