"""A source project's files as its wheel will install them, and a note where that cannot be told."""

from importlib import import_module
from typing import cast

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.files import walk
from seraph_validator.core.files.discovery import PYPROJECT, is_tool_folder
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.model.installed import Build, SitePackages, Source
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.model.protocol import MANIFEST
from seraph_validator.dialects.amadeus.rules import archives as rules
from seraph_validator.dialects.amadeus.wheels import PlacedText, find_text
from seraph_validator.dialects.amadeus.wheels.backends import Backend, BuildFails, Project, Unpredictable, below

_DEFAULT = "setuptools.build_meta"
_BACKENDS = {
    "setuptools.build_meta": "setuptools",
    "setuptools.build_meta:__legacy__": "setuptools",
    "hatchling.build": "hatchling",
    "flit_core.buildapi": "flit",
    "poetry.core.masonry.api": "poetry",
    "uv_build": "uv",
}


class Prediction:
    """Sets `manifest.installed`, and collects in `unknowns` what only a build can tell."""

    def __init__(self, manifest: Manifest, project: Project) -> None:
        self.unknowns: list[str] = []
        self._manifest = manifest
        self._project = project
        self._backend: Backend | None = None
        system = project.table("build-system")
        self._written = str(system.get("build-backend", _DEFAULT))
        if self._written in _BACKENDS and "backend-path" not in system:
            self._backend = cast(Backend, import_module(f"{__package__}.backends.{_BACKENDS[self._written]}"))

    def predict_files(self) -> None:
        if self._backend is None:
            self.unknowns.append(f"its files, because the back end is {quote(self._written)}")
            return
        try:
            members = self._backend.select(self._project)
        except Unpredictable as reason:
            self.unknowns.append(f"its files, because {reason}")
        except BuildFails as failure:
            self._report_failure(self._backend, failure)
        else:
            self._install(self._backend, members)

    def dynamic_version(self) -> PlacedText | None:
        try:
            version = self._backend.dynamic_version(self._project) if self._backend else None
        except Unpredictable:
            version = None
        except BuildFails as failure:
            self._report_failure(cast(Backend, self._backend), failure)
            return None
        if version is None:
            self.unknowns.append("its version, which is dynamic")
        return version

    def _install(self, backend: Backend, members: dict[str, str]) -> None:
        context, layout = self._manifest.context, self._manifest.layout
        build = Build(backend.NAME, self._settings_place(backend), backend.remedy(layout.directory))
        placed = sorted((member for member, name in members.items() if name == layout.manifest), key=len)
        if not placed:
            message = f"{build.name} will leave the manifest out of the wheel"
            context.report(Diagnostic(rules.MANIFEST_NOT_PACKED, build.place, message, build.remedy))
        elif placed[0].partition("/")[2] != MANIFEST:
            message = f"{build.name} will pack the manifest as {quote(placed[0])}, not in a top-level import package"
            context.report(Diagnostic(rules.ARCHIVE_LAYOUT, build.place, message, build.remedy))
        else:
            sources = {member: Source(name) for member, name in members.items()}
            self._manifest.installed = SitePackages(context.files, placed[0].partition("/")[0], sources)
            self._manifest.installed.build = build

    def _report_failure(self, backend: Backend, failure: BuildFails) -> None:
        cause, remedy = failure.args
        if not self._manifest.import_name.isidentifier():
            return  # the folder's name is the cause, and is reported with the layout
        message = f"{backend.NAME} will build no wheel: {cause}"
        self._manifest.context.report(Diagnostic(rules.INVALID_PROJECT, self._settings_place(backend), message, remedy))

    def _settings_place(self, backend: Backend) -> Place:
        text = self._project.text
        start = text.content.find(backend.TABLE)
        if start >= 0:
            return text.at(*text.line_around(start))
        return find_text(text, self._written).place if self._written in text.content else Place(PYPROJECT)


def as_written(manifest: Manifest) -> SitePackages:
    """The guess for a build that cannot be predicted: the package's folder, or the whole of `src`."""
    files, directory = manifest.context.files, manifest.layout.directory
    top, _, name = directory.rpartition("/")
    found = walk(files, top or directory, lambda folder: is_tool_folder(folder.rpartition("/")[2]))
    sources = {below(top, path): Source(path, kind) for path, kind in found if kind != "folder"}
    site = SitePackages(files, name, sources)
    site.is_guess = True
    return site
