"""Names that announce a credential, and the values under them in a text.

The text may be YAML, JSON, code or prose, and need not parse: a file with a syntax error is shown too.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

# `key` and `auth` alone are common words: in a text, they count only as part of a header's or a variable's name.
_LABEL = (
    r"(?:token|secret|passw(?:or)?d|passphrase|(?:api|access|secret|private)[_ -]?key|authorization|credentials?|cookie"
    r"|\bx(?:-[a-z0-9]{1,20}){0,3}-(?:key|auth)|(?-i:_KEY|_PASS|_PAT|_PWD))"
)
_SECRET_NAME = rf"(?i)(?:{_LABEL}|(?<![a-z])(?:key|auth|sig))$"
_PUBLIC_NAME = r"(?i)page|next|cursor|continuation|sync|[cx]srf|pub(?:lic|lishable|_|key)|idempoten|site|cache|sort"
_OPTION = rf"--[a-z-]{{0,20}}{_LABEL}(?:[\"'],\s{{0,80}}[\"']| )(?!-)"
_SEPARATOR = r"""(?:["']\s{0,80}:|["'\]*]{0,2}[ \t]{0,40}(?::=|=>|=(?!=)|:(?:\*\*(?= ))?))"""
# Looking at the first two letters makes the search several times faster.
_START = r"(?i)(?=[-_acpstx][-aceikopru])"
_IN_MESSAGE = rf"{_START}(?:{_OPTION}|{_LABEL}=)"
_IN_SOURCE = rf"{_START}(?:{_OPTION}|{_LABEL}{_SEPARATOR})"
# Spaces, YAML's tags and anchors, and a line break before a quote or a bracket.
_GAP = r"[ \t]{0,80}(?:[!&][\w!-]{1,40}\s){0,2}(?:\s{1,200}(?=[\"'\[{]))?"
_KEY_START = r"([ \t#-]*)[\"']?[\w.-]*"
_BLOCK_HEADER = r"[|>][0-9+-]{0,2}[ \t]*(?:#.*)?\r?$"
_QUOTED = r"""(?s)("{3}|'{3})(.{0,4000}?)\1|"((?:[^"\\]|\\.){0,4000})"|'((?:[^']|''){0,4000})'|["']([^\n]*)"""
_QUOTED_ON_LINE = r""""((?:[^"\\\n]|\\.)*)|'([^'\n]*)"""
_WORD = r"`?((?:(?i:bearer|basic|token|bot|apikey) +)?[^\s\"'`,]+)"
_IN_FLOW = r"[^\n,}\]\"']+"
_SCALAR = r"""(?:"([^"\n]*)"|'([^'\n]*)'|(?!-\s)([^\s,:\[\]{}](?:[^\n,:\[\]{}]|:(?=\S))*))([ \t]*:)?"""
_DECLARATION = r"""\b(?:type|title|label|description)["']?:"""
_OWN_VALUE = ("default", "value")
_NOT_SECRETS = ("true", "false", "null", "none", "yes", "no")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_LOOK_BACK = 120


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


class NamedValue(NamedTuple):
    name: str
    start: int
    value: str
    """One line of it."""
    is_data: bool = False
    """It stands alone after a key, or in a block of text under one. Otherwise it may be prose or code."""


def is_secret_name(name: str) -> bool:
    """Whether a header, parameter, variable or setting of this name is meant for a credential."""
    return bool(re.search(_SECRET_NAME, name[-100:]))


def is_public_name(name: str) -> bool:
    """Whether it names a token or key that opens nothing, as `nextPageToken` and `PUBLIC_KEY` do."""
    return bool(re.search(_PUBLIC_NAME, name[-100:]))


def named_values(text: str, *, is_source: bool) -> Iterator[NamedValue]:
    """In a message, which is no source, a colon after `token` does not announce one."""
    scanner = _Scanner(text)
    for label in re.finditer(_IN_SOURCE if is_source else _IN_MESSAGE, text):
        for found in scanner.values_after(label):
            if found.value and found.value.lower() not in _NOT_SECRETS:
                yield found


class _Scanner:
    """Remembers how far it has read, so that labels inside a value do not make it read the value again."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._scalar_end = 0
        self._collection_end = 0

    def values_after(self, label: re.Match[str]) -> Iterator[NamedValue]:
        text = self._text
        if label.end() < self._scalar_end:
            return
        before = text[max(label.start() - _LOOK_BACK, 0) : label.start()].rpartition("\n")[2]
        name = before[len(before.rstrip(_NAME_CHARACTERS)) :] + label[0].rstrip(" \t\r\n\"',:=>]*")
        start = self._match(_GAP, label.end()).end()
        opening, has_colon = text[start : start + 1], label[0].endswith(":")
        key = re.fullmatch(_KEY_START, before) if len(before) < _LOOK_BACK else None
        is_json = label[0].endswith('":')
        is_nested = start < self._collection_end
        if opening in ("'", '"'):
            quoted = self._match(_QUOTED if key else _QUOTED_ON_LINE, start)
            self._scalar_end = quoted.end()
            yield from self._lines(name, *quoted.span(quoted.lastindex or 0), is_data=bool(key))
        elif opening in ("[", "{"):
            if not is_nested and not text.startswith("{{", start):
                yield from self._collection(name, start, self._flow_end(start))
        elif has_colon and not is_nested and ((key and not is_json) or self._match_or_none(_BLOCK_HEADER, start)):
            yield from self._block(name, start, len(key[1]) if key else len(before) - len(before.lstrip()))
        elif word := self._match_or_none(_IN_FLOW if is_json or (has_colon and "{" in before) else _WORD, start):
            self._scalar_end = word.end()
            yield from self._lines(name, *word.span(word.lastindex or 0))

    def _block(self, name: str, start: int, indent: int) -> Iterator[NamedValue]:
        """A YAML value: the rest of the line, and the lines that are indented more than its key."""
        first = self._match(".*", start)
        is_empty = first[0].strip()[:1] in ("", "#")
        end = first.end()
        for line in _compiled(r"\n([ \t]*)(.*)").finditer(self._text, end):
            is_item = is_empty and len(line[1]) == indent and line[2].startswith("- ")
            if len(line[1]) <= indent and line[2].strip() and not is_item:
                break
            end = line.end()
        if is_empty:
            yield from self._collection(name, first.end(), end)
        elif self._match_or_none(_BLOCK_HEADER, start):
            self._collection_end = end
            yield from self._lines(name, first.end(), end, is_data=True)
        else:
            self._collection_end = end
            value = first[0].partition(" #")[0].rstrip()
            yield NamedValue(name, start, value, is_data=" " not in value)
            yield from self._lines(name, first.end(), end)

    def _collection(self, name: str, start: int, end: int) -> Iterator[NamedValue]:
        self._collection_end = end
        # A mapping such as `{type: string, title: Key}` declares a secret, and holds one only as its default.
        is_declaration = _compiled(_DECLARATION).search(self._text, start, end)
        key = ""
        for scalar in _compiled(_SCALAR).finditer(self._text, start, end):
            group = 3 if scalar[3] else 2 if scalar[2] else 1
            if scalar[4]:
                key = scalar[group] or ""
            elif scalar[group] and (not is_declaration or key in _OWN_VALUE or is_secret_name(key)):
                inner_name = name if not key or key in _OWN_VALUE else key
                yield NamedValue(inner_name, scalar.start(group), scalar[group].rstrip())

    def _lines(self, name: str, start: int, end: int, *, is_data: bool = False) -> Iterator[NamedValue]:
        for line in _compiled(r"\S.*").finditer(self._text, start, end):
            yield NamedValue(name, line.start(), line[0].rstrip(), is_data)

    def _flow_end(self, start: int) -> int:
        """Where the bracket at `start` closes. One that never does holds the rest of the text."""
        depth = 0
        for mark in _compiled(r""""[^"\n]*"|'[^'\n]*'|[\[\]{}]""").finditer(self._text, start):
            depth += (mark[0] in ("[", "{")) - (mark[0] in ("]", "}"))
            if depth == 0:
                return mark.end()
        return len(self._text)

    def _match(self, pattern: str, start: int) -> re.Match[str]:
        match = self._match_or_none(pattern, start)
        assert match
        return match

    def _match_or_none(self, pattern: str, start: int) -> re.Match[str] | None:
        return _compiled(pattern).match(self._text, start)
