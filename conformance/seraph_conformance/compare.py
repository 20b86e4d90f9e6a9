"""`python -m seraph_conformance compare`: a matrix of runs, from their JSON reports."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from seraph_conformance.core.reports.comparison import Comparison, Run, render
from seraph_conformance.core.results import ConformanceReport
from seraph_validator.core.wildcards import matching_paths
from seraph_validator.core.wording import escape_ci_commands, printable, quote

_REMEDY = "Write one with --conformance-report=FILE.json"


class UnreadableReport(Exception):
    """The message completes a sentence that begins with the file's name."""


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m seraph_conformance compare",
        description="Show runs side by side, with what regressed in the last one first.",
    )
    parser.add_argument(
        "reports", metavar="REPORT.json", nargs="+", help="two or more from --conformance-report, the oldest first"
    )
    parser.add_argument("--format", choices=("text", "markdown", "html"), default="text", help="default: text")
    parser.add_argument("--all", action="store_true", help="list the unchanged requirements too")
    parser.add_argument(
        "--check", action="store_true", help="exit 1 if the last run has a new failure, or no longer checks something"
    )
    arguments = parser.parse_intermixed_args(argv)
    names = [name for word in arguments.reports for name in matching_paths(word)]
    if len(names) < 2:
        parser.error("name at least two reports, OLD.json and NEW.json")
    runs = []
    for name in names:
        try:
            runs.append(Run(printable(name), read_report(Path(name))))
        except UnreadableReport as error:
            print(escape_ci_commands(printable(f"error: {name} {error}")), file=sys.stderr)
            return 2
    comparison = Comparison(runs)
    sys.stdout.buffer.write(render(comparison, arguments.format, everything=arguments.all).encode())
    return int(arguments.check and comparison.is_worse)


def read_report(path: Path) -> ConformanceReport:
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise UnreadableReport(f"cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UnreadableReport(f"is not a JSON report ({error}). {_REMEDY}") from None
    if not isinstance(data, dict) or "requirements" not in data:
        is_baseline = isinstance(data, dict) and "known_failures" in data
        raise UnreadableReport(f"is {'a baseline, ' if is_baseline else ''}not a conformance report. {_REMEDY}")
    if isinstance(version := data.get("schema_version"), int) and version > 1:
        raise UnreadableReport(f"has format version {version}, and this seraph-kit reads 1: upgrade seraph-kit")
    try:
        report = ConformanceReport.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = quote("/".join(map(str, first["loc"])))
        raise UnreadableReport(f"is not a conformance report: at {place}: {first['msg']}") from None
    seen: set[str] = set()
    for requirement in report.requirements:
        if requirement.id in seen:
            raise UnreadableReport(f"is not a conformance report: it lists {quote(requirement.id)} twice")
        seen.add(requirement.id)
    return report
