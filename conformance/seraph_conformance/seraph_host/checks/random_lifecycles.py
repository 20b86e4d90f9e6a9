"""Random sequences of lifecycle requests, judged against a model. Hypothesis shrinks a failure to the shortest."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis.errors import Flaky
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test
from hypothesis.strategies import sampled_from

from seraph_conformance.core import Evidence, Exchange, Group, HarnessError
from seraph_conformance.seraph_host.checks import OBSERVED
from seraph_conformance.seraph_host.checks.common import expect
from seraph_conformance.seraph_host.checks.features import catalog
from seraph_conformance.seraph_host.checks.features.feature import relies_on
from seraph_conformance.seraph_host.client import HostClient
from seraph_conformance.seraph_host.reply import Reply
from seraph_conformance.seraph_host.sample_packages import PackageBuilder, SamplePackage
from seraph_conformance.seraph_host.target import SeraphTarget
from seraph_conformance.seraph_host.transcript import exchanges

robustness = Group("robustness")

RISKS = ("low", "high")
CHANGES = ("disable", "configure", "enable", "update", "remove")
MODELLED = (
    catalog.listing,
    catalog.runtime_lists,
    catalog.approve,
    catalog.disable,
    catalog.configure,
    catalog.enable,
    catalog.update,
    catalog.remove,
)
SEQUENCES, STEPS = 12, 12
# On a slow host the search stops after this long, once it has checked STEPS steps. Shrinking may take longer.
SEARCH_SECONDS, SHRINK_SECONDS = 20, 120


class LifecycleStep(NamedTuple):
    action: str
    risk: str

    def __str__(self) -> str:
        return f"{self.action} the {self.risk}-risk package"


Steps = tuple[LifecycleStep, ...]


@dataclass(frozen=True)
class PackageState:
    """What a host should say of an installed package."""

    version: str | None
    enabled: bool | None
    config: dict[str, Any]


class ModelRun:
    """Takes steps on the host and in the model. Any step may come at any time, for an absent package too."""

    def __init__(self, host: HostClient, packages: PackageBuilder) -> None:
        self.host = host
        self.steps: list[LifecycleStep] = []
        self._packages = {"low": packages.low_risk(), "high": packages.high_risk()}
        self._model: dict[str, PackageState] = {}

    def take(self, step: LifecycleStep) -> None:
        self.steps.append(step)
        action, risk = step
        before, config = self._model.get(risk), {"step": len(self.steps)}
        if action == "update":
            self._packages[risk] = self._packages[risk].copy(version=f"{len(self.steps) + 1}.0.0")
        reply = self._send(action, self._packages[risk], config)
        if (action == "install") != (before is None):
            reply.expect_refusal("for a package that is installed" if before else "for one that is not installed")
            return
        if action in ("install", "update") or (action == "enable" and before and not before.enabled):
            judge = reply.expect_pause if risk == "high" else reply.expect_success
            judge(f"for a {risk}-risk package")
        result, version = reply.result(), self._packages[risk].manifest["version"]
        if before is None:
            self._model[risk] = PackageState(version, result.enabled, {})
        elif action == "remove":
            del self._model[risk]
        elif action == "update":
            self._model[risk] = replace(before, version=version)
        elif action == "configure":
            self._model[risk] = replace(before, config=config)
        else:
            self._model[risk] = replace(before, enabled=action == "enable")

    def compare(self) -> None:
        listed = {each.id: PackageState(each.version, each.enabled, each.config) for each in self.host.extensions()}
        skills = {skill.extension_id: skill.enabled for skill in self.host.skills()}
        for risk, package in self._packages.items():
            expected = self._model.get(risk)
            expect(listed.get(package.id), expected, f"the {risk}-risk package")
            expect(skills.get(package.id), expected and expected.enabled, f"`enabled` of its skill ({risk} risk)")

    def _send(self, action: str, package: SamplePackage, config: dict[str, Any]) -> Reply[Any]:
        if action == "configure":
            return self.host.configure(package, config)
        send: Callable[[SamplePackage], Reply[Any]] = getattr(self.host, action)
        return send(package)


@dataclass(frozen=True)
class SequenceFailure:
    steps: Steps
    message: str
    exchanges: list[Exchange]


class StopSearch(BaseException):
    """Ends the search. Hypothesis would take an ordinary exception for one more failure to shrink."""


@dataclass
class SequenceSearch:
    """Remembers every sequence that has been tried: shrinking asks about many, and requests are slow."""

    target: SeraphTarget
    packages: PackageBuilder
    started: float = field(default_factory=time.perf_counter)
    sound: set[Steps] = field(default_factory=set)
    failures: dict[Steps, SequenceFailure] = field(default_factory=dict)
    error: HarnessError | None = None

    @property
    def shortest(self) -> SequenceFailure | None:
        return self.failures[min(self.failures, key=len)] if self.failures else None

    def is_worth_trying(self, steps: Steps) -> bool:
        return steps not in self.sound and all(len(steps) < len(failing) for failing in self.failures)

    def stop_if_late(self) -> None:
        limit = SHRINK_SECONDS if self.failures else SEARCH_SECONDS
        if time.perf_counter() - self.started > limit and (self.failures or len(self.sound) >= STEPS):
            raise StopSearch


class LifecycleMachine(RuleBasedStateMachine):
    """Builds one sequence, a step at a time, and tries on the host what the search does not know yet."""

    def __init__(self, search: SequenceSearch) -> None:
        super().__init__()
        self._search, self._exit = search, ExitStack()
        self._steps: Steps = ()
        self._installed: set[str] = set()
        self._run: ModelRun | None = None

    def teardown(self) -> None:
        self._exit.close()

    @rule(change=sampled_from(CHANGES), risk=sampled_from(RISKS), misplaced=sampled_from([False] * 5 + [True]))
    def take_step(self, change: str, risk: str, misplaced: bool) -> None:
        """Mostly install what is absent and change what is installed, so that most steps have an effect."""
        step = LifecycleStep(change if (risk in self._installed) != misplaced else "install", risk)
        if self._steps[-2:] == (step, step):
            return
        self._steps += (step,)
        if step.action == "install":
            self._installed.add(risk)
        elif step.action == "remove":
            self._installed.discard(risk)
        if self._search.is_worth_trying(self._steps):
            self._search.stop_if_late()
            try:
                self._try_on_host()
            except HarnessError as error:
                self._search.error = error
                raise StopSearch from None
        if self._steps in self._search.failures:
            raise AssertionError(self._search.failures[self._steps].message)

    def _try_on_host(self) -> None:
        """The host is not touched until a sequence goes beyond what is known. Then it catches up."""
        if self._run is None:
            self._run = ModelRun(self._exit.enter_context(self._search.target.client()), self._search.packages)
        try:
            for step in self._steps[len(self._run.steps) :]:
                self._run.take(step)
            self._run.compare()
        except AssertionError as error:
            self._search.failures[self._steps] = SequenceFailure(
                self._steps, str(error), list(exchanges(self._run.host))
            )
        else:
            self._search.sound.add(self._steps)


@robustness.should("MODEL-01", "Any sequence of lifecycle requests leaves the state that it should.", basis=OBSERVED)
@relies_on(*MODELLED)
@pytest.mark.usefixtures("seraph_host")
def test_random_lifecycles(request: pytest.FixtureRequest, seraph_packages: PackageBuilder, evidence: Evidence) -> None:
    search = SequenceSearch(request.getfixturevalue("_seraph_target"), seraph_packages)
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
    with suppress(StopSearch, AssertionError, Flaky):  # each is on record in the search
        run_state_machine_as_test(lambda: LifecycleMachine(search), settings=bounds)  # type: ignore[arg-type]
    if failure := search.shortest:
        evidence.add_source(lambda: failure.exchanges)
        steps = "\n".join(f"{number}. {step}" for number, step in enumerate(failure.steps, 1))
        raise AssertionError(f"{failure.message}\nThe shortest sequence found that shows it:\n{steps}")
    if search.error:
        raise search.error
