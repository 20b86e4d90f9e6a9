"""The forms that a package takes, and where its manifest lies in each."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from seraph_validator.core.diagnostics import Place, ReadError
from seraph_validator.core.files import join
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects import DIALECTS
from seraph_validator.dialects.amadeus.model.protocol import MANIFEST

if TYPE_CHECKING:
    from seraph_validator.dialects.amadeus.wheels.archive import Archive

Form = Literal["manifest", "folder", "project", "zip", "wheel"]
"""`manifest` is a manifest file named by itself; `project` is a folder with `pyproject.toml` that builds a wheel."""


class Layout(NamedTuple):
    form: Form
    manifest: str
    """Relative to the folder or archive."""

    @property
    def directory(self) -> str:
        """What `${package}` stands for; empty for the root."""
        return self.manifest.rpartition("/")[0]

    @property
    def is_archive(self) -> bool:
        return self.form in ("zip", "wheel")

    def path(self, name: str) -> str:
        """From a path in the manifest to a name among the files."""
        return join(self.directory, name)


def archive_form(name: str) -> Form | None:
    lowered = name.lower()
    return "wheel" if lowered.endswith(".whl") else "zip" if lowered.endswith(".zip") else None


def manifests_in(archive: Archive) -> list[str]:
    """The shallowest first."""
    found = (name for name in archive.names() if name.rpartition("/")[2] == MANIFEST)
    return sorted(found, key=lambda name: name.count("/"))


def layout_of(archive: Archive, form: Form) -> Layout:
    """Raises a `ReadError` unless one manifest is clearly the package's."""
    from seraph_validator.dialects.amadeus.rules.archives import ARCHIVE_LAYOUT

    found = manifests_in(archive)
    if form == "wheel" and (placed := [name for name in found if name.count("/") == 1]):
        return Layout(form, placed[0])
    if len(found) == 1 or (found and found[0].count("/") < found[1].count("/")):
        return Layout(form, found[0])
    if found:
        message = f"the archive holds several packages: {series(found, 'and', most=3)}"
        raise ReadError(ARCHIVE_LAYOUT, Place(""), message, "make one archive for each package")
    if near := next((name for name in archive.names() if name.lower().removesuffix(".txt").endswith(MANIFEST)), None):
        message = f"{quote(near)} is not found as a manifest: the name must be exactly {quote(MANIFEST)}"
        raise ReadError(ARCHIVE_LAYOUT, Place(near), message, "rename it")
    names = {name.rpartition("/")[2] for name in archive.names()}
    for other in DIALECTS.values():
        if form == "zip" and not other.archive_suffixes and not names.isdisjoint(other.manifests):
            message = f"this looks like a {other.title} package, and {other.title} installs only folders"
            raise ReadError(ARCHIVE_LAYOUT, Place(""), message, "unpack it, and check the folder")
    hint = {
        "wheel": "put it in the import package, and have the build back end include it as package data",
        "zip": "put it at the root of the archive",
    }
    raise ReadError(ARCHIVE_LAYOUT, Place(""), f"the archive holds no {quote(MANIFEST)}", hint[form])
