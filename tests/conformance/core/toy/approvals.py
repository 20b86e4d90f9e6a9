import os

import pytest

from seraph_conformance.core import Group, HarnessError, Need, skip
from tests.conformance.core.toy.fixtures import CONTROLS, MARKUP, SECRET

approvals = Group("approvals")


@approvals.must("APPR-01", "A risky install pauses.", basis="The manual")
def test_risky_install_pauses(toy):
    if "offline" in toy:
        raise HarnessError("The connection was reset.")
    if "bug" in toy:
        raise KeyError("oops")
    if "interrupt" in toy:
        raise KeyboardInterrupt
    if "crash" in toy:
        os._exit(1)
    if "leak" in toy:
        print(SECRET)
        assert {"token": SECRET} == {"token": "x" * 300}
    assert "hostile" not in toy, MARKUP + CONTROLS
    assert "must" not in toy, "Expected a pause, but the package was installed."


@approvals.should("APPR-02", "A pause says why.", basis="Observed")
def test_pause_says_why(toy):
    assert "should" not in toy, "Expected a reason."


@approvals.must("APPR-03", "A change voids the approval.", basis="The manual")
@pytest.mark.parametrize("change", ["edit", "add"])
def test_change_voids_approval(toy, change):
    if f"no-{change}" in toy:
        skip(f"the toy cannot {change}")
    assert change not in toy


@approvals.must("APPR-04", "A reset forgets.", basis="The manual", needs=[Need("disposable", "pass --toy=disposable")])
def test_reset_forgets(toy):
    assert "remembers" not in toy


approvals.untestable("APPR-05", "MUST", "A person is asked.", basis="The manual", reason="It takes a person.")
