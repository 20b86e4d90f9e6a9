"""The `host` fixture, which each check module imports, and the search for the missing feature behind a failure."""

import contextlib
import tempfile
from collections.abc import Generator, Iterator
from pathlib import Path

import pytest

from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.features import RUNNER, KnownFeatures
from seraph_conformance.amadeus_host.loading import AdapterFactory, describe_error
from seraph_conformance.amadeus_host.probe.run import ProbeRun
from seraph_conformance.amadeus_host.trials import TRIALS, ProbeDidNotStart
from seraph_conformance.amadeus_protocol import wire
from seraph_conformance.amadeus_protocol.connection import TranscriptEntry
from seraph_conformance.core import Evidence, Exchange, HarnessError, TargetUnavailable
from seraph_conformance.core.requirements import requirement_of

PLUGIN = "amadeus-host-under-test"


class HostUnderTest:
    """A pytest plugin that starts the Host for each check. After a failure it tries each feature that was used."""

    def __init__(self, factory: AdapterFactory) -> None:
        self._factory = factory
        self._features = KnownFeatures()

    @contextlib.contextmanager
    def started(self) -> Iterator[HostDriver]:
        # Not `tmp_path`: it would keep every check's environments, which are large for a Host that copies an SDK.
        with tempfile.TemporaryDirectory(prefix="amadeus-host-", ignore_cleanup_errors=True) as folder:
            host = HostDriver(self._factory(), Path(folder).resolve(), self._features)
            try:
                host.start()
            except Exception as error:
                with contextlib.suppress(Exception):
                    host.call(host.adapter.stop)  # It may be half started.
                host.close()
                raise TargetUnavailable(f"The Host did not start. {_cause(error)}") from error
            try:
                yield host
            finally:
                host.close()

    def try_suspects(self) -> None:
        for feature in TRIALS:
            if requirement := self._features.suspects.pop(feature, None):
                self._try(feature, requirement)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Function) -> Generator[None, None, None]:
        requirement = requirement_of(getattr(item, "obj", None))
        host = item.funcargs.get("host") if requirement else None
        if requirement is None or not isinstance(host, HostDriver):
            return (yield)
        try:
            return (yield)
        except Exception:
            if requirement.level == "MUST":  # Or else a run could pass although its checks were skipped for a failure.
                self._features.suspects = dict.fromkeys(host.used_features, requirement.id)
            # A probe that never starts says nothing about this requirement, so that is settled now.
            if RUNNER in host.used_features and not any(probe.runs for probe in host.probes):
                host.close()
                if isinstance(error := self._try(RUNNER, requirement.id), ProbeDidNotStart):
                    raise error from None
            raise

    def _try(self, feature: str, requirement: str) -> Exception | None:
        """Find out whether the feature works, unless that is known. Returns how its trial failed."""
        if feature in self._features.working or feature in self._features.missing:
            return None
        try:
            with self.started() as host:
                TRIALS[feature](host)
        except pytest.skip.Exception:
            return None  # It builds on a feature that is missing.
        except Exception as error:
            name = feature if " " in feature else f"`{feature}`"
            cause = _cause(error).partition("\n")[0]
            self._features.missing[feature] = f"needs {name}: see {requirement}. {cause}"
            return error
        self._features.working.add(feature)
        return None


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, HarnessError | AssertionError) else describe_error(error)


@pytest.fixture(name="host")
def started_host(pytestconfig: pytest.Config, evidence: Evidence) -> Iterator[HostDriver]:
    """A started Host with an empty workspace."""
    under_test = pytestconfig.pluginmanager.get_plugin(PLUGIN)
    assert isinstance(under_test, HostUnderTest)
    under_test.try_suspects()
    with under_test.started() as host:
        evidence.add_source(lambda: _transcript(host))
        yield host


def _transcript(host: HostDriver) -> list[Exchange]:
    """The adapter's calls and each Runner's lines, in one order of time."""
    zero = host.calls[0].time
    exchanges = [
        Exchange(f"adapter.{call.action}", received=call.outcome, time=call.time - zero) for call in host.calls
    ]
    for probe in host.probes:
        for number, run in enumerate(probe.runs, 1):
            exchanges += _exchanges_of(run, f"{probe.id} {probe.package.version}, Runner {number}", zero)
    return sorted(exchanges, key=lambda exchange: exchange.time or 0)


def _exchanges_of(run: ProbeRun, name: str, zero: float) -> Iterator[Exchange]:
    for event, moment in (("started", run.started_at), ("stdin closed", run.stdin_closed_at), ("ended", run.ended_at)):
        if moment is not None:
            yield Exchange(f"{name}: {event}", time=moment - zero)
    for line in run.lines:
        text = TranscriptEntry(line.time, line.from_host, wire.Line(line.raw, None)).text
        if line.from_host:
            yield Exchange(f"Host to {name}", received=text, time=line.time - zero)
        else:
            yield Exchange(f"{name} to Host", sent=text, time=line.time - zero)
