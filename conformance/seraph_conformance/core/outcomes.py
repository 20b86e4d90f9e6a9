"""The ways in which a check can end."""

from typing import Literal, NoReturn

import pytest

Outcome = Literal["passed", "failed", "known-failure", "skipped", "untestable", "error"]

UNTESTABLE_PREFIX = "untestable: "


class HarnessError(Exception):
    """The kit or the connection failed, so nothing is known about the requirement."""


class TargetUnavailable(HarnessError):
    """The target is absent or cannot start. It is reported once, and the rest of its suite is not tried."""


def skip(reason: str) -> NoReturn:
    """End a check that cannot be made in this run. Say what would enable it."""
    __tracebackhide__ = True
    pytest.skip(reason)


def untestable(reason: str) -> NoReturn:
    """End a check whose subject cannot be seen from outside the target."""
    __tracebackhide__ = True
    pytest.skip(UNTESTABLE_PREFIX + reason)


def outcome_of(error: BaseException | None) -> Outcome:
    """What an exception from a check, or the lack of one, says about its requirement."""
    if error is None:
        return "passed"
    if isinstance(error, pytest.skip.Exception):
        return "untestable" if str(error).startswith(UNTESTABLE_PREFIX) else "skipped"
    broken = all(isinstance(leaf, AssertionError | pytest.fail.Exception) for leaf in leaves(error))
    return "failed" if broken else "error"


def leaves(error: BaseException) -> list[BaseException]:
    """The members of an exception group, such as Hypothesis raises, or else the exception itself."""
    members = getattr(error, "exceptions", None)
    if not members or not isinstance(members, tuple):
        return [error]
    return [leaf for member in members for leaf in leaves(member)]
