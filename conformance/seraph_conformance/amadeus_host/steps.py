"""The adapter's calls, as a failure shows them."""

import textwrap
from dataclasses import dataclass
from pathlib import Path

from seraph_conformance.amadeus_host.claims import DRAFT, Limits
from seraph_conformance.amadeus_host.results import Speech


@dataclass
class Step:
    time: float
    action: str
    outcome: str = "no answer"


def brief(value: object) -> str:
    match value:
        case Path():
            return value.name
        case bytes():
            return f"<{len(value)} bytes>"
        case Speech():
            return f"Speech(audio={brief(value.audio)}, error={value.error!r})"
        case Limits():
            changed = [f"{name}={limit}" for name, limit in vars(value).items() if limit != getattr(DRAFT, name)]
            return f"Limits({', '.join(changed)})"
    return textwrap.shorten(repr(value), 300, placeholder=" [...]")
