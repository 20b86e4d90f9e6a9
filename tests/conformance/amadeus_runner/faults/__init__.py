"""Faulty Runners: for each requirement, one or more ways to break it."""

from tests.conformance.amadeus_runner.faults import context, protocol, recognition, synthesis
from tests.conformance.faults import by_id

FAULTS = by_id([*protocol.FAULTS, *synthesis.FAULTS, *recognition.FAULTS, *context.FAULTS])
