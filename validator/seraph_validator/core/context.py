"""The context in which one package is checked: its files, the options, and what was found."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from seraph_validator.core import limits
from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Files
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
        self._open_files = open_files

    @cached_property
    def files(self) -> Files:
        """Raises a `ReadError` for an archive that cannot be opened."""
        return self.enter_context(self._open_files())

    @cached_property
    def path_suggestions(self) -> PathSuggestions:
        from seraph_validator.core.path_suggestions import PathSuggestions

        return PathSuggestions(self.files)

    def text(self, name: str, limit: int = limits.FILE_BYTES) -> Text:
        """Raises a `ReadError` for a file that is missing, unreadable, too large or not UTF-8."""
        if name not in self.texts:
            self.texts[name] = decode(name, self.files.read(name, limit))
        return self.texts[name]

    def report(self, diagnostic: Diagnostic) -> None:
        """Under the reference profile only what upstream says is kept, and what kept us from judging."""
        is_unchecked = diagnostic.rule in (common.LIMIT_EXCEEDED, common.INTERNAL_ERROR)
        if diagnostic.upstream or is_unchecked or not self.options.reference:
            self.diagnostics.append(diagnostic)

    def report_all(self, diagnostics: Iterable[Diagnostic]) -> None:
        """One by one, so that a crash or an unreadable file loses nothing that was found before it."""
        for diagnostic in diagnostics:
            self.report(diagnostic)

    def conceal(self, secret: str) -> None:
        """Keep a value out of every message and code frame of this package."""
        self.secrets.add(secret)
