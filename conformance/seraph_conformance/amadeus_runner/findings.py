"""Breaches of the rules that hold on every exchange, kept until the rule's own test asks for them."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from seraph_conformance.amadeus_protocol.connection import TranscriptEntry
from seraph_conformance.amadeus_protocol.wire import Notification
from seraph_conformance.core import Exchange

_KEPT_OF_A_RUN = 3


@dataclass
class Finding:
    message: str
    exchanges: list[Exchange]
    count: int = 1


class Findings:
    """The first breach of each requirement, and how many followed it."""

    def __init__(self) -> None:
        self._first: dict[str, Finding] = {}
        self.error_codes: set[int | None] = set()
        """The codes that the Runner has answered with, which tell whether a rule on one of them was put to the test."""

    def add(self, requirement: str, message: str, exchanges: Callable[[], list[Exchange]]) -> None:
        if requirement in self._first:
            self._first[requirement].count += 1
        else:
            self._first[requirement] = Finding(message, exchanges())

    def withdraw(self, requirement: str) -> None:
        self._first.pop(requirement, None)

    def of(self, requirement: str) -> Finding | None:
        return self._first.get(requirement)


def as_exchanges(entries: Iterable[TranscriptEntry]) -> Iterator[Exchange]:
    """A transcript for people. Of a long run of like notifications, such as audio, only both ends are shown."""
    for (sent, method), group in itertools.groupby(entries, _likeness):
        run = list(group)
        if method and (surplus := len(run) - 2 * _KEPT_OF_A_RUN) > 1:
            yield from map(_exchange, run[:_KEPT_OF_A_RUN])
            yield Exchange(f"[... {surplus:,} more {method} from the {'Host' if sent else 'Runner'} ...]")
            run = run[-_KEPT_OF_A_RUN:]
        yield from map(_exchange, run)


def _likeness(entry: TranscriptEntry) -> tuple[bool, str]:
    message = entry.line.message
    return entry.sent, message.method if isinstance(message, Notification) else "" if message else "lines"


def _exchange(entry: TranscriptEntry) -> Exchange:
    text = entry.text or "(a blank line)"
    if entry.sent:
        return Exchange("Host", sent=text, time=entry.seconds)
    return Exchange("Runner", received=text, time=entry.seconds)
