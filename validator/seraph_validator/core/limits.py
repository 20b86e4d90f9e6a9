"""Bounds on what is read, far above real use. They keep time and memory small on any input (docs/limits.md)."""

from __future__ import annotations

from typing import NamedTuple

from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.diagnostics.rules import LIMIT_EXCEEDED

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB

FILE_BYTES = 8 * MIB
MANIFEST_BYTES = 256 * KIB
"""Where the host has no limit of its own."""
NESTING = 200
TOML_KEY_PARTS = 32
"""Of a dotted key. Python's parser takes time and memory by the square of their number."""
VALUES = 150_000
"""Keys and values in one document, with every alias expanded."""
EXPANDED_CHARACTERS = FILE_BYTES
NUMBER_DIGITS = 4300
"""Python, and so both hosts, refuse to convert a longer integer."""
FINDINGS = 5000
PERMISSION_CAUSES = 50_000
"""Each place that needs a permission, and each pair of a secret and an address that it may be sent to."""
PACKAGE_FILES = 50_000
FOLDER_DEPTH = 40
SEARCHED_BYTES = 4 * MIB
"""The text of one package that is searched for credentials."""
PATTERN_COMPARISONS = 600_000
"""Of a project's files with its build back end's patterns."""
SHOWN_RUN = 2 * MIB
"""The characters of a dry run that is printed, all of which are searched for credentials."""
HASHED_BYTES = 2 * GIB
"""The files that one digest covers."""
ASSISTED_TOKENS = 20_000
"""What is read of one file to answer an editor, which asks at every keystroke."""
MIGRATED_BYTES = 24 * MIB
"""What one migration reads of its source."""


class Total(NamedTuple):
    """A limit on what the files of one package add up to."""

    most: int
    what: str
    """Completes "the package has more than the limit of 1,000 ..."."""
    hint: str = "split it into several packages"


TEXT_FILES = Total(15_000, "files to read")
TEXT = Total(10 * MIB, "bytes of text")
LINES = Total(400_000, "lines")
PARSED_TEXT = Total(4 * MIB, "characters of YAML and JSON")
PARSED_VALUES = Total(VALUES, "keys and values")
_SLOW_YAML = "of YAML with anchors, tags, tabs or mistakes, which is slow to read"
_SLOW_YAML_HINT = "shorten this file, or write it without those"
SLOW_YAML_FILES = Total(1000, f"files {_SLOW_YAML}")
SLOW_YAML_TEXT = Total(MIB, f"characters {_SLOW_YAML}", _SLOW_YAML_HINT)
SLOW_YAML_VALUES = Total(25_000, f"keys and values {_SLOW_YAML}", _SLOW_YAML_HINT)
FILLED_TEXT = Total(4 * MIB, "characters filled into templates", "insert less, or less often")
CASES = Total(2000, "saved cases", "keep fewer cases")
RUN_TEXT = Total(4 * MIB, "characters in the runs of its saved cases", "keep fewer or shorter cases")
SCHEMA_ERRORS = Total(FINDINGS, "unknown keys and wrong values", "check a part of it: one mistake is probably repeated")
MIGRATED_TEXT = Total(8 * MIB, "bytes of text", "move it in several parts")
MIGRATED_ITEMS = Total(2000, "servers, skills and workflows", MIGRATED_TEXT.hint)
IGNORED_RULES = Total(1000, "rules named in ignore comments", "switch such a rule off in the settings instead")


class Meter:
    """What one package has used of each `Total`. Once one is passed, it stays passed."""

    def __init__(self, owner: str = "the package") -> None:
        self._owner = owner
        self.excess: Diagnostic | None = None
        self._used: dict[Total, int] = {}
        self._other_share = 0.0

    def add(self, total: Total, amount: int, file: str) -> None:
        """Raises a `ReadError` if this passes the limit, or if any other was passed before."""
        self._used[total] = used = self._used.get(total, 0) + amount
        if used > total.most and not self.excess:
            message = f"{self._owner} has more than the limit of {total.most:,} {total.what}"
            self.excess = Diagnostic(LIMIT_EXCEEDED, Place(file), message, total.hint)
        if self.excess:
            raise ReadError(*self.excess[:4])

    def left(self, total: Total) -> int:
        return total.most - self._used.get(total, 0)

    def note(self, share: float) -> None:
        """For work that has a limit of its own: the part of that limit which it used."""
        self._other_share = max(self._other_share, share)

    @property
    def share(self) -> float:
        """The largest part of any limit that has been used, which tells what checking the package again would cost."""
        return max([self._other_share, *(used / total.most for total, used in self._used.items())])
