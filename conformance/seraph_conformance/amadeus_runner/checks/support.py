"""What the check modules share. Each of them imports `bench_fixture`, which gives its tests their `bench`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import pytest

from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_protocol.wire import Request, Response
from seraph_conformance.amadeus_runner.bench import Bench, CannotStart
from seraph_conformance.amadeus_runner.fixtures import JUDGED_LAST
from seraph_conformance.amadeus_runner.manifest import is_remote
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.amadeus_runner.session import Session, outcome
from seraph_conformance.amadeus_runner.suite import SUITE
from seraph_conformance.amadeus_runner.work import Work, works_of
from seraph_conformance.core import Evidence, skip
from seraph_conformance.core.requirements import requirement_of

Check = Callable[[Bench], None]

LONG_CALLS = f"the short calls passed; the long one to a remote backend needs {PREFIX}-long"
_AFTERMATH_SECONDS = 0.15
_BOOKKEEPING_SECONDS = 0.03


@pytest.fixture(name="bench")
def bench_fixture(request: pytest.FixtureRequest, _amadeus_bench: Bench, evidence: Evidence) -> Iterator[Bench]:
    _amadeus_bench.checks_run.add(request.function)
    with _amadeus_bench.test(evidence):
        yield _amadeus_bench


def throughout(*subjects: str) -> Callable[[Check], Check]:
    """Mark the test of a rule that holds on every exchange. It runs last, and fails for a breach seen in any test.

    So that `-k` gives the same verdict as a full run, it first replays the checks that have not run in this process:
    those of the modules named in `subjects`, or else of all.
    """

    def decorate(body: Check) -> Check:
        @functools.wraps(body)
        def test(bench: Bench) -> None:
            requirement = requirement_of(test)
            assert requirement is not None
            bench.assert_no_breach(requirement.id)
            try:
                bench.once(body, lambda: body(bench))
                for check in _checks_of(subjects):
                    bench.assert_no_breach(requirement.id)
                    bench.replay(check)
            except (AssertionError, CannotStart, pytest.skip.Exception):
                bench.assert_no_breach(requirement.id)
                raise
            bench.assert_no_breach(requirement.id)

        setattr(test, JUDGED_LAST, True)
        return test

    return decorate


def _checks_of(subjects: tuple[str, ...]) -> Iterator[Check]:
    for name in [f"{__package__}.{subject}" for subject in subjects] or SUITE.checks:
        for check in vars(import_module(name)).values():
            if (requirement := requirement_of(check)) and not requirement.needs:
                yield check


def assert_served(response: Response, what: str) -> None:
    assert response.ok, f"Expected {what} to be served, but got {outcome(response)}."


def assert_first_request_served(bench: Bench, work: Work) -> None:
    response = bench.first_answer(work)
    lacks_access = is_remote(work.contribution) or bench.target.settings.stand_ins
    if response.code == ErrorCode.CONTRIBUTION_ERROR and lacks_access:
        bench.working(work.contract)  # skips, and says which options may help
    assert_served(response, f"a valid {work.method}")


def assert_refused(
    session: Session,
    method: str,
    params: Any,
    what: str,
    code: ErrorCode = ErrorCode.INVALID_PARAMS,
    *,
    lawful: bool = False,
) -> None:
    """Unless it is `lawful` for a Host to send this, the rules on every exchange make allowances for the answer."""
    session.audit.provoking = not lawful
    call = session.request(method, params)
    # A refusal takes no work, but a process that was only just launched has yet to load.
    patience = 2 * session.limits.ping if session.ready else session.limits.start
    session.wait_until(lambda: call.response or call.progress, patience)
    assert not call.progress, f"Expected error {code:d} for {what}, but the Runner began to work."
    response, silence = call.response, session.connection.ended or "did not answer"
    assert response is not None, f"Expected error {code:d} for {what}, but the Runner {silence}."
    assert response.code == code, f"Expected error {code:d} for {what}, but got {outcome(response)}."


@contextmanager
def undisturbed(session: Session, what: str) -> Iterator[None]:
    """What is sent in this block must draw no response of its own, and leave the Runner answering pings."""
    since = session.connection.now
    yield
    assert_alive(session, what)
    session.listen(_AFTERMATH_SECONDS)  # for a Runner that handles notifications in the background
    assert_alive(session, what)
    sent = (entry.line.message for entry in session.connection.transcript if entry.sent)
    asked = {str(message.id) for message in sent if isinstance(message, Request)}
    for response in session.responses(since):
        assert str(response.id) in asked, f"Expected no response to {what}, but got {outcome(response)}."


def assert_alive(session: Session, after: str) -> None:
    try:
        session.ping()
    except AssertionError as failure:
        raise AssertionError(f"Expected the Runner to carry on after {after}, but {failure}") from None


def some_work(bench: Bench) -> list[Work]:
    """`any_work`, for a check that cannot do without. Skips the test, with the reason, if there is none."""
    first = next(works_of(bench.manifest), None) or skip("no contribution of this package takes requests")
    return bench.any_work() or bench.working(first.contract)


def let_slot_free(session: Session) -> None:
    """A Runner may answer first and strike the request off its list next. That instant is not held against it."""
    session.listen(_BOOKKEEPING_SECONDS)
