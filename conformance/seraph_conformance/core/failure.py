"""Turns the exception that ended a check into a result, and a result into the text that pytest shows."""

import textwrap
import traceback
from collections.abc import Iterable

import pytest

from seraph_conformance.core.evidence import Exchange, evidence_of, presentable
from seraph_conformance.core.outcomes import UNTESTABLE_PREFIX, HarnessError, leaves, outcome_of
from seraph_conformance.core.requirements import Requirement
from seraph_conformance.core.results import CheckResult, ShownExchange

_FIRST_EXCHANGES, _LAST_EXCHANGES = 10, 50
_REASON_LIMIT = 300
_DETAIL_LIMIT = 8000


def result_of(item: pytest.Item, call: pytest.CallInfo[None]) -> CheckResult:
    """The result of one phase of a test: its set-up, its call or its clean-up."""
    error = call.excinfo.value if call.excinfo else None
    outcome = outcome_of(error)
    result = CheckResult(node_id=item.nodeid, outcome=outcome, seconds=call.duration)
    if error is None:
        return result
    if outcome in ("skipped", "untestable"):
        reason = presentable(item.config, str(error).removeprefix(UNTESTABLE_PREFIX))
        return result.model_copy(update={"reason": " ".join(reason.split())})
    first = leaves(error)[0]
    message = _message(first) if _is_expected(first) else f"{type(first).__name__}: {first}"
    # The first line is cut after masking, since a secret may span lines.
    reason = presentable(item.config, message, _DETAIL_LIMIT).strip().partition("\n")[0]
    return result.model_copy(
        update={
            "reason": presentable(item.config, reason, _REASON_LIMIT),
            "detail": presentable(item.config, _detail(error), _DETAIL_LIMIT),
            "exchanges": shown_exchanges(item),
        }
    )


def _is_expected(error: BaseException) -> bool:
    return isinstance(error, HarnessError) or outcome_of(error) == "failed"


def _message(error: BaseException) -> str:
    """An assertion's own sentence. What pytest adds after it is about the test's variables, not about the target."""
    return str(error).partition("\nassert ")[0] or "An assertion failed."


def _detail(error: BaseException) -> str:
    """The message of an expected failure, with any notes from Hypothesis. Only a fault in the kit gets a traceback."""
    if not all(map(_is_expected, leaves(error))):
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not _is_pytest(frame.filename)]
        return "".join(traceback.format_list(frames) + traceback.format_exception_only(error)).rstrip()
    return "\n".join(line for leaf in leaves(error) for line in (_message(leaf), *getattr(leaf, "__notes__", ())))


def _is_pytest(filename: str) -> bool:
    return "_pytest" in filename or "pluggy" in filename


def shown_exchanges(item: pytest.Item) -> tuple[ShownExchange, ...]:
    try:
        exchanges = evidence_of(item).exchanges()
    except Exception as error:  # A broken source must not take the verdict, or the run, with it.
        exchanges = [Exchange("The exchanges could not be read", received=repr(error))]
    surplus = len(exchanges) - _FIRST_EXCHANGES - _LAST_EXCHANGES
    if surplus > 1:
        exchanges[_FIRST_EXCHANGES:-_LAST_EXCHANGES] = [Exchange(f"[... {surplus:,} exchanges left out ...]")]
    return tuple(
        ShownExchange(
            title=presentable(item.config, exchange.title, _REASON_LIMIT).replace("\n", "\\n"),
            sent=presentable(item.config, exchange.sent),
            received=presentable(item.config, exchange.received),
            time=None if exchange.time is None else round(exchange.time, 3),
        )
        for exchange in exchanges
    )


def describe(requirement: Requirement, result: CheckResult) -> str:
    """What a person needs in order to fix a failure."""
    heading = "Found:" if result.outcome == "failed" else "Not checked, because the kit or the connection failed:"
    lines = [f"{requirement.id} ({requirement.level}) {requirement.text}", f"Basis: {requirement.basis}", ""]
    lines += [heading, quoted(result.detail, "  | "), ""]
    if result.exchanges:
        lines += ["Exchanges:", transcript(result.exchanges), ""]
    return "\n".join([*lines, f"To run it again, add: -k {requirement.id}"])


def transcript(exchanges: Iterable[ShownExchange]) -> str:
    lines = []
    for exchange in exchanges:
        lines.append(f"  * {exchange.title}" + ("" if exchange.time is None else f"  [{exchange.time:.3f} s]"))
        lines += [
            quoted(text, mark) for text, mark in ((exchange.sent, "    > "), (exchange.received, "    < ")) if text
        ]
    return "\n".join(lines)


def quoted(text: str, mark: str) -> str:
    """A mark on every line, so that no text from the target starts one and reads as a command to a CI runner."""
    return textwrap.indent(text.rstrip("\n"), mark, lambda line: True)
