"""A package that is not on disk."""

from __future__ import annotations

from collections import defaultdict
from posixpath import basename, dirname
from typing import TYPE_CHECKING

from seraph_validator.core import limits
from seraph_validator.core.diagnostics import Place, ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Files, Kind, too_large
from seraph_validator.core.wording import quote

if TYPE_CHECKING:
    from collections.abc import Mapping


class MemoryFiles(Files):
    def __init__(self, contents: Mapping[str, bytes], root: str = "") -> None:
        self.root = root
        self._contents = contents
        self._listings: dict[str, dict[str, Kind]] = defaultdict(dict)
        for path in contents:
            self._listings[dirname(path)][basename(path)] = "file"
            while path := dirname(path):
                self._listings[dirname(path)][basename(path)] = "folder"

    def listing(self, folder: str) -> Mapping[str, Kind]:
        return self._listings.get(folder, {})

    def size(self, name: str) -> int:
        return len(self._contents.get(name, b""))

    def read(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        if name not in self._contents:
            rule = common.UNREADABLE_FILE if name in self._listings else common.MISSING_FILE
            raise ReadError(rule, Place(name), f"{quote(name)} is not a file", "put a file there")
        if self.size(name) > limit:
            raise too_large(name, self.size(name), limit)
        return self._contents[name]

    def with_unsaved(self, unsaved: Mapping[str, bytes]) -> Files:
        return MemoryFiles({**self._contents, **unsaved}, self.root)
