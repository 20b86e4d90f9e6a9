"""Hosts that launch a Runner wrongly, or get its handshake wrong."""

import os
import sys
from dataclasses import replace

import psutil

from seraph_conformance.amadeus_host.reference import activation
from seraph_conformance.amadeus_host.reference.activation import Activation
from seraph_conformance.amadeus_host.reference.contributions import ActiveContribution
from seraph_conformance.amadeus_protocol.connection import Connection
from seraph_conformance.amadeus_protocol.launch import PrivateEnvironment
from seraph_conformance.core.processes import ProcessTree
from tests.conformance.amadeus_host.faults.common import (
    GRANTS_EVERY_REQUEST,
    READY_AT_ONCE,
    fault,
    ignoring,
    once_active,
)
from tests.conformance.faults import Patch, before, returns, skips, takes


def spawning(wrapper):
    return Patch(Activation, "_spawn", wrapper)


def initializing(change):
    return returns(Activation, "_initialize_params", change)


def spawn_another(self, *arguments):
    first = psutil.Process(self.connection.process.pid)
    Connection(self._spawn(first.cmdline(), first.cwd()))


def uses_its_own_python(original, self, command, data):
    site = next(data.parents[1].glob(f"packages/{self.plan.install.folder}/lib/*/site-packages"))
    return ProcessTree(
        [sys.executable, "-m", f"{self.plan.install.root}.relay"], cwd=data, env={"PYTHONPATH": str(site)}
    )


def with_own_variables(variables):
    return variables | {name: value for name, value in os.environ.items() if "PROBE" in name}


def passes_secrets_in_variables(original, self, command, data):
    return ProcessTree(command, cwd=data, env=self.plan.settings["secrets"])


def passes_secrets_in_arguments(original, self, command, data):
    return original(self, [*command, str(self.plan.values)], data)


def without_locale(params):
    return {name: value for name, value in params.items() if name != "locale"}


def with_secrets_in_config(params):
    return params | {"config": params["config"] | params["secrets"]}


def lift_the_ready_limit(self):
    self.limits = replace(self.limits, ready=3600)


def ping_first(original, self, method, *arguments):
    if method == "initialize":
        original(self, "$/ping", {})
    return original(self, method, *arguments)


def names_another_entry(original, self, command, data):
    return original(self, [*command[:-1], "main:extension"], data)


def shuns_degraded(original, self, *key):
    return original(self, *key) and self.health[key].health == "ready"


FAULTS = [
    fault(10, "starts-two-runners", "several Runners", before(Activation, "begin", spawn_another), test="one_runner"),
    fault(10, "shares-its-environment", "same Python environment", spawning(uses_its_own_python)),
    fault(10, "supplies-no-sdk", "lacks amadeus_extension", skips(PrivateEnvironment, "supply_sdk")),
    fault(10, "guesses-the-entry", "runtime.entry", spawning(names_another_entry)),
    fault(11, "starts-unconfigured", "the state needs_config", ignoring("needs_config")),
    fault(12, "starts-undecided", "the state awaiting_grant", ignoring("awaiting_grant")),
    fault(13, "wrong-directory", "but paths.data is", takes(Activation, "_spawn", lambda data: data.parent)),
    fault(
        14,
        "passes-its-own-variables",
        "inherited SERAPH_PROBE_MARKER",
        returns(activation, "runner_variables", with_own_variables),
    ),
    fault(15, "secrets-in-variables", "environment variable key", spawning(passes_secrets_in_variables)),
    fault(15, "secrets-in-arguments", "in the Runner's arguments", spawning(passes_secrets_in_arguments)),
    fault(17, "omits-the-locale", "`locale`", initializing(without_locale)),
    fault(17, "pings-first", "first message is $/ping", Patch(Connection, "request", ping_first), test="precedes"),
    fault(18, "secrets-in-config", "Expected config", initializing(with_secrets_in_config)),
    fault(19, "grants-every-request", "both requested and approved", GRANTS_EVERY_REQUEST, test="approved"),
    fault(20, "trusts-any-registration", "the state failed", skips(Activation, "_check_registration")),
    fault(21, "does-not-await-ready", "active before ready", READY_AT_ONCE),
    fault(22, "awaits-ready-for-ever", "to give up", before(Activation, "handshake", lift_the_ready_limit)),
    fault(23, "ignores-health", "first health report", skips(Activation, "takes_work", True), once_active("speak")),
    fault(
        23,
        "feeds-a-broken-observer",
        "observer's health",
        skips(ActiveContribution, "takes_work", True),
        test="deliveries",
    ),
    fault(23, "shuns-degraded", "health is degraded", Patch(Activation, "takes_work", shuns_degraded)),
]
