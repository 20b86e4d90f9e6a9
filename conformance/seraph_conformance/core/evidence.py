"""What a failure shows, and how it is made safe to show."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from urllib.parse import quote

import pytest

from seraph_validator.core.credentials import mask
from seraph_validator.core.wording import escape_ci_commands, printable

MASK = "***"
_SECRETS = pytest.StashKey[set[str]]()
_SHORTEST_SECRET = 4  # Masking anything shorter would shred the rest of the text.
_URL_PASSWORD = re.compile(r"(?<=://)[^/\s@]+(?=@)")
# The general masking would take a UUID for a key, and a reader needs ids to follow an exchange.
_IDENTIFIER = re.compile(r'((?:/|id": ?")[0-9a-f]{32})\b')


@dataclass(frozen=True)
class Exchange:
    """One step of a conversation with the target. `sent` and `received` are text, bytes or JSON values."""

    title: str
    sent: object = None
    received: object = None
    time: float | None = None
    """In seconds: how long it took, or when it happened in a transcript."""


class Evidence:
    """The exchanges of one test. They are shown only if it fails, with secrets masked and long texts shortened."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._entries: list[Exchange | Callable[[], Iterable[Exchange]]] = []
        self.notes: list[str] = []
        """What a check has measured. Each is a line among the report's notes, whether the check passes or not."""

    def add(self, exchange: Exchange) -> None:
        self._entries.append(exchange)

    def add_source(self, source: Callable[[], Iterable[Exchange]]) -> None:
        """Add exchanges that are fetched at the moment of a failure, such as a transcript that is still growing."""
        self._entries.append(source)

    def conceal(self, secret: str) -> None:
        """Mask this value wherever it would be shown, for the rest of the run."""
        conceal(self._config, secret)

    def exchanges(self) -> list[Exchange]:
        """Everything so far, not yet masked."""
        return [each for entry in self._entries for each in ([entry] if isinstance(entry, Exchange) else entry())]


_EVIDENCE = pytest.StashKey[Evidence]()


def evidence_of(item: pytest.Item) -> Evidence:
    return item.stash.setdefault(_EVIDENCE, Evidence(item.config))


def conceal(config: pytest.Config, secret: str) -> None:
    """`Evidence.conceal` for code that outlives one test, such as a session fixture or `Suite.target`."""
    if len(secret) >= _SHORTEST_SECRET:
        once = _spellings(secret)
        # Twice over, for JSON inside a JSON string, or JSON in a failed assertion.
        config.stash.setdefault(_SECRETS, set()).update(*map(_spellings, once))


def _spellings(text: str) -> set[str]:
    as_bytes = repr(text.encode(errors="replace")).removeprefix("b")
    literals = (json.dumps(text), json.dumps(text, ensure_ascii=False), repr(text), as_bytes)
    return {text, quote(text, safe="", errors="replace"), *(literal[1:-1] for literal in literals)}


def presentable(config: pytest.Config, value: object, limit: int = 4000) -> str:
    """A value as text that is safe to print. Known secrets go first, so that no cut leaves half a secret."""
    text = _as_text(value)
    for secret in sorted(config.stash.get(_SECRETS, set()), key=len, reverse=True):
        text = _without_cut_secret(text.replace(secret, MASK), secret)
    text = _URL_PASSWORD.sub(MASK, text)
    if len(text) > limit:
        head, tail = limit * 3 // 4, limit // 4
        text = f"{text[:head]} [... {len(text) - head - tail:,} characters left out ...] {text[-tail:]}"
    text = "".join(part if index % 2 else mask(part) for index, part in enumerate(_IDENTIFIER.split(text)))
    return escape_ci_commands("\n".join(map(printable, re.split(r"\r?\n", text))))


def _without_cut_secret(text: str, secret: str) -> str:
    """pytest shortens the values in a failed assertion to `start...end`, which can leave part of a secret."""
    if "..." in text:
        for length in range(len(secret) - 1, _SHORTEST_SECRET - 1, -1):
            text = text.replace(f"{secret[:length]}...", f"{MASK}...").replace(f"...{secret[-length:]}", f"...{MASK}")
    return text


def _as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="backslashreplace")
    try:
        return json.dumps(value, ensure_ascii=False, default=str)
    except (TypeError, ValueError, RecursionError):
        return f"(a {type(value).__name__} that cannot be shown as JSON)"
