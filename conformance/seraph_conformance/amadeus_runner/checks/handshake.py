"""From the start of the process to the first health reports."""

from collections import Counter

from seraph_conformance.amadeus_protocol.wire import as_object
from seraph_conformance.amadeus_runner.checks import wire_rule
from seraph_conformance.amadeus_runner.harness.exercise import exercise_runner
from seraph_conformance.amadeus_runner.harness.pool import CannotStart, RunnerPool
from seraph_conformance.amadeus_runner.harness.wire_checks import registrations
from seraph_conformance.core import Group, skip

handshake = Group("handshake")


@handshake.must(
    "RPC-07", "`ready` follows the result of `initialize`, within 30 s of the process starting.", basis="Core §6.3"
)
def test_becomes_ready(runner_pool: RunnerPool) -> None:
    try:
        runner_pool.shared()
    except CannotStart as failure:
        raise AssertionError(str(failure)) from None
    runner_pool.assert_no_violation("RPC-07")


@handshake.must(
    "RPC-05", "The result of `initialize` names the SDK and its version, and lists contributions.", basis="Core §6.3"
)
def test_initialize_result(runner_pool: RunnerPool) -> None:
    runner_pool.shared()
    runner_pool.assert_no_violation("RPC-05")


@handshake.must(
    "RPC-06",
    "It lists exactly the manifest's contributions that need a Runner, by kind, id and contract, each once.",
    basis="Core §2.2, §6.3",
)
def test_registration_matches_manifest(runner_pool: RunnerPool) -> None:
    result = runner_pool.shared().registration
    runner_pool.assert_no_violation("RPC-06")
    if not isinstance(as_object(result).get("contributions"), list):
        skip("the result has no list of contributions: see RPC-05")
    listed, declared = (
        Counter(f"{each['kind']} `{each['id']}` ({each['contract']})" for each in contributions)
        for contributions in (registrations(result), runner_pool.manifest.contributions)
    )
    differences = [f"it lacks {name}" for name in declared - listed]
    differences += [f"it {'repeats' if name in declared else 'adds'} {name}" for name in listed - declared]
    assert not differences, f"Expected the registration to match the manifest, but {', and '.join(differences)}."


@handshake.must("RPC-08", "Every contribution reports its health.", basis="Core §6.3")
def test_health_is_reported(runner_pool: RunnerPool) -> None:
    session = runner_pool.shared()
    silent = runner_pool.await_health(session)
    names = ", ".join(f"{each['kind']} `{each['id']}`" for each in silent)
    assert not silent, f"Expected a health report from {names}, but none came. A Host sends no work until one does."


@handshake.must(
    "RPC-09",
    "A health report names a registered contribution, says `ready`, `degraded` or `error`, "
    "and has at most 240 characters of `detail`.",
    basis="Core §6.3",
)
@wire_rule
def test_health_reports_are_well_formed(runner_pool: RunnerPool) -> None:
    if not runner_pool.serving().health:
        skip("the Runner reports no health: see RPC-08")
    exercise_runner(runner_pool)
