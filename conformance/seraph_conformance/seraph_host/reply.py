"""A host's answer, read as done, paused or refused. No exact status code is assumed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from seraph_conformance.seraph_host.connection import NOT_JSON, HttpResponse
from seraph_conformance.seraph_host.models import ApprovalRequired, value_at

Value = TypeVar("Value")
Model = TypeVar("Model", bound=BaseModel)


def parse(response: HttpResponse, model: type[Model]) -> Model:
    """The body as a minimal response. The message names fields and never quotes values, which may be secret."""
    if response.json is NOT_JSON:
        raise AssertionError(f"Expected JSON from {response.request}, but the body is something else.")
    try:
        return model.model_validate(response.json)
    except ValidationError as error:
        errors = [
            f"/{'/'.join(map(str, each['loc']))}: {each['msg'].partition(' or instance of')[0]}"
            for each in error.errors()
        ]
        more = f"; and {len(errors) - 3} more" if len(errors) > 3 else ""
        raise AssertionError(f"The answer to {response.request} is malformed: {'; '.join(errors[:3])}{more}.") from None


def approval_asked_by(response: HttpResponse) -> str | None:
    """The approval that a response waits for, if it is a pause."""
    if response.status < 500 and value_at(response.json, "detail", "type") == "approval_required":
        return parse(response, ApprovalRequired).detail.approval_id
    return None


@dataclass(frozen=True, repr=False)
class Reply(Generic[Value]):
    """`result()` is the usual way to read one. The `expect_` methods fail the test if the host did otherwise."""

    response: HttpResponse
    _read: Callable[[HttpResponse], Value]
    resend: Callable[[], "Reply[Value]"]
    """Send the same request again."""
    _approve: Callable[[str], None]

    def __repr__(self) -> str:
        return f"<{self.response.request}: {self.status}>"

    @property
    def status(self) -> int:
        return self.response.status

    @property
    def paused(self) -> bool:
        """The host waits for an approval."""
        return approval_asked_by(self.response) is not None

    @property
    def succeeded(self) -> bool:
        return 200 <= self.status < 300 and not self.paused

    @property
    def refused(self) -> bool:
        """Any 4xx that is not a pause."""
        return 400 <= self.status < 500 and not self.paused

    def field(self, *keys: str) -> Any:
        """A value from the body, by its path of keys. None if it is not there."""
        return value_at(self.response.json, *keys)

    def approved(self) -> "Reply[Value]":
        """If the request is paused, approve it and send it again."""
        if approval_id := approval_asked_by(self.response):
            self._approve(approval_id)
            return self.resend()
        return self

    def result(self) -> Value:
        """The outcome of a request that should succeed, approved if the host asks for that."""
        reply = self.approved()
        return reply.expect_success("once approved" if reply is not self else "")

    def expect_success(self, when: str = "") -> Value:
        """The outcome of a request that should succeed with no approval."""
        self._expect(self.succeeded, "to succeed", when)
        return self._read(self.response)

    def expect_pause(self, when: str = "") -> str:
        """The id of the approval that the request should wait for."""
        self._expect(self.paused, "to pause for approval", when)
        return str(approval_asked_by(self.response))

    def expect_refusal(self, when: str = "") -> None:
        """A host may ask for an approval first and refuse afterwards."""
        reply = self.approved()
        reply._expect(reply.refused, "to be refused", when)

    def _expect(self, holds: bool, expectation: str, when: str) -> None:
        if holds:
            return
        if self.paused:
            found = "paused for approval"
        else:
            verb = "succeeded with" if self.succeeded else "was refused with" if self.refused else "gave"
            found = f"{verb} status {self.status}"
        raise AssertionError(f"Expected {self.response.request} {f'{expectation} {when}'.strip()}, but it {found}.")
