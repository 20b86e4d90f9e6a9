"""From the start of the process to the first health reports."""

from __future__ import annotations

from collections import Counter

from seraph_conformance.amadeus_runner.audit import registrations
from seraph_conformance.amadeus_runner.bench import Bench, CannotStart
from seraph_conformance.amadeus_runner.checks.support import bench_fixture, throughout  # noqa: F401
from seraph_conformance.core import Group, skip

handshake = Group("handshake")


@handshake.must(
    "RPC-07", "`ready` follows the result of `initialize`, within 30 s of the process starting.", basis="Core §6.3"
)
def test_becomes_ready(bench: Bench) -> None:
    try:
        bench.shared()
    except CannotStart as failure:
        raise AssertionError(str(failure)) from None
    bench.assert_no_breach("RPC-07")


@handshake.must(
    "RPC-05", "The result of `initialize` names the SDK and its version, and lists contributions.", basis="Core §6.3"
)
def test_initialize_result(bench: Bench) -> None:
    bench.shared()
    bench.assert_no_breach("RPC-05")


@handshake.must(
    "RPC-06",
    "It lists exactly the manifest's contributions that need a Runner, by kind, id and contract, each once.",
    basis="Core §2.2, §6.3",
)
def test_registration_matches_manifest(bench: Bench) -> None:
    result = bench.shared().registration
    bench.assert_no_breach("RPC-06")
    if not isinstance(result, dict) or not isinstance(result.get("contributions"), list):
        skip("the result has no list of contributions: see RPC-05")
    listed, declared = (
        Counter(f"{each['kind']} `{each['id']}` ({each['contract']})" for each in contributions)
        for contributions in (registrations(result), bench.manifest.contributions)
    )
    differences = [f"it lacks {name}" for name in declared - listed]
    differences += [f"it {'repeats' if name in declared else 'adds'} {name}" for name in listed - declared]
    assert not differences, f"Expected the registration to match the manifest, but {', and '.join(differences)}."


@handshake.must("RPC-08", "Every contribution reports its health.", basis="Core §6.3")
def test_health_is_reported(bench: Bench) -> None:
    session = bench.shared()
    silent = bench.await_health(session)
    names = ", ".join(f"{each['kind']} `{each['id']}`" for each in silent)
    assert not silent, f"Expected a health report from {names}, but none came. A Host sends no work until one does."


@handshake.must(
    "RPC-09",
    "A health report names a registered contribution, says `ready`, `degraded` or `error`, "
    "and has at most 240 characters of `detail`.",
    basis="Core §6.3",
)
@throughout()
def test_health_reports_are_well_formed(bench: Bench) -> None:
    if not bench.serving().health:
        skip("the Runner reports no health: see RPC-08")
