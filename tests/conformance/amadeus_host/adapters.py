"""Hosts for `--amadeus-host=tests.conformance.amadeus_host.adapters:NAME`."""

from dataclasses import replace
from pathlib import Path

from examples.adapters.piped_adapter import PipedAdapter
from seraph_conformance.amadeus_host import Claims
from seraph_conformance.amadeus_host.process import ProcessAdapter
from seraph_conformance.amadeus_host.reference import Host
from seraph_conformance.amadeus_host.reference.adapter import ReferenceAdapter


class Patient(ReferenceAdapter):
    """For faulty Hosts: no wait runs out on a busy machine, and watches that do not concern the fault are short."""

    claims = replace(ReferenceAdapter.claims, patience=60, settle=0.01)


class RestartBasedHost(Host):
    """Like the experimental Host: changes wait for the next start, and nothing is drained."""

    def __init__(self, workspace, limits):
        self._started_with = {}
        self._removals = []
        super().__init__(workspace, limits)
        self._started_with = {id: (entry, self._store.secrets(id)) for id, entry in self._store.record.packages.items()}

    def _apply(self, entry, retry):
        # Only taking a grant away cannot wait.
        if entry.install.id in self._started_with:
            old, secrets = self._started_with[entry.install.id]
            decisions = {name: granted and entry.decisions[name] for name, granted in old.decisions.items()}
            self._extensions[entry.install.id].reconcile(old.model_copy(update={"decisions": decisions}), secrets)

    def uninstall(self, package_id, keep_data=True):
        self._removals.append((package_id, keep_data))

    def close(self):
        for removal in self._removals:
            super().uninstall(*removal)
        super().close()


class RestartBased(ReferenceAdapter):
    claims = replace(ReferenceAdapter.claims, profile="restart", settle=0.05)

    def start(self, workspace, limits):
        limits = replace(limits, drain=0, in_flight=2)
        self.host = RestartBasedHost(workspace, limits)
        return limits


class RestartBasedClaimingFull(RestartBased):
    claims = replace(ReferenceAdapter.claims, patience=1)


class SpeechOnly(ReferenceAdapter):
    claims = Claims(kinds=["tts"])


class FixedTimers(ReferenceAdapter):
    """A Host whose timers the suite cannot set."""

    def start(self, workspace, limits):
        own = {"ping_interval": 0.4, "restart_delays": (0.3,), "drain": 0.2, "tts_deadline": 60}
        return super().start(workspace, type(limits)(**own))


class InNode(ProcessAdapter):
    command = ("node", str(Path(__file__).with_name("skills_host.js")))
    claims = Claims(kinds=["skill"], features=["folder"])


class InNodeClaimingZip(InNode):
    claims = Claims(kinds=["skill"], features=["zip"])


class PipedWithEverything(PipedAdapter):
    claims = ReferenceAdapter.claims
