"""An installed package while the Host runs: its state, its restarts, and the hand-over between generations."""

import itertools
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import replace

from seraph_conformance.amadeus_host.adapter import Limits, Refused, State, Status
from seraph_conformance.amadeus_host.reference.activation import Activation
from seraph_conformance.amadeus_host.reference.plan import RunPlan
from seraph_conformance.amadeus_host.reference.record import RecordEntry
from seraph_conformance.amadeus_host.reference.workspace import PackageLog, WorkspaceLayout

BUDGET_SECONDS = 600


class Supervisor:
    """Keeps one plan running: starts its Runner, if it has one, restarts it within the budget, and stops it."""

    def __init__(
        self,
        plan: RunPlan,
        limits: Limits,
        launch: Callable[[RunPlan], Activation],
        on_change: Callable[["Supervisor"], None],
    ) -> None:
        self.plan = plan
        self.state: State = "activating"
        self.reason = ""
        self.activation: Activation | None = None
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._limits = limits
        self._launch = launch
        self._on_change = on_change
        self._restarts: list[float] = []
        self._retired = threading.Event()
        self._lock = threading.Lock()

    @property
    def is_alive(self) -> bool:
        """Whether the plan's files are still needed."""
        return not self._retired.is_set() or self._thread.is_alive()

    def start(self) -> None:
        if "entry" in self.plan.install.manifest["runtime"]:
            self._thread.start()
        else:
            self._enter("active", "")

    def wait_until_stopped(self) -> None:
        if self._thread.is_alive():
            self._thread.join()

    def apply_plan(self, plan: RunPlan) -> None:
        with self._lock:
            self.plan = plan
            if self.activation:
                self.activation.apply_plan(plan)

    def retire(self) -> None:
        """Close admission now. The thread goes on to drain and stop the Runner."""
        with self._lock:
            self._retired.set()
            if self.activation:
                self.activation.retire()

    def _run(self) -> None:
        try:
            while (ending := self._serve()) is not None:
                delay = self._restart_delay()
                if delay is None:
                    raise Refused(f"The Runner {ending}, and has used up its restarts.")
                self._enter("degraded", f"The Runner {ending}.")
                if self._retired.wait(delay):
                    return
                self._enter("activating", self.reason)
        except (Refused, OSError) as failure:
            if not self._retired.is_set():
                self._enter("failed", str(failure))

    def _serve(self) -> str | None:
        """One life of the Runner. Returns how it went down, or None if it was retired."""
        with self._lock:
            if self._retired.is_set():
                return None
            activation = self.activation = self._launch(self.plan)
        try:
            activation.handshake()
            self._enter("active", "")
            activation.watch()
            if not self._retired.is_set():
                return activation.connection.ended
            activation.stop()
            return None
        finally:
            activation.connection.close()

    def _restart_delay(self) -> float | None:
        now = time.perf_counter()
        self._restarts = [moment for moment in self._restarts if now - moment < BUDGET_SECONDS] + [now]
        delays = self._limits.restart_delays
        return delays[len(self._restarts) - 1] if len(self._restarts) <= len(delays) else None

    def _enter(self, state: State, reason: str) -> None:
        self.state, self.reason = state, reason
        self._on_change(self)


class InstalledExtension:
    """At most one supervisor serves, and one is its successor. Any number may be draining."""

    def __init__(self, entry: RecordEntry, layout: WorkspaceLayout, limits: Limits) -> None:
        self.log = PackageLog(layout.log(entry.install.id))
        self._wanted = RunPlan.of(entry.install, entry, {})
        self._enabled = False
        self._serving: Supervisor | None = None
        self._successor: Supervisor | None = None
        self._draining: list[Supervisor] = []
        self._generations = itertools.count(1)
        self._layout = layout
        self._limits = limits
        self._lock = threading.Condition()

    def reconcile(self, entry: RecordEntry, secrets: Mapping[str, str], retry: bool = False) -> None:
        """Bring what runs into line with the record. With `retry`, a failed package gets a new start."""
        self.log.conceal(secrets.values())
        with self._lock:
            self._wanted, self._enabled = RunPlan.of(entry.install, entry, secrets), entry.enabled
            for supervisor in self._supervisors():
                # Each is judged by its own version, so an update that has to wait leaves the old one running.
                own = RunPlan.of(supervisor.plan.install, entry, secrets)
                is_outdated = supervisor is self._successor and not self._is_wanted(supervisor)
                if not entry.enabled or own.blocked_status or is_outdated or (retry and supervisor.state == "failed"):
                    self._retire(supervisor)
                else:
                    supervisor.apply_plan(supervisor.plan.with_live_parts_of(own))
            for supervisor in self._draining:
                grants = RunPlan.of(supervisor.plan.install, entry, secrets).grants
                supervisor.apply_plan(replace(supervisor.plan, grants=grants))
            if entry.enabled and not self._wanted.blocked_status and not any(map(self._is_wanted, self._supervisors())):
                self._start()

    def retire(self) -> None:
        with self._lock:
            self._enabled = False
            for supervisor in self._supervisors():
                self._retire(supervisor)

    def wait_until_started(self, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        with self._lock:
            self._lock.wait_for(lambda: not self._successor or self._successor.state == "failed", seconds)
            status, serving = self.status(), self.serving()
            if serving is None or self._successor or self._wanted.blocked_status:
                raise Refused(f"{self._wanted.install.id} is {status.state}. {status.reason}".rstrip())
        if activation := serving[1]:
            activation.wait_until(lambda: activation.has_reported, deadline - time.perf_counter())

    def wait_until_stopped(self) -> None:
        for supervisor in list(self._draining):
            supervisor.wait_until_stopped()

    def status(self) -> Status:
        with self._lock:
            if current := self._serving or self._successor:
                reason = " ".join(filter(None, [current.reason, *self._health_details(), self._successor_status()]))
                return Status(current.state, current.plan.install.version, self.log.redact(reason))
            version = self._wanted.install.version
            if self._enabled and self._wanted.blocked_status:
                return self._wanted.blocked_status
            is_draining = any(supervisor.is_alive for supervisor in self._draining)
            return Status("draining" if is_draining else "inactive", version)

    def serving(self) -> tuple[RunPlan, Activation | None] | None:
        """What takes work now, if anything. A package without a Runner has no activation."""
        with self._lock:
            current = self._serving or self._successor
            return (current.plan, current.activation) if current and current.state == "active" else None

    def folders_in_use(self) -> set[str]:
        with self._lock:
            return {each.plan.install.folder for each in self._supervisors() + self._draining if each.is_alive}

    def _supervisors(self) -> list[Supervisor]:
        return [supervisor for supervisor in (self._serving, self._successor) if supervisor]

    def _is_wanted(self, supervisor: Supervisor) -> bool:
        plan = supervisor.plan
        return plan.install == self._wanted.install and plan.fixed_values == self._wanted.fixed_values

    def _start(self) -> None:
        if self._serving and self._serving.state == "failed":
            self._retire(self._serving)
        self._successor = Supervisor(self._wanted, self._limits, self._launch, self._on_change)
        self._successor.start()

    def _launch(self, plan: RunPlan) -> Activation:
        return Activation(plan, next(self._generations), self._layout, self._limits, self.log)

    def _on_change(self, supervisor: Supervisor) -> None:
        self.log.write(f"{supervisor.plan.install.version} is {supervisor.state}. {supervisor.reason}".rstrip())
        with self._lock:
            if supervisor is self._successor and supervisor.state == "active":
                if self._serving:
                    self._retire(self._serving)
                self._serving, self._successor = supervisor, None
            self._lock.notify_all()

    def _retire(self, supervisor: Supervisor) -> None:
        supervisor.retire()
        self._draining = [each for each in [*self._draining, supervisor] if each.is_alive]
        if supervisor is self._serving:
            self._serving = None
        else:
            self._successor = None
        self._lock.notify_all()

    def _health_details(self) -> list[str]:
        activation = self._serving.activation if self._serving else None
        reports = activation.health.values() if activation else ()
        return [f"{each.id} is {each.health}: {each.detail}" for each in reports if each.health != "ready"]

    def _successor_status(self) -> str:
        if not self._serving:
            return ""
        if self._successor:
            return f"The next generation is {self._successor.state}. {self._successor.reason}".rstrip()
        waiting = self._wanted.blocked_status
        return f"Version {waiting.version} waits. {waiting.reason}" if waiting else ""
