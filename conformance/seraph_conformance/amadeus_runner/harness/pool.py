"""Starts, shares and stops the Runner processes of one run."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import pytest

from seraph_conformance.amadeus_protocol.package import Contribution
from seraph_conformance.amadeus_runner.harness.session import RunnerFailure, RunnerSession, ViolationLog
from seraph_conformance.amadeus_runner.harness.wire_checks import registrations
from seraph_conformance.amadeus_runner.target.installation import RunnerInstallation
from seraph_conformance.core import Exchange, HarnessError, TargetUnavailable, skip

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class CannotStart(TargetUnavailable):
    """The process was launched, and did not get as far as `ready`."""


class LacksCredentials(HarnessError):
    """A contribution never worked, perhaps for want of a secret. That is not its failure, and must not be a pass."""


class RunnerPool:
    """A Runner may take long to start, so the checks share one until a check changes, hangs or ends it."""

    def __init__(self, installation: RunnerInstallation) -> None:
        self.installation = installation
        self.target = installation.target
        self.manifest, self.limits = self.target.manifest, self.target.limits
        self.violations = ViolationLog()
        self.frees_slots = False
        """Until TTS-15 has shown this, a Runner that has had a cancel is not trusted with further requests."""
        self.forms_memories: bool | None = None
        """Whether events make the source remember. If they do not, that is waited for only once."""
        self.cannot_start = False
        self.results: dict[object, tuple[Any, list[Exchange]]] = {}
        """The cache of `once_per_run`."""
        self._shared: RunnerSession | None = None
        self._recovers: bool | None = None
        self._own: list[RunnerSession] = []
        self._in_use: dict[RunnerSession, float] = {}
        self._shown: Sequence[Exchange] = ()
        self._silent: list[Contribution] = []
        self._seconds_hung = 0.0

    def shared(self) -> RunnerSession:
        """A started Runner with the user's settings and every grant."""
        if (old := self._shared) and (not old.connection.is_usable or (old.cancelled_speech and not self.frees_slots)):
            self._retire(old)
        if self._shared is None:
            session = self.launch()
            try:
                session.start()
            except RunnerFailure as failure:
                self.cannot_start = True
                self.violations.first.pop("RPC-31", None)  # the form of the refusal would distract from its cause
                cause = session.cause()
                if not cause:
                    cause = self.installation.diagnose(session.connection.stderr)
                    cause += self.installation.import_advice(cause)
                raise CannotStart(f"{failure}{cause}") from None
            self._own.remove(session)
            self._shared = session
        self._in_use.setdefault(self._shared, self._shared.connection.now)
        return self._shared

    def launch(
        self,
        *,
        values: Mapping[str, Any] | None = None,
        grants: Sequence[str] | None = None,
        data: Path | None = None,
        entry: str | None = None,
        judged: bool = True,
    ) -> RunnerSession:
        """A process for this test alone, not yet initialized. The one before it is stopped."""
        if self.cannot_start:
            skip("the Runner did not start: see RPC-07")
        if self._seconds_hung >= self.limits.all_hangs:
            skip("the Runner has hung too often in this run: fix the failures above first")
        self.stop_own()
        violations = self.violations if judged else ViolationLog()
        session = RunnerSession(self.installation, violations, values=values, grants=grants, data=data, entry=entry)
        self._own.append(session)
        self._in_use[session] = 0
        return session

    def started(self, **options: Any) -> RunnerSession:
        """`launch` and the handshake, with time for the contributions to report their health."""
        if self._recovers is None:
            self.serving()  # it shows whether the Runner starts at all, and how it warms up
        session = self.launch(**options)
        session.start()
        self.await_health(session)
        return session

    def await_health(self, session: RunnerSession) -> list[Contribution]:
        """The registered contributions that stay silent. One that never reports is waited for only once in a run."""
        registered = [(each.get("kind"), each.get("id")) for each in registrations(session.registration)]
        expected = [each for each in self.manifest.contributions if (each["kind"], each["id"]) in registered]

        def silent() -> list[Contribution]:
            return [each for each in expected if not session.health_of(each)]

        if not session.listen(self.limits.work, lambda: all(each in self._silent for each in silent())):
            self._silent += silent()
        # Some report `error` until they have warmed up. The first Runner of the run shows whether this one does.
        if self._recovers is not False:
            had_error = any(report.get("health") == "error" for report in session.complaints)
            has_recovered = session.listen(self.limits.ping, lambda: not any(map(session.reports_error, expected)))
            if self._recovers is None or not has_recovered:
                self._recovers = had_error and has_recovered
        return silent()

    def serving(self) -> RunnerSession:
        """The shared Runner, once a Host would begin to send it work."""
        session = self.shared()
        self.await_health(session)
        return session

    def show(self, exchanges: list[Exchange]) -> None:
        """Show these with a failure, in place of what the test has exchanged so far."""
        self._in_use.clear()
        self._shown = exchanges

    def assert_no_violation(self, requirement: str) -> None:
        if violation := self.violations.first.get(requirement):
            self.show(violation.exchanges)
            again = f"\nThe rule was broken {violation.count:,} times in this run." if violation.count > 1 else ""
            raise AssertionError(violation.message + again)

    def stop_own(self) -> None:
        for session in list(self._own):
            self._retire(session)

    def stop_all(self) -> None:
        self.stop_own()
        if self._shared is not None:
            self._retire(self._shared)

    def exchanges(self) -> list[Exchange]:
        """What to show if the current test fails."""
        exchanges = list(self._shown)
        for number, (session, since) in enumerate(self._in_use.items()):
            exchanges += [Exchange("Another process")] if number else []
            exchanges += session.exchanges(since)
        return exchanges

    def _retire(self, session: RunnerSession) -> None:
        session.stop()
        self._seconds_hung += session.seconds_hung
        for requirement, message in self.installation.package_violations():
            if requirement not in self.violations.first:
                self.violations.add(requirement, message)
        if session is self._shared:
            self._shared = None
        else:
            self._own.remove(session)

    def reset(self) -> None:
        """End a test: stop its own processes, and the shared one unless it is as good as new."""
        self._in_use.clear()
        self._shown = ()
        self.stop_own()
        if (shared := self._shared) is None:
            return
        if shared.checker.sending_invalid:
            # It may be on its way out, which the next test must not be blamed for.
            ping = shared.request("$/ping", {})
            shared.await_answer(ping, self.limits.moment)
        shared.checker.sending_invalid = False
        altered = shared.values or shared.grants != self.manifest.capabilities
        if shared.open_calls or shared.seconds_hung or altered:
            self._retire(shared)


@contextmanager
def judged_by(requirement: str, problem: str) -> Iterator[None]:
    """Skip the test if this block fails: that failure belongs to another requirement."""
    try:
        yield
    except (AssertionError, LacksCredentials):
        skip(f"{problem}: see {requirement}")


def once_per_run(
    experiment: Callable[Concatenate[RunnerPool, Arguments], Result],
) -> Callable[Concatenate[RunnerPool, Arguments], Result]:
    """Cache an experiment by its arguments. Later callers get its result, skip or failure, with the exchanges."""

    @functools.wraps(experiment)
    def cached(pool: RunnerPool, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        key = (experiment, *arguments, *options.items())
        if key not in pool.results:
            try:
                pool.results[key] = (experiment(pool, *arguments, **options), [])
            except (AssertionError, LacksCredentials, pytest.skip.Exception) as failure:
                pool.results[key] = (failure, pool.exchanges())
        result, exchanges = pool.results[key]
        if isinstance(result, AssertionError | LacksCredentials | pytest.skip.Exception):
            pool.show(exchanges)
            raise result
        return cast(Result, result)

    return cached
