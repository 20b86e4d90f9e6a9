"""The assertions that several check modules make."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_protocol.wire import Request, Response
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool, judged_by, once_per_run
from seraph_conformance.amadeus_runner.harness.providers import Provider, first_answer
from seraph_conformance.amadeus_runner.harness.session import RunnerSession, describe_response
from seraph_conformance.amadeus_runner.options import PREFIX

LONG_CALLS = f"the short calls passed; the long one to a remote backend needs {PREFIX}-long"
_BACKGROUND_SECONDS = 0.15
_BOOKKEEPING_SECONDS = 0.03


@once_per_run
def first_ping(pool: RunnerPool) -> Response:
    return pool.shared().ping()


def require_pings(pool: RunnerPool) -> RunnerSession:
    """The shared Runner, for a check that uses pings to learn whether it is still there."""
    with judged_by("RPC-10", "the Runner does not answer pings"):
        assert first_ping(pool).ok
    return pool.shared()


def assert_served(response: Response, what: str) -> None:
    assert response.ok, f"Expected {what} to be served, but got {describe_response(response)}."


def assert_first_request_served(pool: RunnerPool, provider: Provider) -> None:
    assert_served(first_answer(pool, provider), f"a valid {provider.method}")


def assert_all_served(session: RunnerSession, provider: Provider, cases: Mapping[str, samples.Params]) -> None:
    """A query may give up at its deadline: CTX-05 judges that."""
    for what, params in cases.items():
        response = provider.ask(session, params)
        assert response.ok or provider.is_late(response), (
            f"{provider.name} fails for {what}: {describe_response(response)}.{session.cause()}"
        )
        let_slot_free(session)


def assert_refused(
    session: RunnerSession,
    method: str,
    params: Any,
    what: str,
    code: ErrorCode = ErrorCode.INVALID_PARAMS,
    *,
    valid: bool = False,
) -> None:
    """Unless the request is `valid` for a Host to send, the wire checks judge only the form of the answer."""
    session.checker.sending_invalid = not valid
    call = session.request(method, params)
    # A refusal takes no work, but a process that was only just launched has yet to load.
    timeout = 2 * session.limits.ping if session.ready else session.limits.start
    session.wait_until(lambda: call.response or call.progress, timeout)
    assert not call.progress, f"Expected error {code:d} for {what}, but the Runner began to work."
    response, silence = call.response, session.connection.ended or "did not answer"
    assert response is not None, f"Expected error {code:d} for {what}, but the Runner {silence}."
    assert response.code == code, f"Expected error {code:d} for {what}, but got {describe_response(response)}."


@contextmanager
def undisturbed(session: RunnerSession, what: str) -> Iterator[None]:
    """What is sent in this block must draw no response of its own, and leave the Runner answering pings."""
    since = session.connection.now
    yield
    assert_alive(session, what)
    session.listen(_BACKGROUND_SECONDS)  # for a Runner that handles notifications in the background
    assert_alive(session, what)
    sent = (entry.line.message for entry in session.connection.transcript if entry.sent)
    asked = {str(message.id) for message in sent if isinstance(message, Request)}
    for response in session.responses(since):
        assert str(response.id) in asked, f"Expected no response to {what}, but got {describe_response(response)}."


def assert_alive(session: RunnerSession, after: str) -> None:
    try:
        session.ping()
    except AssertionError as failure:
        raise AssertionError(f"Expected the Runner to carry on after {after}, but {failure}") from None


def let_slot_free(session: RunnerSession) -> None:
    """A Runner may answer first and free the request's slot next. Give it time for that."""
    session.listen(_BOOKKEEPING_SECONDS)
