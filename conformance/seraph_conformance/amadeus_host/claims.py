"""What an adapter says about its Host: what it can do, and how long it waits."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, get_args

Profile = Literal["full", "restart"]
Kind = Literal["tts", "asr", "context_source", "observer", "mcp_server", "skill", "theme"]
Feature = Literal["zip", "folder", "digest", "grants", "interrupt", "memory", "record"]


@dataclass(frozen=True, kw_only=True)
class Claims:
    """A check that needs something not claimed here is skipped and listed. It never counts as passed."""

    kinds: Collection[Kind]
    """The kinds of contribution that the Host accepts."""
    features: Collection[Feature] = ()
    profile: Profile = "full"
    """`full`: changes apply at once. `restart`: they wait for the Host's next start, so the suite restarts it."""
    patience: float = 15.0
    """Seconds that the suite waits for something that is due. Only a failing check waits this long."""
    settle: float = 0.2
    """Seconds that the suite watches for something that must not happen."""

    def __post_init__(self) -> None:
        _require_among("kinds", self.kinds, get_args(Kind))
        _require_among("features", self.features, get_args(Feature))
        _require_among("profile", [self.profile], get_args(Profile))
        if self.patience <= 0 or self.settle <= 0:
            raise ValueError("patience and settle must be more than 0 seconds")


def _require_among(field: str, values: Collection[str], known: tuple[str, ...]) -> None:
    if isinstance(values, str):
        raise ValueError(f"{field} must be a list of names, such as [{values!r}]")
    for value in values:
        if value not in known:
            raise ValueError(f"{field}: {value!r} is not one of {', '.join(known)}")


@dataclass(frozen=True, kw_only=True)
class Limits:
    """A Host's timers, in seconds, and its bounds. The defaults are the draft's."""

    ready: float = 30.0
    """From the start of a Runner to its `ready`."""
    ping_interval: float = 15.0
    """Quiet before a ping."""
    ping_timeout: float = 5.0
    restart_delays: tuple[float, ...] = (1.0, 5.0, 30.0)
    """The wait before each restart. Their number is the restart budget."""
    drain: float = 10.0
    """What running calls get when a package is stopped."""
    exit_grace: float = 5.0
    """From closing a Runner's stdin to ending it by force."""
    tts_deadline: float = 60.0
    """The `deadline_ms` of a synthesis. The draft gives no figure; this is the experimental Host's."""
    in_flight: int = 16
    """Open requests to one Runner."""
    event_queue: int = 256
    """Events waiting for one Runner."""


DRAFT = Limits()
