"""What people are shown of a run: the terminal's summary, report files, a badge, and a comparison of runs."""

from seraph_conformance.core.reports.badge import as_badge
from seraph_conformance.core.reports.documents import as_html, as_json, as_markdown
from seraph_conformance.core.reports.terminal import print_summary
from seraph_conformance.core.results import ConformanceReport

__all__ = ["print_summary", "render"]


def render(report: ConformanceReport, suffix: str) -> str:
    return {".json": as_json, ".md": as_markdown, ".html": as_html, ".svg": as_badge}[suffix.lower()](report)
