"""The fixtures and hooks of the Runner suite. `amadeus_runner` is the one for an author's own tests."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any

import pytest

from seraph_conformance.amadeus_runner import options
from seraph_conformance.core import Evidence

if TYPE_CHECKING:
    from seraph_conformance.amadeus_runner.driver import Runner
    from seraph_conformance.amadeus_runner.harness.pool import RunnerPool
    from seraph_conformance.amadeus_runner.target.installation import RunnerInstallation

JUDGED_LAST = "_judged_last"
_SUITE_NODE = "conformance/amadeus-runner/"


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Run the tests marked `wire_rule` last, so that they see the violations that any other test provokes."""
    items.sort(key=lambda item: hasattr(getattr(item, "obj", None), JUDGED_LAST))


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config: pytest.Config, log: Any) -> Any:
    """Keep the suite in one worker: a wire rule's test sees only the violations of its own process."""
    mode = config.getoption("dist")
    if config.getoption(options.PREFIX) is None or mode == "each":
        return None
    schedulers = import_module("xdist.scheduler")
    scheduler = (schedulers.LoadGroupScheduling if mode == "loadgroup" else schedulers.LoadFileScheduling)(config, log)
    scope_of = scheduler._split_scope
    scheduler._split_scope = lambda node_id: _SUITE_NODE if node_id.startswith(_SUITE_NODE) else scope_of(node_id)
    return scheduler


@pytest.fixture(scope="session")
def _amadeus_installation(
    pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[RunnerInstallation]:
    if pytestconfig.getoption(options.PREFIX) is None:
        pytest.fail(f"This test needs a package to run: pass {options.PREFIX}=PACKAGE", pytrace=False)
    from seraph_conformance.amadeus_runner.target.installation import RunnerInstallation
    from seraph_conformance.amadeus_runner.target.resolve import target_of

    workspace = tmp_path_factory.mktemp("amadeus-runner")
    try:
        yield RunnerInstallation(target_of(pytestconfig), workspace)
    finally:
        shutil.rmtree(workspace, ignore_errors=True)  # it may hold secrets, and pytest keeps its temporary folders


@pytest.fixture(scope="session")
def _amadeus_runner_pool(_amadeus_installation: RunnerInstallation) -> Iterator[RunnerPool]:
    from seraph_conformance.amadeus_runner.harness.pool import RunnerPool

    runner_pool = RunnerPool(_amadeus_installation)
    yield runner_pool
    runner_pool.stop_all()


@pytest.fixture
def runner_pool(_amadeus_runner_pool: RunnerPool, evidence: Evidence) -> Iterator[RunnerPool]:
    """Where the suite's own checks get their Runners."""
    evidence.add_source(_amadeus_runner_pool.exchanges)
    yield _amadeus_runner_pool
    _amadeus_runner_pool.reset()


@pytest.fixture
def amadeus_runner(_amadeus_installation: RunnerInstallation, evidence: Evidence) -> Iterator[Runner]:
    """The Runner of the package named by --amadeus-runner, started for this test on a data folder of its own."""
    from seraph_conformance.amadeus_runner.driver import Runner

    runner = Runner(_amadeus_installation, evidence)
    yield runner
    runner.stop()
