"""`--format sarif`: SARIF 2.1.0, within the tighter rules of GitHub code scanning."""

import json
import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

from seraph_validator import catalogue
from seraph_validator.core.diagnostics import Rule
from seraph_validator.reporters.anchors import Anchor, anchors
from seraph_validator.reporters.line_hashes import line_hashes
from seraph_validator.results import Report
from seraph_validator.version import __version__

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_MOST_RESULTS = 25_000
_LONGEST_DESCRIPTION = 1024


def render(report: Report) -> str:
    found = anchors(report)
    # Every rule is listed, so that a clean run still says what it looked for.
    rules = catalogue.all_rules()
    indexes = {rule: index for index, rule in enumerate(rules)}
    invocation: dict[str, Any] = {"executionSuccessful": True}
    if len(found) > _MOST_RESULTS:
        text = f"Only the gravest {_MOST_RESULTS:,} of {len(found):,} findings are listed."
        invocation["toolExecutionNotifications"] = [{"level": "warning", "message": {"text": text}}]
    listed = found[:_MOST_RESULTS]
    last_lines = {anchor.file: anchor.line for anchor in sorted(listed, key=lambda anchor: anchor.line)}
    hashes = {file: line_hashes(file, line) for file, line in last_lines.items()}
    run = {
        "tool": {"driver": {"name": "seraph-kit", "version": __version__, "rules": list(map(_rule, rules.values()))}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(anchor, indexes[anchor.finding.rule], hashes[anchor.file]) for anchor in listed],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: Rule) -> dict[str, Any]:
    help_text = f"{rule.explanation}\n\nBasis: {rule.basis}\n\nFor an example: seraph-kit explain {rule.id}"
    return {
        "id": rule.id,
        "shortDescription": {"text": _plain(rule.summary)[:_LONGEST_DESCRIPTION]},
        "fullDescription": {"text": _plain(rule.explanation)[:_LONGEST_DESCRIPTION]},
        "help": {"text": _plain(help_text)},
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(anchor: Anchor, rule_index: int, hashes: list[str]) -> dict[str, Any]:
    path = anchor.path
    uri = Path(path).as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    region = {
        "startLine": anchor.line,
        "startColumn": anchor.column,
        "endLine": anchor.end_line,
        "endColumn": anchor.end_column,
    }
    result: dict[str, Any] = {
        "ruleId": anchor.finding.rule,
        "ruleIndex": rule_index,
        "level": anchor.finding.severity,
        "message": {"text": _plain(f"{anchor.message}\nhelp: {anchor.finding.hint}")},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    }
    if anchor.line <= len(hashes):
        result["partialFingerprints"] = {"primaryLocationLineHash": hashes[anchor.line - 1]}
    return result


def _plain(text: str) -> str:
    """Even in a plain message, SARIF reads `{0}` as a placeholder and `[text](target)` as a link."""
    return text.replace("{", "{{").replace("}", "}}").replace("](", "] (")
