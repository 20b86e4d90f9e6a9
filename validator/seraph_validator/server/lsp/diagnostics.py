"""Findings as the protocol's diagnostics."""

from lsprotocol import types

from seraph_validator.core.parsing.text import Text
from seraph_validator.core.wording import printable
from seraph_validator.server.lsp.positions import Positions
from seraph_validator.server.problems import Problem

SOURCE = "seraph-kit"
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


def diagnostic_for(problem: Problem, text: Text, positions: Positions) -> types.Diagnostic:
    finding = problem.finding
    message = f"{finding.message}\n{finding.hint}" if finding.hint else finding.message
    if problem.is_moved:
        where = f"{finding.file}:{finding.line}" if finding.line else finding.file
        message = f"{printable(where)}: {message}"
    return types.Diagnostic(
        range=positions.range(text, *span_of(problem, text)),
        message=message,
        severity=_SEVERITIES[finding.severity],
        code=finding.rule or None,
        source=SOURCE,
    )


def span_of(problem: Problem, text: Text) -> tuple[int, int]:
    """Offsets into one line of the text. What has no place in it is shown on the first line."""
    finding = problem.finding
    if problem.is_moved or finding.line is None:
        return (0, 0) if finding.archive else text.line_span(1)
    start = offset_of(text, finding.line, finding.column or 1)
    # To underline a whole mapping for the key that it lacks would bury every other mark in it.
    if (finding.end_line or finding.line) > finding.line:
        return start, text.line_span(finding.line)[1]
    return start, max(start, offset_of(text, finding.line, finding.end_column or 1))


def offset_of(text: Text, line: int, column: int) -> int:
    """Both count from 1."""
    start, end = text.line_span(line)
    return min(start + column - 1, end)
