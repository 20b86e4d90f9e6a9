"""What went over a connection, and when."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from seraph_conformance.amadeus_runner.wire import Line

_MAX_ENTRIES = 2000
_MAX_BYTES = 16 * 1024 * 1024
_AUDIO = re.compile(r'("pcm_s16le"\s*:\s*"[A-Za-z0-9+/]{16})([A-Za-z0-9+/=]{32,})"')


@dataclass(frozen=True)
class Entry:
    """One line, `seconds` after the process started."""

    seconds: float
    sent: bool
    line: Line

    @property
    def text(self) -> str:
        """The line as it was written, with audio cut short."""
        text = self.line.raw.decode("utf-8", "backslashreplace").rstrip("\r\n")
        return _AUDIO.sub(lambda match: f'{match[1]}... ({len(match[2]):,} more)"', text)


class Transcript:
    """The latest entries. Older ones are let go, so that a flood cannot use up the memory."""

    def __init__(self) -> None:
        self._entries: deque[Entry] = deque()
        self._bytes = 0

    def add(self, entry: Entry) -> None:
        self._entries.append(entry)
        self._bytes += len(entry.line.raw)
        while len(self._entries) > _MAX_ENTRIES or (self._bytes > _MAX_BYTES and len(self._entries) > 1):
            self._bytes -= len(self._entries.popleft().line.raw)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries.copy())
