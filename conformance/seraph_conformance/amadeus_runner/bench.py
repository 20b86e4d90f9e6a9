"""What the checks share in one run: a Runner, what has been learned about it, and the breaches seen so far."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import pytest

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_protocol.wire import Response
from seraph_conformance.amadeus_runner.audit import registrations
from seraph_conformance.amadeus_runner.findings import Findings
from seraph_conformance.amadeus_runner.installation import Installation
from seraph_conformance.amadeus_runner.manifest import Contribution, is_remote
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.amadeus_runner.session import RunnerFailure, Session, outcome
from seraph_conformance.amadeus_runner.work import Work, works_of
from seraph_conformance.core import Evidence, Exchange, TargetUnavailable, skip

Result = TypeVar("Result")

_CONTRACT_NAMES = {
    constants.TTS_CONTRACT: "TTS backend",
    constants.ASR_CONTRACT: "ASR backend",
    constants.CONTEXT_CONTRACT: "context source",
    constants.OBSERVER_CONTRACT: "observer",
}


class CannotStart(TargetUnavailable):
    """The process was launched, and did not get as far as `ready`."""


class Bench:
    """A Runner may take long to start, so the checks share one for as long as it stays in its first state."""

    def __init__(self, installation: Installation) -> None:
        self.installation = installation
        self.target = installation.target
        self.manifest, self.limits = self.target.manifest, self.target.limits
        self.findings = Findings()
        self.checks_run: set[object] = set()
        self.planted: set[Session] = set()
        self.frees_slots = False
        """Until TTS-15 has shown this, a Runner that has had a cancel is not trusted with further requests."""
        self._shared: Session | None = None
        self._recovers: bool | None = None
        self._own: list[Session] = []
        self._in_use: dict[Session, float] = {}
        self._shown: Sequence[Exchange] = ()
        self._memo: dict[object, tuple[Any, AssertionError | None, list[Exchange]]] = {}
        self._silent: list[Contribution] = []
        self._cannot_start = False
        self._seconds_hung = 0.0

    @contextmanager
    def test(self, evidence: Evidence) -> Iterator[None]:
        evidence.add_source(self._exchanges)
        try:
            yield
        finally:
            self._tidy()

    def shared(self) -> Session:
        """A started Runner with the user's settings and every grant."""
        if (old := self._shared) and (not old.connection.is_usable or (old.cancelled_speech and not self.frees_slots)):
            self._retire(old)
        if self._shared is None:
            session = self.launch()
            try:
                session.start()
            except RunnerFailure as failure:
                self._cannot_start = True
                self.findings.withdraw("RPC-31")  # the form of the refusal would only distract from its cause
                raise CannotStart(f"{failure}{self.installation.diagnose(session.connection.stderr)}") from None
            self._own.remove(session)
            self._shared = session
        self._in_use.setdefault(self._shared, self._shared.connection.now)
        return self._shared

    def responsive(self) -> Session:
        """The shared Runner, for a check that uses pings to learn whether it is still there."""
        try:
            self.first_ping()
        except RunnerFailure:
            skip("the Runner does not answer pings: see RPC-10")
        return self.shared()

    def first_ping(self) -> Response:
        return self.once("ping", lambda: self.shared().ping())

    def launch(
        self,
        *,
        values: Mapping[str, Any] | None = None,
        grants: Sequence[str] | None = None,
        data: Path | None = None,
        entry: str | None = None,
        judged: bool = True,
    ) -> Session:
        """A process for this test alone, not yet initialized. The one before it is stopped."""
        if self._cannot_start:
            skip("the Runner did not start: see RPC-07")
        if self._seconds_hung >= self.limits.all_hangs:
            skip("the Runner has hung too often in this run: mend the failures above first")
        self.stop_own()
        findings = self.findings if judged else Findings()
        session = Session(self.installation, findings, values=values, grants=grants, data=data, entry=entry)
        self._own.append(session)
        self._in_use[session] = 0
        return session

    def started(self, **options: Any) -> Session:
        """`launch` and the handshake, with time for the contributions to report their health."""
        self.once("starts", lambda: self.serving().ready)
        session = self.launch(**options)
        session.start()
        self.await_health(session)
        return session

    def await_health(self, session: Session) -> list[Contribution]:
        """The registered contributions that stay silent. One that never reports is waited for only once in a run."""
        registered = [(each.get("kind"), each.get("id")) for each in registrations(session.registration)]
        expected = [each for each in self.manifest.contributions if (each["kind"], each["id"]) in registered]

        def silent() -> list[Contribution]:
            return [each for each in expected if not session.health_of(each)]

        if not session.listen(self.limits.work, lambda: all(each in self._silent for each in silent())):
            self._silent += silent()
        # Some report `error` until they have warmed up. The first Runner of the run shows whether this one does.
        if self._recovers is not False:
            was_ill = any(map(session.is_ill, expected))
            is_well = session.listen(self.limits.ping, lambda: not any(map(session.is_ill, expected)))
            if self._recovers is None or not is_well:
                self._recovers = was_ill and is_well
        return silent()

    def serving(self) -> Session:
        """The shared Runner, once a Host would begin to send it work."""
        session = self.shared()
        self.await_health(session)
        return session

    def declared(self, contract: str) -> list[Contribution]:
        if not (contributions := self.manifest.serving(contract)):
            skip(f"the manifest declares no {_CONTRACT_NAMES[contract]}")
        return contributions

    def first_answer(self, work: Work) -> Response:
        """The answer to the plainest request. Skips the test if a Host would send this contribution nothing."""

        def ask() -> Response:
            session = self.serving()
            if session.is_ill(work.contribution):
                detail = session.health_of(work.contribution).get("detail")
                skip(f"{work.name} reports health `error` ({detail}): see {PREFIX}-config and {PREFIX}-secret")
            return self.patiently(session, work)

        return self.once(("work", work.name), ask)

    def some_answer(self, work: Work) -> Response:
        """`first_answer`, for a check that is not the one to blame if none comes."""
        try:
            return self.first_answer(work)
        except RunnerFailure:
            skip(f"{work.name} does not answer a plain request: see {work.first_requirement}")

    def patiently(self, session: Session, work: Work) -> Response:
        """Make a short request. A source may miss its deadline on a busy machine, so it gets three tries."""
        for _ in range(3):
            response = session.wait(work.begin(session))
            if work.is_steady or response.code not in (ErrorCode.DEADLINE_EXCEEDED, ErrorCode.CANCELLED):
                break
        return response

    def working(self, contract: str) -> list[Work]:
        """The contributions of this contract that serve a plain request. Skips the test if there is none."""
        self.declared(contract)
        trials = [(work, self._obstacle(work)) for work in works_of(self.manifest, contract)]
        return [work for work, obstacle in trials if obstacle is None] or skip(str(trials[0][1]))

    def any_work(self) -> list[Work]:
        """One working contribution of each contract that has requests; perhaps none."""
        firsts: dict[str, Work] = {}
        for work in works_of(self.manifest):
            if work.contract not in firsts and self._obstacle(work) is None:
                firsts[work.contract] = work
        return list(firsts.values())

    def allows_long(self, work: Work) -> bool:
        return self.target.long_calls or not is_remote(work.contribution)

    def once(self, key: object, experiment: Callable[[], Result]) -> Result:
        """Run `experiment` for the first test that asks. Later ones get its result or failure, and its exchanges."""
        if key not in self._memo:
            try:
                self._memo[key] = (experiment(), None, [])
            except AssertionError as failure:
                self._memo[key] = (None, failure, self._exchanges())
                raise
        result, earlier_failure, exchanges = self._memo[key]
        if earlier_failure is not None:
            self.show(exchanges)
            raise earlier_failure
        return result  # type: ignore[no-any-return]

    def show(self, exchanges: list[Exchange]) -> None:
        """Show these with a failure, in place of what the test has exchanged so far."""
        self._in_use.clear()
        self._shown = exchanges

    def assert_no_breach(self, requirement: str) -> None:
        if finding := self.findings.of(requirement):
            self.show(finding.exchanges)
            again = f"\nThe rule was broken {finding.count:,} times in this run." if finding.count > 1 else ""
            raise AssertionError(finding.message + again)

    def replay(self, check: Callable[[Bench], None]) -> None:
        """Make the exchanges of a check that has not run in this process. Its own verdict is of no interest."""
        if check not in self.checks_run:
            self.checks_run.add(check)
            body = getattr(check, "__wrapped__", check)
            with suppress(AssertionError, pytest.skip.Exception):
                self.once(body, lambda: body(self))
            self._tidy()

    def stop_own(self) -> None:
        for session in list(self._own):
            self._retire(session)

    def stop_all(self) -> None:
        self.stop_own()
        if self._shared is not None:
            self._retire(self._shared)

    def _exchanges(self) -> list[Exchange]:
        exchanges = list(self._shown)
        for number, (session, since) in enumerate(self._in_use.items()):
            exchanges += [Exchange("Another process")] if number else []
            exchanges += session.exchanges(since)
        return exchanges

    def _obstacle(self, work: Work) -> str | None:
        try:
            response = self.some_answer(work)
        except pytest.skip.Exception as reason:
            if self._cannot_start:
                raise
            return str(reason)
        if response.code == ErrorCode.CONTRIBUTION_ERROR:
            return f"{work.name} fails with {outcome(response)}: see {PREFIX}-config and {PREFIX}-secret"
        return None if response.ok else f"{work.name} refuses a plain request: see {work.first_requirement}"

    def _retire(self, session: Session) -> None:
        session.stop()
        self._seconds_hung += session.seconds_hung
        for requirement, message in self.installation.package_breaches():
            if not self.findings.of(requirement):
                self.findings.add(requirement, message, list)
        if session is self._shared:
            self._shared = None
        else:
            self._own.remove(session)

    def _tidy(self) -> None:
        self._in_use.clear()
        self._shown = ()
        self.stop_own()
        if (shared := self._shared) is None:
            return
        if shared.audit.provoking:
            # It may be on its way out, which the next test must not be blamed for.
            ping = shared.request("$/ping", {})
            shared.await_answer(ping, self.limits.moment)
        shared.audit.provoking = False
        altered = shared.values or shared.grants != self.manifest.capabilities
        if shared.open_calls or shared.seconds_hung or altered:
            self._retire(shared)
