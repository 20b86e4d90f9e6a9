"""What every request about a document begins with: its text, and its package."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from seraph_validator.core.files import Files
from seraph_validator.core.parsing.text import Text
from seraph_validator.dialects.base import Cursor, PackageLocation
from seraph_validator.options import Options
from seraph_validator.pipeline import open_files
from seraph_validator.server.disk import working_in
from seraph_validator.server.lsp.session import Session, path_of
from seraph_validator.server.problems import Problem
from seraph_validator.server.project import Project


class Subject(NamedTuple):
    """A file of a package."""

    path: str
    """Real."""
    text: Text
    problems: list[Problem]
    project: Project
    location: PackageLocation
    files: Files

    @property
    def options(self) -> Options:
        return self.project.options

    def cursor(self, offset: int) -> Cursor:
        location, project = self.location, self.project
        name = project.name_in(location, self.path)
        return Cursor(location, self.files, name, offset, self.options, project.neighbours(location))


@contextmanager
def subject_of(session: Session, uri: str) -> Iterator[Subject | None]:
    """None for a file of no package. Within the block, the paths of locations and findings can be used."""
    session.check_now()
    path = path_of(uri)
    if path is None or not (owner := session.model.package_of(path := os.path.realpath(path))):
        yield None
        return
    project, location = owner
    with working_in(project.folder), open_files(location, project.options) as files:
        yield Subject(path, session.text_at(uri, path), session.model.problems.get(path, []), project, location, files)
