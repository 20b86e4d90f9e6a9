"""The Action's step: one validation or gate, shown as annotations, a log, a job summary, SARIF and outputs."""

import os
from collections.abc import Iterable
from pathlib import Path

from seraph_validator import settings
from seraph_validator.action import runner
from seraph_validator.action.event import Event
from seraph_validator.cli.parallel_map import ParallelMap
from seraph_validator.commands.gate import GateRequest, reports, run_gate
from seraph_validator.commands.gate.repository import Repository
from seraph_validator.commands.test import CaseReport, run_package_cases
from seraph_validator.core.files.writing import write_atomically
from seraph_validator.core.wording import printable, quote
from seraph_validator.options import UsageError
from seraph_validator.pipeline import check_targets
from seraph_validator.reporters import github, sarif
from seraph_validator.reporters.anchors import anchors, from_repository_root
from seraph_validator.reporters.markdown_text import prose
from seraph_validator.results import Report

_PINNED_PER_LEVEL = 10


def main() -> int:
    step = _Step()
    try:
        status = 0 if step.run() else 1
    except UsageError as error:
        print(github.command("error", str(error), title="seraph-kit"))
        step.summary[:1] = ["## seraph-kit: the step could not finish", f"Error: {prose(printable(str(error)))}"]
        status = 2
    for lines in step.annotations.values():
        print(*lines[: _PINNED_PER_LEVEL - (status == 2)], sep="\n")
    runner.write_summary("\n\n".join(step.summary) + "\n")
    runner.set_outputs(step.outputs | {"ok": "false" if status else "true"})
    return status


class _Step:
    """It gathers what to show as it goes, so that a bad base or SARIF file does not lose the validation."""

    def __init__(self) -> None:
        self.summary: list[str] = []
        """Blocks of Markdown, the heading first."""
        self.outputs: dict[str, object] = {}
        self.annotations: dict[str, list[str]] = {}
        """By level. GitHub pins only the first ten of each, so what matters most comes first."""

    def run(self) -> bool:
        event, base_ref, label = Event(), runner.text_input("base-ref"), runner.text_input("accept-label")
        gates = bool(runner.boolean_input("fail-on-escalation"))
        if gates and not (base_ref or event.has_base):
            raise UsageError("`fail-on-escalation` needs `base-ref` outside a pull request, a merge queue or a push")
        flags = {
            "profile": runner.text_input("profile"),
            "dialect": runner.text_input("dialect"),
            "seraph_version": runner.text_input("seraph-version"),
            "installed": runner.list_input("installed") or None,
            "strict": runner.boolean_input("strict"),
        }
        request = GateRequest(runner.list_input("paths"), flags, gates and not (label and event.accepts(label)))
        if not (base_ref or gates):
            return self._validate(request)
        try:
            repository = Repository()
            base = event.base(repository, base_ref)
        except UsageError:
            self._validate(request)
            raise
        result = run_gate(repository, base, request, ParallelMap())
        self._annotate_escalations(list(reports.escalations(result)), "error" if result.enforced else "warning")
        self._show(result.report, result.cases, reports.text(result), reports.markdown(result), result.escalations)
        return result.ok

    def _validate(self, request: GateRequest) -> bool:
        targets, options = settings.resolve(request.paths, settings.find(), **request.flags)
        report, results = check_targets(targets, options, ParallelMap())
        cases = run_package_cases((result.location for result in results if result), options)
        summary = "\n\n".join(reports.validation_markdown(report, cases))
        self._show(report, cases, reports.validation_text(report, cases), summary, 0)
        return report.ok and not cases.failed

    def _show(self, report: Report, cases: CaseReport, log: str, summary: str, escalations: int) -> None:
        runner.log(log)
        self.summary = summary.rstrip().split("\n\n", 1)
        for anchor in anchors(report):
            self._annotate(anchor.finding.severity, [github.annotation(anchor)])
        for case in cases.failed:
            place = {"file": from_repository_root(case.file).as_posix(), "line": case.line}
            self._annotate("error", [github.command("error", case.reason, **place, title="seraph-kit workflow case")])
        self.outputs["packages"] = sum(package.dialect is not None for package in report.packages)
        self.outputs |= {"errors": report.count("error"), "warnings": report.count("warning")}
        self.outputs["escalations"] = escalations
        if sarif_file := runner.text_input("sarif-file"):
            self.outputs["sarif-file"] = _write_sarif(report, Path(sarif_file).absolute())

    def _annotate_escalations(self, found: list[reports.Escalation], level: str) -> None:
        if len(found) > _PINNED_PER_LEVEL:
            rest = found[_PINNED_PER_LEVEL - 1 :]
            lines = [
                f"{len(rest):,} more escalations are in the job's summary:",
                *(printable(e.file) for e in rest[:50]),
            ]
            found[_PINNED_PER_LEVEL - 1 :] = [reports.Escalation(rest[0].file, "\n".join(lines))]
        title = "seraph-kit escalation"
        self._annotate(level, (github.command(level, said, file=file, line=1, title=title) for file, said in found))

    def _annotate(self, level: str, lines: Iterable[str]) -> None:
        for line in lines:
            self.annotations.setdefault(level, []).append(line)


def _write_sarif(report: Report, path: Path) -> Path:
    workspace = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    # The change under review could aim a link at any file of the job.
    if any(step.is_symlink() for step in (path, *path.parents) if step.is_relative_to(workspace)):
        raise UsageError(f"the `sarif-file` {quote(path, 200)} leads through a link: remove that, or name another file")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, sarif.render(report))
    except OSError as error:
        raise UsageError(f"the `sarif-file` {quote(path, 200)} cannot be written: {error.strerror}") from None
    return path
