"""What `migrate` hands to a dialect, and gets back. These values belong to no format, and hold no credential."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from seraph_validator.core import credentials, limits
from seraph_validator.core.values import is_device_name, slug
from seraph_validator.dialects.scaffolding import NewPackage

_SHORTEST_TRACEABLE = 8
_FILLED_IN = r"\$ARGUMENTS|\$\{CLAUDE_\w{1,40}\}|\{baseDir\}|(?<!\S)!`[^`\n]{1,200}`"


class CannotMove(Exception):
    """Its text says why a skill, a server or a file stays behind."""


RemarkKind = Literal["changed", "lost", "left", "to set", "to check"]
"""The copy differs; the host does without something; it is not moved at all; the user has work to do."""


class Remark(NamedTuple):
    kind: RemarkKind
    subject: str
    text: str


class Setting(NamedTuple):
    """A part of a server's definition that its user supplies."""

    origin: Literal["removed", "environment", "input", "project"]
    """A credential that was taken out, a variable, a value that the assistant asked for, or the project's folder."""
    name: str
    is_secret: bool = False
    default: str = ""
    description: str = ""


Value = tuple[str | Setting, ...]
"""Literal text, with settings in between."""


class Server(NamedTuple):
    source: str
    """Where it stands, as the output shows it."""
    name: str
    description: str = ""
    is_enabled: bool = True
    url: Value = ()
    """Of Streamable HTTP, the only remote transport that a host here speaks."""
    headers: Mapping[str, Value] = {}
    command: Value = ()
    args: Sequence[Value] = ()
    env: Mapping[str, Value] = {}
    remote: Server | None = None
    """The HTTP server behind a command that is only a bridge to it."""
    read: Callable[[str], bytes] | None = None
    """Gives a file of the project, if that is inside the source. Raises `CannotMove`."""
    remarks: Sequence[Remark] = ()


class Skill(NamedTuple):
    source: str
    name: str
    description: str
    fields: Mapping[Any, Any]
    """Its whole front matter."""
    body: str
    original: bytes | None
    """None if it had to be mended."""
    files: Sequence[str]
    """The others in its folder."""
    executables: frozenset[str]
    read: Callable[[str], bytes]
    """Gives one of `files`. Raises `CannotMove`."""
    remarks: Sequence[Remark] = ()


class Source(NamedTuple):
    workspace: str | None
    """The folder, if it may also hold the host's own loose files."""
    skills: Sequence[Skill]
    servers: Sequence[Server]
    listed: frozenset[str]
    """Every `SKILL.md` that was found, whether or not it could be read."""
    secrets: set[str]
    """The credentials that were taken out, to be recognised elsewhere. A dialect adds those that it finds."""
    meter: limits.Meter
    """What has been read of the source. A dialect adds what it reads itself."""


class LooseFiles(NamedTuple):
    """What a host's own workspace holds, for a move to another host."""

    skills: Sequence[str]
    settings: Sequence[str]
    others: Sequence[str]


class Migration(NamedTuple):
    package: NewPackage
    """It has no files when nothing can be moved."""
    remarks: Sequence[Remark]
    executables: Sequence[str] = ()


class Names:
    """Gives out each name once, in constant time, by numbering the repeats."""

    def __init__(self, separator: str, taken: Iterable[str] = ()) -> None:
        self._separator = separator
        self._taken = {name.casefold() for name in taken}
        self._repeats: Counter[str] = Counter()

    def unused(self, wanted: str) -> str:
        name, key = wanted, wanted.casefold()
        while name.casefold() in self._taken:
            self._repeats[key] += 1
            name = f"{wanted}{self._separator}{self._repeats[key] + 1}"
        self._taken.add(name.casefold())
        return name


def count_migrated(meter: limits.Meter, name: str, content: bytes) -> None:
    """Text is searched for credentials, which takes time. Raises a `ReadError` past a limit."""
    meter.add(limits.TEXT_FILES, 1, name)
    meter.add(limits.MIGRATED_TEXT, 0 if b"\0" in content else len(content), name)


def short_slug(text: str, fallback: str, separator: str = "-") -> str:
    """One that leaves room for a number in 64 characters, and that Windows can name a file."""
    unaccented = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    name = slug(unaccented, separator)[:56].rstrip(separator) or fallback
    return f"{name}{separator}{fallback}" if is_device_name(name) else name


def placeholders_in(skill: Skill) -> list[str]:
    """What another assistant fills in before the model reads the skill."""
    return list(dict.fromkeys(each.replace("`", "") for each in re.findall(_FILLED_IN, skill.body)))


def settings_in(value: Value) -> list[Setting]:
    return [part for part in value if isinstance(part, Setting)]


def likely(found: Iterable[credentials.Credential]) -> list[credentials.Credential]:
    return [each for each in found if each.confidence >= credentials.Confidence.LIKELY]


def traceable(secrets: Iterable[str]) -> list[str]:
    """Those to look for in other files, where a short one would be found by chance."""
    return [each for each in secrets if len(each) >= _SHORTEST_TRACEABLE]


def line_with_credential(text: str, known: credentials.Masker) -> int | None:
    starts = [found.start for found in likely(credentials.in_text(text))]
    starts += [start for start, _ in known.spans(text)]
    return text.count("\n", 0, min(starts)) + 1 if starts else None
