"""Adds up the phases of tests, which may come from several workers, into the result of each requirement."""

from collections.abc import Sequence

import pytest
from pydantic import BaseModel

from seraph_conformance.core.outcomes import Outcome
from seraph_conformance.core.requirements import Requirement, Suite
from seraph_conformance.core.results import CheckResult, RequirementResult

NOT_RUN = "not selected, or the run stopped before it"
_ATTRIBUTE = "conformance_record"
_WORST_FIRST: tuple[Outcome, ...] = ("failed", "error", "skipped", "untestable", "passed")


class PhaseResult(BaseModel):
    """One phase of one test. It rides on pytest's report as plain data, so that it survives the trip from a worker."""

    requirement: str
    tests: int
    """How many tests the requirement has, selected or not."""
    result: CheckResult
    notes: tuple[str, ...] = ()

    def attach_to(self, report: pytest.TestReport) -> None:
        setattr(report, _ATTRIBUTE, self.model_dump(mode="json"))

    @classmethod
    def on(cls, report: pytest.TestReport) -> "PhaseResult | None":
        data = getattr(report, _ATTRIBUTE, None)
        return None if data is None else cls.model_validate(data)


class Tally:
    """Adds up the results of tests into the result of each requirement."""

    def __init__(self) -> None:
        self._checks: dict[str, dict[str, CheckResult]] = {}
        self._tests: dict[str, int] = {}

    def add(self, record: PhaseResult, phase: str | None) -> None:
        """Keep the worst phase of each test. A set-up that passed says nothing yet."""
        checks = self._checks.setdefault(record.requirement, {})
        self._tests[record.requirement] = record.tests
        result, earlier = record.result, checks.get(record.result.node_id)
        if phase == "setup" or earlier is None:
            unfinished = {"outcome": "skipped", "reason": "the run was stopped during this test"}
            checks[result.node_id] = result.model_copy(update=unfinished) if result.outcome == "passed" else result
            return
        worst = result if phase == "call" else min(earlier, result, key=_rank)
        checks[result.node_id] = worst.model_copy(update={"seconds": round(earlier.seconds + result.seconds, 3)})

    @property
    def checks(self) -> list[CheckResult]:
        return [check for checks in self._checks.values() for check in checks.values()]

    def result(
        self, suite: Suite, requirement: Requirement, known_failure: str | None, claimed: bool
    ) -> RequirementResult:
        checks = sorted(self._checks.get(requirement.id, {}).values(), key=lambda check: check.node_id)
        outcome: Outcome
        if not claimed:
            outcome, reason = "skipped", "not claimed"
        elif requirement.untestable:
            outcome, reason = "untestable", requirement.untestable
        else:
            outcome, reason = _combine(checks, self._tests.get(requirement.id, 0))
        if outcome == "failed" and known_failure is not None:
            outcome, reason = "known-failure", known_failure
        return RequirementResult(
            id=requirement.id,
            level=requirement.level,
            outcome=outcome,
            reason=reason,
            suite=suite.name,
            group=requirement.group,
            text=requirement.text,
            basis=requirement.basis,
            checks=tuple(checks),
            claimed=claimed,
            partly_run=len(checks) < self._tests.get(requirement.id, 0),
        )


def _rank(check: CheckResult) -> int:
    return _WORST_FIRST.index(check.outcome)


def _combine(checks: Sequence[CheckResult], tests: int) -> tuple[Outcome, str]:
    if not checks:
        return "skipped", NOT_RUN
    worst = min(checks, key=_rank)
    passed = sum(check.outcome == "passed" for check in checks)
    if worst.outcome in ("failed", "error") or not passed:
        return worst.outcome, worst.reason
    if len(checks) < tests:
        return "skipped", f"only {len(checks)} of its {tests} tests ran"
    if passed < tests:
        return "passed", f"{tests - passed} of its {tests} tests did not apply: {worst.reason}"
    return "passed", ""
