"""Hosts that supervise, change or stop a running package wrongly."""

import subprocess
import time

from seraph_conformance.amadeus_host import Refused, Speech
from seraph_conformance.amadeus_host.reference.activation import Activation
from seraph_conformance.amadeus_host.reference.extension import InstalledExtension, Supervisor
from seraph_conformance.amadeus_host.reference.host import Host
from seraph_conformance.amadeus_host.reference.voice import VoiceService
from seraph_conformance.amadeus_protocol.connection import Connection
from seraph_conformance.core.processes import ProcessTree
from tests.conformance.amadeus_host.faults.common import LONG, fault, ignoring, with_limits
from tests.conformance.faults import Patch, before, instead, returns, skips


def wait_without_pinging(self):
    self.wait_until(lambda: self.is_retiring, 3600)


def ping_all_the_time(self):
    while not self.is_retiring and not self.connection.ended:
        self.ping()


def allow_three_misses(self):
    for _ in range(3):
        self.connection.request("$/ping", {})
    self.connection.wait_until(lambda: any(b"catch_up" in entry.line.raw for entry in self.connection.transcript), LONG)
    self.connection.close()


def clears_despite_refusing(original, self, package_id, values):
    original(self, package_id, values)
    if None in values.values():
        original(self, package_id, {"key": "lost"})
        raise Refused("A required value cannot be cleared.")


def speaks_again_after_a_crash(original, self, *arguments):
    speech = original(self, *arguments)
    deadline = time.monotonic() + LONG
    while speech.error and time.monotonic() < deadline:
        time.sleep(0.01)
        speech = original(self, *arguments)
    return speech


def stop_with_stdin_open(self):
    self.connection.wait(self.connection.request("shutdown", {}), LONG)
    time.sleep(self.limits.exit_grace)


def send_only_the_difference(self, new):
    changed = {key: value for key, value in new.values.items() if self.plan.values.get(key) != value}
    self.plan = new
    self.connection.notify("config.changed", {"config": changed, "secrets": {}})


def stop_the_old_one(self):
    if old := self._serving:
        self._retire(old)
        old.wait_until_stopped()


def stops_all_when_a_handshake_fails(original, self, plan):
    launched = original(self, plan)
    handshake = launched.handshake

    def handshake_or_stop():
        try:
            handshake()
        except Refused:
            self.retire()
            raise

    launched.handshake = handshake_or_stop
    return launched


def killing(action):
    return instead(ProcessTree, "kill", lambda tree: action(tree._child))


FAULTS = [
    fault(24, "never-pings", "to send $/ping", instead(Activation, "watch", wait_without_pinging)),
    fault(
        24,
        "pings-without-a-pause",
        "Pings come every",
        instead(Activation, "watch", ping_all_the_time),
        with_limits(ping_interval=10),
    ),
    fault(
        25,
        "allows-three-misses",
        "3 unanswered pings",
        instead(Activation, "watch", allow_three_misses),
        test="missed_pings",
    ),
    fault(25, "hides-a-crash", "counts as spoken", returns(VoiceService, "speak", lambda speech: Speech(speech.audio))),
    fault(
        25,
        "ignores-missed-pings",
        "end the Runner's process",
        returns(Activation, "ping", lambda answered: True),
        test="missed_pings",
    ),
    fault(
        26, "restarts-for-ever", "the state failed", returns(Supervisor, "_restart_delay", lambda delay: delay or 0.6)
    ),
    # With so long a delay, a slow start cannot pass for a wait.
    fault(
        26,
        "restarts-at-once",
        "came after",
        skips(Supervisor, "_restart_delay", 0),
        with_limits(restart_delays=(LONG,)),
    ),
    fault(27, "replays-speech", "sent the old request", Patch(VoiceService, "speak", speaks_again_after_a_crash)),
    fault(32, "shuts-down-without-cancelling", "to send $/cancel", skips(Activation, "_drain")),
    fault(
        32,
        "lets-a-start-run-on",
        "end the Runner's process",
        skips(Activation, "retire"),
        with_limits(ready=3),
        test="starting",
    ),
    fault(32, "disables-only-on-paper", "the state draining or inactive", skips(Host, "disable")),
    fault(
        33,
        "leaves-stdin-open",
        "still open",
        instead(Activation, "stop", stop_with_stdin_open),
        with_limits(exit_grace=0.3),
    ),
    fault(33, "never-kills", "end the Runner's process", skips(Connection, "close"), test="lingering"),
    fault(34, "only-terminates", "end the Runner's process", killing(subprocess.Popen.terminate)),
    fault(34, "leaves-children", "end the Runner's child process", killing(subprocess.Popen.kill)),
    fault(35, "sends-a-difference", "Expected config", instead(Activation, "apply_plan", send_only_the_difference)),
    fault(
        36,
        "stops-the-old-one-first",
        "stopped before the new one",
        before(InstalledExtension, "_start", stop_the_old_one),
    ),
    fault(
        36,
        "fails-with-the-new-one",
        "new generation had failed",
        Patch(InstalledExtension, "_launch", stops_all_when_a_handshake_fails),
        test="outlives",
    ),
    fault(37, "refuses-too-late", "its value is gone", Patch(Host, "configure", clears_despite_refusing)),
    fault(37, "serves-on-unconfigured", "setting was cleared", ignoring("needs_config")),
]
