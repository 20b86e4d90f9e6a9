"""Rules on everything that a Runner writes: its lines, its requests, its errors, and its package's files."""

from contextlib import suppress

from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_protocol.installing import FolderWatch
from seraph_conformance.amadeus_protocol.settings import SHORTEST_SECRET
from seraph_conformance.amadeus_runner.checks import KIT, wire_rule
from seraph_conformance.amadeus_runner.harness.exercise import exercise_runner
from seraph_conformance.amadeus_runner.harness.experiments import REACTION_SECONDS, deliver_variants
from seraph_conformance.amadeus_runner.harness.observers import require_work, varied_events
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool, judged_by
from seraph_conformance.amadeus_runner.harness.providers import providers_of, require_answer
from seraph_conformance.amadeus_runner.harness.session import RunnerFailure
from seraph_conformance.amadeus_runner.harness.tracebacks import last_trace
from seraph_conformance.amadeus_runner.options import PREFIX, SECRET_ADVICE
from seraph_conformance.amadeus_runner.target.launcher import PythonLauncher
from seraph_conformance.core import Group, skip

conduct = Group("every exchange")


def _exercise_at_work(pool: RunnerPool) -> None:
    """For a rule that a Runner would keep by doing nothing. What breaks it is reported even if nothing works."""
    exercise_runner(pool)
    require_work(pool)


def _exercise_with_secrets(pool: RunnerPool) -> None:
    _exercise_at_work(pool)
    if not pool.installation.secrets:
        skip(f"no secret has the {SHORTEST_SECRET} characters that it takes to recognise one")


@conduct.must(
    "RPC-01",
    'Each line on stdout is one UTF-8 JSON object with `"jsonrpc": "2.0"`, ended by a newline.',
    basis="Core §6.1",
)
@wire_rule
def test_stdout_holds_only_messages(runner_pool: RunnerPool) -> None:
    _exercise_at_work(runner_pool)


@conduct.must("RPC-02", "No line is longer than 8 MiB.", basis="Core §6.1")
@wire_rule
def test_line_length(runner_pool: RunnerPool) -> None:
    _exercise_at_work(runner_pool)


@conduct.must("RPC-17", "The Runner never uses one id for two of its requests.", basis="Core §6.2")
@wire_rule
def test_own_ids_are_unique(runner_pool: RunnerPool) -> None:
    exercise_runner(runner_pool)
    if runner_pool.violations.most_requests < 2:
        skip("the Runner never sent two requests")


@conduct.must(
    "RPC-33", "Its only request is `host.presentation.notify`, with params inside the limits.", basis="Core §5.1, §6.5"
)
@wire_rule
def test_own_requests(runner_pool: RunnerPool) -> None:
    _exercise_at_work(runner_pool)


@conduct.must("RPC-21", "No error holds the value of a secret.", basis="Core §6.6")
@wire_rule
def test_no_secret_in_errors(runner_pool: RunnerPool) -> None:
    _exercise_with_secrets(runner_pool)


@conduct.must("RPC-22", "No secret reaches a health report or the package's folder.", basis="Core §9.2")
@wire_rule
def test_no_secret_in_health_or_package(runner_pool: RunnerPool) -> None:
    _exercise_with_secrets(runner_pool)


@conduct.should("RPC-23", "No secret reaches stderr.", basis="Core §9.2")
@wire_rule
def test_no_secret_on_stderr(runner_pool: RunnerPool) -> None:
    _exercise_with_secrets(runner_pool)


@conduct.should("RPC-31", "Error -32010 has a boolean `data.retryable` and a `data.detail`.", basis="Core §6.6")
@wire_rule
def test_contribution_error_data(runner_pool: RunnerPool) -> None:
    exercise_runner(runner_pool)
    if isinstance(runner_pool.target.launcher, PythonLauncher):
        # An entry that does not exist is a failure that any Runner on a Host's command can be made to meet.
        with suppress(RunnerFailure):
            runner_pool.started(entry=f"{runner_pool.manifest.entry}.no_such_attribute")
    if ErrorCode.CONTRIBUTION_ERROR not in runner_pool.violations.error_codes:
        skip(f"the Runner never answered -32010; {PREFIX}-failing=KEY=VALUE can make it")


@conduct.should(
    "RPC-35", "The Runner leaves its package's folder unchanged, byte-code caches aside.", basis="Core §3.6.2"
)
@wire_rule
def test_package_is_unchanged(runner_pool: RunnerPool) -> None:
    _exercise_at_work(runner_pool)


@conduct.should("RPC-36", "Valid requests, events, a cancel and a shutdown leave no stack trace on stderr.", basis=KIT)
def test_no_stack_trace(runner_pool: RunnerPool) -> None:
    require_work(runner_pool)
    providers = list(providers_of(runner_pool.manifest))
    for provider in providers:
        require_answer(runner_pool, provider)
    if runner_pool.manifest.topics:
        with judged_by("EVT-02", "an observer fails for some events"):
            varied_events(runner_pool)
    session = runner_pool.started()
    # What a library logs while it loads says nothing about the work.
    session.listen(REACTION_SECONDS / 2)
    at_start = last_trace(session.connection.stderr)
    for provider in providers:
        provider.ask(session)
    deliver_variants(session)
    for provider in providers:
        session.abandon(provider.get_started(session))
    session.listen(REACTION_SECONDS / 2)
    session.stop(runner_pool.limits.exit)
    trace = last_trace(session.connection.stderr)
    if trace != at_start and any(map(runner_pool.target.lacks_credentials, runner_pool.manifest.contributions)):
        skip(f"it logged an exception, perhaps for want of its credentials: {SECRET_ADVICE}")
    assert trace == at_start, f"The Runner logged an exception that no answer told of.{session.cause()}"


@conduct.should("RPC-37", "No secret reaches a result, a notice or a file that stays in the data folder.", basis=KIT)
@wire_rule
def test_no_secret_in_results_or_data(runner_pool: RunnerPool) -> None:
    _exercise_with_secrets(runner_pool)
    installation = runner_pool.installation
    data = installation.new_data_folder()
    watch = FolderWatch(data, ignored=data)
    session = runner_pool.launch(values=runner_pool.target.settings.made_up, data=data)
    with suppress(RunnerFailure):
        session.start()
        session.checker.sending_invalid = True  # no request may succeed with these secrets
        deliver_variants(session)
        for provider in providers_of(runner_pool.manifest):
            provider.ask(session)
    session.stop(runner_pool.limits.exit)
    for path in watch.changes():
        key = installation.secret_in(path)
        assert not key, (
            f"`{path.relative_to(data).as_posix()}` in the data folder holds the value of the secret `{key}`."
        )
