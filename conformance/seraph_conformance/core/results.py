"""The report of a run. These models are the source of the published `kit/conformance-report` schema."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

from seraph_conformance.core.outcomes import Outcome
from seraph_conformance.core.requirements import Level

OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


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


class Report(_Result):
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
        if any(binds(each.level, self.strict) and each.outcome in BROKEN for each in self.requirements):
            return f"Not conformant{', but within the baseline' if self.ok else ''}: {extent}"
        return f"No verdict: {extent}"


BROKEN: tuple[Outcome, ...] = ("failed", "known-failure")


def binds(level: Level, strict: bool) -> bool:
    """Whether a failure at this level counts against the target."""
    return strict or level == "MUST"


def count(requirements: Iterable[RequirementResult]) -> dict[Outcome, int]:
    found = Counter(requirement.outcome for requirement in requirements)
    return {outcome: found[outcome] for outcome in OUTCOMES}
