"""Rules on everything that a Runner writes: its lines, its requests, its errors, and its package's files."""

from __future__ import annotations

from contextlib import suppress

from seraph_conformance.amadeus_protocol.constants import TTS_CONTRACT, ErrorCode
from seraph_conformance.amadeus_runner import samples
from seraph_conformance.amadeus_runner.bench import Bench
from seraph_conformance.amadeus_runner.checks.events import deliver_variants
from seraph_conformance.amadeus_runner.checks.support import bench_fixture, throughout  # noqa: F401
from seraph_conformance.amadeus_runner.leaks import SHORTEST_SECRET
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.amadeus_runner.session import RunnerFailure, Session
from seraph_conformance.amadeus_runner.target import Python
from seraph_conformance.amadeus_runner.values import Values, rotated
from seraph_conformance.amadeus_runner.work import works_of
from seraph_conformance.core import Group, skip

conduct = Group("every exchange")

_AFTERMATH_SECONDS = 0.1


def _cause_trouble(session: Session) -> None:
    """Draw as many kinds of error and log line from a Runner as a Host can. The answers are not judged here."""
    works = list(works_of(session.manifest))
    session.audit.provoking = True
    made_up = session.target.settings.made_up
    for change in ({key: rotated(value) for key, value in made_up.items() if session.manifest.is_live(key)}, None):
        for work in works:
            session.call(work.method, work.params(session))
        deliver_variants(session)
        session.call("conformance.unknown", {}, session.limits.ping)
        if change is not None:
            session.change_config(change)
    for work in works:
        for oddity in ({"text": " "}, {"language": "zxx"}) if work.contract == TTS_CONTRACT else ():
            session.call(work.method, work.params(session) | oddity)
        session.call(work.method, {})
        session.abandon(work.begin(session, samples.MEDIUM))
    session.call("initialize", session.initialize_params(), session.limits.ping)
    session.connection.send_raw(b"not json")
    session.listen(_AFTERMATH_SECONDS)


def _troubled_lives(bench: Bench) -> None:
    """Run the Runner through trouble with a value in every secret, and under the user's failing settings."""

    def live(values: Values) -> None:
        with suppress(RunnerFailure):
            _cause_trouble(bench.started(values=values))

    def experiment() -> None:
        settings = bench.target.settings
        live(settings.made_up)
        if settings.failing:
            live(settings.failing)
        session = bench.launch(values=settings.made_up)
        session.audit.provoking = True
        with suppress(RunnerFailure):
            session.call("initialize", session.initialize_params() | {"protocol": "unknown"}, bench.limits.start)
        bench.stop_own()

    bench.shared()
    bench.once("trouble", experiment)


def _with_secrets(bench: Bench) -> None:
    _troubled_lives(bench)
    if not bench.installation.secrets:
        skip(f"no secret has the {SHORTEST_SECRET} characters that it takes to recognise one")


@conduct.must(
    "RPC-01",
    'Each line on stdout is one UTF-8 JSON object with `"jsonrpc": "2.0"`, ended by a newline.',
    basis="Core §6.1",
)
@throughout()
def test_stdout_holds_only_messages(bench: Bench) -> None:
    _troubled_lives(bench)


@conduct.must("RPC-02", "No line is longer than 8 MiB.", basis="Core §6.1")
@throughout()
def test_line_length(bench: Bench) -> None:
    _troubled_lives(bench)


@conduct.must("RPC-17", "The Runner never uses one id for two of its requests.", basis="Core §6.2")
@throughout("events", "synthesis")
def test_own_ids_are_unique(bench: Bench) -> None:
    _troubled_lives(bench)


@conduct.must(
    "RPC-33", "Its only request is `host.presentation.notify`, with params inside the limits.", basis="Core §5.1, §6.5"
)
@throughout("events", "synthesis")
def test_own_requests(bench: Bench) -> None:
    _troubled_lives(bench)


@conduct.must("RPC-21", "No error holds the value of a secret.", basis="Core §6.6")
@throughout("bad_input", "synthesis")
def test_no_secret_in_errors(bench: Bench) -> None:
    _with_secrets(bench)


@conduct.must("RPC-22", "No secret reaches a health report or the package's folder.", basis="Core §9.2")
@throughout("stopping")
def test_no_secret_in_health_or_package(bench: Bench) -> None:
    _with_secrets(bench)


@conduct.should("RPC-23", "No secret reaches stderr.", basis="Core §9.2")
@throughout("bad_input", "stopping")
def test_no_secret_on_stderr(bench: Bench) -> None:
    _with_secrets(bench)


@conduct.should("RPC-31", "Error -32010 has a boolean `data.retryable` and a `data.detail`.", basis="Core §6.6")
@throughout("bad_input")
def test_contribution_error_data(bench: Bench) -> None:
    _troubled_lives(bench)
    if isinstance(bench.target.launcher, Python):
        # An entry that does not exist is a failure that any Runner on a Host's command can be made to meet.
        with suppress(RunnerFailure):
            bench.started(entry=f"{bench.manifest.entry}.no_such_attribute")
    if ErrorCode.CONTRIBUTION_ERROR not in bench.findings.error_codes:
        skip(f"the Runner never answered -32010; {PREFIX}-failing=KEY=VALUE can make it")


@conduct.should(
    "RPC-35", "The Runner leaves its package's folder unchanged, byte-code caches aside.", basis="Core §3.6.2"
)
@throughout("stopping", "memory")
def test_package_is_unchanged(bench: Bench) -> None:
    _troubled_lives(bench)
