"""The `host` fixture, which each check module imports: a started Host with an empty workspace."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.loading import describe_error
from seraph_conformance.amadeus_host.probe.run import ProbeRun
from seraph_conformance.amadeus_host.suite import FACTORY
from seraph_conformance.amadeus_protocol import wire
from seraph_conformance.amadeus_protocol.connection import TranscriptEntry
from seraph_conformance.core import Evidence, Exchange, HarnessError, TargetUnavailable


@pytest.fixture(name="host")
def started_host(pytestconfig: pytest.Config, evidence: Evidence) -> Iterator[HostDriver]:
    # Not `tmp_path`: it would keep every check's environments, which are large for a Host that copies an SDK.
    with tempfile.TemporaryDirectory(prefix="amadeus-host-", ignore_cleanup_errors=True) as folder:
        host = HostDriver(pytestconfig.stash[FACTORY](), Path(folder).resolve())
        try:
            host.start()
        except Exception as error:
            with contextlib.suppress(Exception):
                host.call(host.adapter.stop)  # It may be half started.
            host.close()
            cause = str(error) if isinstance(error, HarnessError | AssertionError) else describe_error(error)
            raise TargetUnavailable(f"The Host did not start. {cause}") from error
        evidence.add_source(lambda: _transcript(host))
        try:
            yield host
        finally:
            host.close()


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
