"""Which spans of a text, an address, a header or a named value are credentials, and how sure that is.

Patterns are left uncompiled, since a clean run needs few of them.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from seraph_validator.core.credentials.placeholders import REFERENCE, is_placeholder, is_plain_words


class Confidence(IntEnum):
    POSSIBLE = 1
    """Mask it."""
    LIKELY = 2
    """Do not copy it, either."""
    CERTAIN = 3
    """Report it, too."""


POSSIBLE, LIKELY, CERTAIN = Confidence


class Credential(NamedTuple):
    start: int
    value: str
    confidence: Confidence

    @property
    def end(self) -> int:
        return self.start + len(self.value)


_ISSUED = (
    r"(?<![\w-])((?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|hf_|npm_|pypi-|AIza|ya29\.|eyJ)[\w.-]{12,}"
    r"|A[KS]IA[0-9A-Z]{16}|[0-9]{8,10}:[\w-]{30,})"
)
_PRIVATE_KEY = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\s|\\n){1,80}([A-Za-z0-9+/][A-Za-z0-9+/=\s\\]{40,})"
_SCHEME = r"(?i:bearer|basic|token|bot|apikey) +"
_AFTER_SCHEME = r"\b(?:Bearer|Basic) +(?=[\w.~+/-]{0,40}[0-9_=-]|[\w.~+/-]{20})([\w.~+/=-]{6,})"
# `key` and `auth` alone are common words: in a text, they count only as part of a header's or a variable's name.
_LABEL = (
    r"(?:token|secret|passw(?:or)?d|passphrase|(?:api|access|secret|private)[_-]?key|authorization|credentials?|cookie"
    r"|\bx(?:-[a-z0-9]{1,20}){0,3}-(?:key|auth)|(?-i:_KEY|_PASS))"
)
_SECRET_NAME = rf"(?i)(?:{_LABEL}|(?<![a-z])(?:key|auth|sig))$"
_SUSPECT_NAME = r"(?i)token|secret|pass|pwd|key|sig|auth|cred|code|session|cookie"
_PLAIN_HEADER = r"(?i)accept(-.*)?|content-type|user-agent|cache-control|origin|.*-(version|toolsets|readonly)"
_OPTION = rf"(?i)--[a-z-]{{0,20}}{_LABEL}(?:[\"'],\s{{0,80}}[\"']| )([^\s\"'`]{{6,}})"
_ASSIGNED = rf"(?i){_LABEL}=([^\s\"'`]{{6,}})"
_LABELLED = (
    rf"(?i){_LABEL}(?:[\"']\s{{0,80}}:\s{{0,80}}| {{0,8}}[:=] {{0,8}})"
    rf"(?:\"([^\"\n]{{6,}})|'([^'\n]{{6,}})|((?:{_SCHEME})?[^\s\"',{{\[][^\s\"',]{{5,}}))"
)
_PROSE_OR_CODE = r"[A-Za-z_`(). ]*|[0-9a-f]{40}"
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_SHORTEST_CERTAIN = 5
_SHORTEST_LIKELY = 8


def is_secret_name(name: str) -> bool:
    """Whether a header, parameter, variable or setting of this name is meant for a credential."""
    return bool(re.search(_SECRET_NAME, name[-100:]))


def auth_scheme(value: str) -> str:
    """The `Bearer ` of a header's value, if it has one."""
    scheme = re.match(_SCHEME, value.lstrip())
    return scheme[0] if scheme else ""


def certain_in_text(text: str) -> Iterator[Credential]:
    """The part of `in_text` that can be reported. It is much cheaper than the whole."""
    return (found for found in _issued(text) if found.confidence is CERTAIN)


def in_text(text: str, *, is_source: bool = True) -> Iterator[Credential]:
    """Spans may overlap. In a message, which is no source, a colon after `token` does not announce one."""
    yield from _issued(text)
    for url in re.finditer(r"://[^\s\"'`]+", text):
        for found in _in_user_and_query(url[0]):
            if found.confidence >= LIKELY:
                yield Credential(url.start() + found.start, found.value, LIKELY)
    for pattern in (_AFTER_SCHEME, _OPTION, _LABELLED if is_source else _ASSIGNED):
        for match in re.finditer(pattern, text):
            group = match.lastindex or 0
            if "${" not in match[group]:
                value = re.sub(rf"^{_SCHEME}", "", match[group])
                is_likely = len(value) >= _SHORTEST_LIKELY and not re.fullmatch(_PROSE_OR_CODE, value)
                yield _found(match, LIKELY if is_likely and not is_placeholder(value) else POSSIBLE, group)
    for run in re.finditer(r"[A-Za-z0-9]{24,}", text):
        is_hex = not run[0].strip("0123456789abcdef")
        # 64 hex digits are a digest, and 40 a commit id.
        if len(re.findall(r"[A-Za-z][0-9]", run[0][:200])) >= 3 and not (is_hex and len(run[0]) == 64):
            yield _found(run, POSSIBLE if is_hex and len(run[0]) == 40 else LIKELY)


def in_address(url: str) -> Iterator[Credential]:
    """For a value that a program will use as an address. Some services put the key in the path."""
    yield from _in_user_and_query(url)
    yield from in_text(url)
    yield from (_found(match, LIKELY) for match in re.finditer(_UUID, url))
    for part in re.finditer(r"[^/?#&.]{8,}", re.sub(REFERENCE, lambda match: "/" * len(match[0]), url)):
        if not is_plain_words(part[0]) and not re.fullmatch(r"[\w-]*[=:][\w-]{0,5}", part[0]):
            yield _found(part, POSSIBLE)


def in_header(name: str, value: str) -> Iterator[Credential]:
    """In doubt, the literal text of an HTTP header's value is a credential. A scheme such as `Bearer` is not."""
    if re.fullmatch(_PLAIN_HEADER, name):
        yield from in_text(value)
        return
    start = len(value) - len(value.lstrip()) + len(auth_scheme(value))
    literal = value[start:].rstrip()
    is_secret = is_secret_name(name) or value.startswith("Bearer ")
    if is_secret and len(literal) >= _SHORTEST_CERTAIN and not re.search(REFERENCE, literal):
        yield Credential(start, literal, CERTAIN)
        return
    # What stands before a reference may only label it, as in `session=${ID}`.
    for piece in re.split(rf"(?:\b[\w-]{{1,20}}=)?{REFERENCE}", literal):
        if piece := piece.strip(" :;,"):
            start = value.index(piece, start)
            is_word = piece.isalpha() and not re.search(_SUSPECT_NAME, name)
            yield Credential(start, piece, POSSIBLE if is_word or len(piece) < _SHORTEST_LIKELY else LIKELY)


def in_named_value(name: str, value: str) -> Iterator[Credential]:
    """For an environment variable, a setting or an argument. The name may be empty."""
    yield from in_address(value) if "://" in value else in_text(value)
    is_opaque = re.fullmatch(r"[\w+=.-][\w+/=.-]{15,}", value) and any(map(str.isdigit, value))
    if is_opaque and is_secret_name(name):
        yield Credential(0, value, CERTAIN)


def _issued(text: str) -> Iterator[Credential]:
    for match in re.finditer(_ISSUED, text):
        # A name such as `sk-learn-helpers-2024` is made of words and short numbers.
        if not all(re.fullmatch(r"[a-z]{0,14}|v?[0-9]{1,4}", part) for part in re.split(r"[-_.]", match[0])):
            # Documentation writes `sk-YOUR_KEY_HERE`; an issued one has digits.
            yield _found(match, CERTAIN if any(map(str.isdigit, match[0])) and "EXAMPLE" not in match[0] else LIKELY)
    if "PRIVATE KEY-----" in text:
        yield from (Credential(key.start(1), key[1].rstrip(), CERTAIN) for key in re.finditer(_PRIVATE_KEY, text))


def _in_user_and_query(url: str) -> Iterator[Credential]:
    for match in re.finditer(r"://(?:([^\s/:@]{0,200}):)?([^\s/@]{1,400})@", url):
        if not is_placeholder(match[2]):
            yield _found(match, CERTAIN if match[1] is not None else LIKELY, 2)
    for match in re.finditer(r"[?&#]([^=&#?]{0,80})=([^\s&#]+)", url):
        if is_placeholder(match[2]):
            continue
        if is_secret_name(match[1]):
            yield _found(match, CERTAIN, 2)
        elif re.search(_SUSPECT_NAME, match[1]):
            yield _found(match, LIKELY, 2)
        elif len(match[2]) > _SHORTEST_CERTAIN:
            yield _found(match, POSSIBLE, 2)


def _found(match: re.Match[str], confidence: Confidence, group: int = 0) -> Credential:
    return Credential(match.start(group), match[group], confidence)
