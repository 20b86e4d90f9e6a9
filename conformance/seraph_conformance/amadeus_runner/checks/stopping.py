"""The end of a Runner's life."""

from __future__ import annotations

from seraph_conformance.amadeus_runner.bench import Bench
from seraph_conformance.amadeus_runner.checks.support import assert_served, bench_fixture  # noqa: F401
from seraph_conformance.amadeus_runner.session import Session
from seraph_conformance.core import Group

stopping = Group("shutdown")

_REACTION_SECONDS = 0.5


def _assert_exits(session: Session, when: str) -> None:
    session.connection.close_input()
    status = session.connection.process.wait(session.limits.exit)
    session.listen(0 if status is None else _REACTION_SECONDS)  # for the last of its output
    session.connection.close()
    assert status is not None, f"The process was still running {session.limits.exit:g} s after its stdin closed {when}."


@stopping.must("RPC-18", "`shutdown` is answered with `{}`, and no new work is taken after it.", basis="Core §6.4")
def test_shutdown(bench: Bench) -> None:
    works, session = bench.any_work(), bench.serving()
    began = session.connection.now
    for work in works:
        bench.patiently(session, work)
    usual_seconds = session.connection.now - began
    try:
        response = session.call("shutdown", {}, bench.limits.cancel)
        assert_served(response, "`shutdown`")
        assert response.result == {}, "Expected `{}` as the result of `shutdown`, but got something else."
        # An error, silence and an exit are all ways of taking no work.
        session.audit.provoking = True
        late = [work.begin(session) for work in works]
        session.listen(
            _REACTION_SECONDS + 2 * usual_seconds, lambda: all(call.response or call.progress for call in late)
        )
        for call in late:
            served = call.progress or (call.response and call.response.ok)
            assert not served, f"The Runner served {call.request.method} after it had answered `shutdown`."
    finally:
        session.stop()


@stopping.must(
    "RPC-19",
    "After `shutdown`, the process is gone within 5 s of its stdin closing, even with work in flight.",
    basis="Core §6.4",
)
def test_exit_after_shutdown(bench: Bench) -> None:
    for work in [None, *bench.any_work()]:
        session = bench.serving()
        if work is not None:
            work.get_under_way(session)
        shutdown = session.request("shutdown", {})
        session.await_answer(shutdown, bench.limits.cancel)
        _assert_exits(session, "following `shutdown`" + (f", with {work.method} in flight" if work else ""))


@stopping.should(
    "RPC-20", "The process also exits when its stdin closes without `shutdown`.", basis="The SDK's behaviour"
)
def test_exit_at_end_of_input(bench: Bench) -> None:
    _assert_exits(bench.serving(), "without `shutdown`")
