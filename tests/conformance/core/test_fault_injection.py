"""The fault tests of all suites rest on `tests/conformance/faults.py`."""

import sys
from types import ModuleType

import pytest

from seraph_conformance.core import failure, outcomes
from tests.conformance.faults import Fault, after, applied, assert_caught, before, instead, returns, skips, takes


class Base:
    def double(self, number):
        return number * 2


class Subject(Base):
    @classmethod
    def named(cls):
        return cls.__name__

    @property
    def size(self):
        return 1


def test_patches_nest_in_order_and_are_undone():
    calls, members = [], dict(vars(Subject))
    patches = [
        after(Subject, "double", lambda self, number: calls.append(("after", number))),
        takes(Subject, "double", lambda number: number + 1),
        before(Subject, "double", lambda self, number: calls.append(("before", number))),
        returns(Subject, "named", str.upper),
        instead(Subject, "size", lambda self: 5),
    ]
    with applied(patches):
        assert (Subject().double(1), Subject().named(), Subject().size) == (4, "SUBJECT", 5)
    assert calls == [("before", 1), ("after", 2)]
    assert vars(Subject) == members


def test_a_function_is_also_replaced_where_its_package_imported_it(monkeypatch):
    original, late = outcomes.leaves, ModuleType("seraph_conformance.core.late")
    with applied([skips(outcomes, "leaves", "a"), returns(outcomes, "leaves", str.upper)]):
        assert failure.leaves(None) == "A"
        monkeypatch.setitem(sys.modules, late.__name__, late)
        late.leaves = outcomes.leaves
    assert late.leaves is failure.leaves is outcomes.leaves is original


def test_a_fault_is_caught_only_by_its_requirement_and_for_its_reason(run_toy):
    run = run_toy("must")
    (failed,), passed = run.ids("failed"), run.ids("passed")[0]
    reason = run.requirements[failed]["reason"]
    assert_caught(Fault(failed, "toy", reason, []), run)
    with pytest.raises(AssertionError, match="should fail with 'something else'"):
        assert_caught(Fault(failed, "toy", "something else", []), run)
    with pytest.raises(AssertionError, match="was not caught"):
        assert_caught(Fault(passed, "toy", reason, []), run)
