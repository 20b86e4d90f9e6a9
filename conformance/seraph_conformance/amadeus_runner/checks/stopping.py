"""Shutdown, and the end of the process."""

from seraph_conformance.amadeus_runner.checks import KIT
from seraph_conformance.amadeus_runner.harness.assertions import assert_served
from seraph_conformance.amadeus_runner.harness.experiments import REACTION_SECONDS, serves_after_restart
from seraph_conformance.amadeus_runner.harness.observers import require_work
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool
from seraph_conformance.amadeus_runner.harness.providers import working_providers
from seraph_conformance.amadeus_runner.harness.session import RunnerSession
from seraph_conformance.core import Group

stopping = Group("shutdown")


def _assert_exits(session: RunnerSession, when: str) -> None:
    session.connection.close_input()
    status = session.connection.process.wait(session.limits.exit)
    session.listen(0 if status is None else REACTION_SECONDS)  # for the last of its output
    session.connection.close()
    assert status is not None, f"The process was still running {session.limits.exit:g} s after its stdin closed {when}."


@stopping.must("RPC-18", "`shutdown` is answered with `{}`, and no new work is taken after it.", basis="Core §6.4")
def test_shutdown(runner_pool: RunnerPool) -> None:
    providers, session = working_providers(runner_pool), runner_pool.serving()
    began = session.connection.now
    for provider in providers:
        provider.ask(session)
    usual_seconds = session.connection.now - began
    try:
        response = session.call("shutdown", {}, runner_pool.limits.cancel)
        assert_served(response, "`shutdown`")
        assert response.result == {}, "Expected `{}` as the result of `shutdown`, but got something else."
        # An error, silence and an exit are all ways of taking no work.
        session.checker.sending_invalid = True
        late = [provider.begin(session) for provider in providers]
        session.listen(
            REACTION_SECONDS + 2 * usual_seconds, lambda: all(call.response or call.progress for call in late)
        )
        for call in late:
            served = call.progress or (call.response and call.response.ok)
            assert not served, f"The Runner served {call.request.method} after it had answered `shutdown`."
    finally:
        session.stop()
    require_work(runner_pool)


@stopping.must(
    "RPC-19",
    "After `shutdown`, the process is gone within 5 s of its stdin closing, even with work in flight.",
    basis="Core §6.4",
)
def test_exit_after_shutdown(runner_pool: RunnerPool) -> None:
    for provider in [None, *working_providers(runner_pool)]:
        session = runner_pool.serving()
        if provider is not None:
            provider.get_started(session)
        shutdown = session.request("shutdown", {})
        session.await_answer(shutdown, runner_pool.limits.cancel)
        _assert_exits(session, "following `shutdown`" + (f", with {provider.method} in flight" if provider else ""))
    require_work(runner_pool)


@stopping.should(
    "RPC-20", "The process also exits when its stdin closes without `shutdown`.", basis="The SDK's behaviour"
)
def test_exit_at_end_of_input(runner_pool: RunnerPool) -> None:
    _assert_exits(runner_pool.serving(), "without `shutdown`")


@stopping.should("RPC-38", "The Runner starts and serves again on the data folder of an earlier run.", basis=KIT)
def test_restart(runner_pool: RunnerPool) -> None:
    require_work(runner_pool)
    serves_after_restart(runner_pool)
