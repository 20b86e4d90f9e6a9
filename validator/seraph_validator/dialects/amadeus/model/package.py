"""An Amadeus package whose manifest has been read."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from seraph_validator.core.files import Files
    from seraph_validator.dialects.amadeus.model.layout import Form, Layout


class AmadeusPackage(NamedTuple):
    layout: Layout
    manifest: dict[str, Any]
    """It satisfies its JSON Schema. Whether the package is sound in other ways is for its findings to say."""
    files: Files
    """The whole folder, project or archive. `files.root` is its path."""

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
