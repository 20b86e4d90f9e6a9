"""Putting memories into a source and reading them back. Malformed items are left to the rules on their shape."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_protocol.wire import Response
from seraph_conformance.amadeus_runner import samples
from seraph_conformance.amadeus_runner.bench import Bench
from seraph_conformance.amadeus_runner.checks.support import assert_served
from seraph_conformance.amadeus_runner.session import Session
from seraph_conformance.core import skip

Item = dict[str, Any]

# More than a query may return, all of them about one thing.
_NOTES = (*(f"Remember tea note {number}." for number in range(1, constants.MAX_ITEMS + 2)), *samples.FACTS)
_MOST_IDLE_PAGES = 20
_MOST_ITEMS = 100_000
_POLL_SECONDS = 0.05
_SETTLED_SECONDS = 0.3


def items_of(response: Response | None) -> list[Item]:
    items = response.result.get("items") if response and isinstance(response.result, dict) else None
    return [
        item
        for item in (items if isinstance(items, list) else [])
        if isinstance(item, dict) and isinstance(item.get("ref"), str) and isinstance(item.get("text"), str)
    ]


def govern(session: Session, method: str, params: samples.Params) -> Response:
    """One of the three `memory.*` requests, which must succeed."""
    response = session.call(method, params)
    if response.code == ErrorCode.METHOD_NOT_FOUND:
        skip(f"the source does not implement {method}: see MEM-01")
    assert_served(response, method)
    return response


@dataclass
class Listing:
    items: list[Item] = field(default_factory=list)
    ended: bool = False

    @property
    def refs(self) -> list[str]:
        return [item["ref"] for item in self.items]


def list_all(session: Session, limit: int = constants.MAX_PAGE) -> Listing:
    """Follow `next_cursor` until it ends, or until page after page brings nothing new."""
    listing, idle_pages = Listing(), 0
    seen: set[str] = set()
    params: samples.Params = {"limit": limit}
    while not listing.ended and idle_pages < _MOST_IDLE_PAGES and len(seen) < _MOST_ITEMS:
        response = govern(session, "memory.list", params)
        page = items_of(response)
        if len(page) > limit:
            session.report("MEM-02", f"Asked for at most {limit} items, memory.list gave {len(page)}.")
        idle_pages = 0 if any(item["ref"] not in seen for item in page) else idle_pages + 1
        seen.update(item["ref"] for item in page)
        listing.items += page
        cursor = response.result.get("next_cursor") if isinstance(response.result, dict) else None
        listing.ended = cursor in (None, "")
        params = {"limit": limit, "cursor": cursor}
    return listing


def _count(session: Session) -> int:
    return len(items_of(session.call("memory.list", {"limit": constants.MAX_PAGE})))


def plant(bench: Bench, session: Session, notes: Sequence[str] = _NOTES) -> None:
    """Tell the package's observers things worth remembering: nothing else lets a Host write a memory."""
    if session in bench.planted or not bench.manifest.topics:
        return
    bench.planted.add(session)
    before = _count(session) if bench.manifest.has_memory else 0
    for topic in bench.manifest.topics:
        for note in notes:
            session.deliver(
                topic, samples.event(topic, note if topic == constants.TURN_TOPIC else f"To do: {note.lower()}")
            )
    if not bench.manifest.has_memory or before == constants.MAX_PAGE:
        session.listen(_SETTLED_SECONDS)
    elif bench.once("learns", lambda: _await_learning(session, before, len(notes))):
        _await_learning(session, before, len(notes))


def _await_learning(session: Session, before: int, expected: int) -> bool:
    count, changed_at = before, session.connection.now
    while count < before + expected:
        if (now := _count(session)) > count:
            count, changed_at = now, session.connection.now
        elif session.connection.now - changed_at > (session.limits.ping if count == before else _SETTLED_SECONDS):
            break
        else:
            session.listen(_POLL_SECONDS)
    return count > before


def recall(session: Session, user_text: str | None, **changes: Any) -> list[Item]:
    return items_of(session.call("context.query", samples.query(session.manifest, session.grants, user_text) | changes))
