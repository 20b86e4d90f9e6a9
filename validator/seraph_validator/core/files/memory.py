"""A package that is not on disk."""

from collections import defaultdict
from collections.abc import Mapping
from posixpath import basename, dirname

from seraph_validator.core import limits
from seraph_validator.core.files import Files, Kind, missing, not_regular, too_large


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
            raise not_regular(name, "a folder") if name in self._listings else missing(name)
        if self.size(name) > limit:
            raise too_large(name, self.size(name), limit)
        return self._contents[name]

    def with_unsaved(self, unsaved: Mapping[str, bytes]) -> Files:
        return MemoryFiles({**self._contents, **unsaved}, self.root)
