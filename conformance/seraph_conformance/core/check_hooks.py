"""Collects the suites' checks as pytest tests, and turns each into a result. Under xdist this runs in the workers."""

from __future__ import annotations

import inspect
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

from seraph_conformance.core import failure
from seraph_conformance.core.evidence import evidence_of, presentable
from seraph_conformance.core.outcomes import TargetUnavailable, skip, untestable
from seraph_conformance.core.requirements import MARKER, Group, Requirement, Suite, groups_in, requirement_of
from seraph_conformance.core.results import CheckResult, fails_the_run
from seraph_conformance.core.selection import Claim, Labels
from seraph_conformance.core.tally import PhaseResult


class SuiteNode(pytest.Collector):
    """Gives a suite's tests ids that do not depend on where the kit is installed."""

    suite: Suite

    @classmethod
    def of(cls, session: pytest.Session, suite: Suite) -> SuiteNode:
        node = cls.from_parent(session, name=suite.name, nodeid=f"conformance/{suite.name}")
        node.suite = suite
        node.add_marker(MARKER)
        return node

    def collect(self) -> Iterator[pytest.Module]:
        placed: set[str] = set()
        for name in self.suite.checks:
            module = import_module(name)
            path = Path(inspect.getfile(module))
            node = CheckModule.from_parent(self, path=path, nodeid=f"{self.nodeid}/{path.name}")
            node.obj = _with_ids_in_names(module, placed)
            yield node


class CheckModule(pytest.Module):
    """Finds tests by their requirement, whatever the user's `python_functions` and `python_classes` say."""

    def istestfunction(self, obj: object, name: str) -> bool:
        return requirement_of(obj) is not None

    def istestclass(self, obj: object, name: str) -> bool:
        return False


def _with_ids_in_names(module: ModuleType, placed: set[str]) -> ModuleType:
    """A copy of the module in which `test_x` is `test_APPR-07_x`, and each untestable requirement has a test."""
    copy = ModuleType(module.__name__)
    for name, value in vars(module).items():
        requirement = requirement_of(value)
        setattr(copy, f"test_{requirement.id}_{name.removeprefix('test_')}" if requirement else name, value)
    for group in groups_in(module):
        for requirement in group.requirements.values():
            if requirement.untestable and requirement.id not in placed:
                placed.add(requirement.id)
                setattr(copy, f"test_{requirement.id}_untestable", _untestable_test(group, requirement))
    return copy


def _untestable_test(group: Group, requirement: Requirement) -> Callable[[], None]:
    @group.also(requirement.id)
    def test() -> None:
        untestable(requirement.untestable or "")

    return test


def suite_and_requirement(item: pytest.Item) -> tuple[Suite, Requirement] | None:
    """What an item checks. None for the user's own tests."""
    node = item.getparent(SuiteNode)
    requirement = requirement_of(getattr(item, "obj", None))
    return (node.suite, requirement) if node and requirement else None


class CheckHooks:
    def __init__(self, suites: Sequence[Suite], known_failures: Mapping[str, str], strict: bool, claim: Claim) -> None:
        self._suites = suites
        self._known_failures = known_failures
        self._strict = strict
        self._claim = claim
        self._labels = Labels()
        self._tests: Counter[str] = Counter()
        self._unavailable: dict[Suite, str] = {}

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session):
            # First, because `--lf` skips every later file that it cannot find below the root directory.
            report.result[:0] = [SuiteNode.of(collector, suite) for suite in self._suites]
        return report

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if checked := suite_and_requirement(item):
            self._tests[checked[1].id] += 1
            self._labels.add(item, checked[1])

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        self._labels.narrow(config)
        if left_out := {item for item in items if not self._is_wanted(item)}:
            config.hook.pytest_deselected(items=[item for item in items if item in left_out])
            items[:] = [item for item in items if item not in left_out]

    def _is_wanted(self, item: pytest.Item) -> bool:
        if not (checked := suite_and_requirement(item)):
            return True
        suite, requirement = checked
        return suite.applies(item.config, requirement) and self._claim.covers(requirement)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if not (checked := suite_and_requirement(item)) or checked[1].untestable:
            return
        suite, requirement = checked
        if suite in self._unavailable:
            skip(f"the target is unavailable: see {self._unavailable[suite]}")
        if unmet := [need for need in requirement.needs if not suite.is_met(item.config, need)]:
            skip("; ".join(f"needs {need.name}: {need.how}" for need in unmet))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if checked := suite_and_requirement(item):
            self._record_result(item, call, report, *checked)
        elif report.failed and (exchanges := failure.shown_exchanges(item)):
            report.sections.append(("Exchanges", failure.transcript(exchanges)))
        return report

    def _record_result(
        self,
        item: pytest.Item,
        call: pytest.CallInfo[None],
        report: pytest.TestReport,
        suite: Suite,
        requirement: Requirement,
    ) -> None:
        result = failure.result_of(item, call)
        unavailable = call.excinfo is not None and call.excinfo.errisinstance(TargetUnavailable)
        if unavailable:
            self._unavailable.setdefault(suite, requirement.id)
            report.longrepr = f"{suite.title}: the target is unavailable.\n" + failure.quoted(result.detail, "  | ")
            if result.exchanges:
                report.longrepr += "\n" + failure.transcript(result.exchanges)
        elif result.outcome != "passed":
            self._rewrite_report(report, requirement, result)
        report.sections = [(title, presentable(item.config, text, 20_000)) for title, text in report.sections]
        notes = tuple(" ".join(presentable(item.config, note).split()) for note in evidence_of(item).notes)
        tests = self._tests[requirement.id]
        PhaseResult(requirement=requirement.id, tests=tests, result=result, notes=notes).attach_to(report)

    def _rewrite_report(self, report: pytest.TestReport, requirement: Requirement, result: CheckResult) -> None:
        if result.outcome in ("skipped", "untestable"):
            if isinstance(report.longrepr, tuple):
                report.longrepr = (
                    report.nodeid.partition("::")[0],
                    1,
                    f"{requirement.id} {result.outcome}: {result.reason}",
                )
            return
        report.longrepr = failure.describe(requirement, result)
        if result.outcome == "error":
            return
        if requirement.id in self._known_failures:
            report.outcome, report.wasxfail = "skipped", f"known failure: {self._known_failures[requirement.id]}"
        elif not fails_the_run(requirement.level, self._strict):
            report.outcome, report.wasxfail = "skipped", f"SHOULD not met: {result.reason}"
