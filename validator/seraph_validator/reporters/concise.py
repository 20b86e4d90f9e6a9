"""`--format concise`: one line for each finding, for `grep` and for an editor's list of errors."""

from seraph_validator.core.wording import escape_ci_commands
from seraph_validator.reporters.text import location, skipped_lines, summary
from seraph_validator.results import Report


def render(report: Report) -> str:
    lines = [f"{_as_text(location(f))}: {f.severity}[{f.rule}] {f.message}" for f in report.findings]
    return escape_ci_commands("\n".join([*lines, *skipped_lines(report), summary(report)])) + "\n"


def _as_text(place: str) -> str:
    """A CI runner obeys a line that starts with `::`, and a folder may be named so."""
    return f"./{place}" if place.lstrip().startswith("::") else place
