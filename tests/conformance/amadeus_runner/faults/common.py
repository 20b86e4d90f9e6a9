"""What the faults of several contracts are made with."""

import os
import threading
from dataclasses import dataclass

from tests.conformance.amadeus_runner.puppet import REVOKED_KEY, Puppet, require
from tests.conformance.faults import Fault, Patch, before, returns

HURRY = ("--amadeus-runner-time-scale=0.2",)
SHORT_PATIENCE = ("--amadeus-runner-timeout=1",)
REVOKED = (f"--amadeus-runner-failing=api_key={REVOKED_KEY}",)


@dataclass(frozen=True)
class FaultInPackage(Fault):
    """A fault that shows only with other contributions than its requirement suggests."""

    kinds: str = ""


def kinds_for(fault):
    """The contributions of the package on which the fault is tried, as `write_package` takes them."""
    if isinstance(fault, FaultInPackage):
        return fault.kinds
    return {"ASR": "asr", "CTX": "memory", "MEM": "memory", "EVT": "work"}.get(fault.requirement[:3], "tts")


def delayed(method, seconds):
    return Patch(Puppet, method, lambda original, *arguments: threading.Timer(seconds, original, arguments).start())


def each_item(method, **members):
    return returns(Puppet, method, lambda result: result | {"items": [item | members for item in result["items"]]})


def die(*arguments):
    os._exit(3)


def hang(*arguments):
    threading.Event().wait()


def refuses(method, condition, code=-32602):
    return before(Puppet, method, lambda puppet, job: require(not condition(job.params), code))


def dies_on(method, condition):
    return before(Puppet, method, lambda puppet, *arguments: condition(*arguments) and die())


def cancels_everything(puppet, id):
    for job in list(puppet.jobs.values()):
        job.cancelled.set()


SLOW = before(Puppet, "pause", lambda puppet, job: job.cancelled.wait(0.03))
