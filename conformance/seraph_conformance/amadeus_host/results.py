"""What an adapter hands back to the suite."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

State = Literal[
    "incompatible",
    "needs_config",
    "awaiting_grant",
    "activating",
    "active",
    "degraded",
    "draining",
    "inactive",
    "failed",
]


class Refused(Exception):
    """The Host declined, or failed, to do what was asked. The message is the reason that it gives its user."""


@dataclass(frozen=True)
class Status:
    """An installed package, as the Host shows it to its user."""

    state: State
    version: str = ""
    """The version that serves, or else the one installed."""
    reason: str = ""
    """Why the package is in this state, and whatever else is shown beside it, such as health details."""


@dataclass(frozen=True)
class Speech:
    """One utterance, once it is over."""

    audio: bytes = b""
    """The PCM that the Host would have played, as the Runner sent it, also when the utterance then failed."""
    error: str | None = None
    """What the user is told if the utterance failed or was interrupted."""


@dataclass(frozen=True)
class ContextItem:
    text: str
    origin: str
    """The provenance tag, `extension:<id>@<version>`."""


@dataclass(frozen=True)
class Turn:
    """The context that the Host gathered for one turn."""

    items: Sequence[ContextItem] = ()
    """What would go into the prompt, in order."""
    late: Sequence[str] = ()
    """The qualified ids of the sources that the Host recorded as too late."""


@dataclass(frozen=True)
class McpServer:
    """What the Host would start or connect to, with templates expanded."""

    command: str = ""
    args: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    url: str = ""
    bearer_token: str = ""


@dataclass(frozen=True)
class Theme:
    """The theme on screen."""

    applied: str | None
    """Its qualified id, or None for a base palette."""
    reason: str = ""
    """Why the selected theme is not the one applied."""
