"""An Amadeus package, the forms that it takes, and where its manifest lies in each."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from seraph_validator.core.files import Files, Kind, join, walk
from seraph_validator.core.files.discovery import is_tool_folder
from seraph_validator.core.parsing.document import Document
from seraph_validator.dialects.amadeus.model.installed import Installed

Form = Literal["manifest", "folder", "project", "zip", "wheel"]
"""`manifest` is a manifest file named by itself; `project` is a folder with `pyproject.toml` that builds a wheel."""


class Layout(NamedTuple):
    form: Form
    manifest: str
    """Relative to the folder or archive."""
    is_link: bool = False
    """Whether the package's folder is itself a link."""

    @property
    def directory(self) -> str:
        """What `${package}` stands for; empty for the root."""
        return self.manifest.rpartition("/")[0]

    @property
    def is_archive(self) -> bool:
        return self.form in ("zip", "wheel")

    @property
    def has_wheel(self) -> bool:
        """Whether it is a wheel, or builds one."""
        return self.form in ("wheel", "project")

    def walk(self, files: Files) -> Iterator[tuple[str, Kind]]:
        """Everything in the package's directory. A checkout's own folders are not entered."""
        return walk(files, self.directory, lambda folder: is_tool_folder(folder.rpartition("/")[2]))

    def path(self, name: str) -> str:
        """From a path in the manifest to a name among the files."""
        return join(self.directory, name)


class AmadeusPackage(NamedTuple):
    layout: Layout
    manifest: dict[str, Any]
    """It satisfies its JSON Schema. Whether the package is valid in other ways is for its findings to say."""
    files: Files
    """The whole folder, project or archive. `files.root` is its path."""
    markdown: Callable[[str], tuple[Document, str]]
    """The front matter and the body of one of `files`, parsed at most once."""
    needs_sdk: bool
    """Whether it names the Amadeus SDK as a dependency."""
    installed: Installed
    """The files as a Host will have them, which for a project are those that its build will pack."""

    @property
    def form(self) -> Form:
        return self.layout.form

    @property
    def directory(self) -> str:
        """Where `${package}` lies among `files`: `src/NAME` in a project, `NAME` in a wheel, else usually empty."""
        return self.layout.directory

    def read(self, name: str) -> bytes:
        """A file by its path in the manifest. Raises a `ReadError` if it cannot be read."""
        return self.files.read(self.layout.path(name))


def archive_form(name: str) -> Form | None:
    lowered = name.lower()
    return "wheel" if lowered.endswith(".whl") else "zip" if lowered.endswith(".zip") else None
