"""Whether observers cope with events. An event has no response, so a failure shows only in health and on stderr."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from seraph_conformance.amadeus_protocol.constants import OBSERVER_CONTRACT
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.assertions import require_pings, undisturbed
from seraph_conformance.amadeus_runner.harness.experiments import deliver_variants
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool, judged_by, once_per_run
from seraph_conformance.amadeus_runner.harness.providers import (
    Provider,
    never_worked,
    providers_of,
    require_declared,
    require_providers,
)
from seraph_conformance.amadeus_runner.harness.session import RunnerSession
from seraph_conformance.amadeus_runner.harness.tracebacks import blames_the_code, last_trace


class ObserverFailure(AssertionError):
    def __init__(self, session: RunnerSession, what: str, report: dict[str, Any]) -> None:
        self.problem = f"reported health `{report.get('health')}` after {what} ({report.get('detail')})"
        self.contribution = next(each for each in session.manifest.contributions if _is_about(report, each))
        super().__init__(f"{report['kind']} `{report['id']}` {self.problem}.{session.cause()}")


def _is_about(report: dict[str, Any], contribution: dict[str, Any]) -> bool:
    return (report.get("kind"), report.get("id")) == (contribution["kind"], contribution["id"])


@contextmanager
def tolerated(session: RunnerSession, what: str) -> Iterator[None]:
    """The events sent in this block must harm no contribution. It stops the Runner, which lets its observers finish."""
    healthy = [each for each in session.manifest.contributions if not session.reports_error(each)]
    seen = len(session.complaints)
    earlier = session.complaints[:seen]
    with undisturbed(session, what):
        yield
    errors = [report for report in session.complaints[seen:] if report.get("health") == "error"]
    session.stop(session.limits.exit)
    # `degraded` may be an honest word on a backlog. Beside a stack trace it is a handler that raised.
    if last_trace(session.connection.stderr):
        errors += [each for each in session.complaints[seen:] if each.get("kind") == "observer" and each not in earlier]
    for report in reversed(errors):
        if any(_is_about(report, each) for each in healthy):
            raise ObserverFailure(session, what, report)


@once_per_run
def plain_events(pool: RunnerPool) -> None:
    observers = require_declared(pool, OBSERVER_CONTRACT)
    require_pings(pool)
    session = pool.started()
    for observer in filter(session.reports_error, observers):
        never_worked(session, observer, f"reports health `error` ({session.health_of(observer).get('detail')})")
    try:
        with tolerated(session, "an event"):
            for topic in pool.manifest.topics:
                session.deliver(topic, samples.event(topic))
    except ObserverFailure as failure:
        never_worked(session, failure.contribution, failure.problem)


def require_observing(pool: RunnerPool) -> None:
    with judged_by("EVT-01", "the Runner does not cope with a plain event"):
        plain_events(pool)


@once_per_run
def varied_events(pool: RunnerPool) -> None:
    require_observing(pool)
    session = pool.started()
    with observed(session, "events of every valid kind"):
        deliver_variants(session)


@contextmanager
def observed(session: RunnerSession, what: str) -> Iterator[None]:
    """`tolerated`, but an observer that acts on only some events may be failing for want of its credentials."""
    try:
        with tolerated(session, what):
            yield
    except ObserverFailure as failure:
        if session.target.lacks_credentials(failure.contribution) and not blames_the_code(str(failure)):
            never_worked(session, failure.contribution, failure.problem)
        raise


def require_work(pool: RunnerPool) -> list[Provider]:
    """`working_providers`, for a check that proves nothing about a Runner in which nothing works."""
    if any(providers_of(pool.manifest)):
        return require_providers(pool)
    require_observing(pool)
    return []
