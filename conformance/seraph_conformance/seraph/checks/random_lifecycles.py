"""Random sequences of lifecycle requests, judged against a model. Hypothesis shrinks a failure to the shortest."""

from __future__ import annotations

import copy
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import pytest
from hypothesis import HealthCheck, Phase, Verbosity, settings, strategies
from hypothesis.errors import Flaky
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from seraph_conformance.core import Evidence, Group, HarnessError
from seraph_conformance.seraph.checks.common import OBSERVED, expect
from seraph_conformance.seraph.client import Host
from seraph_conformance.seraph.packages import Package, PackageBuilder
from seraph_conformance.seraph.reply import Reply
from seraph_conformance.seraph.target import Target
from seraph_conformance.seraph.transcript import exchanges

robustness = Group("robustness")

SEQUENCES, STEPS = 12, 12
# On a slow host the search stops after this long, once it has checked STEPS steps. Shrinking may take longer.
SEARCH_SECONDS, SHRINK_SECONDS = 20, 120
RISKS = strategies.sampled_from(["low", "high"])
ACTIONS = strategies.sampled_from(["disable", "enable", "configure", "update", "remove"])


@dataclass(frozen=True)
class Installed:
    """What the model expects the host to say of a package."""

    version: str | None
    enabled: bool | None
    config: dict[str, Any]


@dataclass(frozen=True)
class Failure:
    steps: list[str]
    message: str
    host: Host


class Stop(BaseException):
    """Ends the search. Hypothesis would take an ordinary exception for one more failure to shrink."""


@dataclass
class Search:
    target: Target
    packages: PackageBuilder
    started: float = field(default_factory=time.monotonic)
    shortest: Failure | None = None
    error: HarnessError | None = None
    steps_checked: int = 0

    def stop_if_late(self) -> None:
        limit = SHRINK_SECONDS if self.shortest else SEARCH_SECONDS
        if time.monotonic() - self.started > limit and (self.shortest or self.steps_checked >= STEPS):
            raise Stop

    def note(self, failure: Failure) -> None:
        if self.shortest is None or len(failure.steps) < len(self.shortest.steps):
            self.shortest = failure


class Lifecycles(RuleBasedStateMachine):
    """One low-risk and one high-risk package. Any action may be tried at any time, on an absent package too."""

    def __init__(self, search: Search) -> None:
        super().__init__()
        search.stop_if_late()
        self._search, self._exit = search, ExitStack()
        self._host = self._exit.enter_context(search.target.client())
        self._packages = {"low": search.packages.low_risk(), "high": search.packages.high_risk()}
        self._model: dict[str, Installed] = {}
        self._steps: list[str] = []

    def teardown(self) -> None:
        self._exit.close()

    @rule(risk=RISKS)
    def install(self, risk: str) -> None:
        self._step("install", risk)

    @rule(risk=RISKS, action=ACTIONS)
    def change(self, risk: str, action: str) -> None:
        self._step(action, risk)

    @precondition(lambda self: self._model)
    @rule(choice=strategies.integers(0, 1), action=ACTIONS)
    def change_installed(self, choice: int, action: str) -> None:
        self._step(action, sorted(self._model)[choice % len(self._model)])

    def _step(self, action: str, risk: str) -> None:
        self._search.stop_if_late()
        self._steps.append(f"{action} the {risk}-risk package")
        try:
            self._act(action, risk)
            self._compare()
        except AssertionError as error:
            # The copy leaves out the requests of the clean-up that follows.
            seen = copy.copy(self._host)
            seen.history = list(seen.history)
            self._search.note(Failure(list(self._steps), str(error), seen))
            raise
        except HarnessError as error:
            self._search.error = error
            raise Stop from None
        self._search.steps_checked += 1

    def _act(self, action: str, risk: str) -> None:
        before, config = self._model.get(risk), {"step": len(self._steps)}
        package = self._packages[risk]
        if action == "update":
            package = self._packages[risk] = package.copy(version=f"{len(self._steps) + 1}.0.0")
        reply = self._send(action, package, config)
        if (action == "install") != (before is None):
            reply.expect_refusal("for a package that is installed" if before else "for one that is not installed")
            return
        if action in ("install", "update") or (action == "enable" and before and not before.enabled):
            if risk == "high":
                reply.expect_pause("for a high-risk package")
            else:
                reply.expect_success("for a low-risk package")
        result = reply.result()
        version = package.manifest["version"]
        if before is None:
            self._model[risk] = Installed(version, result.enabled, {})
        elif action == "remove":
            del self._model[risk]
        elif action == "update":
            self._model[risk] = replace(before, version=version)
        elif action == "configure":
            self._model[risk] = replace(before, config=config)
        else:
            self._model[risk] = replace(before, enabled=action == "enable")

    def _send(self, action: str, package: Package, config: dict[str, Any]) -> Reply[Any]:
        if action == "configure":
            return self._host.configure(package, config)
        reply: Reply[Any] = getattr(self._host, action)(package)
        return reply

    def _compare(self) -> None:
        listed = {each.id: Installed(each.version, each.enabled, each.config) for each in self._host.extensions()}
        skills = {skill.extension_id: skill.enabled for skill in self._host.skills()}
        for risk, package in self._packages.items():
            expected = self._model.get(risk)
            expect(listed.get(package.id), expected, f"the {risk}-risk package")
            expect(
                skills.get(package.id), expected and expected.enabled, f"`enabled` of the {risk}-risk package's skill"
            )


@robustness.should("MODEL-01", "Any sequence of lifecycle requests leaves the state that it should.", basis=OBSERVED)
def test_random_lifecycles(request: pytest.FixtureRequest, seraph_packages: PackageBuilder, evidence: Evidence) -> None:
    search = Search(request.getfixturevalue("_seraph_target"), seraph_packages)
    bounds = settings(
        max_examples=SEQUENCES,
        stateful_step_count=STEPS,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    with suppress(Stop, AssertionError, Flaky):  # each is on record in the search
        run_state_machine_as_test(lambda: Lifecycles(search), settings=bounds)  # type: ignore[arg-type]
    if failure := search.shortest:
        evidence.add_source(lambda: exchanges(failure.host))
        steps = "\n".join(f"{number}. {step}" for number, step in enumerate(failure.steps, 1))
        raise AssertionError(f"{failure.message}\nThe shortest sequence found that shows it:\n{steps}")
    if search.error:
        raise search.error
