"""Collects and runs the suites' tests. Under xdist this happens in the workers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Mapping, Sequence

import pytest

from seraph_conformance.core import failure
from seraph_conformance.core.collection import SuiteNode, narrow_keywords, subject_of
from seraph_conformance.core.evidence import presentable
from seraph_conformance.core.outcomes import TargetUnavailable, skip
from seraph_conformance.core.requirements import Requirement
from seraph_conformance.core.results import CheckResult, binds
from seraph_conformance.core.suite import Suite
from seraph_conformance.core.tally import Record


class Checking:
    def __init__(self, suites: Sequence[Suite], known_failures: Mapping[str, str], strict: bool) -> None:
        self._suites = suites
        self._known_failures = known_failures
        self._strict = strict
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
        if subject := subject_of(item):
            self._tests[subject[1].id] += 1

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, config: pytest.Config) -> None:
        prefixes = (id.partition("-")[0] for id in self._tests)
        config.option.keyword = narrow_keywords(config.option.keyword, prefixes)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if not (subject := subject_of(item)) or subject[1].untestable:
            return
        suite, requirement = subject
        if suite in self._unavailable:
            skip(f"the target is unavailable: see {self._unavailable[suite]}")
        if unmet := [need for need in requirement.needs if not suite.is_met(item.config, need)]:
            skip("; ".join(f"needs {need.name}: {need.how}" for need in unmet))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if subject := subject_of(item):
            self._judge(item, call, report, *subject)
        elif report.failed and (exchanges := failure.shown_exchanges(item)):
            report.sections.append(("Exchanges", failure.transcript(exchanges)))
        return report

    def _judge(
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
            self._present(report, requirement, result)
        report.sections = [(title, presentable(item.config, text, 20_000)) for title, text in report.sections]
        Record(requirement=requirement.id, tests=self._tests[requirement.id], result=result).attach_to(report)

    def _present(self, report: pytest.TestReport, requirement: Requirement, result: CheckResult) -> None:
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
        elif not binds(requirement.level, self._strict):
            report.outcome, report.wasxfail = "skipped", f"SHOULD not met: {result.reason}"
