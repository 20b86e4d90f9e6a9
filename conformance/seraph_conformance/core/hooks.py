"""The part of the plugin that is always on. Without a target it adds fixtures and one line, and loads nothing heavy."""

from collections.abc import Sequence

import pytest

from seraph_conformance.core import options
from seraph_conformance.core.evidence import Evidence, evidence_of
from seraph_conformance.core.requirements import MARKER, Suite


def install(suites: Sequence[Suite], parser: pytest.Parser, plugins: pytest.PytestPluginManager) -> None:
    """Add the options and fixtures of the core and of these suites to a pytest run."""
    options.add_options(parser)
    for suite in suites:
        pytest.register_assert_rewrite(*suite.checks)
        suite.add_options(parser)
        for module in suite.fixtures:
            plugins.import_plugin(module)
    plugins.register(_AlwaysOnHooks(suites), "conformance-always-on")


class _AlwaysOnHooks:
    def __init__(self, suites: Sequence[Suite]) -> None:
        self._suites = suites
        self._targets: dict[Suite, str] = {}

    @pytest.fixture
    def evidence(self, request: pytest.FixtureRequest) -> Evidence:
        """The exchanges to show if this test fails."""
        return evidence_of(request.node)

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", f"{MARKER}: a test from one of seraph-kit's conformance suites")
        if config.getoption("help"):
            return
        self._targets = {suite: target for suite in self._suites if (target := suite.target(config)) is not None}
        if self._targets:
            from seraph_conformance.core.run_hooks import start

            start(config, self._targets, self._suites)
        elif given := options.needing_a_target(config):
            raise pytest.UsageError(f"{given[0]} needs a target: {self._how_to_name_a_target()}")

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if not self._targets:
            terminalreporter.line(f"seraph_conformance: no target, so no suite ran; {self._how_to_name_a_target()}")

    def _how_to_name_a_target(self) -> str:
        return "name one with " + " or ".join(dict.fromkeys(suite.usage for suite in self._suites))
