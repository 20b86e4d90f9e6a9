"""Keeps one plan running: starts its Runner, if it has one, restarts it within the budget, and stops it."""

import threading
import time
from collections.abc import Callable

from seraph_conformance.amadeus_host.claims import Limits
from seraph_conformance.amadeus_host.reference.activation import Activation
from seraph_conformance.amadeus_host.reference.plan import Plan
from seraph_conformance.amadeus_host.results import Refused, State

BUDGET_SECONDS = 600


class Supervisor:
    def __init__(
        self,
        plan: Plan,
        limits: Limits,
        launch: Callable[[Plan], Activation],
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

    def follow(self, plan: Plan) -> None:
        with self._lock:
            self.plan = plan
            if self.activation:
                self.activation.follow(plan)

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
        now = time.monotonic()
        self._restarts = [moment for moment in self._restarts if now - moment < BUDGET_SECONDS] + [now]
        delays = self._limits.restart_delays
        return delays[len(self._restarts) - 1] if len(self._restarts) <= len(delays) else None

    def _enter(self, state: State, reason: str) -> None:
        self.state, self.reason = state, reason
        self._on_change(self)
