"""The Action's step: one validation, shown as annotations, a log, a job summary, SARIF and outputs."""

from collections.abc import Sequence
from itertools import groupby, islice
from pathlib import Path

from seraph_validator import settings
from seraph_validator.action import runner
from seraph_validator.action.changes import Difference
from seraph_validator.cli.parallel_map import ParallelMap
from seraph_validator.core.files.writing import write_atomically
from seraph_validator.core.wording import counted, printable, quote
from seraph_validator.options import UsageError
from seraph_validator.pipeline import validate_targets
from seraph_validator.reporters import github, markdown, sarif, text
from seraph_validator.reporters.anchors import anchors
from seraph_validator.reporters.markdown_text import prose
from seraph_validator.results import Report

_PINNED_PER_LEVEL = 10


def main() -> int:
    summary: list[str] = []
    outputs: dict[str, object] = {}
    try:
        status = 0 if _run(summary, outputs) else 1
    except UsageError as error:
        print(github.command("error", str(error), title="seraph-kit"))
        summary[:0] = ["## seraph-kit: the step could not finish", f"Error: {prose(printable(str(error)))}"]
        status = 2
    runner.write_summary("\n\n".join(summary) + "\n")
    runner.set_outputs(outputs | {"ok": "false" if status else "true"})
    return status


def _run(summary: list[str], outputs: dict[str, object]) -> bool:
    """Fills `summary` and `outputs` as it goes, so that a bad base ref does not lose the validation."""
    base_ref, fail_on_escalation = runner.text_input("base-ref"), runner.boolean_input("fail-on-escalation")
    if fail_on_escalation and not base_ref:
        raise UsageError("`fail-on-escalation` needs `base-ref`, which is empty, as it is outside a pull request")
    targets, options = settings.resolve(
        runner.list_input("paths"),
        settings.find(),
        profile=runner.text_input("profile"),
        dialect=runner.text_input("dialect"),
        seraph_version=runner.text_input("seraph-version"),
        installed=runner.list_input("installed") or None,
        strict=runner.boolean_input("strict"),
    )
    report = validate_targets(targets, options, ParallelMap())
    runner.log(text.render(report))
    for _, level in groupby(anchors(report), key=lambda anchor: anchor.finding.severity):
        print(*map(github.annotation, islice(level, _PINNED_PER_LEVEL)), sep="\n")
    summary += [markdown.headline(report), markdown.details(report)]
    outputs["packages"] = sum(package.dialect is not None for package in report.packages)
    outputs |= {"errors": report.count("error"), "warnings": report.count("warning"), "escalations": 0}
    if sarif_file := runner.text_input("sarif-file"):
        outputs["sarif-file"] = _write_sarif(report, Path(sarif_file).absolute())
    if not base_ref:
        return report.ok

    from seraph_validator.action.changes import since

    differences = since(base_ref, targets, report, options)
    outputs["escalations"] = escalations = sum(bool(difference.escalations) for difference in differences)
    # Before the findings, which may be many, so that a summary that is cut still shows the changes.
    summary[1:1] = _show_changes(base_ref, differences, "error" if fail_on_escalation else "warning")
    return report.ok and not (fail_on_escalation and escalations)


def _write_sarif(report: Report, path: Path) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, sarif.render(report))
    except OSError as error:
        raise UsageError(f"the `sarif-file` {quote(path, 200)} cannot be written: {error.strerror}") from None
    return path


def _show_changes(base_ref: str, differences: Sequence[Difference], level: str) -> list[str]:
    """Logs and annotates them, and returns the blocks for the summary."""
    escalating = [difference for difference in differences if difference.escalations]
    headline = (
        f"Since {quote(base_ref)}: {counted(len(differences), 'package')} changed, {len(escalating):,} asking for more."
    )
    runner.log("\n\n".join([headline, *(difference.text.rstrip() for difference in differences)]))
    for difference in escalating:
        message = "\n".join(["this package asks for more than it did at the base ref:", *difference.escalations])
        print(github.command(level, message, file=difference.name, line=1, title="seraph-kit escalation"))
    verdict = " **That fails this step.**" if escalating and level == "error" else ""
    return [prose(headline) + verdict, *(difference.markdown for difference in differences)]
