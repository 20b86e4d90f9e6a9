"""Running the saved cases of packages' workflows."""

import difflib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from seraph_validator import dialects
from seraph_validator.commands.dry_run import Runner, load_runner, packages_at
from seraph_validator.commands.dry_run.reports import masked
from seraph_validator.commands.test.case_files import (
    FOLDER,
    case_files,
    folders_with_yaml,
    outcome,
    read_cases,
    to_yaml,
)
from seraph_validator.commands.test.reports import CaseReport, CaseResult, Invalid
from seraph_validator.core import limits
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Files, join
from seraph_validator.core.parsing.text import decode_for_display
from seraph_validator.core.wording import quote
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.dialects.running import DryRun, Problem, RunRequest
from seraph_validator.options import Options, UsageError
from seraph_validator.results import Skipped

__all__ = ["CaseReport", "CaseResult", "run_cases", "run_package_cases"]

_LONGEST_DIFF = 50_000
_ALL_DIFFS = limits.Total(100_000, "characters of differences")


def run_cases(targets: Sequence[str], options: Options) -> CaseReport:
    """Every saved case of every package at or below the targets. A file that cannot be used is a failed case."""
    found = {target: packages_at(target, options) for target in targets}
    report = run_package_cases((each for locations in found.values() for each in locations), options)
    reason = "it holds no package with workflows: name the folder that has the manifest"
    empty = (Skipped(target, reason) for target, locations in found.items() if not locations)
    return report._replace(skipped=(*empty, *report.skipped))


def run_package_cases(locations: Iterable[PackageLocation], options: Options) -> CaseReport:
    folders = {location.root: location for location in locations if dialects.load(location.dialect).has_workflows}
    found = [each for location in folders.values() for each in _run_package(location, options)]
    results = tuple(each for each in found if isinstance(each, CaseResult))
    skipped = tuple(each for each in found if isinstance(each, Skipped))
    return CaseReport(results, skipped, tuple(each for each in found if isinstance(each, Invalid)))


def _run_package(location: PackageLocation, options: Options) -> Iterator[CaseResult | Skipped | Invalid]:
    with dialects.load(location.dialect).open_files(location) as files:
        try:
            paths, subfolders = case_files(files), folders_with_yaml(files)
        except ReadError as error:
            yield CaseResult(location.root, join(location.root, FOLDER), 1, "", (str(error),))
            return
        for folder in subfolders:
            yield Skipped(join(location.root, folder), f"only the files directly in `{FOLDER}/` are run")
        if paths:
            runner, meter = load_runner(location, options), limits.Meter()
            for path in paths:
                try:
                    yield from _run_file(runner, files, path, meter)
                except ReadError as error:
                    lines = (str(error), f"help: {error.diagnostic.hint}")
                    yield CaseResult(location.root, join(location.root, path), 1, "", lines)
                    break
            if errors := sum(finding.severity == "error" for finding in runner.loaded.report.findings):
                yield Invalid(location.root, errors)


def _run_file(runner: Runner, files: Files, path: str, meter: limits.Meter) -> Iterator[CaseResult | Skipped]:
    """Raises a `ReadError` once the package's cases pass a limit."""
    root, masker = runner.location.root, runner.masker
    try:
        cases = read_cases(files, path, meter)
    except ReadError as error:
        if meter.excess:
            raise ReadError(*meter.excess[:4]) from None
        if runner.workflows or runner.loaded.package is None:
            start, lines = error.diagnostic.place.start, (error.diagnostic.message, f"help: {error.diagnostic.hint}")
            line = decode_for_display(path, files.read(path)).position(start)[0] if start else 1
            yield CaseResult(root, join(root, path), line, "", tuple(map(masker.mask, lines)))
            return
        cases = None
    if cases is None:
        yield Skipped(join(root, path), "it is not a file of workflow cases")
    for case in cases or ():
        try:
            meter.add(limits.CASES, 1, path)
            run = runner.run(RunRequest(runner.choose(case.workflow), case.inputs, case.stubs, case.direct))
            meter.add(limits.RUN_TEXT, files.size(runner.workflows[run.workflow].path) + run.characters, path)
            details = list(_differences(runner, case.expect, run, meter))
        except UsageError as error:
            details = str(error).split("\n")
        yield CaseResult(root, join(root, path), case.line, masker.mask(case.name), tuple(map(masker.mask, details)))


def _differences(runner: Runner, expect: Mapping[str, Any], run: DryRun, meter: limits.Meter) -> Iterator[str]:
    """A diff from what the case expects to what happened, and the reasons for what it did not expect."""
    expected, actual = _comparable(expect, outcome(run))
    # Unlike `==`, this tells 1 from `true`.
    texts = repr(_sorted(expected)), repr(_sorted(actual))
    if texts[0] == texts[1]:
        return
    if (size := sum(map(len, texts))) > min(_LONGEST_DIFF, meter.left(_ALL_DIFFS)):
        yield "the run differs from the case, and there is too much to show: `seraph-kit dry-run` shows the run"
        return
    meter.add(_ALL_DIFFS, size, "")
    old, new = (to_yaml(masked(_sorted(each), runner.masker)).split("\n")[:-1] for each in (expected, actual))
    diff = list(difflib.unified_diff(old, new, "expected", "actual", lineterm=""))
    yield from diff or ["the run differs from the case only in what looks like a credential"]
    problems: list[Problem] = [each for call in run.calls for each in call.problems if each.is_refusal]
    for problem in (*problems, *([run.failure.problem] if run.failure else [])):
        yield f"{runner.place(problem)}: {problem.message}"
    for step in actual.get("skipped", ()):
        yield f"the step {quote(step)} needs approval, and its `continue_on_error` swallows the request"


def _comparable(expect: Mapping[str, Any], happened: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """What a case leaves out is not compared, except trouble: a failure, and refused or skipped steps."""
    expected = {key: value for key, value in expect.items() if value or key not in ("refused", "skipped")}
    actual = {key: value for key, value in happened.items() if key in expect or key not in ("calls", "result")}
    actual = {key: value for key, value in actual.items() if value or key not in ("refused", "skipped")}
    if "failure" in expected and "result" in happened:
        actual["result"] = happened["result"]
    if "failure" in expected and "failure" in actual:
        wanted, failure = expected["failure"], actual["failure"]
        if "message" in wanted and wanted["message"] in failure["message"]:
            failure = failure | {"message": wanted["message"]}
        actual["failure"] = {key: failure.get(key) for key in wanted}
    if "calls" in expected:
        wanted_calls = [*expected["calls"], *actual["calls"][len(expected["calls"]) :]]
        actual["calls"] = [
            {key: call[key] for key in keys} for keys, call in zip(wanted_calls, actual["calls"], strict=False)
        ]
    return expected, actual


def _sorted(value: Any) -> Any:
    """The order of keys does not count. A call's own keys keep the order in which people read them."""
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value, key=lambda key: (key not in ("step", "tool"), key))}
    return [_sorted(item) for item in value] if isinstance(value, list) else value
