"""The checks of the Runner suite, one module to a subject."""

import functools
from collections.abc import Callable

import pytest

from seraph_conformance.amadeus_runner.fixtures import JUDGED_LAST
from seraph_conformance.amadeus_runner.harness.pool import CannotStart, RunnerPool
from seraph_conformance.core.requirements import requirement_of

Check = Callable[[RunnerPool], None]

KIT = "The kit's own: the draft is silent"
"""The basis of a SHOULD against a bug that authors make and users would notice."""


def wire_rule(body: Check) -> Check:
    """Mark the test of a rule that `wire_checks` judges. It runs last, and fails for a violation seen in any test.

    Its body calls `exercise_runner`, so that the rule has evidence even if no other test has run.
    """

    @functools.wraps(body)
    def test(runner_pool: RunnerPool) -> None:
        requirement = requirement_of(test)
        assert requirement is not None
        runner_pool.assert_no_violation(requirement.id)
        try:
            body(runner_pool)
        except (AssertionError, CannotStart, pytest.skip.Exception):
            runner_pool.assert_no_violation(requirement.id)  # a violation is the likely cause, and outranks a skip
            raise
        runner_pool.assert_no_violation(requirement.id)

    setattr(test, JUDGED_LAST, True)
    return test
