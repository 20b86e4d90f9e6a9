"""The record of which values already have an error, so that one mistake gives one finding."""

from collections.abc import Hashable

from seraph_validator.core.diagnostics import Route


class ReportedErrors:
    """For one document. Checks ask it before they report something that may only follow from an earlier error."""

    def __init__(self) -> None:
        self._at: set[Route] = set()
        self._above: set[Route] = set()

    def mark(self, route: Route) -> None:
        self._at.add(route)
        self._above.update(route[:length] for length in range(len(route)))

    def at(self, *route: Hashable) -> bool:
        """Whether this very value has an error."""
        return route in self._at

    def at_or_above(self, *route: Hashable) -> bool:
        """Whether this value has an error, or a value that holds it has."""
        return bool(self._at) and any(route[:length] in self._at for length in range(len(route) + 1))

    def below(self, *route: Hashable) -> bool:
        """Whether something inside this value has an error."""
        return route in self._above

    def touches(self, *route: Hashable) -> bool:
        """Whether there is an error at, above or below this value."""
        return route in self._above or self.at_or_above(*route)
