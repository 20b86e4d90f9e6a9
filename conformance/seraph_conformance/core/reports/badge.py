"""A run as an SVG badge. It is green only for a complete run in which nothing failed."""

from seraph_conformance.core.reports.documents import from_template
from seraph_conformance.core.results import ConformanceReport

GREEN, AMBER, RED, GREY = "#17703a", "#8a5a00", "#c0232c", "#6b7280"
_CHARACTER_WIDTH, _PADDING = 6.6, 7


def as_badge(report: ConformanceReport) -> str:
    label = " + ".join(suite.title for suite in report.suites)
    message, colour = _status(report)
    label_width, message_width = (round(len(text) * _CHARACTER_WIDTH) + 2 * _PADDING for text in (label, message))
    return from_template(
        "badge.svg",
        report=report,
        label=label,
        message=message,
        colour=colour,
        label_width=label_width,
        message_width=message_width,
        padding=_PADDING,
    )


def _status(report: ConformanceReport) -> tuple[str, str]:
    if report.is_full_pass:
        return "conformant", GREEN
    parts = []
    if failures := [f"{number} {level}" for level, number in report.failures.items() if number]:
        parts.append(f"{' + '.join(failures)} failed")
    if not report.checked:
        parts.append("nothing checked")
    elif report.is_partial_claim:
        parts.append(f"partial: {report.checked} of {len(report.requirements)} checked")
    elif not report.complete:
        parts.append(f"incomplete: {report.checked} of {len(report.requirements)} checked")
    message = ", ".join(parts) or "run failed"
    if report.is_broken:
        return message, RED
    return message, AMBER if report.ok and report.checked else GREY
