"""The results of checks and the report, whose models make the schema `kit/conformance-report`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, computed_field

from seraph_conformance.core.outcomes import Outcome
from seraph_conformance.core.requirements import Level
from seraph_validator.core.wording import counted

OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
UNMET: tuple[Outcome, ...] = ("failed", "known-failure")
CHECKED: tuple[Outcome, ...] = ("passed", *UNMET)
GroupVerdict = Literal["conformant", "not-conformant", "should-failed", "incomplete", "not-checked", "not-claimed"]
Stop = Literal["interrupted", "failure-limit"]

_ADDED_KEYS = ("claimed", "partly_run", "stopped", "failures", "verdict", "complete", "gaps", "groups")


def _allow_older_reports(schema: dict[str, Any]) -> None:
    schema["required"] = [key for key in schema["required"] if key not in _ADDED_KEYS]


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

    model_config = ConfigDict(json_schema_extra=_allow_older_reports)

    id: str = Field(description="The requirement's id, such as APPR-07.")
    level: Level = Field(description="A failed MUST fails the run; a failed SHOULD fails only a strict run.")
    outcome: Outcome = Field(description="`error` means that the kit or the connection failed, not the requirement.")
    reason: str = Field(description="Why it did not pass, or what would enable it. For a pass, any cases left out.")
    suite: str = Field(description="The name of its suite.")
    group: str = Field(description="Its group within the suite.")
    text: str = Field(description="What is required.")
    basis: str = Field(description="Where the requirement comes from.")
    checks: tuple[CheckResult, ...] = Field(description="Its tests that were run.")
    claimed: bool = Field(default=True, description="False if `--conformance-groups` left it out. It is then skipped.")
    partly_run: bool = Field(default=False, description="Whether some of its tests were run, and others were not.")

    @property
    def gap(self) -> str | None:
        """Why it was not checked in full, if it could have been."""
        if not self.claimed:
            return "not claimed"
        outcomes = {check.outcome for check in self.checks}
        if self.outcome == "error" or "error" in outcomes:
            return "ended in an error"
        if self.partly_run:
            return "partly run"
        if self.outcome == "skipped":
            return "skipped" if self.checks else "not run"
        return "partly skipped" if "skipped" in outcomes else None


class GroupResult(_Result):
    """The verdict on one group of requirements."""

    suite: str = Field(description="The name of its suite.")
    name: str = Field(description="As in each requirement's `group`.")
    verdict: GroupVerdict = Field(
        description="`conformant` needs all of it checked and met. `incomplete` means that what was checked was met."
    )


class SuiteResult(_Result):
    """A suite that had a target."""

    name: str = Field(description="The suite's name, as in node ids.")
    title: str = Field(description="The suite's name for people.")
    target: str = Field(description="What was under test.")


class ConformanceReport(_Result):
    """What `--conformance-report=FILE.json` writes: every requirement of every suite that had a target."""

    model_config = ConfigDict(title="seraph-kit conformance report", json_schema_extra=_allow_older_reports)

    schema_version: Literal[1] = Field(
        default=1, description="The version of this format. New keys may appear within it."
    )
    conformant: bool = Field(
        description="True if the run was finished, claimed every group, checked something and had no error, and no "
        "MUST failed (in a strict run, no SHOULD either). A known failure still counts. It says nothing of what was "
        "not checked: see `complete`."
    )
    ok: bool = Field(description="True if `problems` is empty. Unlike `conformant`, it allows for the baseline.")
    strict: bool = Field(description="Whether a failed SHOULD fails the run.")
    stopped: Stop | None = Field(
        default=None, description="What ended the run early: a signal or a crash, or `-x` or `--maxfail`."
    )
    kit_version: str = Field(description="The version of seraph-kit.")
    started: str = Field(description="When the run began, in UTC, as ISO 8601.")
    seconds: float = Field(description="How long the run took.")
    problems: tuple[str, ...] = Field(description="The reasons why the run fails.")
    notes: tuple[str, ...] = Field(description="Things worth knowing that do not fail the run.")
    counts: dict[Outcome, int] = Field(description="The number of requirements with each outcome.")
    suites: tuple[SuiteResult, ...] = Field(description="The suites that had a target.")
    requirements: tuple[RequirementResult, ...] = Field(description="Every requirement of those suites.")

    def by_group(self, suite: SuiteResult) -> dict[str, list[RequirementResult]]:
        """The requirements of one suite, by group."""
        groups: dict[str, list[RequirementResult]] = {}
        for requirement in self.requirements:
            if requirement.suite == suite.name:
                groups.setdefault(requirement.group, []).append(requirement)
        return groups

    @computed_field(description="The verdict on each group.")  # type: ignore[prop-decorator]
    @property
    def groups(self) -> tuple[GroupResult, ...]:
        return tuple(
            GroupResult(suite=suite.name, name=name, verdict=group_verdict(members, self.strict))
            for suite in self.suites
            for name, members in self.by_group(suite).items()
        )

    @computed_field(description="How many requirements of each level failed, known failures too.")  # type: ignore[prop-decorator]
    @property
    def failures(self) -> dict[Level, int]:
        return {level: sum(each.level == level for each in self.unmet) for level in get_args(Level)}

    @computed_field(description="What keeps the run from being complete.")  # type: ignore[prop-decorator]
    @property
    def gaps(self) -> tuple[str, ...]:
        numbers = Counter(each.gap for each in self.requirements if each.gap)
        gaps = [f"{counted(number, 'requirement')} {gap}" for gap, number in numbers.most_common()]
        if self.stopped == "interrupted":
            gaps.insert(0, "it was interrupted")
        elif self.stopped and gaps:
            gaps.insert(0, "it stopped at a failure")
        if not (gaps or self.checked):
            gaps.append("nothing was checked")
        return tuple(gaps)

    @computed_field(description="True if every test of every testable requirement passed or failed.")  # type: ignore[prop-decorator]
    @property
    def complete(self) -> bool:
        return not self.gaps

    @computed_field(description="The result in a sentence, for people.")  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> str:
        """It never lets a partial run read as a whole one."""
        extent = f"{self.checked} of {len(self.requirements)} requirements checked"
        so_far = " as far as checked" if any(each.claimed and each.gap for each in self.requirements) else ""
        if self.is_broken:
            return f"Not conformant{', but within the baseline' if self.ok else ''}: {extent}"
        if self.conformant:
            return f"Conformant{so_far}: {extent}"
        if self.is_partial_claim and self.ok and self.checked:
            claimed = sum(group.verdict != "not-claimed" for group in self.groups)
            return f"Partial claim met{so_far}: {claimed} of {len(self.groups)} groups claimed, {extent}"
        return f"No verdict: {extent}"

    @property
    def headline(self) -> str:
        """The number of failures, with which every report begins."""
        text = counted(len(self.unmet), "failure") if self.checked else "Nothing checked"
        if levels := [f"{number} {level}" for level, number in self.failures.items() if number]:
            text += f": {', '.join(levels)}"
        counts = count(self.requirements)
        if counts["known-failure"]:
            text += f" ({counts['known-failure']} in the baseline)"
        if counts["error"]:
            text += f"; {counted(counts['error'], 'error')}"
        return text

    @property
    def completeness(self) -> str:
        return "The run was complete" if self.complete else f"The run was not complete: {', '.join(self.gaps)}"

    @property
    def checked(self) -> int:
        return sum(each.outcome in CHECKED for each in self.requirements)

    @property
    def unmet(self) -> list[RequirementResult]:
        """The failures, with the MUSTs first."""
        return sorted((each for each in self.requirements if each.outcome in UNMET), key=lambda each: each.level)

    @property
    def is_broken(self) -> bool:
        return any(fails_the_run(each.level, self.strict) for each in self.unmet)

    @property
    def is_partial_claim(self) -> bool:
        return not all(each.claimed for each in self.requirements)

    @property
    def is_full_pass(self) -> bool:
        """The only result that is shown in green."""
        return self.conformant and self.ok and self.complete and not self.unmet


def group_verdict(members: Sequence[RequirementResult], strict: bool) -> GroupVerdict:
    if not any(each.claimed for each in members):
        return "not-claimed"
    if any(each.outcome in UNMET and fails_the_run(each.level, strict) for each in members):
        return "not-conformant"
    if any(each.outcome in UNMET for each in members):
        return "should-failed"
    if not any(each.outcome in CHECKED for each in members):
        return "not-checked"
    return "incomplete" if any(each.gap for each in members) else "conformant"


def fails_the_run(level: Level, strict: bool) -> bool:
    """Whether a failure at this level counts against the target."""
    return strict or level == "MUST"


def count(requirements: Iterable[RequirementResult]) -> dict[Outcome, int]:
    found = Counter(requirement.outcome for requirement in requirements)
    return {outcome: found[outcome] for outcome in OUTCOMES}
