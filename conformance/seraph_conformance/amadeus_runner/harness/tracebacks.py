"""Finds stack traces, Python's and Node's, in what a Runner wrote to stderr."""

import re

_TRACE = re.compile(
    r"^Traceback \(most recent call last\):\n(?: .*\n)+.*"  # Python
    r"|^.*\n(?: +at .*:\d+:\d+\)?$\n?)+",  # Node
    re.MULTILINE,
)
_ERROR_IN_THE_CODE = re.compile(r"\b(Name|UnboundLocal|Import|ModuleNotFound|Syntax|NotImplemented)Error: ")
_MOST_LINES = 30


def last_trace(stderr: str) -> str:
    """The last stack trace on lines of its own, to end a message with. Empty if there is none."""
    traces = _TRACE.findall(stderr.replace("\r\n", "\n"))
    return "".join(f"\n{line}" for line in traces[-1].splitlines()[-_MOST_LINES:]) if traces else ""


def blames_the_code(text: str) -> bool:
    """Whether the text names an exception that no missing credential can cause."""
    return bool(_ERROR_IN_THE_CODE.search(text))
