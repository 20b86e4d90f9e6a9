"""`--format github`: workflow commands that annotate the lines."""

from unicodedata import category

from seraph_validator.core.wording import escape_ci_commands, printable
from seraph_validator.reporters.anchors import Anchor, anchors
from seraph_validator.reporters.text import location, summary
from seraph_validator.results import Report

_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    return "\n".join([*map(annotation, anchors(report)), summary(report)]) + "\n"


def annotation(anchor: Anchor) -> str:
    finding = anchor.finding
    place: dict[str, object] = {"file": anchor.path.as_posix(), "line": anchor.line, "endLine": anchor.end_line}
    if anchor.line == anchor.end_line:
        place |= {"col": anchor.column, "endColumn": anchor.end_column}
    # GitHub pins only ten of each level, and its log shows the message alone, so the message says where.
    message = f"{finding.message}\nhelp: {finding.hint}\nat {location(finding)}"
    return command(_LEVELS[finding.severity], message, **place, title=f"seraph-kit {finding.rule}")


def command(name: str, message: str, **properties: object) -> str:
    """One workflow command. Nothing in the message or the properties can end it or start another."""
    listed = ",".join(f"{key}={_property(value)}" for key, value in properties.items())
    return f"::{name}{' ' if listed else ''}{listed}::" + escape_ci_commands(message.translate(_IN_MESSAGE))


def _property(value: object) -> str:
    """Odd spaces stay, since they are harmless and GitHub needs a file's exact name."""
    return "".join(each if category(each) == "Zs" else printable(each) for each in str(value).translate(_IN_PROPERTY))
