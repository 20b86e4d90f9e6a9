"""One request to a Runner, from sending it until its answer or its cancelling."""

from collections.abc import Iterator
from typing import Any, TypeVar

from seraph_conformance.amadeus_host.adapter import Refused
from seraph_conformance.amadeus_host.reference.workspace import PackageLog
from seraph_conformance.amadeus_protocol.connection import Call, Connection
from seraph_conformance.amadeus_protocol.messages import WireModel, schema_errors
from seraph_conformance.amadeus_protocol.wire import Notification

M = TypeVar("M", bound=WireModel)


class Expired(Refused):
    """The deadline passed."""


def parse(model: type[M], value: object) -> M:
    """A message of either side, or `Refused` with what is wrong with it."""
    if found := schema_errors(model, value):
        raise Refused(f"Not valid: {found[0][1]}.")
    return model.model_validate(value)


class RunnerRequest:
    def __init__(
        self, connection: Connection, log: PackageLog, call: Call, contribution_id: str, seconds: float
    ) -> None:
        self.contribution_id = contribution_id
        self._connection = connection
        self._log = log
        self._call = call
        self._deadline = call.sent_at + seconds
        self._cancelled: str | None = None

    @property
    def is_open(self) -> bool:
        """A cancelled request is open too, until the Runner answers it."""
        return self._call.response is None

    @property
    def is_over(self) -> bool:
        return not self.is_open or self._cancelled is not None

    def cancel(self, reason: str) -> None:
        if not self.is_over:
            self._cancelled = reason
            self._connection.notify("$/cancel", {"id": self._call.id})

    def progress(self) -> Iterator[Any]:
        """The params of each notification for this request as it comes, until the answer or a cancel."""
        pending = self._call.progress
        while self._wait(for_progress=True) and self._cancelled is None and pending:
            message = pending.pop(0).line.message
            if isinstance(message, Notification):
                yield message.params

    def result(self, model: type[M]) -> M:
        self._wait(for_progress=False)
        if self._cancelled is not None:
            raise Refused(self._cancelled)
        response, answered_at = self._call.response, self._call.answered_at
        if response is None and self._connection.ended:
            raise Refused(f"The Runner {self._connection.ended}.")
        if response is None or (answered_at or 0) > self._deadline:
            self.cancel("The deadline passed.")
            raise Expired("The Runner did not answer in time.")
        if response.error is not None:
            data = response.error.get("data")
            detail = data.get("detail") if isinstance(data, dict) else None
            raise Refused(self._log.redact(str(detail or response.error.get("message"))))
        return parse(model, response.result)

    def _wait(self, for_progress: bool) -> bool:
        remaining = self._deadline - self._connection.now
        return remaining > 0 and self._connection.wait_until(
            lambda: self.is_over or (for_progress and self._call.progress), remaining
        )
