"""What one test has put on the host, and the order in which to take it away."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from seraph_conformance.seraph_host.reply import Reply, approval_asked_by

if TYPE_CHECKING:
    from seraph_conformance.seraph_host.client import Host


class Footprint:
    """It knows only approvals that the test's own requests raised, so it never decides anybody else's."""

    def __init__(self, host: Host) -> None:
        self.packages: set[str] = set()
        self.servers: set[str] = set()
        self._host = host
        self._deferred: list[Callable[[], object]] = []
        self._pending: dict[str, Reply[Any]] = {}
        self._unused: list[Reply[Any]] = []

    def defer(self, step: Callable[[], object]) -> None:
        """Run this at the start of the clean-up. The step that was deferred last runs first."""
        self._deferred.append(step)

    def note_reply(self, reply: Reply[Any]) -> None:
        if approval_id := approval_asked_by(reply.response):
            self._pending[approval_id] = reply
        elif reply.succeeded:
            self._unused = [each for each in self._unused if each.response.request != reply.response.request]

    def note_decision(self, approval_id: str, *, approved: bool) -> None:
        paused = self._pending.pop(approval_id, None)
        if paused is not None and approved:
            self._unused.append(paused)

    def erase(self) -> None:
        """A step that the host answers badly does not stop the others. A lost connection does."""
        for step in self._steps():
            with suppress(AssertionError):
                step()

    def _steps(self) -> Iterator[Callable[[], object]]:
        while self._deferred:
            yield self._deferred.pop()
        # An approval cannot be withdrawn, so the only way to be rid of one is to use it.
        unused, self._unused = self._unused, []
        yield from (reply.resend for reply in unused)
        yield from (partial(self._remove, id) for id in sorted(self.packages))
        while self.servers:
            yield partial(self._host.remove_mcp_server, self.servers.pop())
        yield from (partial(self._host.deny, approval_id) for approval_id in list(self._pending))

    def _remove(self, id: str) -> None:
        if self._host.remove(id).approved().status == 404:
            self.packages.discard(id)
