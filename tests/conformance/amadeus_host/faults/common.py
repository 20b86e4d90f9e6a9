"""What the faulty Hosts share. Each is the reference Host with one thing changed."""

from dataclasses import replace

from seraph_conformance.amadeus_host import waiting
from seraph_conformance.amadeus_host.reference.activation import Activation
from seraph_conformance.amadeus_host.reference.adapter import ReferenceAdapter
from seraph_conformance.amadeus_host.reference.plan import RunPlan
from seraph_conformance.amadeus_host.waiting import wait_until
from tests.conformance.faults import Fault, Patch, before, returns, skips, takes

LONG = 60
"""Seconds that a fault waits for something that is sure to come."""


def fault(number, name, reason, *patches, test=None):
    """`test` is part of the name of the test that catches it, where its requirement has several."""
    requirement = f"HOST-{number:02}"
    return Fault(requirement, name, reason, patches, ("-k", f"{requirement} and {test}") if test else ())


def retimed(wait, seconds, texts):
    """Give this many seconds to each call of `wait` whose message holds one of the texts."""

    def wrapper(original, condition, message, usual, *rest):
        return original(condition, message, seconds if any(text in message for text in texts) else usual, *rest)

    return Patch(waiting, wait, wrapper)


def short_waits(*texts, seconds=0.8):
    """What a fault prevents will never come, so the wait for it is short, though long enough for a sound Host."""
    return [retimed("expect", seconds, texts)]


def with_limits(**changes):
    """The Host has these limits, whatever the check asks for, and says so."""
    return takes(ReferenceAdapter, "start", lambda limits: replace(limits, **changes))


def ignoring(state):
    """The Host runs a package that should wait in this state."""

    def unblock(plan):
        is_ignored = plan.blocked_status and plan.blocked_status.state == state
        return replace(plan, blocked_status=None) if is_ignored else plan

    return returns(RunPlan, "of", unblock)


def once_active(method):
    """Hold an adapter call back until the Host has finished the handshake, so that a fault cannot lose that race."""

    def wait(adapter, *arguments):
        wait_until(lambda: adapter.status("seraph-kit.probe-a").state == "active", LONG)

    return before(ReferenceAdapter, method, wait)


GRANTS_EVERY_REQUEST = returns(RunPlan, "of", lambda plan: replace(plan, grants=plan.install.requested))
NO_LIMIT_IN_FLIGHT = skips(Activation, "_has_room", True)
READY_AT_ONCE = before(Activation, "handshake", lambda self: setattr(self, "is_ready", True))
