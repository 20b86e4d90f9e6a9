"""Calls to the adapter, each logged and within a time limit, and the starting and stopping of the Host."""

import textwrap
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from seraph_conformance.amadeus_host.adapter import (
    DRAFT,
    METHODS,
    HostAdapter,
    Limits,
    Refused,
    Speech,
)
from seraph_conformance.amadeus_host.features import KnownFeatures
from seraph_conformance.amadeus_host.loading import typed_result
from seraph_conformance.amadeus_host.waiting import BackgroundCall

P = ParamSpec("P")
T = TypeVar("T")

INSTALL_PATIENCE = 4
"""Building an environment is slow work, so an adapter call gets this many times the usual patience."""


@dataclass
class AdapterCall:
    """A call to the adapter, as a failure shows it."""

    time: float
    action: str
    outcome: str = "no answer"


def _summary(value: object) -> str:
    match value:
        case Path():
            return value.name
        case bytes():
            return f"<{len(value)} bytes>"
        case Speech():
            return f"Speech(audio={_summary(value.audio)}, error={value.error!r})"
        case Limits():
            changed = [f"{name}={limit}" for name, limit in vars(value).items() if limit != getattr(DRAFT, name)]
            return f"Limits({', '.join(changed)})"
    return textwrap.shorten(repr(value), 300, placeholder=" [...]")


class RefusedCall(AssertionError):
    """A `Refused` from the Host. It fails the check, unless the check asked for it."""

    def __init__(self, action: str, reason: str) -> None:
        super().__init__(f"The Host refused {action}: {reason}")
        self.reason = reason


class AdapterCaller:
    def __init__(self, adapter: HostAdapter, workspace: Path, features: KnownFeatures) -> None:
        self.adapter = adapter
        self.claims = adapter.claims
        self.limits = DRAFT
        self.workspace = workspace
        self.calls: list[AdapterCall] = []
        self.features = features
        self.used_features: set[str] = set()
        self.running = False
        self._wanted = DRAFT

    @property
    def applies_at_once(self) -> bool:
        return self.claims.profile == "full"

    @property
    def longest_call(self) -> float:
        return INSTALL_PATIENCE * self.claims.patience + self.limits.drain + 2 * self.limits.exit_grace

    def use(self, feature: str) -> None:
        """Skip the check if the feature is known to be missing."""
        self.features.require(feature)
        self.used_features.add(feature)

    # Calling the adapter

    def begin(self, method: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> BackgroundCall[T]:
        """Start an adapter call and leave it running."""
        name = next(name for name in METHODS if getattr(self.adapter, name) == method)
        self.use(name)
        logged = AdapterCall(time.perf_counter(), f"{name}({', '.join(map(_summary, args))})")
        self.calls.append(logged)

        def call() -> T:
            try:
                result: T = typed_result(name, method(*args, **kwargs))
            except Refused as refusal:
                logged.outcome = f"refused: {refusal}"
                raise RefusedCall(logged.action, str(refusal)) from None
            logged.outcome = "" if result is None else _summary(result)
            return result

        return BackgroundCall(call, logged.action, self.longest_call)

    def call(self, method: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.begin(method, *args, **kwargs).result()

    def refusal(self, method: Callable[P, object], /, *args: P.args, **kwargs: P.kwargs) -> str | None:
        """The Host's reason for refusing the call, or None if it obliged."""
        try:
            self.call(method, *args, **kwargs)
        except RefusedCall as refused:
            return refused.reason
        return None

    # The Host's life

    def start(self) -> None:
        self.limits = self.call(self.adapter.start, self.workspace, self._wanted)
        self.running = True

    def stop(self) -> None:
        if self.running:
            self.running = False
            self.call(self.adapter.stop)

    def restart(self) -> None:
        self.stop()
        self.start()

    def shorten(self, **limits: Any) -> None:
        """Ask for other limits. Only the timers under test are shortened, so the rest stay safe on a busy machine."""
        self._wanted = replace(self._wanted, **limits)
        self.restart()

    def apply(self) -> None:
        """Make the changes so far take effect."""
        if not self.applies_at_once:
            self.restart()
