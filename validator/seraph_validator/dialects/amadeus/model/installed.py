"""A package's files as a Host will have them once it is installed. Every check of a file looks through this view."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from seraph_validator.core import limits
from seraph_validator.core.diagnostics import Place
from seraph_validator.core.files import Files, Kind, join

if TYPE_CHECKING:
    from seraph_validator.core.path_suggestions import PathSuggestions


class Source(NamedTuple):
    """The member of an archive, or the file of a project, that an installed file is a copy of."""

    name: str
    kind: Kind = "file"


class Build(NamedTuple):
    """The back end of a source project."""

    name: str
    place: Place
    """Its setting that decides which files are packed."""
    remedy: str
    """How to have it pack a file that it leaves out."""


class Installed(Files):
    """Files that are used where they lie: those of a folder, or of an archive that is only unpacked."""

    build: Build | None = None
    is_guess = False
    """Whether a build that cannot be predicted may add or drop files. What is missing is then no error."""

    def __init__(self, files: Files, directory: str) -> None:
        self.root = files.root
        self.directory = directory
        """What `${package}` stands for."""
        self._files = files

    @cached_property
    def suggestions(self) -> "PathSuggestions":
        from seraph_validator.core.path_suggestions import PathSuggestions

        return PathSuggestions(self)

    def path(self, name: str) -> str:
        """From a path in the manifest to an installed name."""
        return join(self.directory, name)

    def source(self, name: str) -> str:
        """From an installed name to the name that findings show."""
        return name

    def listing(self, folder: str) -> Mapping[str, Kind]:
        return self._files.listing(folder)

    def size(self, name: str) -> int:
        return self._files.size(self.source(name))

    def read(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        return self._files.read(self.source(name), limit)

    def head(self, name: str, size: int) -> bytes:
        return self._files.head(self.source(name), size)

    def pieces(self, name: str) -> Iterator[bytes]:
        return self._files.pieces(self.source(name))


class SitePackages(Installed):
    """Files that pip or a build puts in their places. Names are relative to site-packages."""

    def __init__(self, files: Files, directory: str, sources: Mapping[str, Source]) -> None:
        super().__init__(files, directory)
        self.sources = sources
        self._listings: dict[str, dict[str, Kind]] = {}
        for name, source in sources.items():
            folder, _, child = name.rpartition("/")
            self._listings.setdefault(folder, {})[child] = source.kind
            while folder:
                folder, _, child = folder.rpartition("/")
                if child in self._listings.setdefault(folder, {}):
                    break
                self._listings[folder][child] = "folder"

    def source(self, name: str) -> str:
        return self.sources[name].name if name in self.sources else name

    def listing(self, folder: str) -> Mapping[str, Kind]:
        return self._listings.get(folder, {})
