"""A run with a target: its verdict, its exit status and its files. Under xdist this happens in the controller."""

import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime, timezone
from pathlib import Path

import pytest

from seraph_conformance.core import baseline, reports
from seraph_conformance.core.check_hooks import CheckHooks
from seraph_conformance.core.evidence import presentable
from seraph_conformance.core.options import RunOptions
from seraph_conformance.core.processes import termination_as_interrupt
from seraph_conformance.core.requirements import Suite
from seraph_conformance.core.results import (
    CHECKED,
    UNMET,
    ConformanceReport,
    RequirementResult,
    Stop,
    SuiteResult,
    count,
    fails_the_run,
)
from seraph_conformance.core.selection import Claim, read_claim, slug
from seraph_conformance.core.tally import PhaseResult, Tally
from seraph_validator import __version__
from seraph_validator.core.files.writing import write_atomically

_LISTING_OPTIONS = ("collectonly", "setuponly", "showfixtures", "show_fixtures_per_test", "cacheshow")


def start(config: pytest.Config, targets: Mapping[Suite, str], every_suite: Sequence[Suite]) -> None:
    options = RunOptions.of(config)
    known = baseline.read(options.baseline) if options.baseline else {}
    claim = read_claim(config, targets)
    until_the_end = ExitStack()
    until_the_end.enter_context(termination_as_interrupt())
    config.add_cleanup(until_the_end.close)
    if config.args_source != pytest.Config.ArgsSource.ARGS:
        config.args = []  # Only the paths that the user names run beside the suites.
    config.option.continue_on_collection_errors = True
    config.pluginmanager.register(
        CheckHooks(list(targets), _shown_reasons(config, known), options.strict, claim), "conformance-checking"
    )
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(RunHooks(config, options, targets, every_suite, known, claim), "conformance-run")


def _shown_reasons(config: pytest.Config, reasons: Mapping[str, str]) -> dict[str, str]:
    return {id: " ".join(presentable(config, reason).split()) for id, reason in reasons.items()}


class RunHooks:
    def __init__(
        self,
        config: pytest.Config,
        options: RunOptions,
        targets: Mapping[Suite, str],
        every_suite: Sequence[Suite],
        known_failures: Mapping[str, str],
        claim: Claim,
    ) -> None:
        self._config = config
        self._options = options
        self._targets = targets
        self._every_suite = every_suite
        self._claim = claim
        self._known = _shown_reasons(config, known_failures)
        self._kept_reasons = dict(known_failures)
        if options.new_baseline and options.new_baseline.exists():
            self._kept_reasons |= baseline.read(options.new_baseline)
        self._tally = Tally()
        self._started = time.time()
        self._ran_own_tests = False
        self._run_errors: list[str] = []
        self._measured: list[str] = []
        self._report: ConformanceReport | None = None
        self._written: list[str] = []

    def pytest_report_header(self) -> list[str]:
        return [f"conformance: {suite.title}: {suite.target}" for suite in self._suites()]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if phase := PhaseResult.on(report):
            self._tally.add(phase, report.when)
            self._measured += phase.notes
        elif not report.nodeid.startswith("conformance/"):
            self._ran_own_tests = True
        elif report.failed:
            self._run_errors.append(f"{report.nodeid} ended without a result.")

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if any(self._config.getoption(name, False) for name in _LISTING_OPTIONS):
            return
        if exitstatus == pytest.ExitCode.USAGE_ERROR:
            return
        stopped: Stop | None = "failure-limit" if session.shouldfail else None
        if exitstatus in (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.INTERNAL_ERROR):
            stopped = stopped or "interrupted"
            self._run_errors.append("The run was interrupted.")
        self._report = report = self._build_report(stopped)
        written = [self._write(path, reports.render(report, path.suffix)) for path in self._options.reports]
        if self._options.new_baseline:
            text = baseline.updated(self._kept_reasons, report.requirements)
            written.append(self._write(self._options.new_baseline, text))
        if exitstatus == pytest.ExitCode.OK and not (report.ok and all(written)):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None, None, None]:
        yield
        if self._report:
            reports.print_summary(terminalreporter, self._report, self._written)

    def _suites(self) -> tuple[SuiteResult, ...]:
        return tuple(
            SuiteResult(name=suite.name, title=suite.title, target=presentable(self._config, target))
            for suite, target in self._targets.items()
        )

    def _build_report(self, stopped: Stop | None) -> ConformanceReport:
        strict = self._options.strict
        results = [
            self._tally.result(suite, requirement, self._known.get(requirement.id), self._claim.covers(requirement))
            for suite in self._targets
            for requirement in suite.requirements()
            if suite.applies(self._config, requirement)
        ]
        outcomes = {check.outcome for check in self._tally.checks}
        broken = any(each.outcome in UNMET and fails_the_run(each.level, strict) for each in results)
        checked = any(each.outcome in CHECKED for each in results)
        claims_all = all(each.claimed for each in results)
        problems = (*self._run_errors, *self._problems(results))
        return ConformanceReport(
            conformant=checked and claims_all and not (broken or self._run_errors or "error" in outcomes),
            ok=not problems,
            strict=strict,
            stopped=stopped,
            kit_version=__version__,
            started=datetime.fromtimestamp(self._started, timezone.utc).isoformat(timespec="seconds"),
            seconds=round(time.time() - self._started, 3),
            problems=problems,
            notes=(*dict.fromkeys(self._measured), *self._notes(results)),
            counts=count(results),
            suites=self._suites(),
            requirements=tuple(results),
        )

    def _problems(self, results: Sequence[RequirementResult]) -> Iterator[str]:
        strict = self._options.strict
        if failed := [each.id for each in results if each.outcome == "failed" and fails_the_run(each.level, strict)]:
            yield f"Failed: {', '.join(failed)}."
        if errors := [each.id for each in results if any(check.outcome == "error" for check in each.checks)]:
            yield f"The kit or the connection failed at: {', '.join(errors)}."
        if stale := [each.id for each in results if each.id in self._known and baseline.passed_in_full(each)]:
            yield f"Passing now, so remove from the baseline: {', '.join(stale)}."
        checks = self._tally.checks
        only_own_tests = self._ran_own_tests and not (checks or self._options.reports)
        if not (only_own_tests or any(check.outcome in ("passed", "failed") for check in checks)):
            yield "No requirement was checked."
        elif self._claim.groups:
            tried = {slug(each.group) for each in results if each.checks}
            if unproved := tried - {slug(each.group) for each in results if each.outcome in CHECKED}:
                yield f"Claimed, but nothing in it could be checked: {', '.join(sorted(unproved))}."

    def _notes(self, results: Sequence[RequirementResult]) -> Iterator[str]:
        strict = self._options.strict
        if advised := [
            each.id for each in results if each.outcome == "failed" and not fails_the_run(each.level, strict)
        ]:
            yield f"A failed SHOULD fails the run only with --conformance-strict: {', '.join(advised)}."
        unknown = self._known.keys() - {each.id for each in results}
        if unknown:  # One baseline may serve several suites, so load the others before complaining.
            unknown -= {requirement.id for suite in self._every_suite for requirement in suite.requirements()}
        if unknown:
            yield f"These baseline entries match no requirement: {', '.join(map(ascii, sorted(unknown)))}."

    def _write(self, path: Path, text: str) -> bool:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, text)
        except OSError as error:
            self._written.append(f"Could not write {path}: {error.strerror}")
            return False
        self._written.append(f"Wrote {path}")
        return True
