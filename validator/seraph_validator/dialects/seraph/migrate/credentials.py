"""Recognising the credentials that a migration must not copy. In doubt, a header's value is one."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from seraph_validator.core.credentials import Concealer, mask_source
from seraph_validator.core.values import as_mapping

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping

_PLAIN_HEADER = r"(?i)accept(-.*)?|content-type|user-agent|cache-control|origin|.*-(version|toolsets|readonly)"
_SCHEME = r"(?i)(bearer|basic|token|bot|apikey) +"
_REFERENCE = r"\$\{(vault:[^}]+|\w+)\}"
_SENSITIVE = "token|secret|pass|pwd|key|sig|auth|cred|code|session|cookie"
_SECRET_PARAMETER = rf"(?i)[?&#][^=&]{{0,40}}(?:{_SENSITIVE})[^=&]{{0,40}}=([^&#]+)"
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# Placeholders, prose or code that follows a word such as "token:", and commit ids.
_STAND_IN = r"(Bearer |Basic )?[$<].*|.*(\{\{|\}\}).*|[A-Za-z_ ]*[`(). ][A-Za-z_`(). ]*|[0-9a-f]{40}"
_SHORTEST_TRACEABLE = 8


def scheme_of(value: object) -> str:
    """The `Bearer ` of a header's value, if it has one."""
    scheme = re.match(_SCHEME, str(value).lstrip())
    return scheme[0] if scheme else ""


def in_header(name: str, value: object) -> str | None:
    literal = str(value).strip().removeprefix(scheme_of(value))
    if re.fullmatch(_PLAIN_HEADER, name) and not _recognised(literal):
        return None
    # What stands beside a reference may label it, as in `session=${ID}`.
    return literal if re.sub(rf"(\b[\w-]{{1,20}}=)?{_REFERENCE}", "", literal).strip(" :;,") else None


def in_address(url: str) -> Iterator[str]:
    """Some services put the key in the path, where it is a long random word."""
    yield from re.findall(r"//([^/?#]+)@", url)
    yield from re.findall(_SECRET_PARAMETER, url)
    yield from re.findall(_UUID, url)
    yield from mask_source(url)[1]


def of_server(server: Mapping[str, Any]) -> Iterator[str]:
    """Those to look for in other files. `X-Team: marketing` must not cost a skill that speaks of marketing."""
    found = list(in_address(str(server.get("url", ""))))
    for name, value in as_mapping(server.get("headers")).items():
        secret = in_header(name, value)
        if secret and (re.search(_SENSITIVE, name, re.IGNORECASE) or not secret.isalpha()):
            found.append(secret)
    return (secret for secret in found if len(secret) >= _SHORTEST_TRACEABLE)


def first_line_with(text: str, known: Iterable[str]) -> int | None:
    """The number of the first line that holds a known secret, or what looks like one."""
    hidden = Concealer([*known, *_recognised(text)]).hide(text)
    lines = enumerate(zip(text.split("\n"), hidden.split("\n"), strict=True), 1)
    return next((number for number, (line, masked) in lines if line != masked), None)


def _recognised(text: str) -> list[str]:
    return [found for found in mask_source(text)[1] if not re.fullmatch(_STAND_IN, found[:200])]
