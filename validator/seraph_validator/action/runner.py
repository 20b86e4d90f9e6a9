"""Talking to GitHub's runner: inputs from the environment, commands on stdout, and its environment files."""

import os
import secrets

from seraph_validator.core.wording import printable, quote
from seraph_validator.options import UsageError

SUMMARY_BYTES = 1024 * 1024
_CUT_NOTICE = b"\n\n**This summary was cut to fit. The log of the step has everything.**\n"


def text_input(name: str) -> str | None:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip() or None


def list_input(name: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in (text_input(name) or "").splitlines() if line.strip())


def boolean_input(name: str) -> bool | None:
    value = text_input(name)
    if value is not None and value.lower() not in ("true", "false"):
        raise UsageError(f"the input `{name}` must be `true` or `false`, but it is {quote(value)}")
    return None if value is None else value.lower() == "true"


def log(text: str) -> None:
    """Print text that quotes a package, while the runner takes none of it for a command."""
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}\n{text.rstrip()}\n::{token}::")


def set_outputs(outputs: dict[str, object]) -> None:
    _append("GITHUB_OUTPUT", "".join(f"{name}={printable(str(value))}\n" for name, value in outputs.items()).encode())


def write_summary(markdown: str) -> None:
    """GitHub drops a summary that is too large, and says nothing. Ours is cut between lines instead."""
    data = markdown.encode("utf-8", "backslashreplace")
    if len(data) > SUMMARY_BYTES:
        data = data[: SUMMARY_BYTES - len(_CUT_NOTICE)].rpartition(b"\n")[0] + _CUT_NOTICE
    _append("GITHUB_STEP_SUMMARY", data)


def _append(variable: str, data: bytes) -> None:
    if path := os.environ.get(variable):
        with open(path, "ab") as stream:
            stream.write(data)
