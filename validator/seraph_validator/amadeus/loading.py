"""Opening a package of any form, for code that uses it rather than judges it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from seraph_validator.amadeus.layout import Form, Layout, layout_of
from seraph_validator.amadeus.protocol import MAX_MANIFEST_BYTES
from seraph_validator.amadeus.structure import structural_breaches
from seraph_validator.engine.archive import Archive
from seraph_validator.engine.files import Files, Folder, join, walk
from seraph_validator.engine.json_reader import read_json
from seraph_validator.engine.problems import Fault
from seraph_validator.engine.text import decode
from seraph_validator.engine.wording import printable
from seraph_validator.options import Options
from seraph_validator.search import search


class PackageError(ValueError):
    """The path is not one Amadeus package with a well-formed manifest. The message never quotes the manifest."""


class Package(NamedTuple):
    """An open package. Close it, or use it in a `with` statement."""

    layout: Layout
    manifest: dict[str, Any]
    """It satisfies its JSON Schema. Whether the package is sound in other ways is for `validate` to say."""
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
        """A file by its path in the manifest. Raises `PackageError` if it cannot be read."""
        with _faults_as_errors(self.files.root):
            return self.files.read(self.layout.path(name))

    def contents(self) -> Iterator[str]:
        """Every regular file below the package directory, relative to it, without bytecode caches."""
        with _faults_as_errors(self.files.root):
            for name, kind in walk(self.files, self.directory, lambda folder: folder.endswith("__pycache__")):
                if kind == "file":
                    yield name.removeprefix(self.directory).lstrip("/")

    def close(self) -> None:
        if isinstance(self.files, Archive):
            self.files.close()

    def __enter__(self) -> Package:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def open_package(path: str) -> Package:
    """Open a manifest file, a package folder, a source project, a ZIP or a wheel. Raises `PackageError`."""
    found = [located.candidate for located in search(path, Options(dialect="amadeus")).packages]
    # A project's own wheels, in `dist`, do not make it ambiguous.
    found = [candidate for candidate in found if not candidate.context.is_archive] or found
    if len(found) != 1:
        what = f"{len(found)} Amadeus packages, not one" if found else "no Amadeus package"
        raise PackageError(f"{printable(path)} holds {what}")
    root, _, layout = found[0]
    with _faults_as_errors(root):
        if not layout.is_archive:
            return _load(Folder(root), layout)
        archive = Archive(root)
        try:
            return _load(archive, layout_of(archive, layout.form))
        except BaseException:
            archive.close()
            raise


@contextmanager
def _faults_as_errors(root: str) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise PackageError(f"{printable(join(root, fault.problem.place.file) or root)}: {fault}") from None


def _load(files: Files, layout: Layout) -> Package:
    document = read_json(decode(layout.manifest, files.read(layout.manifest, MAX_MANIFEST_BYTES)))
    if structural_breaches(document):
        where = printable(join(files.root, layout.manifest))
        raise PackageError(f"{where} is not a valid manifest: `seraph-kit validate` says why")
    return Package(layout, document.value, files)
