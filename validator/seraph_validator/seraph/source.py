"""A file of a package as it was read: its values, where they stand, and why Seraph would refuse it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from seraph_validator.engine.check import Entry
from seraph_validator.engine.document import Document, Node
from seraph_validator.engine.spelling import Vocabulary
from seraph_validator.engine.text import Text
from seraph_validator.seraph.values import Fields, as_mapping

if TYPE_CHECKING:
    from collections.abc import Hashable, Mapping

    from seraph_validator.engine.problems import Problem, Route
    from seraph_validator.engine.structure import Breach


class Source:
    def __init__(self, path: str) -> None:
        self.path = path
        self.document = Document(Text(path, ""), "yaml", None, Node(0, 0), [])
        """Empty until the file is parsed, and if it cannot be."""
        self.entries: list[Entry] = []
        self.loads = True
        self._flawed: set[Route] = set()
        self._above_flaws: set[Route] = set()

    @property
    def fields(self) -> Fields:
        return as_mapping(self.document.value)

    def refuse(
        self, problem: Problem, code: str | None, details: Mapping[str, Any] | None = None, *, doubts: bool = True
    ) -> None:
        """Record a problem that keeps Seraph from loading the file. `code` is its validator's name for it.

        Unless `doubts` is false, other rules then leave the value at its place alone.
        """
        self.loads = False
        self.entries.append(Entry(problem, code, details))
        if doubts:
            self.doubt(problem.place.route or ())

    def remark(self, problem: Problem) -> None:
        """Record a problem that Seraph's loader passes over. A mere warning must not keep an error from being found."""
        self.entries.append(Entry(problem, None, None))
        if problem.place.route and (problem.severity or problem.rule.severity) == "error":
            self.doubt(problem.place.route)

    def blame(self, route: Route, code: str | None) -> bool:
        """Refuse the file for the mistake already reported at `route`, such as a misspelt key. False if none was."""
        if not self.doubts(*route):
            return False
        if self.loads and self.entries:
            near = (i for i, entry in enumerate(self.entries) if route[0] in (entry.problem.place.route or ()))
            hinted = (i for i, entry in enumerate(self.entries) if f"`{route[0]}`" in entry.problem.hint)
            index = next(near, next(hinted, 0))
            self.entries[index] = self.entries[index]._replace(upstream=code)
            self.loads = False
        return True

    def doubt_meant_key(self, breach: Breach) -> None:
        """A misspelt key also explains whatever follows from the lack of the key that was meant."""
        self.doubt(breach.route)
        if breach.keyword in ("stray", "additionalProperties"):
            self.doubt((*breach.route[:-1], meant_key(breach)))

    def doubt(self, route: Route) -> None:
        self._flawed.add(route)
        self._above_flaws.update(route[:length] for length in range(len(route)))

    def is_flawed(self, *route: Hashable) -> bool:
        """Whether a mistake was already reported for this value, or for one that holds it."""
        return bool(self._flawed) and any(route[:length] in self._flawed for length in range(len(route) + 1))

    def doubts(self, *route: Hashable) -> bool:
        """Whether a reported mistake touches this value or anything in it, so that more findings would be noise."""
        return route in self._above_flaws or self.is_flawed(*route)


def meant_key(breach: Breach) -> str | None:
    """The key that an unknown one resembles, or is the end of: `boundaries` for `execution_boundaries`."""
    key, known = str(breach.route[-1]), Vocabulary(breach.schema.get("properties", ()))
    return known.nearest(key) or next((word for word in known.words if word.endswith(f"_{key}")), None)
