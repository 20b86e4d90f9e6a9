"""What one run of a validator said: accepted, refused or neither, and the codes of a report in its format's shape."""

import json
import re
from dataclasses import dataclass
from typing import Any

from seraph_conformance.validator.vector_files import DIALECTS

# Python, Node.js, the JVM and Ruby end an uncaught exception with status 1, which is also the status of a refusal.
_STACK_TRACE = re.compile(
    r"^(?:[ +|]*(?:Exception Group )?Traceback \(most recent call last\):"
    r"|Node\.js v\d|Exception in thread \"| +at .*\.[cm]?[jt]s:\d+:\d+\)?\r?$|[ \t]+from .+:\d+:in )",
    re.MULTILINE,
)
_AMADEUS_VERDICT = re.compile(r"^\S.*: (ok|invalid)\r?$", re.MULTILINE)
_AMADEUS_ISSUE = re.compile(r"^  (\S+) /.*?: ", re.MULTILINE)


@dataclass(frozen=True)
class UpstreamReport:
    ok: bool
    codes: frozenset[str]


@dataclass(frozen=True)
class Answer:
    command: tuple[str, ...]
    status: int | None
    """None if it ran out of time."""
    stdout: str
    stderr: str
    seconds: float
    has_refusal_status: bool

    @property
    def accepted(self) -> bool:
        return self.status == 0

    @property
    def refused(self) -> bool:
        if not self.has_refusal_status:
            return False
        # A validator that got as far as its report has only logged the trace.
        has_reported = any(report and not report.ok for report in map(self.report, DIALECTS))
        return has_reported or not self._has_stack_trace

    @property
    def _has_stack_trace(self) -> bool:
        return any(_STACK_TRACE.search(text) for text in (self.stderr, self.stdout))

    @property
    def summary(self) -> str:
        """Completes "but it ..."."""
        if self.status is None:
            return "did not end within the time limit (--validator-timeout)"
        if self.accepted:
            return "accepted it"
        if self.refused:
            return "refused it"
        if self.status < 0:
            return f"was killed by signal {-self.status}"
        if self.has_refusal_status:
            return "crashed with a stack trace"
        return f"ended with status {self.status}, which is not a refusal (--validator-refusal-status)"

    def report(self, dialect: str) -> UpstreamReport | None:
        """None unless stdout has the shape that the format's own validator prints."""
        return _seraph_report(self.stdout) if dialect == "seraph" else _amadeus_report(self.stdout)


def _seraph_report(text: str) -> UpstreamReport | None:
    try:
        data: Any = json.loads(text)
        if "manifest" in data:
            # Format 2 has sentences for errors, but a bare code for an adapter's.
            adapter_codes = frozenset(error for error in data["errors"] if re.fullmatch(r"adapter_\w+", error))
            return UpstreamReport(data["ok"] is True, adapter_codes)
        issues = [issue for result in data["results"] for issue in result["issues"]]
        codes = [issue["code"] for issue in issues if issue.get("severity", "error") == "error"]
        phases = [error["phase"] for error in data["load_errors"]]
        return UpstreamReport(data["ok"] is True, frozenset(map(str, codes + phases)))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None


def _amadeus_report(text: str) -> UpstreamReport | None:
    verdicts = _AMADEUS_VERDICT.findall(text)
    if not verdicts:
        return None
    return UpstreamReport("invalid" not in verdicts, frozenset(_AMADEUS_ISSUE.findall(text)))
