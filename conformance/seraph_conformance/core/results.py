"""The results of checks, how they add up, and the report, whose models make the schema `kit/conformance-report`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, get_args

import pytest
from pydantic import BaseModel, ConfigDict, Field

from seraph_conformance.core.outcomes import Outcome
from seraph_conformance.core.requirements import Level, Requirement, Suite

OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
UNMET: tuple[Outcome, ...] = ("failed", "known-failure")
NOT_RUN = "not selected, or the run stopped before it"
_ATTRIBUTE = "conformance_record"
_WORST_FIRST: tuple[Outcome, ...] = ("failed", "error", "skipped", "untestable", "passed")


class _Result(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class ShownExchange(_Result):
    """One step of the conversation with the target, with secrets masked and long texts shortened."""

    title: str = Field(description="What the step was.")
    sent: str = Field(default="", description="What the kit sent.")
    received: str = Field(default="", description="What the target answered.")
    time: float | None = Field(
        default=None, description="Seconds: how long it took, or when it happened in a transcript."
    )


class CheckResult(_Result):
    """One pytest test of a requirement."""

    node_id: str = Field(description="The pytest node id, which is the same on every machine.")
    outcome: Outcome = Field(description="How the test ended, before the baseline is applied.")
    reason: str = Field(default="", description="One line on why it did not pass.")
    detail: str = Field(default="", description="What was expected and what was found, or the kit's traceback.")
    seconds: float = Field(default=0, description="The time taken, with set-up and clean-up.")
    exchanges: tuple[ShownExchange, ...] = Field(default=(), description="What led to a failure or an error.")


class RequirementResult(_Result):
    """One requirement, and what the run found out about it."""

    id: str = Field(description="The requirement's id, such as APPR-07.")
    level: Level = Field(description="A failed MUST fails the run; a failed SHOULD fails only a strict run.")
    outcome: Outcome = Field(description="`error` means that the kit or the connection failed, not the requirement.")
    reason: str = Field(description="Why it did not pass, or what would enable it. For a pass, any cases left out.")
    suite: str = Field(description="The name of its suite.")
    group: str = Field(description="Its group within the suite.")
    text: str = Field(description="What is required.")
    basis: str = Field(description="Where the requirement comes from.")
    checks: tuple[CheckResult, ...] = Field(description="Its tests that were run.")


class SuiteResult(_Result):
    """A suite that had a target."""

    name: str = Field(description="The suite's name, as in node ids.")
    title: str = Field(description="The suite's name for people.")
    target: str = Field(description="What was under test.")


class ConformanceReport(_Result):
    """What `--conformance-report=FILE.json` writes: every requirement of every suite that had a target."""

    model_config = ConfigDict(title="seraph-kit conformance report")

    schema_version: Literal[1] = Field(
        default=1, description="The version of this format. New keys may appear within it."
    )
    conformant: bool = Field(
        description="True if the run was finished, checked something and had no error, and no MUST failed (in a "
        "strict run, no SHOULD either). A known failure still counts. It says nothing of what was not checked."
    )
    ok: bool = Field(description="True if `problems` is empty. Unlike `conformant`, it allows for the baseline.")
    strict: bool = Field(description="Whether a failed SHOULD fails the run.")
    kit_version: str = Field(description="The version of seraph-kit.")
    started: str = Field(description="When the run began, in UTC, as ISO 8601.")
    seconds: float = Field(description="How long the run took.")
    problems: tuple[str, ...] = Field(description="The reasons why the run fails.")
    notes: tuple[str, ...] = Field(description="Things worth knowing that do not fail the run.")
    counts: dict[Outcome, int] = Field(description="The number of requirements with each outcome.")
    suites: tuple[SuiteResult, ...] = Field(description="The suites that had a target.")
    requirements: tuple[RequirementResult, ...] = Field(description="Every requirement of those suites.")

    def groups(self, suite: SuiteResult) -> dict[str, list[RequirementResult]]:
        """The requirements of one suite, by group."""
        groups: dict[str, list[RequirementResult]] = {}
        for requirement in self.requirements:
            if requirement.suite == suite.name:
                groups.setdefault(requirement.group, []).append(requirement)
        return groups

    @property
    def verdict(self) -> str:
        """The result in a sentence, which never lets a partial run read as a whole one."""
        checked = sum(self.counts[outcome] for outcome in ("passed", "failed", "known-failure"))
        extent = f"{checked} of {len(self.requirements)} requirements checked"
        if self.conformant:
            return f"Conformant{' as far as checked' if self.counts['skipped'] else ''}: {extent}"
        if any(fails_the_run(each.level, self.strict) and each.outcome in UNMET for each in self.requirements):
            return f"Not conformant{', but within the baseline' if self.ok else ''}: {extent}"
        return f"No verdict: {extent}"


def fails_the_run(level: Level, strict: bool) -> bool:
    """Whether a failure at this level counts against the target."""
    return strict or level == "MUST"


def count(requirements: Iterable[RequirementResult]) -> dict[Outcome, int]:
    found = Counter(requirement.outcome for requirement in requirements)
    return {outcome: found[outcome] for outcome in OUTCOMES}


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
    def on(cls, report: pytest.TestReport) -> PhaseResult | None:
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

    def result(self, suite: Suite, requirement: Requirement, known_failure: str | None) -> RequirementResult:
        checks = sorted(self._checks.get(requirement.id, {}).values(), key=lambda check: check.node_id)
        if requirement.untestable:
            outcome: Outcome = "untestable"
            reason = requirement.untestable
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
