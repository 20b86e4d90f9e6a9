"""How long the suite waits."""

from __future__ import annotations

from dataclasses import astuple, dataclass


@dataclass(frozen=True)
class Limits:
    """In seconds. The first four are the protocol's or the experimental Host's; the rest are the suite's patience."""

    start: float = 30
    ping: float = 5
    exit: float = 5
    cancel: float = 10
    work: float = 30

    @property
    def moment(self) -> float:
        """For a courtesy that nothing is judged by, such as letting a Runner leave before it is killed."""
        return self.exit / 5

    @property
    def long_work(self) -> float:
        return 4 * self.work

    @property
    def all_hangs(self) -> float:
        """The time that one run may spend on waits that come to nothing."""
        return 2.5 * self.work

    def scaled(self, factor: float) -> Limits:
        return Limits(*(seconds * factor for seconds in astuple(self)))
