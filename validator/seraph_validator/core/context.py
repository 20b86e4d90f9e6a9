"""The context in which one package is checked: its files, the options, and what was found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from seraph_validator.core import limits
from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Files, Kind, walk
from seraph_validator.core.files.discovery import is_tool_folder
from seraph_validator.core.parsing.text import Text, decode
from seraph_validator.options import Options

if TYPE_CHECKING:
    from seraph_validator.core.path_suggestions import PathSuggestions


class Context(ExitStack):
    """Use it in a `with` statement, which closes the files if they were opened."""

    def __init__(self, root: str, options: Options, open_files: Callable[[], AbstractContextManager[Files]]) -> None:
        super().__init__()
        self.root = root
        self.options = options
        self.diagnostics: list[Diagnostic] = []
        self.secrets: set[str] = set()
        self.texts: dict[str, Text] = {}
        self.meter = limits.Meter()
        self._open_files = open_files

    @cached_property
    def files(self) -> Files:
        """Raises a `ReadError` for an archive that cannot be opened."""
        return self.enter_context(self._open_files())

    @cached_property
    def entries(self) -> tuple[dict[str, Kind], ReadError | None]:
        """All that the package holds, but for what lies in tool folders; and the error, if one cut the walk short."""
        entries: dict[str, Kind] = {}
        try:
            entries.update(walk(self.files, prune=lambda name: is_tool_folder(name.rpartition("/")[2])))
        except ReadError as error:
            return entries, error
        return entries, None

    @property
    def has_opened_files(self) -> bool:
        return "files" in vars(self)

    @cached_property
    def path_suggestions(self) -> PathSuggestions:
        from seraph_validator.core.path_suggestions import PathSuggestions

        return PathSuggestions(self.files)

    def text(self, name: str, limit: int = limits.FILE_BYTES) -> Text:
        """Raises a `ReadError` for a file that is missing, unreadable, too large or not UTF-8."""
        if name not in self.texts:
            self.texts[name] = read_text(self.files, name, self.meter, limit)
        return self.texts[name]

    def report(self, diagnostic: Diagnostic) -> None:
        """Under the reference profile only what upstream says is kept, and what kept us from judging."""
        is_unchecked = diagnostic.rule in (common.LIMIT_EXCEEDED, common.INTERNAL_ERROR)
        if diagnostic.upstream or is_unchecked or not self.options.reference:
            self.diagnostics.append(diagnostic)
            if len(self.diagnostics) > limits.FINDINGS and not self.meter.excess:
                self.meter.excess = self._too_many_findings()

    def report_all(self, diagnostics: Iterable[Diagnostic]) -> None:
        """One by one, so that a crash or an unreadable file loses nothing that was found before it."""
        for diagnostic in diagnostics:
            self.report(diagnostic)
            if self.meter.excess:
                return

    def conceal(self, secret: str) -> None:
        """Keep a value out of every message and code frame of this package."""
        self.secrets.add(secret)

    def _too_many_findings(self) -> Diagnostic:
        [((rule, file), _)] = Counter((each.rule.id, each.place.file) for each in self.diagnostics).most_common(1)
        message = f"the package has more than the limit of {limits.FINDINGS:,} findings, such as `{rule}` here"
        return Diagnostic(common.LIMIT_EXCEEDED, Place(file), message, limits.SCHEMA_ERRORS.hint)


def read_text(files: Files, name: str, meter: limits.Meter, limit: int = limits.FILE_BYTES) -> Text:
    """A file that counts towards its package's limits. Raises a `ReadError` if it cannot be used."""
    meter.add(limits.TEXT_FILES, 1, name)
    data = files.read(name, limit)
    meter.add(limits.TEXT, len(data), name)
    meter.add(limits.LINES, max(data.count(b"\n"), data.count(b"\r")), name)
    return decode(name, data, meter)
