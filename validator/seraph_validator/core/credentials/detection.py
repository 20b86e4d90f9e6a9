"""Which spans of a text, an address, a header or a named value are credentials, and how sure that is.

Where a program will send a value as a credential, any value but a placeholder is one. In other text it must also look
random. Patterns are left uncompiled, since a clean run needs few of them.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from seraph_validator.core.credentials.issuers import CUT_OFF, decoded_text, has_issuer_prefix, issued_tokens
from seraph_validator.core.credentials.names import NamedValue, is_public_name, is_secret_name, named_values
from seraph_validator.core.credentials.placeholders import REFERENCE, is_placeholder, is_plain_words, is_reference
from seraph_validator.core.randomness import looks_random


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


_SCHEME = r"(?i)(?:bearer|basic|token|bot|apikey) +"
_AFTER_SCHEME = r"\b(?:Bearer|Basic) +(?=[\w.~+/-]{0,40}[0-9_=-]|[\w.~+/-]{20})([\w.~+/=-]{6,})"
_SUSPECT_NAME = r"(?i)token|secret|pass|pwd|key|sig|auth|cred|code|session|cookie"
_PLAIN_HEADER = r"(?i)accept(-.*)?|content-type|user-agent|cache-control|origin|.*-(version|toolsets|readonly)"
_PROSE_OR_CODE = r"[A-Za-z_`(). ]*|[\w.:]+[(\[<].*|(?:[a-z]+\.)+[A-Za-z_]+!"
# A publishable key, an account on a blockchain, a path, a digest and a password's hash.
_NOT_SECRET = r"pk[_.-]|phc_|0x[0-9a-fA-F]{40}$|[~.]{0,2}/[a-z]+/|sha[0-9]+[:-]|\$\w+\$"
_HEX_KEY = r"(?i)[0-9a-f]{32,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_REVISION_ADDRESS = r"github|/(?:commits?|blob|tree|raw|archive|compare|resolve)/"
MOST_SPANS = 20_000
_SHORTEST_CERTAIN = 5
_SHORTEST_LIKELY = 8


def auth_scheme(value: str) -> str:
    """The `Bearer ` of a header's value, if it has one."""
    scheme = re.match(_SCHEME, value.lstrip())
    return scheme[0] if scheme else ""


def certain_in_text(text: str) -> Iterator[Credential]:
    """What can be reported, in order, each value once."""
    done, seen = 0, set()
    for found in sorted(each for each in in_text(text) if each.confidence is CERTAIN):
        if found.start >= done and found.value not in seen:
            seen.add(found.value)
            yield found
        done = max(done, found.end)


def in_text(text: str, *, is_source: bool = True, most: int = MOST_SPANS) -> Iterator[Credential]:
    """Spans may overlap. In a message, which is no source, a colon after `token` does not announce one."""
    found = _in_text(text, is_source=is_source)
    yield from islice(found, most)
    if next(found, None):
        # No text that a person wrote has so many. It is masked whole, which bounds the time.
        yield Credential(0, text, LIKELY)


def in_address(url: str) -> Iterator[Credential]:
    """For a value that a program will use as an address."""
    yield from _in_user_and_query(url)
    yield from _in_path(url)
    yield from in_text(url)
    literal = re.sub(REFERENCE, lambda match: "&" * len(match[0]), url)
    yield from (_found(match, POSSIBLE, 1) for match in re.finditer(r"[?&#][^=&#?]{0,80}=([^&#]{6,})", literal))
    for part in re.finditer(r"[^/?#&.]{8,}", literal):
        if not is_plain_words(part[0]) and not re.fullmatch(r"[\w-]*[=:][\w-]{0,5}", part[0]):
            yield _found(part, POSSIBLE)


def in_header(name: str, value: str) -> Iterator[Credential]:
    """In doubt, the literal text of an HTTP header's value is a credential. A scheme such as `Bearer` is not."""
    if re.fullmatch(_PLAIN_HEADER, name):
        yield from in_text(value)
        return
    start = len(value) - len(value.lstrip()) + len(auth_scheme(value))
    literal = value[start:].rstrip()
    is_secret = (is_secret_name(name) and not is_public_name(name)) or value.startswith("Bearer ")
    if is_secret and len(literal) >= _SHORTEST_CERTAIN and not re.search(REFERENCE, literal):
        yield Credential(start, literal, _when_sent(literal))
        return
    # What stands before a reference may only label it, as in `session=${ID}`.
    for piece in re.split(rf"(?:\b[\w-]{{1,20}}=)?{REFERENCE}", literal):
        if piece := piece.strip(" :;,"):
            start = value.index(piece, start)
            is_word = piece.isalpha() and not re.search(_SUSPECT_NAME, name[-100:])
            yield Credential(start, piece, POSSIBLE if is_word or len(piece) < _SHORTEST_LIKELY else LIKELY)


def in_named_value(name: str, value: str) -> Iterator[Credential]:
    """For an environment variable, a setting or an argument. The name may be empty."""
    yield from in_address(value) if "://" in value else in_text(value)
    is_opaque = re.fullmatch(r"[\w+/=.-]{16,}", value) and not value.startswith(("/", "./"))
    if is_opaque and any(map(str.isdigit, value)) and is_secret_name(name) and not is_public_name(name):
        yield Credential(0, value, _when_sent(value))


def _in_text(text: str, *, is_source: bool) -> Iterator[Credential]:
    for start, value, is_real in issued_tokens(text):
        if is_real:
            yield Credential(start, value, CERTAIN)
        elif not all(re.fullmatch(r"[a-z]{0,14}|[a-z]{0,8}[0-9]{1,4}", part) for part in re.split("[-_.]", value)):
            yield Credential(start, value, _unless_placeholder(text[start : start + len(value) + 3], LIKELY))
    for url in re.finditer(r"://[^\s\"'`]+", text):
        address = url[0].rstrip(").,;>")
        for start, value, confidence in _in_user_and_query(address):
            yield Credential(url.start() + start, value, confidence if _is_real(value) else min(confidence, LIKELY))
        if is_source and not re.search(_REVISION_ADDRESS, address):
            yield from (found._replace(start=url.start() + found.start) for found in _in_path(address))
    for match in re.finditer(_AFTER_SCHEME, text):
        yield from _in_named_text(text, NamedValue("Authorization", match.start(1), match[1]))
    for named in named_values(text, is_source=is_source):
        yield from _in_named_text(text, named)
    for run in re.finditer(r"[A-Za-z0-9]{24,}", text):
        is_hex = not run[0].strip("0123456789abcdef")
        # Without a name to say otherwise, 64 hex digits are a digest, and 40 a commit id.
        if len(re.findall(r"[A-Za-z][0-9]", run[0][:200])) >= 3 and not (is_hex and len(run[0]) == 64):
            yield _found(run, POSSIBLE if is_hex and len(run[0]) == 40 else _unless_placeholder(run[0], LIKELY))


def _in_named_text(text: str, named: NamedValue) -> Iterator[Credential]:
    if "${" in named.value:
        return
    if len(named.value) < _SHORTEST_LIKELY:
        yield Credential(named.start, named.value, POSSIBLE)
        return
    scheme = auth_scheme(named.value)
    whole = Credential(named.start + len(scheme), named.value[len(scheme) :], POSSIBLE)
    yield whole
    word = whole._replace(value=whole.value.partition(" ")[0].rstrip(".,;)}]\\"))
    if text.startswith(CUT_OFF, word.end) or is_public_name(named.name):
        return
    if _is_real(word.value) and is_secret_name(named.name):
        yield word._replace(confidence=CERTAIN)
    elif named.is_data and not re.search(r"[(\[]|^\w+\.\w", whole.value):
        yield whole._replace(confidence=_unless_placeholder(whole.value, LIKELY))
    elif len(word.value) >= _SHORTEST_LIKELY and not re.fullmatch(_PROSE_OR_CODE, word.value):
        yield word._replace(confidence=_unless_placeholder(word.value, LIKELY))


def _in_user_and_query(url: str) -> Iterator[Credential]:
    for match in re.finditer(r"://(?:([^\s/:@]{0,200}):)?([^\s/@]{1,400})@", url):
        if not is_reference(match[2]):
            # A user's name without a password is a token only if it looks like one.
            is_secret = match[1] is not None or _is_real(match[2])
            yield _found(match, _when_sent(match[2]) if is_secret else _unless_placeholder(match[2], LIKELY), 2)
    for match in re.finditer(r"[?&#]([^=&#?]{0,80})=([^\s&#]+)", url):
        name, value = match.groups()
        if is_reference(value) or is_public_name(name):
            continue
        if is_secret_name(name) and len(value) >= _SHORTEST_CERTAIN:
            yield _found(match, _when_sent(value), 2)
        elif re.search(_SUSPECT_NAME, name):
            yield _found(match, _unless_placeholder(value, LIKELY), 2)


def _in_path(url: str) -> Iterator[Credential]:
    """Some services put the key in the path, or in a parameter of any name. An id looks the same."""
    for part in re.finditer(r"(?a)(?<!//)(?<=[/=])[\w-]{16,}", url):
        if re.fullmatch(_HEX_KEY, part[0]) or looks_random(part[0]):
            yield _found(part, LIKELY)


def _is_real(value: str) -> bool:
    """Whether a value that has no issuer's prefix is as a service would make it."""
    if not re.fullmatch(r"(?a)[\w+/=.~!@#$%^&*-]{16,}", value) or re.match(_NOT_SECRET, value):
        return False
    return not has_issuer_prefix(value) and looks_random(decoded_text(value) or value) and not is_placeholder(value)


def _when_sent(value: str) -> Confidence:
    """For a value that a program will send as a credential."""
    if has_issuer_prefix(value) and not any(token.is_real for token in issued_tokens(value)):
        return _unless_placeholder(value, LIKELY)
    if is_placeholder(value) or is_placeholder(decoded_text(value) or value):
        return _unless_placeholder(value, LIKELY)
    return CERTAIN


def _unless_placeholder(value: str, confidence: Confidence) -> Confidence:
    return POSSIBLE if is_placeholder(value) and not re.fullmatch(_HEX_KEY, value) else confidence


def _found(match: re.Match[str], confidence: Confidence, group: int = 0) -> Credential:
    return Credential(match.start(group), match[group], confidence)
