"""`--statistics`: how often each rule fired, in place of the findings."""

from collections import Counter

from seraph_validator import catalogue
from seraph_validator.core.wording import escape_ci_commands
from seraph_validator.reporters.text import skipped_lines, summary
from seraph_validator.results import Report


def render(report: Report) -> str:
    findings = Counter((finding.rule, finding.severity) for finding in report.findings)
    packages = Counter(key for each in report.packages for key in {(f.rule, f.severity) for f in each.findings})
    lines = []
    if findings:
        rules, width = catalogue.all_rules(), max(len(rule) for rule, _ in findings)
        lines.append(f"findings  packages  severity  {'rule':{width}}  summary")
        for (rule, severity), count in sorted(findings.items(), key=lambda item: (-item[1], item[0])):
            numbers = f"{count:8,}  {packages[rule, severity]:8,}"
            lines.append(f"{numbers}  {severity:8}  {rule:{width}}  {rules[rule].summary}")
        lines.append("")
    return escape_ci_commands("\n".join([*lines, *skipped_lines(report), summary(report)])) + "\n"
